/* Starts a process that the application gets no SIGCHLD for, and cannot wait for. */
#ifndef CLGUARD_OS_POSIX_INTERMEDIATE_H
#define CLGUARD_OS_POSIX_INTERMEDIATE_H

#include "os/posix/process_state.h"

#include <spawn.h>

struct spawn_params {
    const char *path;
    char **environment;
    struct file_ids ids;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
};

/* Calls posix_spawn in an intermediate child. If this process adopts orphans, that child lives as
 * long as the new process, and `*intermediate` is its ID, to be reaped with __WCLONE. Otherwise
 * `*intermediate` is 0. */
bool spawn_through_intermediate(const struct spawn_params *params, pid_t *intermediate);

#endif
