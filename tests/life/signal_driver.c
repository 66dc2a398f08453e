/* Fake A behind a library that replaces signal handlers, as LLVM does. */
#include "os/compiler.h"
#include "spec/opencl.h"
#include "support/system.h"
#include "test_paths.h"

#include <signal.h>

static void discard_signal([[maybe_unused]] int number)
{
}

EXPORT void replace_handlers(void);
[[gnu::constructor]] void replace_handlers(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGUSR1, SIGUSR2, SIGBUS};
    for (size_t i = 0; i < COUNT(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = discard_signal}, NULL);
}

EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    return ((void *(CL_API_CALL *)(const char *))sys_symbol(FAKE_A_PATH, __func__))(func_name);
}
