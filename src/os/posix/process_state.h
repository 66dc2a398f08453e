/* A process's privileges, as the helper inherits and monitors them. */
#ifndef CLGUARD_OS_POSIX_PROCESS_STATE_H
#define CLGUARD_OS_POSIX_PROCESS_STATE_H

#include "os/process.h"

#include <sys/types.h>

/* Hashes the IDs, groups, capabilities, umask, seccomp filters, root directory and namespaces of
 * the task whose directory in /proc is `task_directory`. What cannot be read is left out. */
uint64_t hash_privileges(const char *task_directory);

/* The IDs with which the calling thread accesses files. */
struct file_ids {
    uid_t uid;
    gid_t gid;
};
struct file_ids get_file_ids(void);

/* Makes `ids` the calling task's only IDs, and ensures that execve gives it no capability that is
 * not effective now. It affects no other thread, and is safe in a child that shares its parent's
 * memory. */
bool drop_unused_privileges(struct file_ids ids);

#endif
