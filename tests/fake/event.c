/* Events. A command is complete at once, unless it waits for an event that is not. */
#include "fake/internal.h"

struct _cl_event {
    struct object object;
    cl_int status;
    bool user;
    struct callback *callbacks;
    cl_event awaited, next_waiting;
};

static cl_event waiting;

static void clear_event(void *object)
{
    for (struct callback *callback = ((cl_event)object)->callbacks, *next; callback;
         callback = next) {
        next = callback->next;
        free(callback);
    }
}

cl_event event_new(void *queue_or_context, cl_uint wait_count, const cl_event *wait_list)
{
    cl_event event = object_new(AN_EVENT, sizeof *event, queue_or_context);
    event->object.clear = clear_event;
    for (cl_uint i = 0; i < wait_count && !event->awaited; i++) {
        if (wait_list[i]->status > CL_COMPLETE) {
            event->status = CL_QUEUED;
            event->awaited = object_retain(wait_list[i]);
            event->next_waiting = waiting;
            waiting = object_retain(event);
        }
    }
    return event;
}

static void run_callback(const struct callback *callback)
{
    ((event_notify_fn)callback->function)(callback->subject, callback->number, callback->data);
}

static void fire(cl_event event)
{
    for (struct callback **link = &event->callbacks; *link;) {
        struct callback *callback = *link;
        if (event->status > callback->number) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        callback->next = NULL;
        callback->held = object_retain(event);
        if (event->status < 0)
            callback->number = event->status;
        callbacks_defer(&callback);
    }
}

BEHAVIOUR(clCreateUserEvent)
{
    cl_event event = a->made = event_new(a->context, 0, NULL);
    event->user = true;
    event->status = CL_SUBMITTED;
    return CL_SUCCESS;
}

BEHAVIOUR(clSetUserEventStatus)
{
    REQUIRE(a->event->user, CL_INVALID_EVENT);
    VALIDATE(a->execution_status <= CL_COMPLETE, CL_INVALID_VALUE);
    VALIDATE(a->event->status == CL_SUBMITTED, CL_INVALID_OPERATION);
    a->event->status = a->execution_status;
    fire(a->event);
    for (cl_event *link = &waiting; *link;) {
        cl_event event = *link;
        if (event->awaited->status > CL_COMPLETE) {
            link = &event->next_waiting;
            continue;
        }
        *link = event->next_waiting;
        event->status = event->awaited->status;
        fire(event);
        object_release(event->awaited);
        object_release(event);
        link = &waiting;
    }
    return CL_SUCCESS;
}

BEHAVIOUR(clSetEventCallback)
{
    REQUIRE(a->pfn_notify != NULL, CL_INVALID_VALUE);
    VALIDATE((cl_uint)a->command_exec_callback_type <= CL_SUBMITTED, CL_INVALID_VALUE);
    struct callback callback = CALLBACK_OF(run_callback, a->pfn_notify, a->event, a->user_data);
    callback.number = a->command_exec_callback_type;
    callback_push(&a->event->callbacks, callback);
    fire(a->event);
    return CL_SUCCESS;
}

/* It never blocks, so that no sequence of calls can hang a test. */
BEHAVIOUR(clWaitForEvents)
{
    REQUIRE(a->num_events > 0, CL_INVALID_VALUE);
    for (cl_uint i = 0; !script.idle && i < a->num_events; i++)
        if (a->event_list[i]->status < 0)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return CL_SUCCESS;
}

BEHAVIOUR(clGetEventInfo)
{
    const struct object *object = &a->event->object;
    switch (a->param_name) {
    case CL_EVENT_COMMAND_QUEUE:
        return ANSWER(void *, object->parent->kind == A_QUEUE ? object->parent : NULL);
    case CL_EVENT_CONTEXT:
        return ANSWER(void *, object->context);
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(cl_uint, a->event->user ? CL_COMMAND_USER : CL_COMMAND_MARKER);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(cl_int, a->event->status);
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(cl_uint, object->references);
    default:
        return CL_INVALID_VALUE;
    }
}

BEHAVIOUR(clGetEventProfilingInfo)
{
    const struct object *parent = a->event->object.parent;
    if (parent->kind != A_QUEUE || a->event->status != CL_COMPLETE ||
        !(((const struct _cl_command_queue *)parent)->flags & CL_QUEUE_PROFILING_ENABLE))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    VALIDATE(a->param_name >= CL_PROFILING_COMMAND_QUEUED, CL_INVALID_VALUE);
    return ANSWER(cl_ulong, a->param_name);
}
