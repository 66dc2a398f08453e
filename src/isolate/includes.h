/* Whether a build can read files, so that its text alone does not say what is compiled. Where it
 * is hard to tell, the answer is yes. */
#ifndef CLGUARD_ISOLATE_INCLUDES_H
#define CLGUARD_ISOLATE_INCLUDES_H

#include "os/compiler.h"

#include <stddef.h>

/* The headers are the names that clCompileProgram was given, which are no files. */
bool source_reads_files(const char *start, size_t size, const char *const *headers,
                        size_t header_count);
bool options_read_files(const char *options);
/* Whether the text has the path of a Windows pipe or device, such as `\\.\pipe\name`. */
bool text_names_device(const char *start, size_t size);

#endif
