/* Making kernels, and questions about them. */
#include "api/kernel.h"

#include "api/argument.h"
#include "api/guards.h"
#include "api/handle.h"
#include "api/option.h"
#include "api/pointer.h"
#include "api/program.h"
#include "api/query.h"
#include "api/signature.h"

#include <stdlib.h>
#include <string.h>

/* Threads set the arguments of different kernels at once, so those must not share a cache line. */
enum { PADDING = 64 };

/* Gives call->fresh its arguments, all unset. */
static cl_int furnish(struct call *call, cl_program program, const struct signature *signature)
{
    cl_kernel kernel = (cl_kernel)call->fresh;
    kernel->details =
        calloc(1, sizeof *kernel->details + signature->count * sizeof(struct argument) + PADDING);
    if (!kernel->details)
        return CL_OUT_OF_HOST_MEMORY;
    kernel->details->program = object_hold(program);
    kernel->details->signature = signature;
    kernel->count = signature->count;
    program->details->kernels++;
    for (cl_uint i = 0; i < signature->count; i++)
        argument_prepare(&kernel->details->arguments[i], &signature->parameters[i]);
    return CL_SUCCESS;
}

/* Takes over the driver's kernel. `name` is NULL if we do not know it. */
static cl_int adopt(struct call *call, cl_program program, cl_kernel real, const char *name,
                    cl_kernel *out)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    cl_kernel kernel = object_new(call, KIND_KERNEL, program);
    if (!kernel) {
        cl->clReleaseKernel(real);
        return CL_OUT_OF_HOST_MEMORY;
    }
    kernel->object.real = real;
    if (!name) {
        size_t size = 0;
        TRY(cl->clGetKernelInfo(real, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size));
        char *asked = call_alloc(call, size + 1, 1);
        if (!asked)
            return CL_OUT_OF_HOST_MEMORY;
        TRY(cl->clGetKernelInfo(real, CL_KERNEL_FUNCTION_NAME, size, asked, NULL));
        name = asked;
    }
    const struct signature *signature = NULL;
    TRY(signature_find(program, real, name, &signature));
    TRY(furnish(call, program, signature));
    return object_publish(call, real, CL_SUCCESS, out);
}

static void hint_at_names(struct call *call, cl_program program)
{
    char names[400] = "";
    if (signature_may_query(program) &&
        DRIVER(program)->cl.clGetProgramInfo(REAL(program), CL_PROGRAM_KERNEL_NAMES,
                                             sizeof names - 1, names, NULL) == CL_SUCCESS)
        call_hint(call, "its kernels are: %s", *names ? names : "none");
}

cl_int guard_clCreateKernel(struct call *call, cl_program program, const char *kernel_name,
                            cl_kernel *out)
{
    RESOLVE(PROGRAM, program);
    TRY(check_string(call, "kernel_name", kernel_name, CL_INVALID_VALUE, NULL));
    TRY(check_executable(call, program));
    cl_int status = CL_SUCCESS;
    cl_kernel real = DRIVER(program)->cl.clCreateKernel(REAL(program), kernel_name, &status);
    EXPLAIN(status == CL_INVALID_PROGRAM_EXECUTABLE, PROGRAM_NOT_BUILT,
            "program (%p) has no executable", (void *)program);
    if (status == CL_INVALID_KERNEL_NAME) {
        EXPLAIN(true, KERNEL_NAME, "the program has no kernel `%.200s`", kernel_name);
        hint_at_names(call, program);
    }
    TRY(status);
    return real ? adopt(call, program, real, kernel_name, out) : CL_OUT_OF_RESOURCES;
}

/* All or none. */
static cl_int adopt_all(struct call *call, cl_program program, cl_uint count, cl_kernel *kernels)
{
    cl_int status = CL_SUCCESS;
    cl_uint done = 0;
    while (done < count && !(status = adopt(call, program, kernels[done], NULL, &kernels[done])))
        done++;
    for (cl_uint i = 0; i < count && status != CL_SUCCESS; i++) {
        if (i < done)
            release_handle(call, "kernel", kernels[i], KIND_KERNEL);
        else if (i > done)
            DRIVER(program)->cl.clReleaseKernel(kernels[i]);
    }
    return status;
}

cl_int guard_clCreateKernelsInProgram(struct call *call, cl_program program, cl_uint num_kernels,
                                      cl_kernel *kernels, cl_uint *num_kernels_ret)
{
    RESOLVE(PROGRAM, program);
    TRY(check_executable(call, program));
    CHECK_OPTIONAL_OUTPUT(num_kernels_ret, 1, CL_INVALID_VALUE);
    const struct dispatch *cl = &DRIVER(program)->cl;
    cl_uint count = 0;
    TRY(cl->clCreateKernelsInProgram(REAL(program), 0, NULL, &count));
    if (!kernels || !count)
        return answer_listing(call, "kernels", 0, NULL, num_kernels_ret, NULL, count, 0);

    REQUIRE(count <= num_kernels, OUTPUT_TOO_SMALL, CL_INVALID_VALUE,
            "num_kernels is %u, but the program has %u kernels", num_kernels, count);
    TRY(check_pointer(call, "kernels", kernels, count * sizeof(cl_kernel), OS_WRITE,
                      CL_INVALID_VALUE));
    cl_kernel *made = call_alloc(call, count, sizeof(cl_kernel));
    if (!made)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(cl->clCreateKernelsInProgram(REAL(program), count, made, NULL));
    TRY(adopt_all(call, program, count, made));
    return answer_listing(call, "kernels", num_kernels, kernels, num_kernels_ret, made, count,
                          sizeof(cl_kernel));
}

