#include "support/system.h"

#include "os/windows/command/quote.h"

#include <signal.h>

enum { ABORT_STATUS = 3 };

/* The suites choose drivers with the first of these, which Windows loaders do not read. The second
 * follows it, unseen, unless a test sets that itself. */
#define VENDORS "OCL_ICD_VENDORS"
#define OWN_VENDORS "CLGUARD_VENDORS"

static void insist(bool worked, const char *what)
{
    if (!worked) {
        fprintf(stderr, "%s: error %lu\n", what, GetLastError());
        exit(EXIT_FAILURE);
    }
}

size_t sys_page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

void *sys_fenced(size_t size)
{
    const size_t page = sys_page_size();
    const size_t usable = (size + page - 1) / page * page;
    char *start = VirtualAlloc(NULL, usable + page, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    insist(start != NULL, "VirtualAlloc");
    sys_protect(start + usable, page, NO_ACCESS);
    return start + usable - size;
}

void sys_protect(void *start, size_t size, enum protection protection)
{
    DWORD before;
    insist(protection == UNMAPPED
               ? VirtualFree(start, size, MEM_DECOMMIT)
               : VirtualProtect(start, size,
                                protection == READ_ONLY ? PAGE_READONLY : PAGE_NOACCESS, &before),
           "protect");
}

void sys_unprotect(void *start, size_t size)
{
    insist(VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) != NULL, "VirtualAlloc");
}

static LONG CALLBACK resolve_fault(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    if (record->ExceptionCode != EXCEPTION_ACCESS_VIOLATION)
        return EXCEPTION_CONTINUE_SEARCH;
    sys_unprotect((void *)record->ExceptionInformation[1], 1); // NOLINT(performance-no-int-to-ptr)
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void *fault_handler;

void sys_install_fault_handler(void)
{
    if (!fault_handler)
        fault_handler = AddVectoredExceptionHandler(TRUE, resolve_fault);
    insist(fault_handler != NULL, "AddVectoredExceptionHandler");
}

void sys_remove_fault_handler(void)
{
    if (fault_handler)
        RemoveVectoredExceptionHandler(fault_handler);
    fault_handler = NULL;
}

struct thread {
    HANDLE handle;
    void (*function)(void *);
    void *data;
};

static DWORD WINAPI thread_main(void *argument)
{
    const struct thread *thread = argument;
    thread->function(thread->data);
    return 0;
}

struct thread *sys_thread_start(void (*function)(void *), void *data)
{
    struct thread *thread = malloc(sizeof *thread);
    insist(thread != NULL, "malloc");
    *thread = (struct thread){NULL, function, data};
    thread->handle = CreateThread(NULL, 0, thread_main, thread, 0, NULL);
    insist(thread->handle != NULL, "CreateThread");
    return thread;
}

void sys_thread_join(struct thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

void sys_yield(void)
{
    SwitchToThread();
}

void sys_sleep(unsigned milliseconds)
{
    Sleep(milliseconds);
}

void *sys_symbol(const char *library, const char *name)
{
    wchar_t *path = win_widen(library);
    HMODULE module = LoadLibraryW(path);
    free(path);
    return module ? (void *)GetProcAddress(module, name) : NULL;
}

unsigned long sys_process_id(void)
{
    return GetCurrentProcessId();
}

void sys_crash(void)
{
    *(volatile char *)sys_fenced(0) = 0;
    abort();
}

void sys_allow_crashes(void)
{
    static const int caught[] = {SIGSEGV, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT(caught); i++)
        signal(caught[i], SIG_DFL);
    SetUnhandledExceptionFilter(NULL);
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
}

static const char *value_in(const char *const *environment, const char *prefix)
{
    for (; *environment; environment++)
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return *environment + strlen(prefix);
    return NULL;
}

/* "NAME=" removes a variable here, so none can be set to nothing. */
static void put_variable(const wchar_t *name, const char *rest)
{
    wchar_t *wide = win_widen(rest);
    wchar_t *whole = win_concat(name, wide, strchr(rest, '=') ? L"" : L"=");
    _wputenv(whole);
    free(whole);
    free(wide);
}

void sys_set_variable(const char *setting)
{
    put_variable(L"", setting);
    if (strncmp(setting, VENDORS, strlen(VENDORS)) == 0)
        put_variable(L"" OWN_VENDORS, setting + strlen(VENDORS));
    if (strncmp(setting, "XDG_CACHE_HOME=", strlen("XDG_CACHE_HOME=")) == 0)
        put_variable(L"LOCALAPPDATA", strchr(setting, '='));
}

static void add_entry(const char *entry, void *end)
{
    const char *own = value_in((const char *const[]){entry, NULL}, OWN_VENDORS "=");
    const char *vendors = os_getenv(VENDORS);
    if (!own || !vendors || strcmp(own, vendors) != 0)
        *(*(char ***)end)++ = _strdup(entry);
}

char **sys_environment(void)
{
    static char *entries[4096];
    for (char **entry = entries; *entry; entry++) {
        free(*entry);
        *entry = NULL;
    }
    char **end = entries;
    os_list_environment(add_entry, &end);
    return entries;
}

static void remove_tree(const char *name, void *folder)
{
    char path[4096];
    snprintf(path, sizeof path, "%s%s%s", folder ? (const char *)folder : "", folder ? "/" : "",
             name);
    if (os_is_folder(path))
        os_list_folder(path, remove_tree, path);
    wchar_t *full = win_path(path);
    if (!DeleteFileW(full))
        RemoveDirectoryW(full);
    free(full);
}

void sys_fresh_folder(const char *path)
{
    remove_tree(path, NULL);
    wchar_t *full = win_path(path);
    insist(CreateDirectoryW(full, NULL), path);
    free(full);
}

const char *sys_own_path(void)
{
    static const char *path;
    wchar_t wide[MAX_PATH];
    if (!path && GetModuleFileNameW(NULL, wide, COUNT(wide)))
        path = win_narrow(wide);
    return path;
}

/* A program gets the DLL that lies beside it, and the suites lie beside the guard. For a library
 * path with nothing preloaded, a copy runs from that folder. */
static wchar_t *place_program(const char *program, const char *const *environment)
{
    wchar_t *original = win_path(program);
    const char *library_path = value_in(environment, "LD_LIBRARY_PATH=");
    if (!library_path || value_in(environment, "LD_PRELOAD=") ||
        strcmp(program, sys_own_path()) != 0)
        return original;
    wchar_t *folder = win_path(library_path);
    wchar_t *copy = win_concat(folder, L"", wcsrchr(original, L'\\'));
    /* The last child's file stays busy for a moment after its end. */
    for (int attempt = 0; !CopyFileW(original, copy, FALSE); attempt++) {
        insist(attempt < 500, program);
        Sleep(10);
    }
    free(folder);
    free(original);
    return copy;
}

static wchar_t *environment_block(const char *const *environment)
{
    enum { ROOM = 1 << 17 };
    wchar_t *block = calloc(ROOM + 1, sizeof *block);
    insist(block != NULL, "calloc");
    int used = 0;
    const char *vendors = value_in(environment, VENDORS "=");
    if (vendors && !value_in(environment, OWN_VENDORS "=")) {
        used = swprintf(block, ROOM, L"" OWN_VENDORS "=");
        used += MultiByteToWideChar(CP_UTF8, 0, vendors, -1, block + used, ROOM - used);
    }
    for (; *environment; environment++)
        if (strncmp(*environment, "LD_", 3) != 0)
            used += MultiByteToWideChar(CP_UTF8, 0, *environment, -1, block + used, ROOM - used);
    return block;
}

static HANDLE open_for_child(const char *path, DWORD access, DWORD creation)
{
    wchar_t *wide = win_widen(path);
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              &(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), NULL, TRUE},
                              creation, 0, NULL);
    insist(file != INVALID_HANDLE_VALUE, path);
    free(wide);
    return file;
}

