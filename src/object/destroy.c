/* The end of each kind of object. */
#include "driver/caller_state.h"
#include "object/drain.h"
#include "object/records.h"
#include "object/store.h"
#include "object/user_events.h"

#include <stdlib.h>

struct postponed {
    struct object *object;
    struct postponed *next;
};

static struct postponed *_Atomic postponed;
static thread_local unsigned callback_depth;

static cl_int release_real(struct object *object)
{
    const struct dispatch *cl = &object->driver->cl;
    switch (object->kind) {
    case KIND_DEVICE:
        return driver_release_device(object->driver, object->real);
    case KIND_CONTEXT:
        drain_release_events(((cl_context)object)->awaited ? (cl_context)object : NULL);
        return cl->clReleaseContext(object->real);
    case KIND_QUEUE:
        drain_release_events(NULL);
        return cl->clReleaseCommandQueue(object->real);
    case KIND_MEM:
        return cl->clReleaseMemObject(object->real);
    case KIND_SAMPLER:
        return cl->clReleaseSampler(object->real);
    case KIND_PROGRAM:
        return cl->clReleaseProgram(object->real);
    case KIND_KERNEL:
        return cl->clReleaseKernel(object->real);
    default:
        return cl->clReleaseEvent(object->real);
    }
}

static void free_device(cl_device_id device)
{
    if (device->details)
        device_unlist(device);
    for (size_t i = 0; device->details && i < DEVICE_QUERY_COUNT; i++)
        if (device->details->answers[i].size > sizeof(uint64_t))
            free(device->details->answers[i].large);
    free(device->details);
    object_drop(device->parent);
}

static void free_ranges(struct range **root)
{
    while (*root) {
        struct range *range = *root;
        ranges_remove(root, range);
        free(range);
    }
}

static void free_context(struct context_details *details)
{
    if (!details)
        return;
    driver_memory_unregister(&details->driver_memory);
    free_ranges(&details->allocations);
    device_list_free(&details->devices);
    free(details->properties);
    free(details);
}

static void unlist_device_queue(cl_command_queue queue)
{
    struct context_details *details = queue->object.context->details;
    os_lock(&details->lock);
    struct queue_link **place = &details->device_queues;
    while (*place && (*place)->queue != queue)
        place = &(*place)->next;
    struct queue_link *link = *place;
    if (link)
        *place = link->next;
    os_unlock(&details->lock);
    free(link);
}

static void free_mem(struct mem_details *details)
{
    if (!details)
        return;
    driver_memory_unregister(&details->driver_memory);
    free_ranges(&details->mappings);
    object_drop(details->parent);
    free(details->properties);
    free(details);
}

static void free_program(struct program_details *details)
{
    if (!details)
        return;
    if (details->free_building)
        details->free_building(details->building);
    while (details->attachments) {
        struct attachment *attachment = details->attachments;
        details->attachments = attachment->next;
        free(attachment);
    }
    device_list_free(&details->devices);
    free(details);
}

static void free_kernel(struct kernel_details *details)
{
    if (!details)
        return;
    details->program->details->kernels--;
    object_drop(details->program);
    free(details);
}

static void free_record(struct object *object)
{
    switch (object->kind) {
    case KIND_DEVICE:
        free_device((cl_device_id)object);
        break;
    case KIND_CONTEXT:
        free_context(((cl_context)object)->details);
        break;
    case KIND_QUEUE:
        object_drop(((cl_command_queue)object)->device);
        free(((cl_command_queue)object)->properties);
        break;
    case KIND_SAMPLER:
        free(((cl_sampler)object)->properties);
        break;
    case KIND_MEM:
        free_mem(((cl_mem)object)->details);
        break;
    case KIND_PROGRAM:
        free_program(((cl_program)object)->details);
        break;
    case KIND_KERNEL:
        free_kernel(((cl_kernel)object)->details);
        break;
    case KIND_EVENT:
        if (object->type == EVENT_OF_USER && !((cl_event)object)->status_set)
            user_event_remove(object->context);
        object_drop(((cl_event)object)->queue);
        break;
    default:
        break;
    }
}

static cl_int dismantle(struct object *object)
{
    cl_int status = CL_SUCCESS;
    if (object->kind > KIND_EVENT) {
        struct extension_object *extension = (struct extension_object *)object;
        status = extension->release ? extension->release(extension) : CL_SUCCESS;
    } else if (object->real) {
        status = release_real(object);
    }
    free_record(object);
    cl_context context = object->kind == KIND_CONTEXT ? NULL : object->context;
    store_give(object);
    object_drop(context);
    return status;
}

static COLD bool postpone(struct object *object)
{
    struct postponed *entry =
        callback_depth && !object->context->awaited ? malloc(sizeof *entry) : NULL;
    if (!entry)
        return false;
    /* The release would have flushed it. */
    if (object->kind == KIND_QUEUE && object->type == QUEUE_HOST && object->real)
        object->driver->cl.clFlush(object->real);
    *entry = (struct postponed){object, postponed};
    while (!atomic_compare_exchange_weak(&postponed, &entry->next, entry))
        ;
    return true;
}

cl_int object_destroy(struct object *object)
{
    /* The next use, with no kind. */
    atomic_store_explicit(&object->tag, (object_tag(object) | 0xFF) + 1, memory_order_release);
    if (UNLIKELY(object->kind == KIND_QUEUE && object->type == QUEUE_DEVICE))
        unlist_device_queue((cl_command_queue)object);
    if (UNLIKELY(object->kind == KIND_QUEUE || object->kind == KIND_CONTEXT) && postpone(object))
        return CL_SUCCESS;
    return dismantle(object);
}

void object_enter_callback(void)
{
    callback_depth++;
    caller_state_enter_callback();
}

void object_leave_callback(void)
{
    caller_state_leave_callback();
    callback_depth--;
}

bool object_is_in_callback(void)
{
    return callback_depth != 0;
}

void object_reap(void)
{
    if (LIKELY(!atomic_load_explicit(&postponed, memory_order_relaxed)) || callback_depth)
        return;
    for (struct postponed *entry = atomic_exchange(&postponed, NULL); entry;) {
        struct postponed *next = entry->next;
        dismantle(entry->object);
        free(entry);
        entry = next;
    }
}
