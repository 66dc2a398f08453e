/* Drivers report a typedef parameter by its alias, and some check no size. This reads the aliases
 * of a program's source in one pass. */
#ifndef CLGUARD_API_ALIAS_H
#define CLGUARD_API_ALIAS_H

#include "os/compiler.h"

#include <stddef.h>

enum { ALIAS_NAME_SIZE = 64, ALIAS_TYPE_SIZE = 32 };

struct alias {
    char name[ALIAS_NAME_SIZE];
    char type[ALIAS_TYPE_SIZE]; /* "unsigned int" is spelled "uint" */
};

/* Lists each `typedef WORD name;` and `typedef unsigned WORD name;` at file scope whose meaning the
 * preprocessor cannot change, given the build's `options`. Returns `*count` aliases, which the
 * caller frees. Out of memory, `*count` is 0. */
struct alias *alias_parse_source(const char *source, const char *options, size_t *count);

/* The type of `name` in the result of alias_parse_source, or NULL. */
const char *alias_find_type(const struct alias *aliases, size_t count, const char *name);

#endif
