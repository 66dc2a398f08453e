/* Interposes the C library's functions that open files, so the filter sees each path after the
 * preprocessor has resolved macros, nested includes and search directories. */
#include "os/open_filter.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

static atomic_bool is_enabled, has_rejected;

void os_begin_open_filter(void)
{
    has_rejected = false;
    is_enabled = true;
}

bool os_end_open_filter(void)
{
    is_enabled = false;
    return has_rejected;
}

/* Drivers open their own devices for writing too. Sets errno if it returns true. */
static bool reject_open(int directory, const char *path, int flags)
{
    enum { MEMORY_DEVICE_MAJOR = 1 }; /* /dev/null, /dev/zero, /dev/urandom */
    struct stat status;
    if (!is_enabled || !path || (flags & (O_ACCMODE | O_PATH)) != O_RDONLY ||
        fstatat(directory, path, &status, 0) != 0 ||
        !(S_ISFIFO(status.st_mode) ||
          (S_ISCHR(status.st_mode) && major(status.st_rdev) != MEMORY_DEVICE_MAJOR)))
        return false;
    has_rejected = true;
    errno = EACCES;
    return true;
}

static mode_t read_mode(int flags, va_list arguments)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

// NOLINTBEGIN(misc-use-internal-linkage): drivers bind to the assembler names
/* The assembler names avoid the headers' own redirections and inline definitions. */
#define NEXT(name) ((typeof(&filter_##name))dlsym(RTLD_NEXT, #name))
#define UNPACK(...) __VA_ARGS__

#define INTERPOSE_OPEN(name, directory_value, parameters, arguments)                               \
    EXPORT int filter_##name(UNPACK parameters, int flags, ...) __asm__(#name);                    \
    int filter_##name(UNPACK parameters, int flags, ...)                                           \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const mode_t mode = read_mode(flags, rest);                                                \
        va_end(rest);                                                                              \
        return reject_open(directory_value, path, flags)                                           \
                   ? -1                                                                            \
                   : NEXT(name)(UNPACK arguments, flags, mode);                                    \
    }
INTERPOSE_OPEN(open, AT_FDCWD, (const char *path), (path))
INTERPOSE_OPEN(open64, AT_FDCWD, (const char *path), (path))
INTERPOSE_OPEN(openat, directory, (int directory, const char *path), (directory, path))
INTERPOSE_OPEN(openat64, directory, (int directory, const char *path), (directory, path))

/* What _FORTIFY_SOURCE calls instead. */
EXPORT int filter_checked_open(const char *path, int flags) __asm__("__open_2");
int filter_checked_open(const char *path, int flags)
{
    return filter_open(path, flags);
}

EXPORT int filter_checked_open64(const char *path, int flags) __asm__("__open64_2");
int filter_checked_open64(const char *path, int flags)
{
    return filter_open64(path, flags);
}

#define INTERPOSE_FOPEN(name)                                                                      \
    EXPORT FILE *filter_##name(const char *path, const char *mode) __asm__(#name);                 \
    FILE *filter_##name(const char *path, const char *mode)                                        \
    {                                                                                              \
        const int flags = mode[0] == 'r' && !strchr(mode, '+') ? O_RDONLY : O_RDWR;                \
        return reject_open(AT_FDCWD, path, flags) ? NULL : NEXT(name)(path, mode);                 \
    }
INTERPOSE_FOPEN(fopen)
INTERPOSE_FOPEN(fopen64)
// NOLINTEND(misc-use-internal-linkage)
