#include "object/allocations.h"

#include "driver/quirks.h"

#include <stdlib.h>

void allocation_put_back(struct allocation *allocation)
{
    struct context_details *details = allocation->context->details;
    os_lock(&details->lock);
    ranges_add(&details->allocations, &allocation->range);
    os_unlock(&details->lock);
}

static bool is_device_only(const struct range *range)
{
    return ((const struct allocation *)range)->is_device_only;
}

bool allocation_add(cl_context context, const void *start, size_t size, enum allocation_type type)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return false;
    *allocation = (struct allocation){.range = {.start = (uintptr_t)start, .size = size},
                                      .context = context,
                                      .type = type == ALLOCATION_DEVICE_USM ? ALLOCATION_USM : type,
                                      .is_device_only = type == ALLOCATION_DEVICE_USM ||
                                                        type == ALLOCATION_DRIVERS};
    struct context_details *details = context->details;
    driver_memory_register(&details->driver_memory, &details->lock, &details->allocations,
                           is_device_only);
    allocation_put_back(allocation);
    return true;
}

/* What this thread found lately. An entry holds until its context frees anything. */
static thread_local struct {
    struct found {
        uintptr_t start;
        size_t size;
        cl_context context;
        uint32_t tag, frees;
    } entries[4];
    unsigned next;
} lately;

size_t allocation_room(cl_context context, const void *address)
{
    struct context_details *details = context->details;
    const uintptr_t place = (uintptr_t)address;
    const uint32_t tag = object_tag(context), frees = details->frees;
    for (const struct found *f = lately.entries; f < lately.entries + COUNT(lately.entries); f++)
        if (place - f->start < f->size && f->context == context && f->tag == tag &&
            f->frees == frees)
            return f->size - (place - f->start);

    os_lock(&details->lock);
    const struct range *range = ranges_floor(details->allocations, place);
    const struct found found = {range ? range->start : 0, range ? range->size : 0, context, tag,
                                frees};
    os_unlock(&details->lock);
    if (place - found.start >= found.size)
        return 0;
    lately.entries[lately.next++ % COUNT(lately.entries)] = found;
    return found.size - (place - found.start);
}

cl_context allocation_find_owner(cl_context context, const void *address)
{
    if (!driver_has_quirk(DRIVER(context), QUIRK_ALLOCATIONS_SPAN_CONTEXTS))
        return context;
    cl_context owner = driver_memory_find_context(address);
    return owner && DRIVER(owner) == DRIVER(context) ? owner : context;
}

struct allocation *allocation_take(cl_context context, const void *start, enum allocation_type type)
{
    struct context_details *details = context->details;
    os_lock(&details->lock);
    struct allocation *allocation =
        (struct allocation *)ranges_floor(details->allocations, (uintptr_t)start);
    if (allocation && allocation->range.start == (uintptr_t)start && allocation->type == type) {
        ranges_remove(&details->allocations, &allocation->range);
        details->frees++;
    } else {
        allocation = NULL;
    }
    os_unlock(&details->lock);
    return allocation;
}
