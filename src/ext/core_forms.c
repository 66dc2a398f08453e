/* Extension functions that are a core call by another name, or nearly. */
#include "api/argument.h"
#include "api/callback.h"
#include "api/command.h"
#include "api/guards.h"
#include "api/image.h"
#include "api/launch.h"
#include "api/mem.h"
#include "api/pointer.h"
#include "api/program.h"
#include "api/queue.h"

cl_int guard_clCreateProgramWithILKHR(struct call *call, cl_context context, const void *il,
                                      size_t length, cl_program *out)
{
    RESOLVE(CONTEXT, context);
    return program_create_with_il(call, DRIVER(context)->ext.clCreateProgramWithILKHR, il, length,
                                  out);
}

cl_int guard_clCreateCommandQueueWithPropertiesKHR(struct call *call, cl_context context,
                                                   cl_device_id device,
                                                   const cl_queue_properties *properties,
                                                   cl_command_queue *out)
{
    RESOLVE(CONTEXT, context);
    return queue_create(call, DRIVER(context)->ext.clCreateCommandQueueWithPropertiesKHR, device,
                        properties, out);
}

#define SUGGESTS(name)                                                                             \
    cl_int guard_##name(struct call *call, cl_command_queue command_queue, cl_kernel kernel,       \
                        cl_uint work_dim, const size_t *global_work_offset,                        \
                        const size_t *global_work_size, size_t *suggested_local_work_size)         \
    {                                                                                              \
        struct work work = {work_dim, global_work_offset, global_work_size, NULL};                 \
        TRY(resolve_host_queue(call, command_queue));                                              \
        return suggest_local_size(call, DRIVER(command_queue)->ext.name, command_queue, kernel,    \
                                  &work, suggested_local_work_size);                               \
    }
SUGGESTS(clGetKernelSuggestedLocalWorkSizeKHR)
SUGGESTS(clGetKernelSuggestedLocalWorkSizeINTEL)

static void CL_CALLBACK on_destruction([[maybe_unused]] cl_mem real, void *data)
{
    const struct closure closure = closure_open(data);
    ((mem_notify_fn)closure.function)(closure.handle, closure.user_data);
    object_leave_callback();
}

cl_int guard_clSetMemObjectDestructorAPPLE(struct call *call, cl_mem memobj,
                                           mem_notify_fn pfn_notify, void *user_data)
{
    RESOLVE(MEM, memobj);
    CHECK_FUNCTION(pfn_notify);
    struct closure *closure = closure_new(memobj, (void (*)(void))pfn_notify, user_data);
    if (!closure)
        return CL_OUT_OF_HOST_MEMORY;
    return closure_settle(closure, DRIVER(memobj)->ext.clSetMemObjectDestructorAPPLE(
                                       REAL(memobj), on_destruction, closure));
}

cl_int guard_clCreateBufferWithPropertiesINTEL(struct call *call, cl_context context,
                                               const cl_properties *properties, cl_mem_flags flags,
                                               size_t size, void *host_ptr, cl_mem *out)
{
    struct properties list;
    RESOLVE(CONTEXT, context);
    TRY(read_mem_properties(call, properties, true, &list));
    TRY(buffer_begin(call, &list, flags, size, host_ptr));
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->ext.clCreateBufferWithPropertiesINTEL(
        REAL(context), list.real, flags, size, host_ptr, &status);
    return publish_buffer(call, flags, real, status, out);
}

cl_int guard_clCreateImageWithPropertiesINTEL(struct call *call, cl_context context,
                                              const cl_properties *properties, cl_mem_flags flags,
                                              const cl_image_format *image_format,
                                              const cl_image_desc *image_desc, void *host_ptr,
                                              cl_mem *out)
{
    struct properties list;
    RESOLVE(CONTEXT, context);
    TRY(read_mem_properties(call, properties, true, &list));
    TRY(image_begin(call, &list, flags, image_format, image_desc, host_ptr, &image_desc));
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->ext.clCreateImageWithPropertiesINTEL(
        REAL(context), list.real, flags, image_format, image_desc, host_ptr, &status);
    return image_publish(call, real, status, out);
}

