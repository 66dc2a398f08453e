#include "os/posix/library_search.h"

#include "os/posix/binary.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CACHE_MAGIC "glibc-ld.so.cache1.1"

struct cache_header {
    char magic[sizeof CACHE_MAGIC - 1];
    uint32_t entry_count;
    uint32_t unused[6];
};

struct cache_entry {
    uint32_t flags;
    uint32_t name_offset, path_offset; /* from the start of the header */
    uint32_t unused[3];
};

static const char *get_cache_string(struct mapped_file cache, uint32_t offset)
{
    return offset < cache.size && memchr(cache.bytes + offset, '\0', cache.size - offset)
               ? cache.bytes + offset
               : "";
}

/* `cache` starts at the header. */
static bool search_cache_entries(struct mapped_file cache, const char *name, accept_path_fn accept,
                                 void *data)
{
    struct cache_header header;
    struct cache_entry entry;
    if (cache.size < sizeof header)
        return false;
    memcpy(&header, cache.bytes, sizeof header);
    const size_t max_entries = (cache.size - sizeof header) / sizeof entry;
    for (size_t i = 0; i < header.entry_count && i < max_entries; i++) {
        memcpy(&entry, cache.bytes + sizeof header + i * sizeof entry, sizeof entry);
        if (strcmp(get_cache_string(cache, entry.name_offset), name) == 0 &&
            accept(get_cache_string(cache, entry.path_offset), data))
            return true;
    }
    return false;
}

bool search_library_cache(const char *cache_path, const char *name, accept_path_fn accept,
                          void *data)
{
    const struct mapped_file file = map_file(cache_path);
    /* A table in an older format may precede the header. */
    const char *header =
        file.size ? memmem(file.bytes, file.size, CACHE_MAGIC, sizeof CACHE_MAGIC - 1) : NULL;
    const bool accepted =
        header && search_cache_entries(
                      (struct mapped_file){header, file.size - (size_t)(header - file.bytes)}, name,
                      accept, data);
    unmap_file(file);
    return accepted;
}

char *get_libc_directory(void)
{
    Dl_info libc;
    const char *slash = dladdr(gnu_get_libc_version(), &libc) ? strrchr(libc.dli_fname, '/') : NULL;
    return slash ? strndup(libc.dli_fname, (size_t)(slash - libc.dli_fname)) : NULL;
}

static Dl_serinfo *get_search_path(void *client)
{
    Dl_serinfo size;
    Dl_serinfo *path =
        dlinfo(client, RTLD_DI_SERINFOSIZE, &size) == 0 ? malloc(size.dls_size) : NULL;
    if (path) {
        path->dls_size = size.dls_size;
        path->dls_cnt = size.dls_cnt;
        dlinfo(client, RTLD_DI_SERINFO, path);
    }
    return path;
}

/* The cache precedes the system's directories, which end the list and start with the C library's.
 */
static size_t find_cache_index(const Dl_serpath *directories, size_t count)
{
    char *libc_directory = get_libc_directory();
    size_t index = count;
    for (size_t i = 0; libc_directory && i < count; i++)
        if (strcmp(directories[i].dls_name, libc_directory) == 0)
            index = i;
    free(libc_directory);
    return index;
}

static bool search_directories(const Dl_serpath *directories, size_t count, const char *name,
                               accept_path_fn accept, void *data)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < count; i++)
        if (snprintf(path, sizeof path, "%s/%s", directories[i].dls_name, name) < PATH_MAX &&
            accept(path, data))
            return true;
    return false;
}

bool search_library(void *client, const char *name, accept_path_fn accept, void *data)
{
    Dl_serinfo *path = get_search_path(client);
    if (!path)
        return false;
    const Dl_serpath *directories = path->dls_serpath;
    const size_t split = find_cache_index(directories, path->dls_cnt);
    const bool accepted =
        search_directories(directories, split, name, accept, data) ||
        search_library_cache("/etc/ld.so.cache", name, accept, data) ||
        search_directories(directories + split, path->dls_cnt - split, name, accept, data);
    free(path);
    return accepted;
}
