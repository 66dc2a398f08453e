/* Checks of the program's pointers. `code` is what the specification gives for NULL there. */
#ifndef CLGUARD_API_POINTER_H
#define CLGUARD_API_POINTER_H

#include "object/records.h"

enum { PAGE_BITS = 12, PAGE_MASK = (1 << PAGE_BITS) - 1, KNOWN_PAGES = 1 << 14 };

/* The last address of pages that the system has allowed before, for reading and for writing. */
extern HIDDEN _Atomic uintptr_t known_pages[2][KNOWN_PAGES];

/* For a size from 1 to a page. */
static inline bool page_is_known(const void *start, size_t size, enum os_access access)
{
    const uintptr_t first = (uintptr_t)start;
    const uintptr_t known = atomic_load_explicit(
        &known_pages[access][(first >> PAGE_BITS) % KNOWN_PAGES], memory_order_relaxed);
    return known == ((first + size - 1) | PAGE_MASK);
}

static inline bool pointer_is_known(const void *start, size_t size, enum os_access access)
{
    return size - 1 <= PAGE_MASK && page_is_known(start, size, access);
}

/* Whether the range can be accessed now, or is protected and a fault handler may resolve the fault.
 * Memory behind a handle is clguard's, and never allowed. */
bool pointer_allows(const void *start, size_t size, enum os_access access);

/* Like pointer_allows. Caches the page if the range is within one that needs no fault handler. */
bool pointer_learn(const void *start, size_t size, enum os_access access);

/* Whether all `size` bytes of an output are writable, where the call may write fewer. Uses the page
 * cache, and dirties no page. */
bool pointer_has_capacity(const void *start, size_t size);

COLD void refuse_pointer(struct call *call, const char *name, const void *start, size_t size,
                         enum os_access access);

/* For small arguments of hot calls. Asks the system only once about each page, and so misses one
 * that was unmapped after such a use. */
static inline cl_int check_quickly(struct call *call, const char *name, const void *start,
                                   size_t size, enum os_access access, cl_int code)
{
    if (LIKELY(pointer_is_known(start, size, access)) || pointer_learn(start, size, access))
        return CL_SUCCESS;
    refuse_pointer(call, name, start, size, access);
    return code;
}

/* Asks the system each time. */
cl_int check_pointer(struct call *call, const char *name, const void *start, size_t size,
                     enum os_access access, cl_int code);

/* SIZE_MAX, which no memory can hold, if the product overflows. */
static inline size_t array_size(size_t count, size_t size)
{
    return size && count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

/* Arrays, or single values with a count of 1. These return from the guard. */
#define CHECK_INPUT(array, count, code)                                                            \
    TRY(check_pointer(call, #array, array, array_size(count, sizeof *(array)), OS_READ, code))
#define CHECK_OUTPUT(array, count, code)                                                           \
    TRY(check_pointer(call, #array, array, array_size(count, sizeof *(array)), OS_WRITE, code))
#define CHECK_OPTIONAL_OUTPUT(array, count, code)                                                  \
    TRY((array) ? check_pointer(call, #array, array, array_size(count, sizeof *(array)), OS_WRITE, \
                                code)                                                              \
                : CL_SUCCESS)

/* A text that ends with a zero. `length` may be NULL. */
cl_int check_string(struct call *call, const char *name, const char *text, cl_int code,
                    size_t *length);

/* The host side of a command. Beyond what pointer_allows accepts, it may be any allocation of the
 * call's context, or be protected if a driver owns it. It may also be protected if the command is
 * deferred or recorded, because the application can change that before the command starts. */
bool host_memory_allows(const struct call *call, const void *start, size_t size,
                        enum os_access access, enum os_touch touch);
cl_int check_host_range(struct call *call, const char *name, const void *start, size_t size,
                        enum os_access access, enum os_touch touch, cl_int code);

/* For a command that accesses every byte of the range. */
static inline cl_int check_host_memory(struct call *call, const char *name, const void *start,
                                       size_t size, enum os_access access, cl_int code)
{
    return check_host_range(call, name, start, size, access, OS_TOUCH_ALL, code);
}

/* The first host ranges of a recorded command that were protected when it was recorded. */
struct protected_ranges {
    size_t count;
    struct host_range {
        const void *start;
        size_t size;
        enum os_access access;
    } items[2];
};

/* Checks them again, when their command buffer is enqueued. */
cl_int check_protected_ranges(struct call *call, const struct protected_ranges *ranges,
                              cl_int code);

/* The outputs of a call that lists things: an array of `capacity` items, their count, or both. The
 * array itself is checked when the count is known. */
cl_int check_listing(struct call *call, const char *name, cl_uint capacity, const void *items,
                     cl_uint *count_ret);

/* Gives as many items as there is room for, and their whole count. */
cl_int answer_listing(struct call *call, const char *name, cl_uint capacity, void *items,
                      cl_uint *count_ret, const void *found, cl_uint count, size_t item_size);

/* A count and an array that are both given or, unless `required`, both left out. */
cl_int check_list(struct call *call, const char *name, cl_uint count, const void *items,
                  size_t item_size, bool required, cl_int code);

/* A function that the driver will call. */
cl_int check_function(struct call *call, const char *name, void (*function)(void));
#define CHECK_FUNCTION(function) TRY(check_function(call, #function, (void (*)(void))(function)))

/* A callback that may be left out, together with its data. */
cl_int check_optional_callback(struct call *call, void (*function)(void), const void *user_data);
#define CHECK_OPTIONAL_CALLBACK(function, user_data)                                               \
    TRY(check_optional_callback(call, (void (*)(void))(function), user_data))

#endif
