/* Keeps a compiler in the helper from consuming input that only one reader gets. Linked only into
 * clguard-helper. */
#ifndef CLGUARD_OS_OPEN_FILTER_H
#define CLGUARD_OS_OPEN_FILTER_H

#include "os/compiler.h"

/* Until os_end_open_filter, opening a pipe, a terminal or a device for reading only fails. */
void os_begin_open_filter(void);
/* Returns whether any such call was rejected. */
bool os_end_open_filter(void);

#endif
