/* Repeats the dynamic linker's search for a library, without loading it. */
#ifndef CLGUARD_OS_POSIX_LIBRARY_SEARCH_H
#define CLGUARD_OS_POSIX_LIBRARY_SEARCH_H

#include "os/compiler.h"

/* Returns true to end the search at `path`, which need not exist. */
typedef bool (*accept_path_fn)(const char *path, void *data);

/* Offers each path at which the module `client`, a handle from dlopen, would look for the library
 * `name`, in order. Returns whether one was accepted. */
bool search_library(void *client, const char *name, accept_path_fn accept, void *data);

/* The same for the paths in `cache_path`, a file in the format of /etc/ld.so.cache. */
bool search_library_cache(const char *cache_path, const char *name, accept_path_fn accept,
                          void *data);

/* The directory from which the C library was loaded, to be freed; NULL if unknown. */
char *get_libc_directory(void);

#endif
