/* cl_intel_unified_shared_memory, cl_khr_unified_svm, and other ways to a device's addresses. */
#include "api/argument.h"
#include "api/guards.h"
#include "api/mem.h"
#include "api/pointer.h"
#include "api/query.h"
#include "api/svm.h"
#include "ext/objects.h"
#include "ext/shared.h"

#include <stdlib.h>

static cl_int check_request(struct call *call, cl_context context, const cl_properties *properties,
                            size_t size, cl_uint alignment, struct properties *list)
{
    RESOLVE(CONTEXT, context);
    TRY(read_mem_properties(call, properties, true, list));
    /* The host's memory is not bound by the device's limits, and a property can lift them. */
    CHECK_ERROR_IF(size != 0, size && size <= PTRDIFF_MAX, SIZE_INVALID, CL_INVALID_BUFFER_SIZE,
                   "size is %zu", size);
    CHECK_WARNING(!(alignment & (alignment - 1)), MISALIGNED, CL_INVALID_VALUE,
                  "alignment is %u, which is not a power of two", alignment);
    return CL_SUCCESS;
}

static cl_int record_usm(cl_context context, void *pointer, size_t size, enum allocation_type type,
                         cl_int status, void **out)
{
    if (pointer && !allocation_add(context, pointer, size, type)) {
        DRIVER(context)->ext.clMemFreeINTEL(REAL(context), pointer);
        return CL_OUT_OF_HOST_MEMORY;
    }
    *out = pointer;
    return status;
}

cl_int guard_clHostMemAllocINTEL(struct call *call, cl_context context,
                                 const cl_properties *properties, size_t size, cl_uint alignment,
                                 void **out)
{
    struct properties list;
    TRY(check_request(call, context, properties, size, alignment, &list));
    cl_int status = CL_SUCCESS;
    void *pointer = DRIVER(context)->ext.clHostMemAllocINTEL(REAL(context), list.real, size,
                                                             alignment, &status);
    return record_usm(context, pointer, size, ALLOCATION_USM, status, out);
}

cl_int guard_clDeviceMemAllocINTEL(struct call *call, cl_context context, cl_device_id device,
                                   const cl_properties *properties, size_t size, cl_uint alignment,
                                   void **out)
{
    struct properties list;
    TRY(check_request(call, context, properties, size, alignment, &list));
    TRY(resolve_device(call, "device", device, NULL));
    cl_int status = CL_SUCCESS;
    void *pointer = DRIVER(context)->ext.clDeviceMemAllocINTEL(REAL(context), REAL(device),
                                                               list.real, size, alignment, &status);
    return record_usm(context, pointer, size, ALLOCATION_DEVICE_USM, status, out);
}

/* `device` becomes the driver's, unless it is NULL. */
static cl_int translate_optional_device(struct call *call, cl_device_id *device)
{
    if (*device) {
        TRY(resolve_device(call, "device", *device, NULL));
        *device = REAL(*device);
    }
    return CL_SUCCESS;
}

cl_int guard_clSharedMemAllocINTEL(struct call *call, cl_context context, cl_device_id device,
                                   const cl_properties *properties, size_t size, cl_uint alignment,
                                   void **out)
{
    struct properties list;
    TRY(check_request(call, context, properties, size, alignment, &list));
    TRY(translate_optional_device(call, &device));
    os_save_fault_handler();
    cl_int status = CL_SUCCESS;
    void *pointer = DRIVER(context)->ext.clSharedMemAllocINTEL(REAL(context), device, list.real,
                                                               size, alignment, &status);
    return record_usm(context, pointer, size, ALLOCATION_USM, status, out);
}

static cl_int settle_free(struct allocation *allocation, cl_int status)
{
    if (allocation && status != CL_SUCCESS)
        allocation_put_back(allocation);
    else
        free(allocation);
    return status;
}

#define FREES_USM(name)                                                                            \
    cl_int guard_##name(struct call *call, cl_context context, void *ptr)                          \
    {                                                                                              \
        struct allocation *allocation = NULL;                                                      \
        RESOLVE(CONTEXT, context);                                                                 \
        TRY(take_shared(call, "ptr", ptr, ALLOCATION_USM, &allocation));                           \
        return settle_free(allocation, DRIVER(context)->ext.name(REAL(context), ptr));             \
    }
FREES_USM(clMemFreeINTEL)
FREES_USM(clMemBlockingFreeINTEL)

cl_int guard_clGetMemAllocInfoINTEL(struct call *call, cl_context context, const void *ptr,
                                    cl_uint param_name, size_t param_value_size, void *param_value,
                                    size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(CONTEXT, context);
    const struct extensions *ext = &DRIVER(context)->ext;
    if (param_name != SVM_INFO_ASSOCIATED_DEVICE_HANDLE) {
        QUERY_FORWARD(query, ext->clGetMemAllocInfoINTEL, REAL(context), ptr);
        return CL_SUCCESS;
    }
    cl_device_id device = NULL;
    TRY(ext->clGetMemAllocInfoINTEL(REAL(context), ptr, param_name, sizeof(cl_device_id), &device,
                                    NULL));
    TRY(context_device_adopt(call, &device));
    return query_answer_handle(call, query, device);
}

