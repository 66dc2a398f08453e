/* Launching kernels. */
#include "api/launch.h"

#include "api/argument.h"
#include "api/command.h"
#include "api/guards.h"
#include "api/pointer.h"
#include "api/rect.h"
#include "object/allocations.h"

#include <inttypes.h>

/* What a driver may count for a kernel that declares no local memory. */
enum { LOCAL_MEMORY_SLACK = 64 };

static cl_int check_still_there(struct call *call, cl_kernel kernel, cl_uint index)
{
    struct argument *argument = &kernel->details->arguments[index];
    const struct object *object = argument->object;
    if (argument->state == ARGUMENT_UNSET) {
        if (!rule_enforced(RULE_ARG_UNSET))
            return CL_SUCCESS;
        call_refuse(call, RULE_ARG_UNSET, "%s was never set", argument_name(call, kernel, index));
        if (kernel->last_set)
            call_hint(call, "others were: is an index repeated or left out by mistake?");
        return CL_INVALID_KERNEL_ARGS;
    } else if (argument->state != ARGUMENT_OBJECT) {
        cl_context owner = argument->state == ARGUMENT_SHARED
                               ? call->context
                               : allocation_find_owner(call->context, argument->pointer);
        CHECK(allocation_room(owner, argument->pointer), ARG_RELEASED, CL_INVALID_KERNEL_ARGS,
              "%s points to shared memory (%p) that has since been freed",
              argument_name(call, kernel, index), argument->pointer);
    } else if (rule_enforced(RULE_ARG_RELEASED)) {
        /* The slot may hold something else by now. */
        const bool same = object_tag(object) == (argument->tag | 0xFF) + 1;
        call_refuse(call, RULE_ARG_RELEASED, "%s is %s", argument_name(call, kernel, index),
                    same ? describe(call, object) : "an object that was released");
        if (same)
            hint_at_handle(call, object);
        return CL_INVALID_KERNEL_ARGS;
    }
    return CL_SUCCESS;
}

static bool crashes_on_local_memory(const struct call *call, uint64_t needed, uint64_t limit)
{
    enum { PADDING = 64 << 10 };
    return context_has_quirk(call, QUIRK_CRASHES_ABOVE_LOCAL_MEMORY) &&
           (needed - limit > PADDING || !context_has_quirk(call, QUIRK_PADS_LOCAL_MEMORY));
}

cl_int check_arguments(struct call *call, const struct limits *limits, cl_kernel kernel)
{
    const uint32_t frees =
        atomic_load_explicit(&call->context->details->frees, memory_order_relaxed);
    size_t local = 0;
    for (cl_uint i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->details->arguments[i];
        const enum argument_state state = argument->state;
        if (state == ARGUMENT_PLAIN ||
            (state == ARGUMENT_OBJECT && LIKELY(object_tag(argument->object) == argument->tag)))
            continue;
        if (state == ARGUMENT_LOCAL)
            local = size_sum(local, argument->bytes);
        else if (state != ARGUMENT_SHARED || argument->tag != frees)
            TRY(check_still_there(call, kernel, i));
    }
    const struct signature *signature = kernel->details->signature;
    const uint64_t own = signature->local_memory > LOCAL_MEMORY_SLACK ? signature->local_memory : 0;
    const uint64_t most = limits->most[LIMIT_LOCAL_MEMORY];
    CHECK_ERROR_IF(crashes_on_local_memory(call, own + local, most),
                   own <= most && local <= most - own, LOCAL_MEMORY, CL_OUT_OF_RESOURCES,
                   "kernel %s needs %zu bytes of local memory for its arguments and %" PRIu64
                   " for itself, but the device has %" PRIu64,
                   signature->name, local, own, most);
    return CL_SUCCESS;
}

static cl_int check_sizes(struct call *call, const char *name, const struct work *work,
                          const size_t *sizes, cl_int code)
{
    return sizes ? check_quickly(call, name, sizes, work->dimensions * sizeof *sizes, OS_READ, code)
                 : CL_SUCCESS;
}

static cl_int check_global(struct call *call, const struct limits *limits, const struct work *work,
                           bool may_be_empty)
{
    TRY(check_sizes(call, "global_work_offset", work, work->offset, CL_INVALID_GLOBAL_OFFSET));
    TRY(check_sizes(call, "global_work_size", work, work->global, CL_INVALID_GLOBAL_WORK_SIZE));
    CHECK(work->global || may_be_empty, WORK_GLOBAL_SIZE, CL_INVALID_GLOBAL_WORK_SIZE,
          "global_work_size is NULL");
    CHECK_WARNING(!work->offset || limits->version >= 11, WORK_GLOBAL_SIZE,
                  CL_INVALID_GLOBAL_OFFSET, "global_work_offset is given, which needs OpenCL 1.1");
    double items = 1;
    for (cl_uint i = 0; work->global && i < work->dimensions; i++) {
        const size_t size = work->global[i];
        items *= (double)size;
        CHECK_ERROR_IF(size != 0, (size || may_be_empty) && size <= limits->size_max,
                       WORK_GLOBAL_SIZE, CL_INVALID_GLOBAL_WORK_SIZE,
                       "global_work_size[%u] is %zu, but must be from 1 to %zu", i, size,
                       limits->size_max);
        CHECK(
            !work->offset || work->offset[i] <= limits->size_max - size, WORK_GLOBAL_SIZE,
            CL_INVALID_GLOBAL_OFFSET,
            "global_work_offset[%u] is %zu and global_work_size[%u] is %zu: their sum exceeds %zu",
            i, work->offset[i], i, size, limits->size_max);
    }
    /* Such a launch could never end, and drivers that count its items overflow. */
    CHECK(items < 0x1p63, WORK_GLOBAL_SIZE, CL_INVALID_GLOBAL_WORK_SIZE,
          "global_work_size asks for %.3g work-items: is a size negative?", items);
    return CL_SUCCESS;
}

