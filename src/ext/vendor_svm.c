/* Arm's SVM for OpenCL 1.2, and PoCL's rectangles in SVM. */
#include "api/argument.h"
#include "api/copy.h"
#include "api/guards.h"
#include "api/map.h"
#include "api/mem.h"
#include "api/rect.h"
#include "api/svm.h"
#include "ext/shared.h"

#include <stdlib.h>

/* The core's limits do not say whether Arm's device can use all of the host's memory. */
static const struct limits any_memory = {.features = FEATURE_SYSTEM_SVM};

cl_int guard_clSVMAllocARM(struct call *call, cl_context context, cl_svm_mem_flags flags,
                           size_t size, cl_uint alignment, void **out)
{
    RESOLVE(CONTEXT, context);
    TRY(check_allocation_size(call, flags, size, CL_INVALID_BUFFER_SIZE));
    const struct extensions *ext = &DRIVER(context)->ext;
    void *pointer = ext->clSVMAllocARM(REAL(context), flags, size, alignment);
    if (pointer && !allocation_add(context, pointer, size, ALLOCATION_SVM)) {
        ext->clSVMFreeARM(REAL(context), pointer);
        pointer = NULL;
    }
    *out = pointer;
    return pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

cl_int guard_clSVMFreeARM(struct call *call, cl_context context, void *svm_pointer)
{
    struct allocation *allocation = NULL;
    RESOLVE(CONTEXT, context);
    TRY(take_shared(call, "svm_pointer", svm_pointer, ALLOCATION_SVM, &allocation));
    free(allocation);
    DRIVER(context)->ext.clSVMFreeARM(REAL(context), svm_pointer);
    return CL_SUCCESS;
}

cl_int guard_clEnqueueSVMFreeARM(struct call *call, cl_command_queue command_queue,
                                 cl_uint num_svm_pointers, void **svm_pointers,
                                 svm_free_fn pfn_free_func, void *user_data,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                 cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    return enqueue_shared_free(call, cmd.driver->ext.clEnqueueSVMFreeARM, &cmd, command_queue,
                               num_svm_pointers, svm_pointers, pfn_free_func, user_data);
}

cl_int guard_clEnqueueSVMMemcpyARM(struct call *call, cl_command_queue command_queue,
                                   cl_bool blocking_copy, void *dst_ptr, const void *src_ptr,
                                   size_t size, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_copy);
    TRY(check_shared_copy(call, dst_ptr, src_ptr, size));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueSVMMemcpyARM(cmd.queue, blocking_copy, dst_ptr,
                                                             src_ptr, size, WAITS(cmd)));
}

cl_int guard_clEnqueueSVMMemFillARM(struct call *call, cl_command_queue command_queue,
                                    void *svm_ptr, const void *pattern, size_t pattern_size,
                                    size_t size, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_shared_fill(call, "svm_ptr", svm_ptr, pattern, pattern_size, size));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueSVMMemFillARM(cmd.queue, svm_ptr, pattern,
                                                              pattern_size, size, WAITS(cmd)));
}

cl_int guard_clEnqueueSVMMapARM(struct call *call, cl_command_queue command_queue,
                                cl_bool blocking_map, cl_map_flags flags, void *svm_ptr,
                                size_t size, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_map);
    TRY(check_shared(call, &any_memory, "svm_ptr", svm_ptr, size, CL_INVALID_VALUE));
    TRY(check_map_flags(call, flags));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueSVMMapARM(cmd.queue, blocking_map, flags, svm_ptr,
                                                          size, WAITS(cmd)));
}

cl_int guard_clEnqueueSVMUnmapARM(struct call *call, cl_command_queue command_queue, void *svm_ptr,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_shared(call, &any_memory, "svm_ptr", svm_ptr, 1, CL_INVALID_VALUE));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueSVMUnmapARM(cmd.queue, svm_ptr, WAITS(cmd)));
}

cl_int guard_clSetKernelExecInfoARM(struct call *call, cl_kernel kernel, cl_uint param_name,
                                    size_t param_value_size, const void *param_value)
{
    RESOLVE(KERNEL, kernel);
    TRY(check_exec_info(call, param_name, param_value_size, param_value));
    return DRIVER(kernel)->ext.clSetKernelExecInfoARM(REAL(kernel), param_name, param_value_size,
                                                      param_value);
}

static cl_int check_side(struct call *call, const char *side, struct svm_side svm,
                         const size_t *region, enum os_access access)
{
    struct rect rect;
    TRY(check_region(call, region));
    TRY(rect_read(call, side, svm.origin, region, svm.row_pitch, svm.slice_pitch, &rect));
    return allocation_room(call->context, svm.pointer)
               ? check_shared(call, &any_memory, call_format(call, "%s_ptr", side), svm.pointer,
                              rect_end(&rect), CL_INVALID_VALUE)
               : check_rect_on_host(call, svm.pointer, &rect, access);
}

cl_int check_svm_rect_copy(struct call *call, struct svm_side dst, struct svm_side src,
                           const size_t *region)
{
    TRY(check_side(call, "dst", dst, region, OS_WRITE));
    return check_side(call, "src", src, region, OS_READ);
}

cl_int check_svm_rect_fill(struct call *call, struct svm_side svm, const size_t *region,
                           const void *pattern, size_t pattern_size)
{
    TRY(check_side(call, "svm", svm, region, OS_WRITE));
    return check_pattern(call, pattern, pattern_size, 0, 0);
}

cl_int guard_clEnqueueSVMMemcpyRectPOCL(struct call *call, cl_command_queue command_queue,
                                        cl_bool blocking, void *dst_ptr, const void *src_ptr,
                                        const size_t *dst_origin, const size_t *src_origin,
                                        const size_t *region, size_t dst_row_pitch,
                                        size_t dst_slice_pitch, size_t src_row_pitch,
                                        size_t src_slice_pitch, cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking);
    TRY(check_svm_rect_copy(
        call, (struct svm_side){dst_ptr, dst_origin, dst_row_pitch, dst_slice_pitch},
        (struct svm_side){src_ptr, src_origin, src_row_pitch, src_slice_pitch}, region));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueSVMMemcpyRectPOCL(
                           cmd.queue, blocking, dst_ptr, src_ptr, dst_origin, src_origin, region,
                           dst_row_pitch, dst_slice_pitch, src_row_pitch, src_slice_pitch,
                           WAITS(cmd)));
}

cl_int guard_clEnqueueSVMMemFillRectPOCL(struct call *call, cl_command_queue command_queue,
                                         void *svm_ptr, const size_t *origin, const size_t *region,
                                         size_t row_pitch, size_t slice_pitch, const void *pattern,
                                         size_t pattern_size, size_t size,
                                         cl_uint num_events_in_wait_list,
                                         const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_svm_rect_fill(call, (struct svm_side){svm_ptr, origin, row_pitch, slice_pitch},
                            region, pattern, pattern_size));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueSVMMemFillRectPOCL(
                           cmd.queue, svm_ptr, origin, region, row_pitch, slice_pitch, pattern,
                           pattern_size, size, WAITS(cmd)));
}
