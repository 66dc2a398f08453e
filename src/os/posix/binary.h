/* Inspects libraries without loading them. A loader cannot be asked how it was built without
 * loading its drivers, but its strings tell. */
#ifndef CLGUARD_OS_POSIX_BINARY_H
#define CLGUARD_OS_POSIX_BINARY_H

#include "os/compiler.h"

#include <stddef.h>

struct mapped_file {
    const char *bytes;
    size_t size; /* 0 if the file is unreadable */
};

/* Maps a regular file read-only. */
struct mapped_file map_file(const char *path);
void unmap_file(struct mapped_file file);

/* The start of the first C string in `file` that contains `text`; NULL if there is none. */
const char *find_string(struct mapped_file file, const char *text);

/* Whether `file` is an ELF file for another word size or machine than this process's. */
bool is_foreign_elf(struct mapped_file file);

#endif
