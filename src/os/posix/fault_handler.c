/* Finds who owns the SIGSEGV handler. Installs none. */
#include "os/os.h"

#include <signal.h>

/* The application's handler when it was last seen. A driver that replaces a handler passes on the
 * faults that are not its own: Intel's calls the previous handler, and LLVM reinstalls it. */
static const void *_Atomic application_handler;
/* Saves the module lookup for a handler that was classified before. */
static const void *_Atomic driver_handler;

static bool has_flags(const struct sigaction *action, unsigned flags)
{
    return ((unsigned)action->sa_flags & flags) == flags;
}

/* LLVM is linked into many differently named libraries, but always registers with these flags. */
static bool is_driver_handler(const void *handler, const struct sigaction *action)
{
    return has_flags(action, SA_NODEFER | SA_RESETHAND | SA_ONSTACK) ||
           os_module_exports(handler, "clGetExtensionFunctionAddress");
}

/* The flags tell the two apart where the runtime is linked into the application's executable. */
static bool is_sanitizer_handler(const void *handler, const struct sigaction *action)
{
    const void *runtime = os_global_symbol("__sanitizer_set_report_path");
    return runtime && has_flags(action, SA_SIGINFO | SA_NODEFER) &&
           os_module_of(runtime) == os_module_of(handler);
}

enum os_fault_handler os_get_fault_handler(void)
{
    struct sigaction action = {};
    sigaction(SIGSEGV, NULL, &action);
    const void *handler = (const void *)action.sa_handler;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        application_handler = NULL;
        return OS_HANDLER_NONE;
    }
    if (handler == application_handler)
        return OS_HANDLER_APPLICATION;
    if (handler == driver_handler || is_driver_handler(handler, &action)) {
        driver_handler = handler;
        return application_handler ? OS_HANDLER_APPLICATION : OS_HANDLER_DRIVER;
    }
    const bool only_reports = is_sanitizer_handler(handler, &action);
    application_handler = only_reports ? NULL : handler;
    return only_reports ? OS_HANDLER_NONE : OS_HANDLER_APPLICATION;
}

void os_save_fault_handler(void)
{
    os_get_fault_handler();
}

/* A handler's address identifies its owner here, whenever it was installed. */
void os_mark_driver_fault_handlers(void)
{
}
