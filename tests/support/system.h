/* The operating system, as the tests and the fake driver see it. */
#ifndef TESTS_SUPPORT_SYSTEM_H
#define TESTS_SUPPORT_SYSTEM_H

#include "os/compiler.h"

#include <stddef.h>

enum protection { NO_ACCESS, READ_ONLY, UNMAPPED };

size_t sys_page_size(void);
/* Zeros that end exactly where an inaccessible page begins. They are never freed. */
void *sys_fenced(size_t size);
/* Takes access away from whole pages of what sys_fenced gave. */
void sys_protect(void *start, size_t size, enum protection protection);

/* Makes whole pages readable and writable again. */
void sys_unprotect(void *start, size_t size);
/* Installs a handler that makes each faulting page accessible, as a garbage collector's does. It
 * belongs to the module that calls this. */
void sys_install_fault_handler(void);
void sys_remove_fault_handler(void);

struct thread;
struct thread *sys_thread_start(void (*function)(void *), void *data);
void sys_thread_join(struct thread *thread);
void sys_yield(void);
void sys_sleep(unsigned milliseconds);

/* Loads the library for good. NULL if it or the symbol is missing. */
void *sys_symbol(const char *library, const char *name);

unsigned long sys_process_id(void);
/* Dies as an invalid memory access does. */
NORETURN void sys_crash(void);
/* Undoes cmocka's handlers, so that a crash ends the process, and leaves no core file. */
void sys_allow_crashes(void);

/* "NAME=value" sets a variable, and "NAME" removes it. */
void sys_set_variable(const char *setting);
/* The "NAME=value" entries, ending with NULL. */
char **sys_environment(void);

/* Leaves an empty folder at the path, whose parent must exist. */
void sys_fresh_folder(const char *path);
const char *sys_own_path(void);

struct ending {
    int status; /* the exit status, if it did not crash */
    int signal; /* what killed it, or 0 */
    bool timed_out;
};
/* Runs a program to its end, with its output in two files. */
struct ending sys_run(const char *const *argv, const char *const *environment, const char *out,
                      const char *err, unsigned seconds);

#endif
