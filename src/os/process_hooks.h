/* Hooks into fork and exit. */
#ifndef CLGUARD_OS_PROCESS_HOOKS_H
#define CLGUARD_OS_PROCESS_HOOKS_H

#include "os/compiler.h"

/* Keeps the module that contains `address` loaded until the process ends. */
void os_pin_module(const void *address);

/* As pthread_atfork. Must be called only once. Does nothing on a system without fork. */
void os_set_fork_handlers(void (*prepare)(void), void (*parent)(void), void (*child)(void));

/* Runs `handler` in a normal exit, before the exit handlers and static destructors that libraries
 * have registered so far. Each call adds one run. */
void os_add_exit_handler(void (*handler)(void));

/* Runs `handler` if the calling thread calls exit or returns from main, before all exit handlers
 * and static destructors. Only a thread's first call has an effect. Does nothing on Windows. */
void os_set_early_exit_handler(void (*handler)(void));

/* Whether the system has terminated all other threads, as Windows does before it runs the
 * destructors of libraries. */
bool os_process_is_terminating(void);

#endif
