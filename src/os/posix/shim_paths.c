/* Also compiled into the 32-bit shim, for which the C library's headers need not be installed. */
#include "os/shim_paths.h"

#include <stddef.h>

int access(const char *path, int mode);
enum { ACCESS_EXISTS = 0 };

bool os_get_shim_entry(const char *library, char entry_path[SHIM_PATH_SIZE])
{
    const char *directory = NULL;
    for (const char *next = library; (next = __builtin_strstr(next, "/" SHIM_DIRECTORY "/"));)
        directory = next++;
    if (!directory)
        return false;
    const char *name = __builtin_strrchr(library, '/');
    const char *suffix = __builtin_strrchr(name, '.');
    return suffix && __builtin_strcmp(suffix, SHIM_SUFFIX) == 0 &&
           __builtin_snprintf(entry_path, SHIM_PATH_SIZE, "%.*s%.*s", (int)(directory - library),
                              library, (int)(suffix - name), name) < SHIM_PATH_SIZE;
}

bool os_find_saved_entry(const char *entry_path, char saved_path[SHIM_PATH_SIZE])
{
    /* dpkg has an update in .dpkg-new from unpacking until the package is configured. */
    static const char *const suffixes[] = {EDITED_SUFFIX, ".dpkg-new", UPDATE_SUFFIXES,
                                           SAVED_SUFFIX};
    for (size_t i = 0; i < COUNT(suffixes); i++)
        if (__builtin_snprintf(saved_path, SHIM_PATH_SIZE, "%s%s", entry_path, suffixes[i]) <
                SHIM_PATH_SIZE &&
            access(saved_path, ACCESS_EXISTS) == 0)
            return true;
    return false;
}
