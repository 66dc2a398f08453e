/* Property lists: names and values that end with 0. */
#ifndef CLGUARD_API_PROPERTIES_H
#define CLGUARD_API_PROPERTIES_H

#include "object/records.h"

enum { PROPERTY_LIMIT = 1024 };

/* A list in the program's memory, whose length is not known yet. */
struct word_list {
    const char *name;
    const void *start;
    size_t width; /* of a word: 4 or 8 bytes */
    cl_int code;  /* for anything wrong with it */
};

/* Reads the words in order, from index 0. */
cl_int word_list_read(struct call *call, const struct word_list *list, size_t index,
                      uint64_t *word);

struct properties {
    struct word_list list;
    size_t length;    /* in words, with the final 0; 0 for a NULL list */
    const void *real; /* to pass on: the devices in it are the driver's */
    bool extended;    /* it has a name of an extension's */
};

/* Checks a list's shape and names. `core` ends with 0, and holds the names that the call has
 * without extensions. Devices in it must be those of the call's context. */
cl_int properties_read(struct call *call, struct word_list list, const cl_uint *core,
                       struct properties *properties);
#define PROPERTIES_READ(list, code, core, properties)                                              \
    TRY(properties_read(call, (struct word_list){#list, list, sizeof *(list), code}, core,         \
                        properties))

/* The value of a name, or `otherwise`. */
uint64_t properties_get(const struct properties *properties, uint64_t name, uint64_t otherwise);

/* The union of all values of a name. Drivers differ on which occurrence of a repeated one counts.
 */
uint64_t properties_get_flags(const struct properties *properties, uint64_t name);

/* Copies the list for a record; NULL stays NULL. */
cl_int properties_keep(const struct properties *properties, struct property_copy **copy);

#endif
