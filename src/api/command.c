#include "api/command.h"

#include "api/fork.h"
#include "api/pointer.h"
#include "object/drain.h"
#include "object/user_events.h"

cl_int resolve_host_queue(struct call *call, cl_command_queue command_queue)
{
    RESOLVE(QUEUE, command_queue);
    CHECK(command_queue->object.type == QUEUE_HOST, QUEUE_WRONG_SIDE, CL_INVALID_COMMAND_QUEUE,
          "command_queue (%p) is a device queue", (void *)command_queue);
    return CL_SUCCESS;
}

cl_int command_wait_for(struct call *call, struct command *command, const char *name, cl_uint count,
                        const cl_event *events, cl_int list_code, cl_int code)
{
    REQUIRE(events || !count, LIST_COUNT, list_code, "%s is NULL, and its count is %u", name,
            count);
    /* Without a queue, only an event says which driver the call is for. */
    REQUIRE(count || call->context, LIST_COUNT, list_code, "the count of %s is 0", name);
    CHECK_WARNING(count, LIST_COUNT, list_code, "the count of %s is 0", name);
    if (UNLIKELY(!count)) {
        command->few[0] = NULL;
        command->waits = command->few;
        return CL_SUCCESS;
    }
    TRY(check_quickly(call, name, events, array_size(count, sizeof(cl_event)), OS_READ, list_code));
    cl_event *real =
        count <= COUNT(command->few) ? command->few : call_alloc(call, count, sizeof(cl_event));
    if (!real)
        return CL_OUT_OF_HOST_MEMORY;
    command->count = count;
    command->waits = real;
    return translate_handles(call, name, count, events, KIND_EVENT, code, real);
}

static cl_int check_can_end(struct call *call, cl_command_queue queue, cl_uint count,
                            const cl_event *wait_list)
{
    TRY(check_blocking_after_fork(call, queue));
    for (cl_uint i = 0; i < count; i++)
        CHECK(!wait_list[i]->failed, EVENT_FAILED, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
              "the call blocks, but event_wait_list[%u] is a user event that was set to an error",
              i);
    return CL_SUCCESS;
}

cl_int command_begin(struct call *call, struct command *command, cl_command_queue command_queue,
                     cl_bool blocking, cl_uint num_events, const cl_event *wait_list,
                     cl_event *event)
{
    RESOLVE(QUEUE, command_queue);
    if (UNLIKELY(!queue_is_running_host_queue(command_queue))) {
        TRY(resolve_host_queue(call, command_queue));
        fork_record_command(command_queue);
    }
    command->driver = DRIVER(command_queue);
    command->limits = &command_queue->device->details->limits;
    command->queue = REAL(command_queue);
    command->count = 0;
    command->waits = NULL;
    command->event = NULL;
    if (num_events || wait_list)
        TRY(command_wait_for(call, command, "event_wait_list", num_events, wait_list,
                             CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST));
    if (blocking)
        TRY(check_can_end(call, command_queue, num_events, wait_list));
    call->is_asynchronous = !blocking;
    call->is_deferred = queue_track_command(command_queue, command->count, wait_list);
    if (!event)
        return CL_SUCCESS;

    TRY(check_quickly(call, "event", event, sizeof(cl_event), OS_WRITE, CL_INVALID_VALUE));
    CHECK_TOLERATED((uintptr_t)event - (uintptr_t)wait_list >= num_events * sizeof(cl_event),
                    EVENT_ALIASES_LIST, CL_INVALID_VALUE, "event (%p) points into event_wait_list",
                    (void *)event);
    cl_event fresh = object_new(call, KIND_EVENT, command_queue);
    if (!fresh)
        return CL_OUT_OF_HOST_MEMORY;
    fresh->queue = object_hold(command_queue);
    command->is_watched = false;
    command->out = event;
    command->made = NULL;
    command->event = &command->made;
    return CL_SUCCESS;
}

void command_watch_at_exit(struct command *command)
{
    if (!driver_has_quirk(command->driver, QUIRK_EXIT_CRASHES_WITH_COMMANDS_IN_FLIGHT))
        return;
    if (!command->event)
        command->out = NULL;
    command->is_watched = true;
    command->made = NULL;
    command->event = &command->made;
}

cl_int command_end(struct call *call, struct command *command, cl_int status)
{
    if (!command->event)
        return status;
    if (UNLIKELY(command->is_watched)) {
        if (status == CL_SUCCESS && command->made &&
            (!command->out || command->driver->cl.clRetainEvent(command->made) == CL_SUCCESS))
            drain_watch_launch(call->context, command->made, call->is_deferred);
        if (!command->out)
            return status;
    }
    /* A blocking command that failed may still have its event. */
    if (command->made &&
        (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
        object_publish(call, command->made, CL_SUCCESS, command->out);
    else if (status == CL_SUCCESS)
        *command->out = NULL;
    return status;
}
