/* Command buffers: making, finalising, enqueueing and remapping them. */
#include "ext/command_buffer.h"

#include "api/command.h"
#include "api/guards.h"
#include "api/pointer.h"
#include "api/properties.h"
#include "api/query.h"
#include "ext/objects.h"
#include "ext/versions.h"

#include <stdlib.h>

static cl_int release(struct extension_object *self)
{
    const cl_int status =
        REAL(self) ? DRIVER(self)->ext.clReleaseCommandBufferKHR(REAL(self)) : CL_SUCCESS;
    struct command_buffer *buffer = self->data;
    while (buffer->commands) {
        struct recorded *recorded = buffer->commands;
        buffer->commands = recorded->next;
        recorded_free(recorded);
    }
    for (cl_uint i = 0; i < buffer->queue_count; i++)
        object_drop(buffer->queues[i]);
    free(buffer);
    return status;
}

static cl_int resolve_queues(struct call *call, cl_uint count, const cl_command_queue *queues,
                             bool required, const cl_command_queue **real)
{
    TRY(resolve_list(call, "queues", count, queues, KIND_QUEUE, required, real));
    for (cl_uint i = 0; i < count; i++)
        TRY(resolve_host_queue(call, queues[i]));
    return CL_SUCCESS;
}

static struct command_buffer *begin(struct call *call, cl_uint count,
                                    const cl_command_queue *queues)
{
    struct extension_object *self = object_new(call, KIND_COMMAND_BUFFER, call->context);
    struct command_buffer *buffer =
        self ? calloc(1, sizeof *buffer + count * sizeof(cl_command_queue)) : NULL;
    if (!buffer)
        return NULL;
    self->data = buffer;
    self->release = release;
    buffer->records_early = records_early(DRIVER(self));
    buffer->queue_count = count;
    for (cl_uint i = 0; i < count; i++)
        buffer->queues[i] = object_hold(queues[i]);
    return buffer;
}

cl_int guard_clCreateCommandBufferKHR(struct call *call, cl_uint num_queues,
                                      const cl_command_queue *queues,
                                      const cl_properties *properties, cl_command_buffer_khr *out)
{
    struct properties list;
    const cl_command_queue *real_queues = NULL;
    TRY(resolve_queues(call, num_queues, queues, true, &real_queues));
    PROPERTIES_READ(properties, CL_INVALID_VALUE, &(cl_uint){0}, &list);
    struct command_buffer *buffer = begin(call, num_queues, queues);
    if (!buffer)
        return CL_OUT_OF_HOST_MEMORY;
    const struct driver *driver = DRIVER(call->context);
    buffer->is_mutable = properties_get(&list, COMMAND_BUFFER_FLAGS, 0) & COMMAND_BUFFER_MUTABLE;
    buffer->updates_early = buffer->is_mutable && updates_early(driver);
    cl_int status = CL_SUCCESS;
    cl_command_buffer_khr real =
        driver->ext.clCreateCommandBufferKHR(num_queues, real_queues, list.real, &status);
    return object_publish(call, real, status, out);
}

COUNTED(CommandBufferKHR, COMMAND_BUFFER, cl_command_buffer_khr, command_buffer)

cl_int check_finalized(struct call *call, cl_command_buffer_khr command_buffer, bool wanted)
{
    CHECK(COMMAND_BUFFER(command_buffer)->finalized == wanted, COMMAND_BUFFER_STATE,
          CL_INVALID_OPERATION, "command_buffer (%p) has %s been finalised", (void *)command_buffer,
          wanted ? "not" : "already");
    return CL_SUCCESS;
}

cl_int guard_clFinalizeCommandBufferKHR(struct call *call, cl_command_buffer_khr command_buffer)
{
    RESOLVE(COMMAND_BUFFER, command_buffer);
    TRY(check_finalized(call, command_buffer, false));
    TRY(DRIVER(command_buffer)->ext.clFinalizeCommandBufferKHR(REAL(command_buffer)));
    COMMAND_BUFFER(command_buffer)->finalized = true;
    return CL_SUCCESS;
}

/* A command buffer does not keep its launches' arguments alive. */
static cl_int check_recorded_commands(struct call *call, struct command_buffer *buffer)
{
    cl_int status = CL_SUCCESS;
    os_lock(&buffer->lock);
    for (struct recorded *recorded = buffer->commands; recorded && !status;
         recorded = recorded->next) {
        status = check_protected_ranges(call, &recorded->protected_ranges, CL_INVALID_OPERATION);
        if (recorded->launch && !status)
            status = check_arguments(call, recorded_limits(recorded), &recorded->launch->kernel);
    }
    os_unlock(&buffer->lock);
    return status == CL_INVALID_KERNEL_ARGS ? CL_INVALID_OPERATION : status;
}

cl_int guard_clEnqueueCommandBufferKHR(struct call *call, cl_uint num_queues,
                                       const cl_command_queue *queues,
                                       cl_command_buffer_khr command_buffer,
                                       cl_uint num_events_in_wait_list,
                                       const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    const cl_command_queue *real_queues = NULL;
    RESOLVE(COMMAND_BUFFER, command_buffer);
    struct command_buffer *buffer = COMMAND_BUFFER(command_buffer);
    TRY(check_finalized(call, command_buffer, true));
    TRY(resolve_queues(call, num_queues, queues, false, &real_queues));
    REQUIRE(!num_queues || num_queues == buffer->queue_count, LIST_COUNT, CL_INVALID_VALUE,
            "num_queues is %u, but the command buffer was made with %u", num_queues,
            buffer->queue_count);
    cl_command_queue command_queue = num_queues ? queues[0] : buffer->queues[0];
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_recorded_commands(call, buffer));
    if (!atomic_exchange(&buffer->was_enqueued, true))
        command_watch_at_exit(&cmd);
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueCommandBufferKHR(num_queues, real_queues,
                                                                 REAL(command_buffer), WAITS(cmd)));
}

