#include "os/process_hooks.h"

#include "os/os.h"
#include "os/posix/thread.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

void os_pin_module(const void *address)
{
    Dl_info module;
    if (dladdr(address, &module) &&
        !dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror(); /* the executable, which is never unloaded */
}

static void (*child_handler)(void);

static void run_child_handler(void)
{
    reset_locks_after_fork();
    child_handler();
}

void os_set_fork_handlers(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    child_handler = child;
    pthread_atfork(prepare, parent, run_child_handler);
}

void os_add_exit_handler(void (*handler)(void))
{
    atexit(handler);
}

/* glibc's support for C++ thread_local destructors. It has no header. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *address_in_module);

static _Atomic uintptr_t exit_address, exit_size; /* the code of libc's exit */

static void locate_exit(void)
{
    Dl_info module;
    const ElfW(Sym) *symbol = NULL;
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    const void *address = libc ? os_library_symbol(libc, "exit") : NULL;
    if (!dladdr1(address, &module, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return;
    os_backtrace(&(void *){NULL}, 1); /* loads the unwinder */
    exit_address = (uintptr_t)address;
    exit_size = symbol->st_size;
}

/* Thread-local destructors run first in exit, but also when their thread ends. This must not take
 * the dynamic loader's lock, because a library's destructor may be joining the thread. */
static void run_handler_if_in_exit(void *handler)
{
    void *frames[8];
    const size_t frame_count = os_backtrace(frames, COUNT(frames));
    for (size_t i = 0; i < frame_count; i++) {
        /* The return address of a call that never returns can be just past the caller's end. */
        if ((uintptr_t)frames[i] - 1 - exit_address < exit_size) {
            ((void (*)(void))handler)();
            return;
        }
    }
}

void os_set_early_exit_handler(void (*handler)(void))
{
    static thread_local bool is_set;
    if (is_set)
        return;
    is_set = true;
    if (!exit_size)
        locate_exit();
    if (exit_size)
        __cxa_thread_atexit_impl(run_handler_if_in_exit, (void *)handler, (void *)&child_handler);
}

bool os_process_is_terminating(void)
{
    return false;
}
