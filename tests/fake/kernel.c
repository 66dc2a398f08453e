/* Kernels and launches. A launch checks its arguments and runs nothing; native kernels do run. */
#include "fake/internal.h"

struct _cl_kernel {
    struct object object;
    const struct signature *signature;
    struct argument {
        bool set;
        void *handle;
        size_t local;
    } arguments[];
};

static cl_program program_of(cl_kernel kernel)
{
    return (cl_program)kernel->object.parent;
}

static void clear_kernel(void *kernel)
{
    program_of(kernel)->attached--;
}

static cl_kernel kernel_new(cl_program program, const struct signature *signature)
{
    cl_kernel kernel =
        object_new(A_KERNEL, sizeof *kernel + signature->count * sizeof(struct argument), program);
    kernel->object.clear = clear_kernel;
    kernel->signature = signature;
    program->attached++;
    return kernel;
}

static cl_int check_built(cl_program program)
{
    return program->status == CL_BUILD_SUCCESS &&
                   program->binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE
               ? CL_SUCCESS
               : CL_INVALID_PROGRAM_EXECUTABLE;
}

BEHAVIOUR(clCreateKernel)
{
    TRY(check_built(a->program));
    for (cl_uint i = 0; i < a->program->kernel_count && !a->made; i++)
        if (strcmp(a->program->kernels[i].name, a->kernel_name) == 0)
            a->made = kernel_new(a->program, &a->program->kernels[i]);
    return a->made ? CL_SUCCESS : CL_INVALID_KERNEL_NAME;
}

BEHAVIOUR(clCreateKernelsInProgram)
{
    TRY(check_built(a->program));
    if (a->kernels && a->num_kernels < a->program->kernel_count)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; a->kernels && i < a->program->kernel_count; i++)
        a->kernels[i] = kernel_new(a->program, &a->program->kernels[i]);
    if (a->num_kernels_ret)
        *a->num_kernels_ret = a->program->kernel_count;
    return CL_SUCCESS;
}

BEHAVIOUR(clCloneKernel)
{
    cl_kernel source = a->source_kernel;
    cl_kernel clone = a->made = kernel_new(program_of(source), source->signature);
    return move(clone->arguments, source->arguments,
                source->signature->count * sizeof(struct argument));
}

static bool is_pointer(const struct kernel_parameter *parameter)
{
    return strchr(parameter->type, '*') != NULL;
}

BEHAVIOUR(clSetKernelArg)
{
    REQUIRE(a->arg_index < a->kernel->signature->count, CL_INVALID_ARG_INDEX);
    const struct kernel_parameter *parameter = &a->kernel->signature->parameters[a->arg_index];
    struct argument argument = {.set = true};
    /* Intel's GPU driver takes the low bytes of a wider value, and any local argument. */
    const bool is_lax = script.profile == PROFILE_INTEL_GPU && parameter->kind == NOT_A_HANDLE;
    if (is_lax ? a->arg_size < parameter->size
               : a->arg_size == 0 || (parameter->size && a->arg_size != parameter->size))
        return CL_INVALID_ARG_SIZE;
    if (parameter->space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        if (a->arg_value && !is_lax)
            return CL_INVALID_ARG_VALUE;
        argument.local = a->arg_size;
    } else if (!a->arg_value) {
        if (!is_pointer(parameter))
            return CL_INVALID_ARG_VALUE;
    } else if (parameter->kind == NOT_A_HANDLE) {
        touch(a->arg_value, a->arg_size);
    } else {
        struct object *handle = argument.handle = slot_get(a->arg_value, 0);
        REQUIRE(handle ? object_is(handle, parameter->kind) : is_pointer(parameter),
                CL_INVALID_MEM_OBJECT);
        REQUIRE(!handle || handle->context == a->kernel->object.context, CL_INVALID_MEM_OBJECT);
    }
    a->kernel->arguments[a->arg_index] = argument;
    return CL_SUCCESS;
}

cl_int kernel_set_pointer(cl_kernel kernel, cl_uint index)
{
    REQUIRE(index < kernel->signature->count, CL_INVALID_ARG_INDEX);
    kernel->arguments[index] = (struct argument){.set = true};
    return CL_SUCCESS;
}

BEHAVIOUR(clSetKernelArgSVMPointer)
{
    return kernel_set_pointer(a->kernel, a->arg_index);
}

BEHAVIOUR(clSetKernelExecInfo)
{
    touch(a->param_value, a->param_value_size);
    return CL_SUCCESS;
}

