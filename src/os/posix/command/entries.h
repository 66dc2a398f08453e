/* Plans the changes to a directory of .icd files. os/shim_paths.h describes the result. */
#ifndef CLGUARD_OS_POSIX_COMMAND_ENTRIES_H
#define CLGUARD_OS_POSIX_COMMAND_ENTRIES_H

#include "os/posix/command/plan.h"

/* In these functions, `vendors` is the absolute path of the directory of .icd files. */

/* entries.c */

/* Redirects each entry to a shim that loads `library`, the path of clguard. */
void plan_redirect_entries(struct plan *plan, const char *vendors, const char *library);
/* Gives each redirected entry the contents that it would have without clguard. */
void plan_restore_entries(struct plan *plan, const char *vendors);
/* The names of the .icd files, in the order in which the loaders read them. */
struct list list_entries(const char *vendors);
/* Rewrites the entries, if necessary, so that list_entries returns them in the order of `names`.
 * NULL on success. */
const char *restore_entry_order(const char *vendors, struct list names,
                                const struct os_registration *request);

/* shims.c */

/* Creates the shims' directories, and their link to `library`. */
void plan_shim_directories(struct plan *plan, const char *vendors, const char *library);
/* Copies the shims for the entry `name`, and returns the path by which the entry names them. */
const char *plan_shims(struct plan *plan, const char *vendors, const char *library,
                       const char *name);
void plan_remove_shims(struct plan *plan, const char *vendors);

/* moved_entries.c */

/* Undoes a registration as a driver in format 1, except for its directory. */
void plan_restore_moved_entries(struct plan *plan, const char *vendors);

#endif
