/* Callbacks that fire once, and are given our handle in place of the driver's. */
#include "api/callback.h"

#include "api/guards.h"
#include "api/handle.h"
#include "api/pointer.h"
#include "driver/exit.h"

#include <stdlib.h>

struct closure *closure_new(void *handle, void (*function)(void), void *user_data)
{
    struct closure *closure = malloc(sizeof *closure);
    if (closure)
        *closure = (struct closure){handle, function, user_data};
    return closure;
}

cl_int closure_settle(struct closure *closure, cl_int status)
{
    if (status != CL_SUCCESS)
        free(closure);
    return status;
}

struct closure closure_open(void *data)
{
    const struct closure closure = *(struct closure *)data;
    free(data);
    object_enter_callback();
    return closure;
}

/* By the time it fires, the handle is dead, and only tells the program which object it was. */
#define DESTRUCTOR_CALLBACK(name, kind, type, parameter, function_type)                            \
    static void CL_CALLBACK on_##parameter##_end(type real, void *data)                            \
    {                                                                                              \
        (void)real;                                                                                \
        const struct closure closure = closure_open(data);                                         \
        ((function_type)closure.function)(closure.handle, closure.user_data);                      \
        object_leave_callback();                                                                   \
    }                                                                                              \
    cl_int guard_##name(struct call *call, type parameter, function_type pfn_notify,               \
                        void *user_data)                                                           \
    {                                                                                              \
        RESOLVE(kind, parameter);                                                                  \
        CHECK_FUNCTION(pfn_notify);                                                                \
        struct closure *closure = closure_new(parameter, (void (*)(void))pfn_notify, user_data);   \
        if (!closure)                                                                              \
            return CL_OUT_OF_HOST_MEMORY;                                                          \
        DRIVER(parameter)->has_destructor_callbacks = true;                                        \
        if (KIND_##kind == KIND_CONTEXT)                                                           \
            call->context->awaited = true;                                                         \
        return closure_settle(                                                                     \
            closure, DRIVER(parameter)->cl.name(REAL(parameter), on_##parameter##_end, closure));  \
    }
DESTRUCTOR_CALLBACK(clSetContextDestructorCallback, CONTEXT, cl_context, context,
                    context_destructor_fn)
DESTRUCTOR_CALLBACK(clSetMemObjectDestructorCallback, MEM, cl_mem, memobj, mem_notify_fn)
DESTRUCTOR_CALLBACK(clSetProgramReleaseCallback, PROGRAM, cl_program, program, program_notify_fn)

static void CL_CALLBACK on_event([[maybe_unused]] cl_event real, cl_int status, void *data)
{
    const struct closure closure = closure_open(data);
    driver_watch_thread_exit(DRIVER(closure.handle));
    ((event_notify_fn)closure.function)(closure.handle, status, closure.user_data);
    object_drop(closure.handle);
    object_leave_callback();
}

cl_int guard_clSetEventCallback(struct call *call, cl_event event,
                                cl_int command_exec_callback_type, event_notify_fn pfn_notify,
                                void *user_data)
{
    RESOLVE(EVENT, event);
    CHECK_FUNCTION(pfn_notify);
    CHECK_WARNING(
        command_exec_callback_type >= CL_COMPLETE && command_exec_callback_type <= CL_SUBMITTED,
        VALUE_UNKNOWN, CL_INVALID_VALUE,
        "command_exec_callback_type is %d, but must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE",
        command_exec_callback_type);
    struct closure *closure = closure_new(event, (void (*)(void))pfn_notify, user_data);
    if (!closure)
        return CL_OUT_OF_HOST_MEMORY;
    object_hold(event);
    const cl_int status = DRIVER(event)->cl.clSetEventCallback(
        REAL(event), command_exec_callback_type, on_event, closure);
    if (status != CL_SUCCESS)
        object_drop(event);
    return closure_settle(closure, status);
}
