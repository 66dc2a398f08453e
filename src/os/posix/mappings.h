/* Reads this process's memory mappings from /proc. Accesses none of the memory that they map. */
#ifndef CLGUARD_OS_POSIX_MAPPINGS_H
#define CLGUARD_OS_POSIX_MAPPINGS_H

#include "os/os.h"

struct memory_mapping {
    uintptr_t start, end; /* `end` is exclusive */
    uint64_t inode;       /* 0 for private anonymous memory */
    bool readable, writable;
};

struct mapping_reader {
    int descriptor;
    FILE *stream; /* owns `descriptor`; NULL until the file is read as text */
    char *line;
    size_t line_capacity;
};

enum mapping_lookup { MAPPING_FOUND, MAPPING_ABSENT, MAPPING_UNKNOWN };

/* False once the kernel has failed PROCMAP_QUERY, which Linux has since 6.11. A lookup then parses
 * the text of all lower mappings, which takes about 100 microseconds. */
bool mapping_query_is_supported(void);

/* Returns false if /proc cannot be opened. Otherwise mapping_reader_close must follow. */
bool mapping_reader_open(struct mapping_reader *reader);
void mapping_reader_close(struct mapping_reader *reader);
/* Finds the mapping that contains `address`, which must be above the reader's previous result. */
enum mapping_lookup mapping_reader_find(struct mapping_reader *reader, uintptr_t address,
                                        struct memory_mapping *mapping);

/* Whether `mapping` is registered with a userfaultfd, in any mode. */
bool mapping_has_userfaultfd(const struct memory_mapping *mapping);

#endif
