#include "os/windows/win.h"

static thread_local char open_error[512];

static wchar_t *module_path(HMODULE module)
{
    wchar_t *path = malloc(WIN_TEXT_LIMIT * sizeof *path);
    if (path && GetModuleFileNameW(module, path, WIN_TEXT_LIMIT))
        return path;
    free(path);
    return NULL;
}

static bool is_relative(const wchar_t *path)
{
    const size_t drive = path[0] && path[1] == L':' ? 2 : 0;
    return path[drive] != L'\\' && path[drive] != L'/';
}

/* SearchPathW adds the suffix as LoadLibrary would. */
static wchar_t *find_in(const wchar_t *folder, const wchar_t *name)
{
    const DWORD length =
        is_relative(folder) ? 0 : SearchPathW(folder, name, L".dll", 0, NULL, NULL);
    wchar_t *path = length ? calloc(length + 1, sizeof *path) : NULL;
    if (path)
        SearchPathW(folder, name, L".dll", length + 1, path, NULL);
    return path;
}

static wchar_t *find_beside_program(const wchar_t *name)
{
    wchar_t *program = module_path(NULL);
    wchar_t *slash = program ? wcsrchr(program, L'\\') : NULL;
    if (slash)
        slash[1] = L'\0';
    wchar_t *found = slash ? find_in(program, name) : NULL;
    free(program);
    return found;
}

static wchar_t *find_along_path(const wchar_t *name)
{
    wchar_t *folders = win_widen(os_getenv("PATH"));
    wchar_t *found = NULL;
    for (wchar_t *folder = folders, *next; folder && !found; folder = next) {
        if ((next = wcschr(folder, L';')))
            *next++ = L'\0';
        found = find_in(folder, name);
    }
    free(folders);
    return found;
}

wchar_t *win_find_library(const wchar_t *name)
{
    if (!is_relative(name))
        return win_full_path(name);
    /* SearchPathW would resolve these against the current folder. */
    if (name[0] == L'.' || wcschr(name, L':'))
        return NULL;
    wchar_t folder[MAX_PATH];
    wchar_t *found = find_beside_program(name);
    if (!found && GetSystemDirectoryW(folder, COUNT(folder)))
        found = find_in(folder, name);
    if (!found && GetWindowsDirectoryW(folder, COUNT(folder)))
        found = find_in(folder, name);
    return found ? found : find_along_path(name);
}

/* As with dlopen, a name with a slash is a path, and any other is searched for. */
wchar_t *win_library_path(const char *name)
{
    if (strpbrk(name, "\\/"))
        return win_path(name);
    wchar_t *wide = win_widen(name);
    wchar_t *path = wide ? win_find_library(wide) : NULL;
    free(wide);
    return path;
}

static void note_open_error(const char *name, const wchar_t *path, DWORD error)
{
    char reason[320];
    if (error == ERROR_BAD_EXE_FORMAT)
        snprintf(reason, sizeof reason, "not a %zu-bit DLL", sizeof(void *) * 8);
    else if (error == ERROR_MOD_NOT_FOUND)
        snprintf(reason, sizeof reason, "%s",
                 win_is_file(path) ? "a DLL that it needs is missing" : "no such file");
    else
        win_describe_error(error, reason, sizeof reason);
    snprintf(open_error, sizeof open_error, "%s: %s", name, reason);
}

void *os_library_open(const char *path)
{
    wchar_t *full = win_library_path(path);
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a damaged file opens a dialog */
    HMODULE library = full ? LoadLibraryExW(full, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) : NULL;
    if (!library)
        note_open_error(path, full, full ? GetLastError() : ERROR_MOD_NOT_FOUND);
    SetThreadErrorMode(mode, NULL);
    free(full);
    return library;
}

const char *os_library_error(void)
{
    return open_error;
}

void *os_library_symbol(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

void *os_get_loaded_symbol(const char *path, const char *name)
{
    wchar_t *full_path = win_library_path(path);
    HMODULE library = full_path ? GetModuleHandleW(full_path) : NULL;
    free(full_path);
    return library ? os_library_symbol(library, name) : NULL;
}

/* Each import names its DLL, so nothing is interposed. */
void *os_global_symbol([[maybe_unused]] const char *name)
{
    return NULL;
}

void *win_system_function(const wchar_t *library, const char *name)
{
    HMODULE module = LoadLibraryExW(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? os_library_symbol(module, name) : NULL;
}

static HMODULE module_of(const void *address)
{
    const DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    return address && GetModuleHandleExW(flags, address, &module) ? module : NULL;
}

const void *os_module_of(const void *address)
{
    return module_of(address);
}

bool os_module_exports(const void *address, const char *name)
{
    HMODULE module = module_of(address);
    return module && os_library_symbol(module, name);
}

char *os_module_path(const void *address)
{
    HMODULE module = module_of(address);
    wchar_t *wide = module ? module_path(module) : NULL;
    char *path = win_narrow(wide);
    free(wide);
    return path;
}

void os_describe_code(const void *address, char *text, size_t size)
{
    char *path = os_module_path(address);
    if (path)
        snprintf(text, size, "%s (+0x%zx)", path,
                 (size_t)((uintptr_t)address - (uintptr_t)module_of(address)));
    else
        snprintf(text, size, "0x%zx", (size_t)(uintptr_t)address);
    free(path);
}

size_t os_backtrace(void **frames, size_t limit)
{
    return CaptureStackBackTrace(0, (DWORD)limit, frames, NULL);
}
