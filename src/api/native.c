/* Native kernels. */
#include "api/command.h"
#include "api/guards.h"
#include "api/mem.h"
#include "api/pointer.h"

#include <string.h>

/* The arguments hold our handles, so the driver gets a copy that holds its own. */
static cl_int translate_arguments(struct call *call, const struct command *cmd, void **args,
                                  size_t size, cl_uint count, const cl_mem *mem_list,
                                  const void ***args_mem_loc)
{
    char *copy = call_alloc(call, size, 1);
    const void **places = call_alloc(call, count, sizeof *places);
    if (!copy || !places)
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(copy, *args, size);
    for (cl_uint i = 0; i < count; i++) {
        TRY(resolve_buffer(call, "one of mem_list", mem_list[i], cmd->limits));
        const size_t offset = (uintptr_t)(*args_mem_loc)[i] - (uintptr_t)*args;
        REQUIRE(size >= sizeof(cl_mem) && offset <= size - sizeof(cl_mem), POINTER_UNUSABLE,
                CL_INVALID_VALUE, "args_mem_loc[%u] (%p) is not inside the %zu bytes of args (%p)",
                i, (*args_mem_loc)[i], size, *args);
        places[i] = memcpy(copy + offset, &REAL(mem_list[i]), sizeof(cl_mem));
    }
    *args = copy;
    *args_mem_loc = places;
    return CL_SUCCESS;
}

cl_int guard_clEnqueueNativeKernel(struct call *call, cl_command_queue command_queue,
                                   native_kernel_fn user_func, void *args, size_t cb_args,
                                   cl_uint num_mem_objects, const cl_mem *mem_list,
                                   const void **args_mem_loc, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    const cl_mem *real = NULL;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    CHECK_FUNCTION(user_func);
    CHECK_WARNING(cb_args || !args, LIST_COUNT, CL_INVALID_VALUE,
                  "args is given, but cb_args is 0");
    if (cb_args || num_mem_objects)
        TRY(check_pointer(call, "args", args, cb_args, OS_READ, CL_INVALID_VALUE));
    TRY(check_list(call, "args_mem_loc", num_mem_objects, args_mem_loc, sizeof(void *), false,
                   CL_INVALID_VALUE));
    TRY(resolve_list(call, "mem_list", num_mem_objects, mem_list, KIND_MEM, false, &real));
    TRY(check_feature(call, cmd.limits, FEATURE_NATIVE_KERNELS));
    if (num_mem_objects)
        TRY(translate_arguments(call, &cmd, &args, cb_args, num_mem_objects, mem_list,
                                &args_mem_loc));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueNativeKernel(cmd.queue, user_func, args, cb_args,
                                                            num_mem_objects, real, args_mem_loc,
                                                            WAITS(cmd)));
}