cl_int argument_check_pointer(struct call *call, cl_kernel kernel, cl_uint index,
                              const void *pointer, struct argument *record)
{
    const bool known = object_is_slot(pointer) || allocation_room(call->context, pointer) ||
                       (pointer && allocation_find_owner(call->context, pointer) != call->context);
    return argument_check_shared(call, kernel, index, known ? pointer : NULL, record);
}

static cl_int keep_argument(cl_kernel kernel, cl_uint index, const struct argument *record,
                            cl_int status)
{
    if (status == CL_SUCCESS) {
        kernel->details->arguments[index] = *record;
        kernel->last_set = index + 1;
    }
    return status;
}

#define SETS_POINTER(name)                                                                         \
    cl_int guard_##name(struct call *call, cl_kernel kernel, cl_uint arg_index,                    \
                        const void *arg_value)                                                     \
    {                                                                                              \
        struct argument record;                                                                    \
        RESOLVE(KERNEL, kernel);                                                                   \
        TRY(argument_check_pointer(call, kernel, arg_index, arg_value, &record));                  \
        return keep_argument(kernel, arg_index, &record,                                           \
                             DRIVER(kernel)->ext.name(REAL(kernel), arg_index, arg_value));        \
    }
SETS_POINTER(clSetKernelArgMemPointerINTEL)
SETS_POINTER(clSetKernelArgSVMPointerARM)

cl_int guard_clSetKernelArgDevicePointerEXT(struct call *call, cl_kernel kernel, cl_uint arg_index,
                                            cl_ulong arg_value)
{
    struct argument record;
    RESOLVE(KERNEL, kernel);
    /* The address is the device's, and tells us nothing. */
    TRY(argument_check_shared(call, kernel, arg_index, NULL, &record));
    return keep_argument(
        kernel, arg_index, &record,
        DRIVER(kernel)->ext.clSetKernelArgDevicePointerEXT(REAL(kernel), arg_index, arg_value));
}

cl_int guard_clEnqueueMemFillINTEL(struct call *call, cl_command_queue command_queue, void *dst_ptr,
                                   const void *pattern, size_t pattern_size, size_t size,
                                   cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                   cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_shared_fill(call, "dst_ptr", dst_ptr, pattern, pattern_size, size));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueMemFillINTEL(cmd.queue, dst_ptr, pattern,
                                                             pattern_size, size, WAITS(cmd)));
}

cl_int guard_clEnqueueMemsetINTEL(struct call *call, cl_command_queue command_queue, void *dst_ptr,
                                  cl_int value, size_t size, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_shared_fill(call, "dst_ptr", dst_ptr, &value, 1, size));
    return command_end(
        call, &cmd,
        cmd.driver->ext.clEnqueueMemsetINTEL(cmd.queue, dst_ptr, value, size, WAITS(cmd)));
}

cl_int guard_clEnqueueMemcpyINTEL(struct call *call, cl_command_queue command_queue,
                                  cl_bool blocking, void *dst_ptr, const void *src_ptr, size_t size,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking);
    TRY(check_shared_copy(call, dst_ptr, src_ptr, size));
    return command_end(call, &cmd,
                       cmd.driver->ext.clEnqueueMemcpyINTEL(cmd.queue, blocking, dst_ptr, src_ptr,
                                                            size, WAITS(cmd)));
}

/* The specification does not say which pointers a hint may name, so only an allocation's bounds
 * are checked. */
static cl_int check_hinted(struct call *call, const struct command *cmd, const void *ptr,
                           size_t size)
{
    return allocation_room(call->context, ptr)
               ? check_shared(call, cmd->limits, "ptr", ptr, size, CL_INVALID_VALUE)
               : CL_SUCCESS;
}

cl_int guard_clEnqueueMemAdviseINTEL(struct call *call, cl_command_queue command_queue,
                                     const void *ptr, size_t size, cl_uint advice,
                                     cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_hinted(call, &cmd, ptr, size));
    return command_end(
        call, &cmd,
        cmd.driver->ext.clEnqueueMemAdviseINTEL(cmd.queue, ptr, size, advice, WAITS(cmd)));
}

cl_int guard_clEnqueueMigrateMemINTEL(struct call *call, cl_command_queue command_queue,
                                      const void *ptr, size_t size, cl_mem_migration_flags flags,
                                      cl_uint num_events_in_wait_list,
                                      const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_hinted(call, &cmd, ptr, size));
    TRY(check_migration_flags(call, flags));
    return command_end(
        call, &cmd,
        cmd.driver->ext.clEnqueueMigrateMemINTEL(cmd.queue, ptr, size, flags, WAITS(cmd)));
}