cl_int guard_clCreateBufferNV(struct call *call, cl_context context, cl_mem_flags flags,
                              cl_bitfield flags_NV, size_t size, void *host_ptr, cl_mem *out)
{
    RESOLVE(CONTEXT, context);
    /* Its flags can put the buffer in the host's memory, beyond the device's limits. */
    TRY(buffer_begin(call, &(struct properties){.extended = size && flags_NV}, flags, size,
                     host_ptr));
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->ext.clCreateBufferNV(REAL(context), flags, flags_NV, size,
                                                        host_ptr, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clCreatePerfCountersCommandQueueINTEL(struct call *call, cl_context context,
                                                   cl_device_id device,
                                                   cl_command_queue_properties properties,
                                                   cl_uint configuration, cl_command_queue *out)
{
    RESOLVE(CONTEXT, context);
    TRY(resolve_device(call, "device", device, NULL));
    device_limits(device);
    cl_command_queue queue = object_new(call, KIND_QUEUE, context);
    if (!queue)
        return CL_OUT_OF_HOST_MEMORY;
    queue->device = object_hold(device);
    cl_int status = CL_SUCCESS;
    cl_command_queue real = DRIVER(context)->ext.clCreatePerfCountersCommandQueueINTEL(
        REAL(context), REAL(device), properties, configuration, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clEnqueueNDCountKernelINTEL(
    struct call *call, cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *work_group_count, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    RESOLVE(KERNEL, kernel);
    TRY(check_arguments(call, cmd.limits, kernel));
    /* The groups are whole, so there is no global size to check the local one against. */
    struct work work = {work_dim, global_work_offset, NULL, local_work_size};
    TRY(check_work(call, cmd.limits, kernel, &work));
    CHECK_INPUT(work_group_count, work_dim, CL_INVALID_GLOBAL_WORK_SIZE);
    CHECK(work.local, WORK_GROUP_SIZE, CL_INVALID_WORK_GROUP_SIZE,
          "local_work_size is NULL or all zeros");
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueNDCountKernelINTEL(
                           cmd.queue, REAL(kernel), work_dim, global_work_offset, work_group_count,
                           local_work_size, WAITS(cmd)));
}

/* Only one of the buffers has to be in the queue's context. */
static cl_int check_peer_buffer(struct call *call, const struct command *cmd, const char *name,
                                cl_mem buffer, size_t offset, size_t size)
{
    cl_context context = call->context;
    call->context = NULL;
    const cl_int status = resolve_buffer(call, name, buffer, cmd->limits);
    call->context = context;
    TRY(status);
    REQUIRE(DRIVER(buffer) == cmd->driver, HANDLE_OTHER_PLATFORM, CL_INVALID_CONTEXT,
            "%s (%p) belongs to %s, but the queue to %s", name, (void *)buffer,
            DRIVER(buffer)->name, cmd->driver->name);
    return check_range(call, name, buffer, offset, size);
}

cl_int guard_clEnqueueCopyBufferP2PAMD(struct call *call, cl_command_queue command_queue,
                                       cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                                       size_t dst_offset, size_t size,
                                       cl_uint num_events_in_wait_list,
                                       const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_peer_buffer(call, &cmd, "src_buffer", src_buffer, src_offset, size));
    TRY(check_peer_buffer(call, &cmd, "dst_buffer", dst_buffer, dst_offset, size));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueCopyBufferP2PAMD(cmd.queue, REAL(src_buffer),
                                                                 REAL(dst_buffer), src_offset,
                                                                 dst_offset, size, WAITS(cmd)));
}

cl_int guard_clCancelCommandsIMG(struct call *call, const cl_event *event_list,
                                 size_t num_events_in_list)
{
    struct command cmd;
    const cl_uint count =
        num_events_in_list > UINT32_MAX ? UINT32_MAX : (cl_uint)num_events_in_list;
    TRY(command_wait_for(call, &cmd, "event_list", count, event_list, CL_INVALID_VALUE,
                         CL_INVALID_EVENT));
    return DRIVER(call->context)->ext.clCancelCommandsIMG(cmd.waits, count);
}

/* `lengths` may be NULL, and so may each be 0, for a text that ends with a zero. */
static cl_int check_texts(struct call *call, const char *name, cl_uint count, const char **texts,
                          const size_t *lengths)
{
    TRY(check_list(call, name, count, texts, sizeof *texts, true, CL_INVALID_VALUE));
    if (lengths)
        CHECK_INPUT(lengths, count, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++) {
        const char *item = call_format(call, "%s[%u]", name, i);
        TRY(lengths && lengths[i]
                ? check_pointer(call, item, texts[i], lengths[i], OS_READ, CL_INVALID_VALUE)
                : check_string(call, item, texts[i], CL_INVALID_VALUE, NULL));
    }
    return CL_SUCCESS;
}

/* The programs of the next two are built as they are: no option of ours, and no rehearsal. */

cl_int guard_clCreateProgramWithAssemblyAMD(struct call *call, cl_context context, cl_uint count,
                                            const char **strings, const size_t *lengths,
                                            cl_program *out)
{
    RESOLVE(CONTEXT, context);
    TRY(check_texts(call, "strings", count, strings, lengths));
    if (!program_new(call, PROGRAM_BUILT_IN, 0, NULL))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    cl_program real = DRIVER(context)->ext.clCreateProgramWithAssemblyAMD(
        REAL(context), count, strings, lengths, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clCreateProgramWithDefinedBuiltInKernelsEXP(
    struct call *call, cl_context context, cl_uint num_devices, const cl_device_id *device_list,
    cl_uint num_kernels, const cl_uint *kernel_ids, const char **kernel_names,
    const void **kernel_attributes, cl_int *device_support, cl_program *out)
{
    const cl_device_id *devices = NULL;
    RESOLVE(CONTEXT, context);
    TRY(resolve_devices(call, "device_list", num_devices, device_list, NULL, true, &devices));
    TRY(check_texts(call, "kernel_names", num_kernels, kernel_names, NULL));
    CHECK_INPUT(kernel_ids, num_kernels, CL_INVALID_VALUE);
    CHECK_INPUT(kernel_attributes, num_kernels, CL_INVALID_VALUE);
    CHECK_OPTIONAL_OUTPUT(device_support, num_devices, CL_INVALID_VALUE);
    if (!program_new(call, PROGRAM_BUILT_IN, num_devices, device_list))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    cl_program real = DRIVER(context)->ext.clCreateProgramWithDefinedBuiltInKernelsEXP(
        REAL(context), num_devices, devices, num_kernels, kernel_ids, kernel_names,
        kernel_attributes, device_support, &status);
    return object_publish(call, real, status, out);
}
