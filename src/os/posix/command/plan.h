/* Changes to files, listed before any is made. Each step is atomic, and is on disk before the next
 * begins. */
#ifndef CLGUARD_OS_POSIX_COMMAND_PLAN_H
#define CLGUARD_OS_POSIX_COMMAND_PLAN_H

#include "os/command.h"

/* Appended to the name of a file until it is complete. */
#define DRAFT_SUFFIX ".clguard-new"

enum action { MAKE_FOLDER, WRITE, COPY, UPDATE, LINK, MOVE, REMOVE, LOAD };

struct step {
    enum action action;
    const char *path;
    const char *operand; /* the contents, the source, the link's target, or where to move */
    const char *why;     /* NULL where it is obvious */
    struct step *next;
};

struct plan {
    struct step *first, *last;
};

/* A link exists even if its target does not. */
bool path_exists(const char *path);
/* The start of a small file; NULL if it cannot be read. */
const char *path_contents(const char *path);
const char *path_parent(const char *path);
bool path_has_suffix(const char *path, const char *suffix);
/* NULL if the path is no link. */
const char *link_target(const char *path);

/* These add nothing where the result is already there. */
void plan_folder(struct plan *plan, const char *path);
/* A file that is replaced keeps its owner and mode. */
void plan_write(struct plan *plan, const char *path, const char *contents);
/* Gives `path` the contents of the file `source`. */
void plan_update(struct plan *plan, const char *path, const char *source);
void plan_link(struct plan *plan, const char *path, const char *target);
void plan_remove(struct plan *plan, const char *path, const char *why);
/* Also removes what an interrupted write has left. */
void plan_unwrite(struct plan *plan, const char *path);
/* Only if the earlier steps leave the folder empty. */
void plan_remove_folder(struct plan *plan, const char *path);

/* Copies a symbolic link, or a file with its owner, mode and times. `source` may be `path`. */
void plan_copy(struct plan *plan, const char *path, const char *source);
void plan_move(struct plan *plan, const char *path, const char *destination);
/* Stops the plan unless the library `path` loads. */
void plan_load(struct plan *plan, const char *path);

/* Whether `path` exists, and no step of `plan` removes it or moves it away. */
bool plan_leaves_file(const struct plan *plan, const char *path);

/* Starts only if every step is permitted. NULL on success. */
const char *plan_carry_out(const struct plan *plan, const struct os_registration *request);

#endif
