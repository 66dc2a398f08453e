#include "api/pointer.h"

#include "api/handle.h"
#include "object/allocations.h"
#include "object/driver_memory.h"

#include <string.h>

enum { MAX_CACHED_CAPACITY = 32 << PAGE_BITS };

_Atomic uintptr_t known_pages[2][KNOWN_PAGES];

static const void *slot_around(const void *address)
{
    return (const void *)((uintptr_t)address & ~(uintptr_t)(SLOT_SIZE - 1));
}

static enum os_memory_state probe_pointer(const void *start, size_t size, enum os_access access,
                                          enum os_touch touch)
{
    return start && !object_is_slot(slot_around(start))
               ? os_probe_memory(start, size, access, touch)
               : OS_MEMORY_INVALID;
}

/* A driver's handler resolves faults only in the driver's own memory. */
static COLD bool has_fault_handler(const void *start, size_t size)
{
    const enum os_fault_handler handler = os_get_fault_handler();
    return handler == OS_HANDLER_APPLICATION ||
           (handler == OS_HANDLER_DRIVER && driver_memory_contains(start, size));
}

static bool is_usable(enum os_memory_state state, const void *start, size_t size)
{
    return LIKELY(state == OS_MEMORY_ACCESSIBLE) ||
           (state == OS_MEMORY_PROTECTED && has_fault_handler(start, size));
}

bool pointer_allows(const void *start, size_t size, enum os_access access)
{
    return is_usable(probe_pointer(start, size, access, OS_TOUCH_ALL), start, size);
}

static void cache_page(uintptr_t address, enum os_access access)
{
    atomic_store_explicit(&known_pages[access][(address >> PAGE_BITS) % KNOWN_PAGES],
                          address | PAGE_MASK, memory_order_relaxed);
}

bool pointer_learn(const void *start, size_t size, enum os_access access)
{
    const enum os_memory_state state = probe_pointer(start, size, access, OS_TOUCH_ALL);
    const uintptr_t first = (uintptr_t)start;
    if (state == OS_MEMORY_ACCESSIBLE && size &&
        (first | PAGE_MASK) == ((first + size - 1) | PAGE_MASK))
        cache_page(first, access);
    return is_usable(state, start, size);
}

bool pointer_has_capacity(const void *start, size_t size)
{
    const uintptr_t first_page = (uintptr_t)start & ~(uintptr_t)PAGE_MASK;
    const size_t page_count = size && size <= MAX_CACHED_CAPACITY
                                  ? ((uintptr_t)start - first_page + size - 1) / (PAGE_MASK + 1) + 1
                                  : 0;
    bool is_known = page_count > 0;
    for (size_t i = 0; i < page_count; i++)
        is_known &= page_is_known((const void *)(first_page + (i << PAGE_BITS)), 1, OS_WRITE);
    if (is_known)
        return true;
    const enum os_memory_state state = probe_pointer(start, size, OS_WRITE, OS_TOUCH_NONE);
    for (size_t i = 0; i < page_count && state == OS_MEMORY_ACCESSIBLE; i++)
        cache_page(first_page + (i << PAGE_BITS), OS_WRITE);
    return is_usable(state, start, size);
}

/* For the message of a rejected call, so it must dirty no page. */
static size_t usable_bytes(const char *start, size_t size, enum os_access access)
{
    size_t good = 0;
    for (size_t bad = size; bad - good > 1;) {
        const size_t middle = good + (bad - good) / 2;
        if (is_usable(os_probe_memory(start, middle, access, OS_TOUCH_NONE), start, middle))
            good = middle;
        else
            bad = middle;
    }
    return good;
}

static void explain(struct call *call, enum rule rule, const char *name, const void *start,
                    size_t size, enum os_access access)
{
    if (object_is_slot(slot_around(start))) {
        call_refuse(call, rule, "%s (%p) is a handle (%s), where an address belongs", name, start,
                    describe(call, slot_around(start)));
        return;
    }
    const char *able = access == OS_WRITE ? "writable" : "readable";
    const size_t usable = usable_bytes(start, size, access);
    if (usable)
        call_refuse(call, rule, "%s (%p) needs %zu %s bytes, but has at most %zu", name, start,
                    size, able, usable);
    else if (access == OS_WRITE && os_memory_allows(start, 1, OS_READ))
        call_refuse(call, rule, "%s (%p) needs %zu writable bytes, but is read-only", name, start,
                    size);
    else
        call_refuse(call, rule, "%s (%p) needs %zu %s bytes, but is unmapped or protected", name,
                    start, size, able);
    if ((uintptr_t)start < (1 << 20))
        call_hint(call, "was the value %zu passed where its address belongs?",
                  (size_t)(uintptr_t)start);
}

void refuse_pointer(struct call *call, const char *name, const void *start, size_t size,
                    enum os_access access)
{
    if (start)
        explain(call, RULE_POINTER_UNUSABLE, name, start, size, access);
    else
        call_refuse(call, RULE_POINTER_NULL, "%s is NULL", name);
}

cl_int check_pointer(struct call *call, const char *name, const void *start, size_t size,
                     enum os_access access, cl_int code)
{
    if (LIKELY(pointer_allows(start, size, access)))
        return CL_SUCCESS;
    refuse_pointer(call, name, start, size, access);
    return code;
}

