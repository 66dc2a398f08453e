/* The operating system, as the rest of clguard sees it. Text and paths are UTF-8. */
#ifndef CLGUARD_OS_OS_H
#define CLGUARD_OS_OS_H

#include "os/compiler.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define OS_LIST_SEPARATOR ";"
struct os_mutex {
    void *lock;
};
struct os_fast_mutex {
    struct os_mutex mutex;
};
#else
#include <pthread.h>
#define OS_LIST_SEPARATOR ":"
struct os_mutex {
    pthread_mutex_t lock;
    _Atomic unsigned forks; /* forks_so_far, in the process that last used it */
};
struct os_fast_mutex {
    _Atomic uint32_t owner;
};
#endif

typedef void (*os_visit_fn)(const char *text, void *data);

/* Threads. A mutex filled with zeros is ready for use, and needs no clean-up. In a forked child
 * it is free, whoever held it. */

void os_lock(struct os_mutex *mutex);
/* Returns false if `mutex` is still locked after `timeout_ms`. */
bool os_lock_with_timeout(struct os_mutex *mutex, unsigned timeout_ms);
void os_unlock(struct os_mutex *mutex);

/* A mutex for critical sections of a few instructions that all threads share. Its owner inherits
 * the priority of a waiter. A fork does not free it: lock it before, and unlock it in both
 * processes. */
void os_fast_lock(struct os_fast_mutex *mutex);
void os_fast_unlock(struct os_fast_mutex *mutex);

/* The process. */

/* How many CPUs the calling thread may run on; 0 if unknown. */
unsigned os_get_cpu_count(void);
/* NULL if unset or empty, and in a set-uid program. The text stays valid. */
const char *os_getenv(const char *name);
/* For variables that name code to load or files to write: also NULL in an elevated process. */
const char *os_getenv_trusted(const char *name);
/* Visits each "NAME=value" that os_getenv would honour. */
void os_list_environment(os_visit_fn visit, void *data);
unsigned long os_process_id(void);
/* Runs one function as late as possible in a normal exit, after the program's destructors. */
void os_at_unload(void (*function)(void));

/* Libraries and the code in them. */

void *os_library_open(const char *path);
/* Why this thread's last os_library_open failed. */
const char *os_library_error(void);
void *os_library_symbol(void *library, const char *name);
/* The symbol `name` of the library `path`; NULL if that library is not loaded. */
void *os_get_loaded_symbol(const char *path, const char *name);
/* What a library's reference to the name is bound to, where that can be another module's export;
 * otherwise NULL. */
void *os_global_symbol(const char *name);
/* Identifies the loaded module that holds the address; NULL if none does. */
const void *os_module_of(const void *address);
/* Whether that module itself exports the name. */
bool os_module_exports(const void *address, const char *name);
/* That module's absolute path, to be freed; NULL if unknown. */
char *os_module_path(const void *address);
/* "./app (run+0x5c)", or with an offset into the module where no symbol is known. */
void os_describe_code(const void *address, char *text, size_t size);
size_t os_backtrace(void **frames, size_t limit);

/* Memory. */

/* Address space that costs no memory until committed, and then reads as zeros. */
void *os_reserve(size_t size);
bool os_commit(void *start, size_t size);
/* How many bytes of address space the process may use. */
uint64_t os_address_space(void);

enum os_access { OS_READ, OS_WRITE };
/* The pages of a range that a probe may fault in, because the operation will access them. */
enum os_touch { OS_TOUCH_ALL, OS_TOUCH_ENDS, OS_TOUCH_NONE };
enum os_memory_state {
    OS_MEMORY_ACCESSIBLE, /* also if a userfaultfd serves it, or if the system cannot tell */
    OS_MEMORY_PROTECTED,  /* all of it is mapped or reserved, but an access faults */
    OS_MEMORY_INVALID,    /* part of it is unmapped, or past the end of its file */
};
/* Changes no byte, and dirties no page outside `touch`. Beyond `touch`, it reads only pages that
 * are resident, and the last page of each file mapping in the range. */
enum os_memory_state os_probe_memory(const void *start, size_t size, enum os_access access,
                                     enum os_touch touch);
/* Whether all of the range can be accessed without the help of a fault handler. */
static inline bool os_memory_allows(const void *start, size_t size, enum os_access access)
{
    return os_probe_memory(start, size, access, OS_TOUCH_ALL) == OS_MEMORY_ACCESSIBLE;
}

/* Who handles an access to protected memory. A sanitizer's crash reporter counts as nobody. */
enum os_fault_handler { OS_HANDLER_NONE, OS_HANDLER_DRIVER, OS_HANDLER_APPLICATION };
/* OS_HANDLER_APPLICATION also if a driver's handler has replaced the application's. */
enum os_fault_handler os_get_fault_handler(void);
/* Must precede each driver call that may install a fault handler. */
void os_save_fault_handler(void);
/* Must follow the loading of the drivers: the handlers that it added are not the application's. */
void os_mark_driver_fault_handlers(void);

/* Files. */

bool os_is_folder(const char *path);
/* Visits the name of each entry, in the system's order. */
void os_list_folder(const char *path, os_visit_fn visit, void *data);
/* Opens a regular file for reading, as binary. Children do not inherit it. */
FILE *os_open_file(const char *path);
/* Adds the text to a file in one write, so that processes can share a log. */
bool os_append_file(const char *path, const char *text);
/* The path made absolute, to be freed. The file need not exist. */
char *os_absolute_path(const char *path);
/* Writes to standard error, and to the debugger where the system has that. */
void os_print(const char *text);

/* Where the system registers OpenCL drivers and layers. */

/* Folders of .icd and .lay files; NULL on a system that has none. */
extern const char *const os_vendor_folder;
extern const char *const os_layer_folder;
/* Visit the libraries that are registered in any other way. */
void os_list_registered_drivers(os_visit_fn visit, void *data);
void os_list_registered_layers(os_visit_fn visit, void *data);
/* Whether clguard is such a registered driver, and the system's loader also lists `library`. */
bool os_is_listed_by_loader(const char *library);

#endif