cl_int guard_clGetDeviceGlobalVariablePointerINTEL(struct call *call, cl_device_id device,
                                                   cl_program program, const char *variable_name,
                                                   size_t *size_ret, void **pointer_ret)
{
    RESOLVE(PROGRAM, program);
    TRY(resolve_device(call, "device", device, NULL));
    TRY(check_string(call, "variable_name", variable_name, CL_INVALID_VALUE, NULL));
    CHECK_OPTIONAL_OUTPUT(size_ret, 1, CL_INVALID_VALUE);
    CHECK_OUTPUT(pointer_ret, 1, CL_INVALID_VALUE);
    size_t size = 0;
    TRY(DRIVER(program)->ext.clGetDeviceGlobalVariablePointerINTEL(
        REAL(device), REAL(program), variable_name, &size, pointer_ret));
    if (size_ret)
        *size_ret = size;
    /* Copies may name the variable, although the host cannot touch it. Nothing tells us when its
     * memory is used again, so it is not recorded where the host's own check would pass. */
    if (!*pointer_ret || !size || os_memory_allows(*pointer_ret, size, OS_WRITE))
        return CL_SUCCESS;
    free(allocation_take(call->context, *pointer_ret, ALLOCATION_DRIVERS));
    return allocation_add(call->context, *pointer_ret, size, ALLOCATION_DRIVERS)
               ? CL_SUCCESS
               : CL_OUT_OF_HOST_MEMORY;
}

cl_int guard_clSVMAllocWithPropertiesKHR(struct call *call, cl_context context,
                                         const cl_properties *properties, cl_uint svm_type_index,
                                         size_t size, void **out)
{
    struct properties list;
    RESOLVE(CONTEXT, context);
    PROPERTIES_READ(properties, CL_INVALID_PROPERTY, &(cl_uint){0}, &list);
    const struct extensions *ext = &DRIVER(context)->ext;
    cl_int status = CL_SUCCESS;
    void *pointer =
        ext->clSVMAllocWithPropertiesKHR(REAL(context), list.real, svm_type_index, size, &status);
    if (pointer && !allocation_add(context, pointer, size, ALLOCATION_SVM)) {
        DRIVER(context)->cl.clSVMFree(REAL(context), pointer);
        return CL_OUT_OF_HOST_MEMORY;
    }
    *out = pointer;
    return status;
}

cl_int guard_clSVMFreeWithPropertiesKHR(struct call *call, cl_context context,
                                        const cl_properties *properties, cl_bitfield flags,
                                        void *ptr)
{
    struct properties list;
    struct allocation *allocation = NULL;
    RESOLVE(CONTEXT, context);
    PROPERTIES_READ(properties, CL_INVALID_PROPERTY, &(cl_uint){0}, &list);
    TRY(take_shared(call, "ptr", ptr, ALLOCATION_SVM, &allocation));
    return settle_free(allocation, DRIVER(context)->ext.clSVMFreeWithPropertiesKHR(
                                       REAL(context), list.real, flags, ptr));
}

/* Its answer is a device, or a property list that may name one. */
static cl_int answer_with_device(struct call *call, struct query *query, cl_device_id device,
                                 const void *ptr)
{
    cl_properties words[PROPERTY_LIMIT] = {};
    size_t size = 0;
    TRY(DRIVER(call->context)
            ->ext.clGetSVMPointerInfoKHR(REAL(call->context), device, ptr, query->name,
                                         sizeof words, words, &size));
    const bool list = query->name == SVM_INFO_PROPERTIES;
    for (size_t i = list; i * sizeof *words < size; i += 2) {
        if (list && words[i - 1] != SVM_ALLOC_ASSOCIATED_DEVICE_HANDLE)
            continue;
        cl_device_id found = (cl_device_id)(uintptr_t)words[i];
        TRY(context_device_adopt(call, &found));
        words[i] = (uintptr_t)found;
    }
    return query_answer(call, query, words, size);
}

cl_int guard_clGetSVMPointerInfoKHR(struct call *call, cl_context context, cl_device_id device,
                                    const void *ptr, cl_uint param_name, size_t param_value_size,
                                    void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(CONTEXT, context);
    TRY(translate_optional_device(call, &device));
    if (param_name == SVM_INFO_ASSOCIATED_DEVICE_HANDLE || param_name == SVM_INFO_PROPERTIES)
        return answer_with_device(call, query, device, ptr);
    QUERY_FORWARD(query, DRIVER(context)->ext.clGetSVMPointerInfoKHR, REAL(context), device, ptr);
    return CL_SUCCESS;
}