cl_int check_string(struct call *call, const char *name, const char *text, cl_int code,
                    size_t *length)
{
    TRY(check_pointer(call, name, text, 1, OS_READ, code));
    /* One page at a time, so that no page after the terminator is probed. */
    size_t done = 0;
    size_t stretch = PAGE_MASK + 1 - ((uintptr_t)text & PAGE_MASK);
    const char *end = NULL;
    while (!(end = memchr(text + done, '\0', stretch))) {
        done += stretch;
        stretch = PAGE_MASK + 1;
        REQUIRE(pointer_allows(text + done, 1, OS_READ), POINTER_UNUSABLE, code,
                "%s (%p) has no terminating zero in the %zu bytes that can be read", name,
                (const void *)text, done);
    }
    if (length)
        *length = (size_t)(end - text);
    return CL_SUCCESS;
}

static bool is_usable_by_driver(enum os_memory_state state, const void *start, size_t size)
{
    return is_usable(state, start, size) ||
           (state == OS_MEMORY_PROTECTED && driver_memory_contains(start, size));
}

/* A range with gaps is never saved, because only its gaps may be protected. */
static COLD bool allows_recording(struct protected_ranges *ranges, const void *start, size_t size,
                                  enum os_access access, bool has_gaps)
{
    const enum os_memory_state state = probe_pointer(start, size, access, OS_TOUCH_NONE);
    if (state != OS_MEMORY_PROTECTED || has_gaps)
        return is_usable_by_driver(state, start, size);
    if (ranges->count < COUNT(ranges->items))
        ranges->items[ranges->count++] = (struct host_range){start, size, access};
    return true;
}

bool host_memory_allows(const struct call *call, const void *start, size_t size,
                        enum os_access access, enum os_touch touch)
{
    if (call->is_asynchronous && !DRIVER(call->context)->has_asynchronous_transfers)
        DRIVER(call->context)->has_asynchronous_transfers = true;
    bool is_allowed = false;
    if (UNLIKELY(call->protected_ranges))
        is_allowed =
            allows_recording(call->protected_ranges, start, size, access, touch == OS_TOUCH_ENDS);
    else if (UNLIKELY(call->is_deferred))
        is_allowed = probe_pointer(start, size, OS_READ, OS_TOUCH_NONE) != OS_MEMORY_INVALID;
    else
        is_allowed = is_usable_by_driver(probe_pointer(start, size, access, touch), start, size);
    /* The host need not be able to access the allocations that the command can reach. */
    return is_allowed || size <= allocation_room(call->context, start) ||
           size <= allocation_room(allocation_find_owner(call->context, start), start);
}

cl_int check_host_range(struct call *call, const char *name, const void *start, size_t size,
                        enum os_access access, enum os_touch touch, cl_int code)
{
    REQUIRE(start, POINTER_NULL, code, "%s is NULL", name);
    if (LIKELY(host_memory_allows(call, start, size, access, touch)) ||
        !rule_enforced(RULE_HOST_MEMORY))
        return CL_SUCCESS;
    explain(call, RULE_HOST_MEMORY, name, start, size, access);
    return code;
}

cl_int check_protected_ranges(struct call *call, const struct protected_ranges *ranges, cl_int code)
{
    for (const struct host_range *range = ranges->items; range < ranges->items + ranges->count;
         range++)
        TRY(check_host_range(call, "the host memory of a recorded command", range->start,
                             range->size, range->access, OS_TOUCH_NONE, code));
    return CL_SUCCESS;
}

cl_int check_listing(struct call *call, const char *name, cl_uint capacity, const void *items,
                     cl_uint *count_ret)
{
    CHECK_WARNING(capacity || !items, LIST_COUNT, CL_INVALID_VALUE,
                  "%s is given, but its count is 0", name);
    CHECK_WARNING(items || count_ret, NO_OUTPUT, CL_INVALID_VALUE,
                  "%s and the count's address are NULL", name);
    if (count_ret)
        TRY(check_pointer(call, "the count's address", count_ret, sizeof *count_ret, OS_WRITE,
                          CL_INVALID_VALUE));
    return CL_SUCCESS;
}

cl_int answer_listing(struct call *call, const char *name, cl_uint capacity, void *items,
                      cl_uint *count_ret, const void *found, cl_uint count, size_t item_size)
{
    const size_t size = (count < capacity ? count : capacity) * item_size;
    if (items && size) {
        TRY(check_pointer(call, name, items, size, OS_WRITE, CL_INVALID_VALUE));
        memcpy(items, found, size);
    }
    if (count_ret)
        *count_ret = count;
    return CL_SUCCESS;
}

cl_int check_list(struct call *call, const char *name, cl_uint count, const void *items,
                  size_t item_size, bool required, cl_int code)
{
    if (!count && !items && !required)
        return CL_SUCCESS;
    REQUIRE(items, LIST_COUNT, code, "%s is NULL, and its count is %u", name, count);
    REQUIRE(count || !required, LIST_COUNT, code, "%s is given, but its count is 0", name);
    CHECK_WARNING(count, LIST_COUNT, code, "%s is given, but its count is 0", name);
    if (!count)
        return CL_SUCCESS;
    return check_pointer(call, name, items, array_size(count, item_size), OS_READ, code);
}

cl_int check_function(struct call *call, const char *name, void (*function)(void))
{
    return check_quickly(call, name, (const void *)function, 1, OS_READ, CL_INVALID_VALUE);
}

cl_int check_optional_callback(struct call *call, void (*function)(void), const void *user_data)
{
    CHECK_WARNING(function || !user_data, USER_DATA_WITHOUT_CALLBACK, CL_INVALID_VALUE,
                  "user_data is %p, but pfn_notify is NULL", user_data);
    return function ? check_function(call, "pfn_notify", function) : CL_SUCCESS;
}
