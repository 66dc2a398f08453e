/* Recording the commands of cl_khr_command_buffer. Each gets the checks of its direct form. */
#include "ext/recording.h"

#include "api/command.h"
#include "api/copy.h"
#include "api/guards.h"
#include "api/pointer.h"
#include "api/svm.h"

#include <stdlib.h>

cl_int recording_begin(struct call *call, struct recording *recording,
                       cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                       const cl_properties *properties, struct sync_points sync_points,
                       cl_mutable_command_khr *mutable_handle)
{
    cl_uint *sync_point = sync_points.own;
    RESOLVE(COMMAND_BUFFER, command_buffer);
    if (command_queue)
        TRY(resolve_host_queue(call, command_queue));
    TRY(check_finalized(call, command_buffer, false));
    TRY(check_list(call, "sync_point_wait_list", sync_points.count, sync_points.waits,
                   sizeof(cl_uint), false, INVALID_SYNC_POINT_WAIT_LIST));
    CHECK_OPTIONAL_OUTPUT(sync_point, 1, CL_INVALID_VALUE);
    CHECK_OPTIONAL_OUTPUT(mutable_handle, 1, CL_INVALID_VALUE);
    cl_command_queue queue =
        command_queue ? command_queue : COMMAND_BUFFER(command_buffer)->queues[0];
    *recording = (struct recording){.handle = command_buffer,
                                    .ext = &DRIVER(command_buffer)->ext,
                                    .limits = &queue->device->details->limits,
                                    .out = mutable_handle,
                                    .buffer = REAL(command_buffer),
                                    .queue = command_queue ? REAL(command_queue) : NULL};
    call->protected_ranges = &recording->protected_ranges;
    PROPERTIES_READ(properties, CL_INVALID_VALUE, &(cl_uint){0}, &recording->properties);
    return CL_SUCCESS;
}

cl_int recording_prepare(struct call *call, struct recording *recording, cl_kernel kernel,
                         const struct work *work)
{
    if (!kernel && !recording->out && !recording->protected_ranges.count)
        return CL_SUCCESS;
    struct recorded *recorded = recorded_new(call, recording->handle, recording->out != NULL);
    if (recorded)
        recorded->protected_ranges = recording->protected_ranges;
    if (recorded && kernel) {
        const struct command_buffer *buffer = COMMAND_BUFFER(recording->handle);
        for (cl_uint i = 0; i < buffer->queue_count; i++)
            if (REAL(buffer->queues[i]) == recording->queue)
                recorded->queue = i;
        recorded->kernel = object_hold(kernel);
        recorded->launch = launch_copy(kernel, NULL);
        if (!recorded->launch) {
            recorded_free(recorded);
            return CL_OUT_OF_HOST_MEMORY;
        }
        launch_set_work(recorded->launch, work);
    }
    recording->recorded = recorded;
    return recorded ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int recording_end(struct call *call, struct recording *recording, cl_int status)
{
    if (!recording->recorded)
        return status;
    if (status != CL_SUCCESS) {
        recorded_free(recording->recorded);
        return status;
    }
    if (recording->out)
        *recording->out = recorded_publish(call, recording->recorded, recording->made);
    recorded_add(recording->recorded);
    return CL_SUCCESS;
}

/* Arguments that an update can give later need not be set yet. */
static cl_int check_recorded_arguments(struct call *call, const struct recording *r,
                                       cl_kernel kernel)
{
    const uint64_t updatable =
        properties_get(&r->properties, MUTABLE_DISPATCH_UPDATABLE_FIELDS, UINT64_MAX);
    if (!r->out || !(updatable & MUTABLE_DISPATCH_ARGUMENTS))
        return check_arguments(call, r->limits, kernel);
    struct launch *copy = launch_copy(kernel, NULL);
    if (!copy)
        return CL_OUT_OF_HOST_MEMORY;
    struct argument *arguments = copy->kernel.details->arguments;
    for (cl_uint i = 0; i < kernel->count; i++)
        if (arguments[i].state == ARGUMENT_UNSET)
            arguments[i].state = ARGUMENT_PLAIN;
    const cl_int status = check_arguments(call, r->limits, &copy->kernel);
    free(copy);
    return status;
}

cl_int guard_clCommandNDRangeKernelKHR(
    struct call *call, cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
    const cl_properties *properties, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_sync_points_in_wait_list, const cl_uint *sync_point_wait_list, cl_uint *sync_point,
    cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    struct work work = {work_dim, global_work_offset, global_work_size, local_work_size};
    RECORDING_BEGIN(&r, properties);
    RESOLVE(KERNEL, kernel);
    TRY(check_recorded_arguments(call, &r, kernel));
    TRY(check_work(call, r.limits, kernel, &work));
    TRY(recording_prepare(call, &r, kernel, &work));
    const cl_int status =
        r.ext->clCommandNDRangeKernelKHR(r.buffer, r.queue, r.properties.real, REAL(kernel),
                                         work_dim, work.offset, work.global, work.local, SYNCS(r));
    return recording_end(call, &r, explain_launch(call, kernel, &work, status));
}

/* Calls the function in the form that the driver has. */
#define RECORD(r, name, ...)                                                                       \
    RECORD_WITH(r, COMMAND_BUFFER(command_buffer)->records_early                                   \
                       ? (r).ext->name##_early((r).buffer, (r).queue, __VA_ARGS__)                 \
                       : (r).ext->name((r).buffer, (r).queue, (r).properties.real, __VA_ARGS__))

cl_int guard_clCommandBarrierWithWaitListKHR(
    struct call *call, cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
    const cl_properties *properties, cl_uint num_sync_points_in_wait_list,
    const cl_uint *sync_point_wait_list, cl_uint *sync_point,
    cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    return RECORD(r, clCommandBarrierWithWaitListKHR, SYNCS(r));
}

cl_int guard_clCommandCopyBufferKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                    cl_command_queue command_queue, const cl_properties *properties,
                                    cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                                    size_t dst_offset, size_t size,
                                    cl_uint num_sync_points_in_wait_list,
                                    const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                    cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_copy_buffer(call, r.limits, src_buffer, dst_buffer, src_offset, dst_offset, size));
    return RECORD(r, clCommandCopyBufferKHR, REAL(src_buffer), REAL(dst_buffer), src_offset,
                  dst_offset, size, SYNCS(r));
}