BEHAVIOUR(clGetKernelInfo)
{
    switch (a->param_name) {
    case CL_KERNEL_FUNCTION_NAME:
        return ANSWER_TEXT(a->kernel->signature->name);
    case CL_KERNEL_NUM_ARGS:
        return ANSWER(cl_uint, a->kernel->signature->count);
    case CL_KERNEL_REFERENCE_COUNT:
        return ANSWER(cl_uint, a->kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return ANSWER(void *, a->kernel->object.context);
    case CL_KERNEL_PROGRAM:
        return ANSWER(void *, program_of(a->kernel));
    case CL_KERNEL_ATTRIBUTES:
        return ANSWER_TEXT("");
    default:
        return CL_INVALID_VALUE;
    }
}

static bool has_arg_info(cl_program program)
{
    bool from_source = program->origin == FROM_SOURCE || program->origin == FROM_LINK;
    if (script.arg_info == INFO_NEVER || (script.arg_info == INFO_FROM_SOURCE && !from_source))
        return false;
    return script.arg_info == INFO_ALWAYS || program_wants_arg_info(program);
}

BEHAVIOUR(clGetKernelArgInfo)
{
    REQUIRE(a->arg_index < a->kernel->signature->count, CL_INVALID_ARG_INDEX);
    const struct kernel_parameter *parameter = &a->kernel->signature->parameters[a->arg_index];
    if (!has_arg_info(program_of(a->kernel)))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (a->param_name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(cl_uint, parameter->space);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ANSWER(cl_uint, parameter->access);
    case CL_KERNEL_ARG_TYPE_NAME:
        return ANSWER_TEXT(parameter->type);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ANSWER(cl_bitfield, parameter->qualifiers);
    case CL_KERNEL_ARG_NAME:
        return ANSWER_TEXT(parameter->name);
    default:
        return CL_INVALID_VALUE;
    }
}

BEHAVIOUR(clGetKernelWorkGroupInfo)
{
    const struct signature *signature = a->kernel->signature;
    cl_ulong local = 0;
    switch (a->param_name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return ANSWER(size_t, MOST_GROUP);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer(QUERY, signature->group, sizeof signature->group);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        for (cl_uint i = 0; i < signature->count; i++)
            local += a->kernel->arguments[i].local;
        return ANSWER(cl_ulong, local);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(size_t, 32);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ANSWER(cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

BEHAVIOUR(clGetKernelSubGroupInfo)
{
    touch(a->input_value, a->input_value ? a->input_value_size : 0);
    VALIDATE(a->param_name >= CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, CL_INVALID_VALUE);
    return ANSWER(size_t, a->param_name == CL_KERNEL_COMPILE_NUM_SUB_GROUPS ? 0 : 8);
}

BEHAVIOUR(clGetKernelSubGroupInfoKHR)
{
    touch(a->input_value, a->input_value ? a->input_value_size : 0);
    return ANSWER(size_t, 8);
}

static cl_int check_range(cl_uint dimensions, const size_t *offset, const size_t *global,
                          const size_t *local)
{
    REQUIRE(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
    touch(offset, offset ? dimensions * sizeof *offset : 0);
    touch(global, global ? dimensions * sizeof *global : 0);
    size_t group = 1;
    for (cl_uint i = 0; local && i < dimensions; i++) {
        VALIDATE(local[i] > 0, CL_INVALID_WORK_GROUP_SIZE);
        if (local[i] > get_max_group_size() / group)
            return CL_INVALID_WORK_GROUP_SIZE;
        group *= local[i];
    }
    return CL_SUCCESS;
}

BEHAVIOUR(clGetKernelSuggestedLocalWorkSize)
{
    TRY(check_range(a->work_dim, a->global_work_offset, a->global_work_size, NULL));
    for (cl_uint i = 0; i < a->work_dim; i++)
        a->suggested_local_work_size[i] = 1;
    return CL_SUCCESS;
}

static cl_int check_arguments(cl_kernel kernel)
{
    for (cl_uint i = 0; i < kernel->signature->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        REQUIRE(argument->set, CL_INVALID_KERNEL_ARGS);
        REQUIRE(!argument->handle ||
                    object_is(argument->handle, kernel->signature->parameters[i].kind),
                CL_INVALID_KERNEL_ARGS);
    }
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueNDRangeKernel)
{
    TRY(check_range(a->work_dim, a->global_work_offset, a->global_work_size, a->local_work_size));
    return check_arguments(a->kernel);
}

BEHAVIOUR(clEnqueueTask)
{
    return check_arguments(a->kernel);
}

static void run_native(const struct callback *callback)
{
    ((native_kernel_fn)callback->function)(callback->owned);
}

BEHAVIOUR(clEnqueueNativeKernel)
{
    REQUIRE(a->user_func && (a->args || !a->cb_args), CL_INVALID_VALUE);
    VALIDATE(a->cb_args || !a->args, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < a->num_mem_objects; i++)
        REQUIRE(
            fits((uintptr_t)a->args_mem_loc[i] - (uintptr_t)a->args, sizeof(void *), a->cb_args),
            CL_INVALID_VALUE);
    struct callback callback = CALLBACK_OF(run_native, a->user_func, NULL, NULL);
    char *copy = callback.owned = a->args ? duplicate(a->args, a->cb_args) : NULL;
    for (cl_uint i = 0; i < a->num_mem_objects; i++)
        slot_set(copy + ((uintptr_t)a->args_mem_loc[i] - (uintptr_t)a->args), 0,
                 mem_bytes(a->mem_list[i]));
    callback_defer(callback);
    return CL_SUCCESS;
}
