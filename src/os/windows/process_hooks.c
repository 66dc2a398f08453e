#include "os/process_hooks.h"

#include "os/windows/win.h"

void os_pin_module(const void *address)
{
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       address, &module);
}

void os_set_fork_handlers([[maybe_unused]] void (*prepare)(void),
                          [[maybe_unused]] void (*parent)(void),
                          [[maybe_unused]] void (*child)(void))
{
}

bool os_process_is_terminating(void)
{
    typedef BOOLEAN(NTAPI * query_fn)(void);
    const query_fn is_shutting_down =
        (query_fn)os_library_symbol(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress");
    return is_shutting_down && is_shutting_down();
}

static void WINAPI run_handler_if_terminating(void *handler)
{
    if (handler && os_process_is_terminating())
        ((void (*)(void))handler)();
}

/* Windows clears the exiting thread's fiber-local values before it detaches any DLL. */
void os_add_exit_handler(void (*handler)(void))
{
    FlsSetValue(FlsAlloc(run_handler_if_terminating), (void *)handler);
}

/* Windows terminates a driver's threads before it runs the driver's destructors. */
void os_set_early_exit_handler([[maybe_unused]] void (*handler)(void))
{
}
