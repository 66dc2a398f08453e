/* The state that a helper inherits from the application. */
#include "os/process.h"
#include "os/windows/win.h"

uint64_t os_hash_process_state(void)
{
    /* ModifiedId changes with the token's privileges, groups and integrity level. */
    TOKEN_STATISTICS token = {.TokenType = TokenPrimary};
    HANDLE handle = NULL;
    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &handle)) {
        GetTokenInformation(handle, TokenStatistics, &token, sizeof token, &(DWORD){0});
        CloseHandle(handle);
    }
    return (uint64_t)token.ModifiedId.HighPart << 32 | token.ModifiedId.LowPart;
}

struct os_helper_budget os_get_helper_budget([[maybe_unused]] bool ignores_filters)
{
    /* A new process gets the process's token, and not the one that this thread impersonates. */
    HANDLE token = NULL;
    if (OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &token)) {
        CloseHandle(token);
        return (struct os_helper_budget){.reason = "the calling thread impersonates a user"};
    }
    return (struct os_helper_budget){UINT_MAX, true, NULL};
}

/* Each import names its DLL, so the application's LLVM cannot replace a driver's symbols. */
void os_list_llvm_libraries([[maybe_unused]] os_visit_fn visit, [[maybe_unused]] void *data)
{
}

void os_load_llvm_library([[maybe_unused]] const char *path)
{
}

void os_run_exit_handlers(void)
{
}
