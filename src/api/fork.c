#include "api/fork.h"

#include "driver/quirks.h"
#include "driver/table.h"
#include "object/store.h"

static cl_int CL_API_CALL track_nd_range(cl_command_queue command_queue, cl_kernel kernel,
                                         cl_uint work_dim, const size_t *global_work_offset,
                                         const size_t *global_work_size,
                                         const size_t *local_work_size,
                                         cl_uint num_events_in_wait_list,
                                         const cl_event *event_wait_list, cl_event *event)
{
    struct driver *driver = driver_of(command_queue);
    driver->has_launched_after_fork = true;
    return driver->inner.clEnqueueNDRangeKernel(command_queue, kernel, work_dim, global_work_offset,
                                                global_work_size, local_work_size,
                                                num_events_in_wait_list, event_wait_list, event);
}

static cl_int CL_API_CALL track_task(cl_command_queue command_queue, cl_kernel kernel,
                                     cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    struct driver *driver = driver_of(command_queue);
    driver->has_launched_after_fork = true;
    return driver->inner.clEnqueueTask(command_queue, kernel, num_events_in_wait_list,
                                       event_wait_list, event);
}

void fork_enter_child(cl_platform_id platforms)
{
    bool is_affected = false;
    for (cl_platform_id platform = platforms; platform; platform = platform->next) {
        struct driver *driver = DRIVER(platform);
        if (!driver->may_have_threads || rule_allowed(RULE_AFTER_FORK))
            continue;
        driver->has_lost_threads = true;
        is_affected |= driver_has_quirk(driver, QUIRK_FORK_STOPS_ALL_QUEUES) ||
                       driver_has_quirk(driver, QUIRK_FORK_STOPS_INHERITED_QUEUES);
        if (driver_has_quirk(driver, QUIRK_FORK_STOPS_KERNELS)) {
            driver->cl.clEnqueueNDRangeKernel = track_nd_range;
            driver->cl.clEnqueueTask = track_task;
        }
    }
    struct object *object = NULL;
    for (size_t i = 0; is_affected && (object = store_at(i)); i++)
        if (object_is(object, KIND_QUEUE))
            object->flags |= (object->flags >> QUEUE_AFTER_FORK_SHIFT) & QUEUE_STOPPED_MASK;
}

void fork_init_queue(cl_command_queue queue)
{
    const struct driver *driver = DRIVER(queue);
    cl_device_id device = REAL(queue->device);
    uint16_t flags = 0;
    if (device_has_quirk(driver, device, QUIRK_FORK_STOPS_ALL_QUEUES))
        flags |= QUEUE_STOPPED;
    if (device_has_quirk(driver, device, QUIRK_FORK_STOPS_KERNELS))
        flags |= QUEUE_KERNELS_STOPPED;
    if (driver->has_lost_threads)
        queue->object.flags = flags;
    if (driver_has_quirk(driver, QUIRK_FORK_STOPS_INHERITED_QUEUES))
        flags |= QUEUE_STOPPED;
    queue->object.flags |= (uint16_t)(flags << QUEUE_AFTER_FORK_SHIFT);
}

void fork_record_command(cl_command_queue queue)
{
    if (!(queue->object.flags & QUEUE_HAS_COMMAND))
        queue->object.flags |= QUEUE_HAS_COMMAND;
}

static cl_int reject_wait(struct call *call, cl_command_queue queue)
{
    return REFUSE(AFTER_FORK, CL_INVALID_OPERATION,
                  "the call would never return: command queue %p needs threads that %s started "
                  "before this process was forked",
                  (void *)queue, DRIVER(queue)->name);
}

cl_int check_blocking_after_fork(struct call *call, cl_command_queue queue)
{
    return UNLIKELY(queue_is_stopped(queue)) ? reject_wait(call, queue) : CL_SUCCESS;
}

cl_int check_finish_after_fork(struct call *call, cl_command_queue queue)
{
    return UNLIKELY(queue_is_stopped(queue)) && queue->object.flags & QUEUE_HAS_COMMAND
               ? reject_wait(call, queue)
               : CL_SUCCESS;
}

static bool is_incomplete(cl_event event)
{
    return driver_get_event_status(DRIVER(event), REAL(event)) > CL_COMPLETE;
}

cl_int check_wait_after_fork(struct call *call, cl_uint event_count, const cl_event *events)
{
    if (LIKELY(!DRIVER(events[0])->has_lost_threads))
        return CL_SUCCESS;
    for (cl_uint i = 0; i < event_count; i++)
        if (events[i]->queue && queue_is_stopped(events[i]->queue) && is_incomplete(events[i]))
            return reject_wait(call, events[i]->queue);
    return CL_SUCCESS;
}
