/* The text files of /proc and /sys. */
#ifndef CLGUARD_OS_POSIX_PROC_FILE_H
#define CLGUARD_OS_POSIX_PROC_FILE_H

#include "os/os.h"

/* Visits each line of the file `directory`/`name`, without its newline. */
void proc_visit_lines(const char *directory, const char *name, os_visit_fn visit, void *data);

/* The number after `prefix` on a line that starts with it; -1 if there is none. */
int64_t proc_read_number(const char *directory, const char *name, const char *prefix);

#endif
