/* The program's references. Only the last release reaches the driver. */
#include "api/guards.h"
#include "api/handle.h"
#include "driver/exit.h"
#include "report/site.h"

cl_int retain_handle(struct call *call, const char *name, void *handle, enum kind kind)
{
    struct object *object = handle;
    TRY(resolve_as(call, name, handle, kind, kind_code(kind)));
    uint64_t counts = atomic_load_explicit(&object->counts, memory_order_relaxed);
    do {
        /* Another thread has just let go of it. */
        REQUIRE(counts, HANDLE_RELEASED, kind_code(kind), "%s (%p) was released", name, handle);
        REQUIRE((uint32_t)counts != UINT32_MAX, HANDLE_LIMIT, CL_OUT_OF_HOST_MEMORY,
                "%s (%p) already has %u references", name, handle, (uint32_t)counts);
    } while (!atomic_compare_exchange_weak(&object->counts, &counts, counts + 1));
    return CL_SUCCESS;
}

static COLD void refuse_release(struct call *call, const char *name, const void *handle,
                                enum kind kind)
{
    refuse_handle(call, name, handle, kind);
    if (!object_is_slot(handle) || ((const struct object *)handle)->kind != kind)
        return;
    call_refuse(call, RULE_HANDLE_OVER_RELEASED,
                "%s (%p) is %s, and the program has no reference to it left", name, handle,
                describe(call, handle));
    hint_at_handle(call, handle);
}

/* `counts` are what the release left. Unless they are 0, another thread may destroy the object at
 * any moment. */
static NOINLINE cl_int let_go(const struct call *call, struct object *object, uint64_t counts)
{
    atomic_store_explicit(&object->site, site_quickly(call->caller, call), memory_order_relaxed);
    return counts ? CL_SUCCESS : object_destroy(object);
}

cl_int release_handle(struct call *call, const char *name, void *handle, enum kind kind)
{
    struct object *object = handle;
    uint64_t counts = LIKELY(object_is(handle, kind))
                          ? atomic_load_explicit(&object->counts, memory_order_relaxed)
                          : 0;
    do {
        if (UNLIKELY(!(uint32_t)counts)) {
            refuse_release(call, name, handle, kind);
            return kind_code(kind);
        }
    } while (!atomic_compare_exchange_weak(&object->counts, &counts, counts - 1));
    return (uint32_t)counts == 1 ? let_go(call, object, counts - 1) : CL_SUCCESS;
}

#define COUNTED(Name, kind, type, parameter)                                                       \
    cl_int guard_clRetain##Name(struct call *call, type parameter)                                 \
    {                                                                                              \
        return retain_handle(call, #parameter, parameter, KIND_##kind);                            \
    }                                                                                              \
    cl_int guard_clRelease##Name(struct call *call, type parameter)                                \
    {                                                                                              \
        return release_handle(call, #parameter, parameter, KIND_##kind);                           \
    }
COUNTED(MemObject, MEM, cl_mem, memobj)
COUNTED(Sampler, SAMPLER, cl_sampler, sampler)
COUNTED(Program, PROGRAM, cl_program, program)
COUNTED(Kernel, KERNEL, cl_kernel, kernel)
COUNTED(Event, EVENT, cl_event, event)

static bool is_root_device(cl_device_id device)
{
    return object_is(device, KIND_DEVICE) && !device->parent;
}

cl_int guard_clRetainDevice(struct call *call, cl_device_id device)
{
    return is_root_device(device) ? CL_SUCCESS : retain_handle(call, "device", device, KIND_DEVICE);
}

cl_int guard_clReleaseDevice(struct call *call, cl_device_id device)
{
    return is_root_device(device) ? CL_SUCCESS
                                  : release_handle(call, "device", device, KIND_DEVICE);
}

cl_int guard_clRetainDeviceEXT(struct call *call, cl_device_id device)
{
    return guard_clRetainDevice(call, device);
}

cl_int guard_clReleaseDeviceEXT(struct call *call, cl_device_id device)
{
    return guard_clReleaseDevice(call, device);
}

cl_int guard_clRetainContext(struct call *call, cl_context context)
{
    return retain_handle(call, "context", context, KIND_CONTEXT);
}

cl_int guard_clReleaseContext(struct call *call, cl_context context)
{
    object_reap();
    return release_handle(call, "context", context, KIND_CONTEXT);
}

cl_int guard_clRetainCommandQueue(struct call *call, cl_command_queue command_queue)
{
    return retain_handle(call, "command_queue", command_queue, KIND_QUEUE);
}

cl_int guard_clReleaseCommandQueue(struct call *call, cl_command_queue command_queue)
{
    object_reap();
    /* Every release flushes, also those that the driver does not see. */
    if (object_is(command_queue, KIND_QUEUE) && command_queue->object.type == QUEUE_HOST &&
        object_references(command_queue) && command_queue->object.counts != 1 &&
        !driver_has_ended(DRIVER(command_queue), STAGE_CONTEXT))
        DRIVER(command_queue)->cl.clFlush(REAL(command_queue));
    return release_handle(call, "command_queue", command_queue, KIND_QUEUE);
}
