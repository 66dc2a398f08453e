/* Command queues. */
#include "api/queue.h"

#include "api/command.h"
#include "api/fork.h"
#include "api/guards.h"
#include "api/pointer.h"
#include "api/properties.h"
#include "api/query.h"
#include "driver/exit.h"
#include "object/drain.h"

#include <inttypes.h>
#include <stdlib.h>

static cl_int check_flags(struct call *call, uint64_t flags, bool on_device_allowed)
{
    /* The registry gives bits 29 to 31, and nothing else, to extensions. */
    const uint64_t known =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE |
        (on_device_allowed ? CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT : 0) |
        UINT64_C(0xE0000000);
    CHECK_WARNING(!(flags & ~known), FLAGS_UNKNOWN, CL_INVALID_VALUE,
                  "the queue properties are 0x%" PRIx64 ", of which 0x%" PRIx64
                  " means nothing here",
                  flags, flags & ~known);
    return CL_SUCCESS;
}

static bool has_device_queues(cl_device_id device)
{
    return device_limits(device)->features & FEATURE_DEVICE_QUEUES;
}

static cl_int check_side(struct call *call, const struct properties *properties,
                         cl_device_id device, uint64_t flags)
{
    if (!(flags & CL_QUEUE_ON_DEVICE)) {
        CHECK_WARNING(!(flags & CL_QUEUE_ON_DEVICE_DEFAULT), FLAGS_CONFLICT, CL_INVALID_VALUE,
                      "CL_QUEUE_ON_DEVICE_DEFAULT is set without CL_QUEUE_ON_DEVICE");
        CHECK_WARNING(!properties_get(properties, CL_QUEUE_SIZE, 0), FLAGS_CONFLICT,
                      CL_INVALID_VALUE, "CL_QUEUE_SIZE is given without CL_QUEUE_ON_DEVICE");
        return CL_SUCCESS;
    }
    CHECK_WARNING(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "CL_QUEUE_ON_DEVICE is set without CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
    CHECK_ERROR_IF(context_has_quirk(call, QUIRK_EXITS_ON_UNIMPLEMENTED_FEATURE),
                   has_device_queues(device), FEATURE_MISSING, CL_INVALID_QUEUE_PROPERTIES,
                   "the device does not support device queues (OpenCL 2.0)");
    const uint64_t size = properties_get(properties, CL_QUEUE_SIZE, 0);
    const uint64_t most = driver_device_number(DRIVER(device), REAL(device),
                                               CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, UINT64_MAX);
    CHECK_WARNING(size <= most, SIZE_INVALID, CL_INVALID_VALUE,
                  "CL_QUEUE_SIZE is %" PRIu64 ", but the device allows %" PRIu64, size, most);
    return CL_SUCCESS;
}

static cl_command_queue queue_new(struct call *call, cl_device_id device)
{
    object_reap();
    device_limits(device);
    cl_command_queue queue = object_new(call, KIND_QUEUE, call->context);
    if (queue) {
        queue->device = object_hold(device);
        fork_init_queue(queue);
        driver_watch_thread_exit(DRIVER(queue));
    }
    return queue;
}

static cl_command_queue find_device_queue(cl_context context, cl_command_queue real)
{
    cl_command_queue found = NULL;
    os_lock(&context->details->lock);
    for (const struct queue_link *link = context->details->device_queues; link; link = link->next)
        if (REAL(link->queue) == real)
            found = link->queue;
    os_unlock(&context->details->lock);
    return found;
}

static cl_int publish_device_queue(struct call *call, cl_command_queue real, cl_command_queue *out)
{
    cl_command_queue queue = (cl_command_queue)call->fresh;
    cl_command_queue known = find_device_queue(call->context, real);
    queue->object.real = real;
    /* Asking for the default queue again gives the same one. The fresh record releases the
     * driver's second reference. */
    if (known) {
        TRY(retain_handle(call, "the default queue", known, KIND_QUEUE));
        *out = known;
        return CL_SUCCESS;
    }
    struct queue_link *link = malloc(sizeof *link);
    if (!link)
        return CL_OUT_OF_HOST_MEMORY;
    struct context_details *details = call->context->details;
    queue->object.type = QUEUE_DEVICE;
    os_lock(&details->lock);
    *link = (struct queue_link){queue, details->device_queues};
    details->device_queues = link;
    os_unlock(&details->lock);
    return object_publish(call, real, CL_SUCCESS, out);
}

cl_int queue_create(struct call *call, create_queue_fn create, cl_device_id device,
                    const cl_queue_properties *properties, cl_command_queue *out)
{
    static const cl_uint names[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, CL_QUEUE_PRIORITY_KHR,
                                    CL_QUEUE_THROTTLE_KHR, 0};
    struct properties list;
    TRY(resolve_device(call, "device", device, NULL));
    PROPERTIES_READ(properties, CL_INVALID_VALUE, names, &list);
    const uint64_t flags = properties_get_flags(&list, CL_QUEUE_PROPERTIES);
    TRY(check_flags(call, flags, true));
    TRY(check_side(call, &list, device, flags));
    cl_command_queue queue = queue_new(call, device);
    if (!queue)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(properties_keep(&list, &queue->properties));
    cl_int status = CL_SUCCESS;
    cl_command_queue real = create(REAL(call->context), REAL(device), list.real, &status);
    /* A driver that has no device queues and accepts the flag has made a host queue. */
    const bool on_device = flags & CL_QUEUE_ON_DEVICE && has_device_queues(device);
    return real && !status && on_device ? publish_device_queue(call, real, out)
                                        : object_publish(call, real, status, out);
}

cl_int guard_clCreateCommandQueueWithProperties(struct call *call, cl_context context,
                                                cl_device_id device,
                                                const cl_queue_properties *properties,
                                                cl_command_queue *out)
{
    RESOLVE(CONTEXT, context);
    return queue_create(call, DRIVER(context)->cl.clCreateCommandQueueWithProperties, device,
                        properties, out);
}

cl_int guard_clCreateCommandQueue(struct call *call, cl_context context, cl_device_id device,
                                  cl_command_queue_properties properties, cl_command_queue *out)
{
    RESOLVE(CONTEXT, context);
    TRY(resolve_device(call, "device", device, NULL));
    TRY(check_flags(call, properties, false));
    if (!queue_new(call, device))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    cl_command_queue real =
        DRIVER(context)->cl.clCreateCommandQueue(REAL(context), REAL(device), properties, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clSetDefaultDeviceCommandQueue(struct call *call, cl_context context,
                                            cl_device_id device, cl_command_queue command_queue)
{
    RESOLVE(CONTEXT, context);
    TRY(resolve_device(call, "device", device, NULL));
    TRY(check_feature(call, device_limits(device), FEATURE_DEVICE_QUEUES));
    if (resolve_as(call, "command_queue", command_queue, KIND_QUEUE, CL_INVALID_COMMAND_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    CHECK(command_queue->object.type == QUEUE_DEVICE && command_queue->device == device,
          QUEUE_WRONG_SIDE, CL_INVALID_COMMAND_QUEUE,
          "command_queue (%p) is not a device queue of this device", (void *)command_queue);
    return DRIVER(context)->cl.clSetDefaultDeviceCommandQueue(REAL(context), REAL(device),
                                                              REAL(command_queue));
}

cl_int guard_clSetCommandQueueProperty(struct call *call, cl_command_queue command_queue,
                                       cl_command_queue_properties properties, cl_bool enable,
                                       cl_command_queue_properties *old_properties)
{
    RESOLVE(QUEUE, command_queue);
    TRY(check_flags(call, properties, false));
    CHECK_OPTIONAL_OUTPUT(old_properties, 1, CL_INVALID_VALUE);
    return DRIVER(command_queue)
        ->cl.clSetCommandQueueProperty(REAL(command_queue), properties, enable, old_properties);
}

cl_int guard_clGetCommandQueueInfo(struct call *call, cl_command_queue command_queue,
                                   cl_command_queue_info param_name, size_t param_value_size,
                                   void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(QUEUE, command_queue);
    query_check_name(call, query, CL_QUEUE_CONTEXT, CL_QUEUE_PROPERTIES_ARRAY);
    CHECK_WARNING(param_name != CL_QUEUE_SIZE || command_queue->object.type == QUEUE_DEVICE,
                  QUEUE_WRONG_SIDE, CL_INVALID_COMMAND_QUEUE,
                  "command_queue (%p) is a host queue, which has no CL_QUEUE_SIZE",
                  (void *)command_queue);
    const struct dispatch *cl = &DRIVER(command_queue)->cl;
    switch (param_name) {
    case CL_QUEUE_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case CL_QUEUE_DEVICE:
        return query_answer_handle(call, query, command_queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        RETURN_REFERENCES(query, cl->clGetCommandQueueInfo, command_queue);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return query_answer_properties(call, query, command_queue->properties);
    case CL_QUEUE_DEVICE_DEFAULT: {
        cl_command_queue real = NULL;
        TRY(cl->clGetCommandQueueInfo(REAL(command_queue), param_name, sizeof(cl_command_queue),
                                      &real, NULL));
        return query_answer_handle(call, query, find_device_queue(call->context, real));
    }
    default:
        QUERY_FORWARD(query, cl->clGetCommandQueueInfo, REAL(command_queue));
        return CL_SUCCESS;
    }
}

cl_int guard_clFlush(struct call *call, cl_command_queue command_queue)
{
    TRY(resolve_host_queue(call, command_queue));
    return DRIVER(command_queue)->cl.clFlush(REAL(command_queue));
}

cl_int guard_clFinish(struct call *call, cl_command_queue command_queue)
{
    TRY(resolve_host_queue(call, command_queue));
    TRY(check_finish_after_fork(call, command_queue));
    const cl_int status = DRIVER(command_queue)->cl.clFinish(REAL(command_queue));
    drain_release_events(NULL);
    object_reap();
    return status;
}
