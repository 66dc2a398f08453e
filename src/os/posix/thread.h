/* What thread.c shares with process_hooks.c. */
#ifndef CLGUARD_OS_POSIX_THREAD_H
#define CLGUARD_OS_POSIX_THREAD_H

/* Must run in a forked child before it uses any lock. */
void reset_locks_after_fork(void);

#endif