cl_int guard_clCommandCopyBufferRectKHR(
    struct call *call, cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
    const cl_properties *properties, cl_mem src_buffer, cl_mem dst_buffer, const size_t *src_origin,
    const size_t *dst_origin, const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
    size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint num_sync_points_in_wait_list,
    const cl_uint *sync_point_wait_list, cl_uint *sync_point,
    cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_copy_rect(call, r.limits, src_buffer, dst_buffer, src_origin, dst_origin, region,
                        src_row_pitch, src_slice_pitch, dst_row_pitch, dst_slice_pitch));
    return RECORD(r, clCommandCopyBufferRectKHR, REAL(src_buffer), REAL(dst_buffer), src_origin,
                  dst_origin, region, src_row_pitch, src_slice_pitch, dst_row_pitch,
                  dst_slice_pitch, SYNCS(r));
}

cl_int guard_clCommandCopyBufferToImageKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                           cl_command_queue command_queue,
                                           const cl_properties *properties, cl_mem src_buffer,
                                           cl_mem dst_image, size_t src_offset,
                                           const size_t *dst_origin, const size_t *region,
                                           cl_uint num_sync_points_in_wait_list,
                                           const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                           cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_copy_mixed(call, r.limits, true, dst_image, src_buffer, dst_origin, region,
                         src_offset));
    return RECORD(r, clCommandCopyBufferToImageKHR, REAL(src_buffer), REAL(dst_image), src_offset,
                  dst_origin, region, SYNCS(r));
}

cl_int guard_clCommandCopyImageKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                   cl_command_queue command_queue, const cl_properties *properties,
                                   cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                                   const size_t *dst_origin, const size_t *region,
                                   cl_uint num_sync_points_in_wait_list,
                                   const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                   cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_copy_image(call, r.limits, src_image, dst_image, src_origin, dst_origin, region));
    return RECORD(r, clCommandCopyImageKHR, REAL(src_image), REAL(dst_image), src_origin,
                  dst_origin, region, SYNCS(r));
}

cl_int guard_clCommandCopyImageToBufferKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                           cl_command_queue command_queue,
                                           const cl_properties *properties, cl_mem src_image,
                                           cl_mem dst_buffer, const size_t *src_origin,
                                           const size_t *region, size_t dst_offset,
                                           cl_uint num_sync_points_in_wait_list,
                                           const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                           cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_copy_mixed(call, r.limits, false, src_image, dst_buffer, src_origin, region,
                         dst_offset));
    return RECORD(r, clCommandCopyImageToBufferKHR, REAL(src_image), REAL(dst_buffer), src_origin,
                  region, dst_offset, SYNCS(r));
}

cl_int guard_clCommandFillBufferKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                    cl_command_queue command_queue, const cl_properties *properties,
                                    cl_mem buffer, const void *pattern, size_t pattern_size,
                                    size_t offset, size_t size,
                                    cl_uint num_sync_points_in_wait_list,
                                    const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                    cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_fill_buffer(call, r.limits, buffer, pattern, pattern_size, offset, size));
    return RECORD(r, clCommandFillBufferKHR, REAL(buffer), pattern, pattern_size, offset, size,
                  SYNCS(r));
}

cl_int guard_clCommandFillImageKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                   cl_command_queue command_queue, const cl_properties *properties,
                                   cl_mem image, const void *fill_color, const size_t *origin,
                                   const size_t *region, cl_uint num_sync_points_in_wait_list,
                                   const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                   cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_fill_image(call, r.limits, image, fill_color, origin, region));
    return RECORD(r, clCommandFillImageKHR, REAL(image), fill_color, origin, region, SYNCS(r));
}

cl_int guard_clCommandSVMMemcpyKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                   cl_command_queue command_queue, const cl_properties *properties,
                                   void *dst_ptr, const void *src_ptr, size_t size,
                                   cl_uint num_sync_points_in_wait_list,
                                   const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                   cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_shared_copy(call, dst_ptr, src_ptr, size));
    return RECORD(r, clCommandSVMMemcpyKHR, dst_ptr, src_ptr, size, SYNCS(r));
}

cl_int guard_clCommandSVMMemFillKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                    cl_command_queue command_queue, const cl_properties *properties,
                                    void *svm_ptr, const void *pattern, size_t pattern_size,
                                    size_t size, cl_uint num_sync_points_in_wait_list,
                                    const cl_uint *sync_point_wait_list, cl_uint *sync_point,
                                    cl_mutable_command_khr *mutable_handle)
{
    struct recording r;
    RECORDING_BEGIN(&r, properties);
    TRY(check_shared_fill(call, "svm_ptr", svm_ptr, pattern, pattern_size, size));
    return RECORD(r, clCommandSVMMemFillKHR, svm_ptr, pattern, pattern_size, size, SYNCS(r));
}