static cl_int check_required_group(struct call *call, cl_kernel kernel, const struct work *work)
{
    const struct signature *signature = kernel->details->signature;
    const size_t *required = signature->required_group;
    for (cl_uint i = 0; required[0] && i < 3; i++) {
        const size_t size = i < work->dimensions ? work->local[i] : 1;
        CHECK_WARNING(size == required[i] || !required[i], WORK_GROUP_SIZE,
                      CL_INVALID_WORK_GROUP_SIZE,
                      "local_work_size[%u] is %zu, but kernel %s requires {%zu, %zu, %zu}", i, size,
                      signature->name, required[0], required[1], required[2]);
    }
    return CL_SUCCESS;
}

static bool divides(size_t local, size_t global)
{
    return local & (local - 1) ? global % local == 0 : !(global & (local - 1));
}

/* The first dimension whose local size does not divide its global size, or work->dimensions. */
static cl_uint find_remainder(const struct work *work)
{
    cl_uint i = 0;
    while (i < work->dimensions && (!work->global || divides(work->local[i], work->global[i])))
        i++;
    return i;
}
#define REMAINDER_MESSAGE(work, i)                                                                 \
    "the local size %zu does not divide global_work_size[%u], %zu", (work)->local[i], i,           \
        (work)->global[i]

static cl_int check_uniform(struct call *call, const struct work *work)
{
    const cl_uint i = find_remainder(work);
    CHECK_WARNING(i == work->dimensions, WORK_GROUP_SIZE, CL_INVALID_WORK_GROUP_SIZE,
                  REMAINDER_MESSAGE(work, i));
    return CL_SUCCESS;
}

static cl_int check_local(struct call *call, const struct limits *limits, cl_kernel kernel,
                          struct work *work)
{
    TRY(check_sizes(call, "local_work_size", work, work->local, CL_INVALID_WORK_GROUP_SIZE));
    size_t any = 0;
    for (cl_uint i = 0; i < work->dimensions; i++)
        any |= work->local[i];
    if (!any) {
        CHECK_TOLERATED(false, WORK_GROUP_ZERO, CL_INVALID_WORK_GROUP_SIZE,
                        "local_work_size is all zeros");
        work->local = NULL;
        return CL_SUCCESS;
    }
    size_t items = 1;
    for (cl_uint i = 0; i < work->dimensions; i++) {
        CHECK_ERROR_IF(context_has_quirk(call, QUIRK_DIVIDES_BY_LOCAL_SIZE), work->local[i],
                       WORK_GROUP_SIZE, CL_INVALID_WORK_GROUP_SIZE, "local_work_size[%u] is 0", i);
        CHECK_WARNING(work->local[i] <= limits->group_extent[i], WORK_GROUP_SIZE,
                      CL_INVALID_WORK_ITEM_SIZE,
                      "local_work_size[%u] is %zu, but the device allows %zu", i, work->local[i],
                      limits->group_extent[i]);
        items = array_size(items, work->local[i]);
    }
    /* The kernel's own limit is the driver's to apply: some run larger groups than they state. */
    CHECK_WARNING(items <= limits->most[LIMIT_GROUP_SIZE], WORK_GROUP_SIZE,
                  CL_INVALID_WORK_GROUP_SIZE,
                  "a work-group has %zu items, but the device allows %" PRIu64, items,
                  limits->most[LIMIT_GROUP_SIZE]);
    TRY(check_required_group(call, kernel, work));
    return limits->features & FEATURE_NON_UNIFORM_GROUPS ? CL_SUCCESS : check_uniform(call, work);
}

static cl_int check_dimensions(struct call *call, const struct limits *limits, cl_uint dimensions)
{
    REQUIRE(dimensions && dimensions <= limits->most[LIMIT_DIMENSIONS], WORK_DIMENSION,
            CL_INVALID_WORK_DIMENSION, "work_dim is %u, but must be from 1 to %" PRIu64, dimensions,
            limits->most[LIMIT_DIMENSIONS]);
    return CL_SUCCESS;
}