static struct ending await(HANDLE process, unsigned seconds)
{
    if (WaitForSingleObject(process, seconds * 1000) == WAIT_TIMEOUT) {
        TerminateProcess(process, EXIT_FAILURE);
        return (struct ending){.timed_out = true};
    }
    DWORD status = 0;
    GetExitCodeProcess(process, &status);
    if (status == ABORT_STATUS)
        return (struct ending){.signal = SIGABRT};
    /* Only these, so that a missing DLL or export does not pass for a crash. */
    if (status == EXCEPTION_ACCESS_VIOLATION || status == EXCEPTION_STACK_OVERFLOW)
        return (struct ending){.signal = SIGSEGV};
    return (struct ending){.status = (int)status};
}

struct ending sys_run(const char *const *argv, const char *const *environment, const char *out,
                      const char *err, unsigned seconds)
{
    wchar_t *program = place_program(argv[0], environment);
    wchar_t *line = win_command_line(argv);
    wchar_t *block = environment_block(environment);
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = open_for_child("NUL", GENERIC_READ, OPEN_EXISTING),
                            .hStdOutput = open_for_child(out, GENERIC_WRITE, CREATE_ALWAYS),
                            .hStdError = open_for_child(err, GENERIC_WRITE, CREATE_ALWAYS)};
    PROCESS_INFORMATION child;
    insist(CreateProcessW(program, line, NULL, NULL, TRUE, CREATE_UNICODE_ENVIRONMENT, block, NULL,
                          &startup, &child),
           argv[0]);
    const struct ending ending = await(child.hProcess, seconds);
    const HANDLE handles[] = {child.hProcess, child.hThread, startup.hStdInput, startup.hStdOutput,
                              startup.hStdError};
    for (size_t i = 0; i < COUNT(handles); i++)
        CloseHandle(handles[i]);
    free(block);
    free(line);
    free(program);
    return ending;
}
