/* Events, markers and barriers. */
#include "api/command.h"
#include "api/fork.h"
#include "api/guards.h"
#include "api/pointer.h"
#include "api/query.h"
#include "object/user_events.h"

cl_int guard_clCreateUserEvent(struct call *call, cl_context context, cl_event *out)
{
    RESOLVE(CONTEXT, context);
    cl_event event = object_new(call, KIND_EVENT, context);
    if (!event)
        return CL_OUT_OF_HOST_MEMORY;
    event->object.type = EVENT_OF_USER;
    user_event_add(context);
    cl_int status = CL_SUCCESS;
    cl_event real = DRIVER(context)->cl.clCreateUserEvent(REAL(context), &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clSetUserEventStatus(struct call *call, cl_event event, cl_int execution_status)
{
    RESOLVE(EVENT, event);
    CHECK(event->object.type == EVENT_OF_USER, EVENT_NOT_USER, CL_INVALID_EVENT,
          "event (%p) belongs to a command", (void *)event);
    CHECK_WARNING(execution_status <= CL_COMPLETE, VALUE_UNKNOWN, CL_INVALID_VALUE,
                  "execution_status is %d, but must be CL_COMPLETE or negative", execution_status);
    const bool was_set = atomic_exchange(&event->status_set, true);
    CHECK_WARNING(!was_set, EVENT_SET_TWICE, CL_INVALID_OPERATION,
                  "the status of event (%p) has been set before", (void *)event);
    /* A callback that this fires may release the event. */
    object_hold(event);
    const cl_int status = DRIVER(event)->cl.clSetUserEventStatus(REAL(event), execution_status);
    if (status == CL_SUCCESS)
        event->failed = execution_status < 0;
    if (!was_set && (status != CL_SUCCESS || execution_status > CL_COMPLETE))
        event->status_set = false;
    else if (!was_set && event->object.type == EVENT_OF_USER)
        user_event_remove(event->object.context);
    object_drop(event);
    return status;
}

cl_int guard_clWaitForEvents(struct call *call, cl_uint num_events, const cl_event *event_list)
{
    struct command cmd;
    TRY(command_wait_for(call, &cmd, "event_list", num_events, event_list, CL_INVALID_VALUE,
                         CL_INVALID_EVENT));
    TRY(check_wait_after_fork(call, num_events, event_list));
    const cl_int status = DRIVER(call->context)->cl.clWaitForEvents(cmd.count, cmd.waits);
    object_reap();
    return status;
}

cl_int guard_clGetEventInfo(struct call *call, cl_event event, cl_event_info param_name,
                            size_t param_value_size, void *param_value,
                            size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(EVENT, event);
    const struct dispatch *cl = &DRIVER(event)->cl;
    query_check_name(call, query, CL_EVENT_COMMAND_QUEUE, CL_EVENT_CONTEXT);
    if (param_name == CL_EVENT_COMMAND_TYPE && event->object.flags)
        return query_answer(call, query, &(cl_uint){event->object.flags}, sizeof(cl_command_type));
    switch (param_name) {
    case CL_EVENT_COMMAND_QUEUE:
        return query_answer_handle(call, query, event->queue);
    case CL_EVENT_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case CL_EVENT_REFERENCE_COUNT:
        RETURN_REFERENCES(query, cl->clGetEventInfo, event);
    default:
        QUERY_FORWARD(query, cl->clGetEventInfo, REAL(event));
        return CL_SUCCESS;
    }
}

cl_int guard_clGetEventProfilingInfo(struct call *call, cl_event event,
                                     cl_profiling_info param_name, size_t param_value_size,
                                     void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(EVENT, event);
    query_check_name(call, query, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_COMPLETE);
    QUERY_FORWARD(query, DRIVER(event)->cl.clGetEventProfilingInfo, REAL(event));
    return CL_SUCCESS;
}

cl_int guard_clEnqueueMarkerWithWaitList(struct call *call, cl_command_queue command_queue,
                                         cl_uint num_events_in_wait_list,
                                         const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    COMMAND_MAY_BE_EMULATED(cmd, clEnqueueMarkerWithWaitList, CL_COMMAND_MARKER);
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueMarkerWithWaitList(cmd.queue, WAITS(cmd)));
}

cl_int guard_clEnqueueBarrierWithWaitList(struct call *call, cl_command_queue command_queue,
                                          cl_uint num_events_in_wait_list,
                                          const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    COMMAND_MAY_BE_EMULATED(cmd, clEnqueueBarrierWithWaitList, CL_COMMAND_BARRIER);
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueBarrierWithWaitList(cmd.queue, WAITS(cmd)));
}

cl_int guard_clEnqueueMarker(struct call *call, cl_command_queue command_queue, cl_event *event)
{
    struct command cmd;
    TRY(command_begin(call, &cmd, command_queue, CL_FALSE, 0, NULL, event));
    CHECK_WARNING(event, NO_OUTPUT, CL_INVALID_VALUE, "event is NULL");
    return command_end(call, &cmd, cmd.driver->cl.clEnqueueMarker(cmd.queue, cmd.event));
}

cl_int guard_clEnqueueBarrier(struct call *call, cl_command_queue command_queue)
{
    TRY(resolve_host_queue(call, command_queue));
    return DRIVER(command_queue)->cl.clEnqueueBarrier(REAL(command_queue));
}

cl_int guard_clEnqueueWaitForEvents(struct call *call, cl_command_queue command_queue,
                                    cl_uint num_events, const cl_event *event_list)
{
    struct command cmd;
    TRY(command_begin(call, &cmd, command_queue, CL_FALSE, 0, NULL, NULL));
    TRY(command_wait_for(call, &cmd, "event_list", num_events, event_list, CL_INVALID_VALUE,
                         CL_INVALID_EVENT));
    queue_track_command(command_queue, num_events, event_list);
    return cmd.driver->cl.clEnqueueWaitForEvents(cmd.queue, cmd.count, cmd.waits);
}
