#include "os/posix/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* PROCMAP_QUERY, which older kernel headers lack. */
struct mapping_query {
    uint64_t size, flags, address, start, end, protection, page_size, offset, inode, rest[4];
};
#define MAPPING_QUERY _IOWR('f', 17, struct mapping_query)
enum { QUERY_READABLE = 1, QUERY_WRITABLE = 2 };

static _Atomic bool query_is_unsupported;

bool mapping_query_is_supported(void)
{
    return !query_is_unsupported;
}

static bool open_proc_file(struct mapping_reader *reader, const char *path)
{
    *reader = (struct mapping_reader){.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    return reader->descriptor >= 0;
}

bool mapping_reader_open(struct mapping_reader *reader)
{
    return open_proc_file(reader, "/proc/self/maps");
}

void mapping_reader_close(struct mapping_reader *reader)
{
    if (reader->stream)
        fclose(reader->stream);
    else
        close(reader->descriptor);
    free(reader->line);
}

static bool read_line(struct mapping_reader *reader)
{
    if (!reader->stream)
        reader->stream = fdopen(reader->descriptor, "r");
    char *line = reader->line;
    size_t capacity = reader->line_capacity;
    const bool has_line = reader->stream && getline(&line, &capacity, reader->stream) > 0;
    reader->line = line;
    reader->line_capacity = capacity;
    return has_line;
}

/* Parses "START-END PERMISSIONS OFFSET DEVICE INODE PATH". Returns false for any other line. */
static bool parse_mapping(const char *line, struct memory_mapping *mapping)
{
    char *cursor = NULL;
    mapping->start = (uintptr_t)strtoull(line, &cursor, 16);
    if (*cursor != '-')
        return false;
    mapping->end = (uintptr_t)strtoull(cursor + 1, &cursor, 16);
    const char *permissions = cursor + 1;
    for (int field = 0; field < 3 && cursor; field++)
        cursor = *cursor ? strchr(cursor + 1, ' ') : NULL;
    if (!cursor)
        return false;
    mapping->inode = strtoull(cursor, NULL, 10);
    mapping->readable = permissions[0] == 'r';
    mapping->writable = permissions[1] == 'w';
    return true;
}

static enum mapping_lookup find_in_text(struct mapping_reader *reader, uintptr_t address,
                                        struct memory_mapping *mapping)
{
    while (read_line(reader))
        if (parse_mapping(reader->line, mapping) && address < mapping->end)
            return address >= mapping->start ? MAPPING_FOUND : MAPPING_ABSENT;
    return reader->stream && feof(reader->stream) ? MAPPING_ABSENT : MAPPING_UNKNOWN;
}

enum mapping_lookup mapping_reader_find(struct mapping_reader *reader, uintptr_t address,
                                        struct memory_mapping *mapping)
{
    if (query_is_unsupported)
        return find_in_text(reader, address, mapping);
    struct mapping_query query = {.size = sizeof query, .address = address};
    if (ioctl(reader->descriptor, MAPPING_QUERY, &query) == 0) {
        *mapping = (struct memory_mapping){.start = (uintptr_t)query.start,
                                           .end = (uintptr_t)query.end,
                                           .inode = query.inode,
                                           .readable = query.protection & QUERY_READABLE,
                                           .writable = query.protection & QUERY_WRITABLE};
        return MAPPING_FOUND;
    }
    if (errno == ENOENT)
        return MAPPING_ABSENT;
    query_is_unsupported = true;
    return find_in_text(reader, address, mapping);
}

/* The flags are those of the missing, write-protect and minor modes. */
static bool read_userfaultfd_flags(struct mapping_reader *reader)
{
    while (read_line(reader))
        if (strncmp(reader->line, "VmFlags:", strlen("VmFlags:")) == 0)
            return strstr(reader->line, " um ") || strstr(reader->line, " uw ") ||
                   strstr(reader->line, " ui ");
    return false;
}

bool mapping_has_userfaultfd(const struct memory_mapping *mapping)
{
    /* The kernel walks the page tables to write smaps, so the last positive result is cached. */
    static thread_local struct memory_mapping cached;
    if (mapping->start == cached.start && mapping->end == cached.end &&
        mapping->inode == cached.inode)
        return true;
    struct mapping_reader reader;
    if (!open_proc_file(&reader, "/proc/self/smaps"))
        return false;
    struct memory_mapping found;
    const bool is_registered = find_in_text(&reader, mapping->start, &found) == MAPPING_FOUND &&
                               read_userfaultfd_flags(&reader);
    mapping_reader_close(&reader);
    if (is_registered)
        cached = *mapping;
    return is_registered;
}
