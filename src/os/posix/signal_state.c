#include "os/signal_state.h"

#include "os/os.h"

#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_DRIVER_MODULES = 512 };

struct os_signal_state {
    struct sigaction actions[NSIG]; /* SIG_DFL for those that are not to be restored */
    uintptr_t last_module;          /* the load address of the most recently loaded module */
};

/* Load addresses, up to the first 0. */
static _Atomic uintptr_t driver_modules[MAX_DRIVER_MODULES];

static void add_driver_module(uintptr_t load_address)
{
    for (size_t i = 0; i < MAX_DRIVER_MODULES; i++) {
        uintptr_t entry = 0;
        if (atomic_compare_exchange_strong(&driver_modules[i], &entry, load_address) ||
            entry == load_address)
            return;
    }
}

void os_add_driver_module(const void *address)
{
    const struct link_map *module = os_module_of(address);
    if (module && *module->l_name)
        add_driver_module(module->l_addr);
}

static bool is_driver_handler(const struct sigaction *action)
{
    void (*const handler)(int) = action->sa_handler;
    if (os_module_exports((const void *)handler, "clGetExtensionFunctionAddress"))
        return true;
    /* Another thread may have loaded a module of the application's during a driver's call. LLVM
     * always sets this flag. */
    if (!(action->sa_flags & SA_ONSTACK))
        return false;
    const struct link_map *module = os_module_of((const void *)handler);
    for (size_t i = 0; module && i < MAX_DRIVER_MODULES && driver_modules[i]; i++)
        if (driver_modules[i] == module->l_addr)
            return true;
    /* The application, or its OpenGL driver, may have loaded the driver's LLVM earlier. */
    return os_module_exports((const void *)handler, "LLVMContextCreate");
}

/* Drivers rely on their handlers for these: PoCL for integer division, Intel for shared memory. */
static bool is_fault_signal(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGTRAP;
}

static int record_last_module(struct dl_phdr_info *module, [[maybe_unused]] size_t size, void *data)
{
    *(uintptr_t *)data = module->dlpi_addr;
    return 0;
}

struct os_signal_state *os_save_signals(void)
{
    struct os_signal_state *saved = calloc(1, sizeof *saved);
    if (!saved)
        return NULL;
    for (int number = 1; number < NSIG; number++)
        if (!is_fault_signal(number))
            sigaction(number, NULL, &saved->actions[number]);
    dl_iterate_phdr(record_last_module, &saved->last_module);
    return saved;
}

struct module_scan {
    uintptr_t last_old_module;
    bool is_past_old_modules;
};

static int add_new_module(struct dl_phdr_info *module, [[maybe_unused]] size_t size, void *data)
{
    struct module_scan *scan = data;
    if (scan->is_past_old_modules)
        add_driver_module(module->dlpi_addr);
    scan->is_past_old_modules |= module->dlpi_addr == scan->last_old_module;
    return 0;
}

static void restore_action(int number, const struct sigaction *saved)
{
    struct sigaction current, replaced;
    if (saved->sa_handler == SIG_DFL || sigaction(number, NULL, &current) != 0 ||
        current.sa_handler == saved->sa_handler || !is_driver_handler(&current))
        return;
    /* Another thread may have installed a handler since `current` was read. */
    if (sigaction(number, saved, &replaced) == 0 && replaced.sa_handler != current.sa_handler)
        sigaction(number, &replaced, NULL);
}

void os_restore_signals(struct os_signal_state *saved)
{
    if (!saved)
        return;
    dl_iterate_phdr(add_new_module, &(struct module_scan){.last_old_module = saved->last_module});
    for (int number = 1; number < NSIG; number++)
        restore_action(number, &saved->actions[number]);
    free(saved);
}