cl_int guard_clCloneKernel(struct call *call, cl_kernel source_kernel, cl_kernel *out)
{
    RESOLVE(KERNEL, source_kernel);
    const struct kernel_details *source = source_kernel->details;
    cl_kernel kernel = object_new(call, KIND_KERNEL, source_kernel);
    if (!kernel)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(furnish(call, source->program, source->signature));
    memcpy(kernel->details->arguments, source->arguments, kernel->count * sizeof(struct argument));
    cl_int status = CL_SUCCESS;
    cl_kernel real = DRIVER(kernel)->cl.clCloneKernel(REAL(source_kernel), &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clGetKernelInfo(struct call *call, cl_kernel kernel, cl_kernel_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(KERNEL, kernel);
    query_check_name(call, query, CL_KERNEL_FUNCTION_NAME, CL_KERNEL_ATTRIBUTES);
    const struct dispatch *cl = &DRIVER(kernel)->cl;
    switch (param_name) {
    case CL_KERNEL_REFERENCE_COUNT:
        RETURN_REFERENCES(query, cl->clGetKernelInfo, kernel);
    case CL_KERNEL_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case CL_KERNEL_PROGRAM:
        return query_answer_handle(call, query, kernel->details->program);
    default:
        QUERY_FORWARD(query, cl->clGetKernelInfo, REAL(kernel));
        return CL_SUCCESS;
    }
}

cl_int guard_clGetKernelArgInfo(struct call *call, cl_kernel kernel, cl_uint arg_index,
                                cl_kernel_arg_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(KERNEL, kernel);
    TRY(check_argument_index(call, kernel, arg_index));
    query_check_name(call, query, CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_NAME);
    if (option_withholds(kernel->details->program, param_name))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    QUERY_FORWARD(query, DRIVER(kernel)->cl.clGetKernelArgInfo, REAL(kernel), arg_index);
    return CL_SUCCESS;
}

cl_int resolve_kernel_device(struct call *call, cl_kernel kernel, cl_device_id device,
                             cl_device_id *real)
{
    RESOLVE(KERNEL, kernel);
    const struct device_list *devices = &kernel->details->program->details->devices;
    if (device)
        TRY(resolve_device(call, "device", device, devices));
    else if (devices->count == 1) /* not every driver finds it alone */
        device = devices->items[0];
    *real = device ? REAL(device) : NULL;
    return CL_SUCCESS;
}

cl_int guard_clGetKernelWorkGroupInfo(struct call *call, cl_kernel kernel, cl_device_id device,
                                      cl_kernel_work_group_info param_name, size_t param_value_size,
                                      void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    TRY(resolve_kernel_device(call, kernel, device, &device));
    query_check_name(call, query, CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_GLOBAL_WORK_SIZE);
    QUERY_FORWARD(query, DRIVER(kernel)->cl.clGetKernelWorkGroupInfo, REAL(kernel), device);
    return CL_SUCCESS;
}

/* The size of these answers depends on the size asked for, so they cannot be measured. */
static cl_int ask_of_sub_groups(struct call *call, bool extension, cl_kernel kernel,
                                cl_device_id device, size_t input_value_size,
                                const void *input_value, struct query *query)
{
    TRY(resolve_kernel_device(call, kernel, device, &device));
    query_check_name(call, query, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                     CL_KERNEL_COMPILE_NUM_SUB_GROUPS);
    const size_t most = query->name == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT ? 1
                        : query->name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE ||
                                query->name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE
                            ? 3
                            : 0;
    CHECK_ERROR_IF(input_value_size < sizeof(size_t),
                   !most || (input_value_size % sizeof(size_t) == 0 &&
                             input_value_size - 1 < most * sizeof(size_t)),
                   SIZE_INVALID, CL_INVALID_VALUE,
                   "input_value_size is %zu, but the query takes %s size_t", input_value_size,
                   most == 1 ? "one" : "one to three");
    if (input_value || most)
        TRY(check_pointer(call, "input_value", input_value, input_value_size, OS_READ,
                          CL_INVALID_VALUE));
    TRY(query_check(call, query, sizeof(size_t)));
    const struct dispatch *cl = &DRIVER(kernel)->cl;
    return (extension ? cl->clGetKernelSubGroupInfoKHR : cl->clGetKernelSubGroupInfo)(
        REAL(kernel), device, query->name, input_value_size, input_value, query->size, query->value,
        query->size_ret);
}

cl_int guard_clGetKernelSubGroupInfo(struct call *call, cl_kernel kernel, cl_device_id device,
                                     cl_kernel_sub_group_info param_name, size_t input_value_size,
                                     const void *input_value, size_t param_value_size,
                                     void *param_value, size_t *param_value_size_ret)
{
    return ask_of_sub_groups(call, false, kernel, device, input_value_size, input_value,
                             THIS_QUERY);
}

cl_int guard_clGetKernelSubGroupInfoKHR(struct call *call, cl_kernel in_kernel,
                                        cl_device_id in_device, cl_kernel_sub_group_info param_name,
                                        size_t input_value_size, const void *input_value,
                                        size_t param_value_size, void *param_value,
                                        size_t *param_value_size_ret)
{
    return ask_of_sub_groups(call, true, in_kernel, in_device, input_value_size, input_value,
                             THIS_QUERY);
}
