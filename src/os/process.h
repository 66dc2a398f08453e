/* What rehearsal needs from the operating system: a helper process that the program does not
 * notice, the caller's circumstances, and a private file that processes share. */
#ifndef CLGUARD_OS_PROCESS_H
#define CLGUARD_OS_PROCESS_H

#include "os/os.h"

/* The helper, from the program's side. One thread uses it at a time. */

enum os_outcome {
    OS_ANSWERED,
    OS_DIED,      /* by its own doing: a fault, abort or exit */
    OS_KILLED,    /* from outside */
    OS_TIMED_OUT, /* and was ended */
    OS_EXHAUSTED, /* it died or hung at a resource limit, which says nothing about the request */
    OS_GONE,      /* before it took the request: it left when idle, or never came up */
};

struct os_reply {
    enum os_outcome outcome;
    int32_t answer;
    char cause[64];    /* of OS_DIED and OS_KILLED: "crashed (SIGSEGV)", "exited with status 1" */
    char output[4096]; /* unless it answered: the last that it printed during the request */
    size_t payload_size;
    void *payload; /* see os_helper_set_payload; NULL if there is none, and else to be freed */
};

struct os_helper_budget {
    unsigned max_count; /* of helpers at once */
    bool may_idle;      /* if not, a helper must be stopped before the application's call goes on */
    const char *reason; /* why `max_count` is 0 */
};

/* What the calling thread may start without harm to the application. `ignores_filters` is the
 * user's assurance that its system call filters allow new processes. */
struct os_helper_budget os_get_helper_budget(bool ignores_filters);

/* The helper's file name, with the system's suffix. */
extern const char *const os_helper_name;

/* Starts it in the program's current folder and environment, sharing no other descriptor or handle
 * and no console, and with no privilege that the calling thread is not using. NULL if it cannot
 * start. */
struct os_helper *os_helper_start(const char *path);
/* Waits for the answer, without limit if `seconds` is 0. After any outcome but OS_ANSWERED the
 * helper is good only for os_helper_stop. In a forked child the outcome is OS_GONE. */
void os_helper_ask(struct os_helper *helper, const void *request, size_t size, unsigned seconds,
                   struct os_reply *reply);
/* Lets the process clean up, ends it, and frees the record. */
void os_helper_stop(struct os_helper *helper);

/* The helper, from inside. */

enum { OS_REQUEST_LIMIT = 1 << 30, OS_CLEANUP_TIMEOUT_SECONDS = 2 };
typedef int32_t (*os_answer_fn)(const void *request, size_t size);
/* Answers requests until none has come for `idle_seconds`, or the application has ended or changed
 * its privileges. Then calls `clean_up`, which may be NULL, and exits. A crash leaves no dump and
 * opens no dialog. Returns only if os_helper_start did not start this process. */
void os_helper_serve(int argc, char **argv, unsigned idle_seconds, os_answer_fn answer,
                     void (*clean_up)(void));
/* Sends `size` bytes with the answer to the current request. Takes ownership of `payload`, which
 * is from malloc. */
void os_helper_set_payload(void *payload, size_t size);
/* Runs the function with about that much stack, and waits for it. False if it could not. */
bool os_run_with_stack(size_t size, void (*function)(void *), void *data);

/* The caller's circumstances. */

/* Changes with the privileges, root directory, umask and resource limits of the calling thread. */
uint64_t os_hash_process_state(void);

/* Visits the path of each library that defines LLVM's or Clang's symbols for the whole process. */
void os_list_llvm_libraries(os_visit_fn visit, void *data);
/* Loads such a library with the same scope. */
void os_load_llvm_library(const char *path);
/* Runs the process's exit handlers and returns. Two versions of LLVM construct the same variables
 * when they are loaded, and crash only when both destroy them. */
void os_run_exit_handlers(void);

/* On a stack of unknown size, such as a coroutine's, these two return more than a compiler needs.
 * The first is the size of the whole stack: cheap, and the same in every run. */
size_t os_stack_size(void);
size_t os_stack_left(void);
void os_sleep(unsigned milliseconds);

typedef void (*os_bytes_fn)(const void *bytes, size_t size, void *data);
/* Visits facts, such as size and time, that change when the file is replaced that os_library_open
 * would open by this name. Does not load it. */
void os_stamp_library(const char *name, os_bytes_fn visit, void *data);
/* Visits facts that change when the machine restarts or its libraries are updated, if any are
 * cheap to get. */
void os_stamp_system(os_bytes_fn visit, void *data);

/* A file of this user's alone, that processes read and write in place. */

/* clguard's folder in the user's cache, to be freed; NULL if the user has none. */
char *os_cache_folder(void);
/* Makes the file and its folders as needed. NULL unless it is a writable regular file that no
 * other user can change. Children do not inherit it. */
struct os_store *os_store_open(const char *folder, const char *name);
void os_store_close(struct os_store *store);
/* What cannot be read, past the end for example, reads as zeros. */
void os_store_read(struct os_store *store, size_t offset, void *bytes, size_t size);
bool os_store_write(struct os_store *store, size_t offset, const void *bytes, size_t size);
/* Holds a numbered token until the store is closed or the process dies. Never waits, and hinders
 * no read or write. Any number of openers can hold the same token. */
void os_store_hold(struct os_store *store, size_t token);
/* Whether another opener, in any process, holds it. */
bool os_store_is_held(struct os_store *store, size_t token);

#endif