cl_command_queue command_buffer_queue(cl_command_buffer_khr command_buffer, cl_command_queue real)
{
    const struct command_buffer *buffer = COMMAND_BUFFER(command_buffer);
    for (cl_uint i = 0; i < buffer->queue_count; i++)
        if (REAL(buffer->queues[i]) == real)
            return buffer->queues[i];
    return NULL;
}

cl_int guard_clGetCommandBufferInfoKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                       cl_uint param_name, size_t param_value_size,
                                       void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(COMMAND_BUFFER, command_buffer);
    const struct command_buffer *buffer = COMMAND_BUFFER(command_buffer);
    const struct extensions *ext = &DRIVER(command_buffer)->ext;
    switch (param_name) {
    case COMMAND_BUFFER_QUEUES:
        return query_answer(call, query, buffer->queues,
                            buffer->queue_count * sizeof(cl_command_queue));
    case COMMAND_BUFFER_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case COMMAND_BUFFER_REFERENCE_COUNT:
        RETURN_REFERENCES(query, ext->clGetCommandBufferInfoKHR, command_buffer);
    default:
        QUERY_FORWARD(query, ext->clGetCommandBufferInfoKHR, REAL(command_buffer));
        return CL_SUCCESS;
    }
}

/* Copies the commands into the command buffer that is being made. `copies` gets those that stand
 * for `handles`. */
static cl_int copy_commands(struct call *call, const struct command_buffer *from, cl_uint count,
                            const cl_mutable_command_khr *handles, struct recorded **copies)
{
    for (const struct recorded *recorded = from->commands; recorded; recorded = recorded->next) {
        bool wanted = false;
        for (cl_uint i = 0; i < count; i++)
            wanted |= RECORDED(handles[i]) == recorded;
        struct recorded *copy = recorded_new(call, (cl_command_buffer_khr)call->fresh, wanted);
        if (!copy)
            return CL_OUT_OF_HOST_MEMORY;
        recorded_add(copy);
        copy->queue = recorded->queue;
        copy->protected_ranges = recorded->protected_ranges;
        copy->kernel = object_hold(recorded->kernel);
        if (recorded->launch)
            copy->launch = launch_copy(&recorded->launch->kernel, recorded->launch);
        if (recorded->launch && !copy->launch)
            return CL_OUT_OF_HOST_MEMORY;
        for (cl_uint i = 0; wanted && i < count; i++)
            if (RECORDED(handles[i]) == recorded)
                copies[i] = copy;
    }
    return CL_SUCCESS;
}

static cl_int resolve_remapped(struct call *call, cl_command_buffer_khr command_buffer,
                               cl_uint count, const cl_mutable_command_khr *handles,
                               cl_mutable_command_khr *handles_ret, cl_mutable_command_khr **real)
{
    TRY(check_list(call, "handles", count, handles, sizeof(void *), false, CL_INVALID_VALUE));
    TRY(check_list(call, "handles_ret", count, handles_ret, sizeof(void *), false,
                   CL_INVALID_VALUE));
    if (!count)
        return CL_SUCCESS;
    CHECK_OUTPUT(handles_ret, count, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        TRY(resolve_recorded(call, "one of handles", command_buffer, handles[i], CL_INVALID_VALUE));
    return resolve_list(call, "handles", count, handles, KIND_MUTABLE_COMMAND, true, real);
}

cl_int guard_clRemapCommandBufferKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                     cl_bool automatic, cl_uint num_queues,
                                     const cl_command_queue *queues, cl_uint num_handles,
                                     const cl_mutable_command_khr *handles,
                                     cl_mutable_command_khr *handles_ret,
                                     cl_command_buffer_khr *out)
{
    const cl_command_queue *real_queues = NULL;
    cl_mutable_command_khr *real_handles = NULL;
    RESOLVE(COMMAND_BUFFER, command_buffer);
    TRY(resolve_queues(call, num_queues, queues, true, &real_queues));
    TRY(resolve_remapped(call, command_buffer, num_handles, handles, handles_ret, &real_handles));
    struct command_buffer *from = COMMAND_BUFFER(command_buffer);
    struct recorded **copies = call_alloc(call, num_handles, sizeof(struct recorded *));
    cl_mutable_command_khr *made = call_alloc(call, num_handles, sizeof(void *));
    struct command_buffer *buffer = copies && made ? begin(call, num_queues, queues) : NULL;
    if (!buffer)
        return CL_OUT_OF_HOST_MEMORY;
    buffer->is_mutable = from->is_mutable;
    buffer->updates_early = from->updates_early;
    buffer->finalized = from->finalized;
    os_lock(&from->lock);
    cl_int status = copy_commands(call, from, num_handles, handles, copies);
    os_unlock(&from->lock);
    TRY(status);
    cl_command_buffer_khr real =
        DRIVER(command_buffer)
            ->ext.clRemapCommandBufferKHR(REAL(command_buffer), automatic, num_queues, real_queues,
                                          num_handles, real_handles, num_handles ? made : NULL,
                                          &status);
    for (cl_uint i = 0; real && !status && i < num_handles; i++)
        handles_ret[i] = recorded_publish(call, copies[i], made[i]);
    return object_publish(call, real, status, out);
}