cl_int check_work(struct call *call, const struct limits *limits, cl_kernel kernel,
                  struct work *work)
{
    TRY(check_dimensions(call, limits, work->dimensions));
    TRY(check_global(call, limits, work, limits->version >= 21));
    if (work->local)
        TRY(check_local(call, limits, kernel, work));
    const size_t *required = kernel->details->signature->required_group;
    if (work->local || !required[0] || !required[1] || !required[2] || work->dimensions > 3 ||
        limits->features & FEATURE_NON_UNIFORM_GROUPS)
        return CL_SUCCESS;
    return check_uniform(call, &(struct work){work->dimensions, NULL, work->global, required});
}

cl_int explain_launch(struct call *call, cl_kernel kernel, const struct work *work, cl_int status)
{
    if (LIKELY(status != CL_INVALID_WORK_GROUP_SIZE) || !work->local)
        return status;
    const cl_uint i = find_remainder(work);
    EXPLAIN(i < work->dimensions, WORK_GROUP_SIZE, REMAINDER_MESSAGE(work, i));
    EXPLAIN(i == work->dimensions, WORK_GROUP_SIZE,
            "the driver says that the local size does not suit kernel %s: see its "
            "CL_KERNEL_WORK_GROUP_SIZE",
            kernel->details->signature->name);
    return status;
}

/* Drivers generate a kernel's code for each device and local size, which they derive from the
 * global size if it is left out, and again for an offset or a large grid. */
static void watch_if_code_is_new(struct command *cmd, cl_kernel kernel, const struct work *work)
{
    enum { LARGE_GRID_SIZE = 0xFFFF };
    uintptr_t key = (uintptr_t)cmd->limits;
    for (cl_uint i = 0; work->global && i < work->dimensions; i++)
        key = key * 1000003 + (work->local ? work->local[i] : work->global[i]) * 4 +
              (work->global[i] >= LARGE_GRID_SIZE ? 2U : 0U) + (work->offset && work->offset[i]);
    _Atomic uintptr_t *last_key = &kernel->details->last_launch_key;
    if (LIKELY(atomic_load_explicit(last_key, memory_order_relaxed) == key))
        return;
    atomic_store_explicit(last_key, key, memory_order_relaxed);
    command_watch_at_exit(cmd);
}

cl_int guard_clEnqueueNDRangeKernel(struct call *call, cl_command_queue command_queue,
                                    cl_kernel kernel, cl_uint work_dim,
                                    const size_t *global_work_offset,
                                    const size_t *global_work_size, const size_t *local_work_size,
                                    cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    struct work work = {work_dim, global_work_offset, global_work_size, local_work_size};
    COMMAND_BEGIN(&cmd, CL_FALSE);
    RESOLVE(KERNEL, kernel);
    TRY(check_arguments(call, cmd.limits, kernel));
    TRY(check_work(call, cmd.limits, kernel, &work));
    watch_if_code_is_new(&cmd, kernel, &work);
    const cl_int status = cmd.driver->cl.clEnqueueNDRangeKernel(
        cmd.queue, REAL(kernel), work_dim, work.offset, work.global, work.local, WAITS(cmd));
    return command_end(call, &cmd, explain_launch(call, kernel, &work, status));
}

cl_int guard_clEnqueueTask(struct call *call, cl_command_queue command_queue, cl_kernel kernel,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    RESOLVE(KERNEL, kernel);
    TRY(check_arguments(call, cmd.limits, kernel));
    TRY(check_required_group(call, kernel, &(struct work){}));
    COMMAND_MAY_BE_EMULATED(cmd, clEnqueueTask, CL_COMMAND_TASK);
    watch_if_code_is_new(&cmd, kernel, &(struct work){});
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueTask(cmd.queue, REAL(kernel), WAITS(cmd)));
}

cl_int suggest_local_size(struct call *call, suggest_fn suggest, cl_command_queue command_queue,
                          cl_kernel kernel, struct work *work, size_t *suggested_local_work_size)
{
    const struct limits *limits = &command_queue->device->details->limits;
    RESOLVE(KERNEL, kernel);
    TRY(check_arguments(call, limits, kernel));
    TRY(check_dimensions(call, limits, work->dimensions));
    TRY(check_global(call, limits, work, false));
    CHECK_OUTPUT(suggested_local_work_size, work->dimensions, CL_INVALID_VALUE);
    return suggest(REAL(command_queue), REAL(kernel), work->dimensions, work->offset, work->global,
                   suggested_local_work_size);
}

cl_int guard_clGetKernelSuggestedLocalWorkSize(struct call *call, cl_command_queue command_queue,
                                               cl_kernel kernel, cl_uint work_dim,
                                               const size_t *global_work_offset,
                                               const size_t *global_work_size,
                                               size_t *suggested_local_work_size)
{
    TRY(resolve_host_queue(call, command_queue));
    return suggest_local_size(call, DRIVER(command_queue)->cl.clGetKernelSuggestedLocalWorkSize,
                              command_queue, kernel,
                              &(struct work){work_dim, global_work_offset, global_work_size, NULL},
                              suggested_local_work_size);
}
