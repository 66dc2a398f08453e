/* Shared virtual memory. */
#include "api/svm.h"

#include "api/callback.h"
#include "api/command.h"
#include "api/copy.h"
#include "api/guards.h"
#include "api/map.h"
#include "api/mem.h"
#include "api/pointer.h"

#include <inttypes.h>
#include <stdlib.h>

static cl_int check_room(struct call *call, const char *name, const void *pointer, size_t size,
                         size_t room, cl_int code)
{
    CHECK(size <= room, OUT_OF_BOUNDS, code,
          "size is %zu, but the allocation has %zu bytes from %s (%p) on", size, room, name,
          pointer);
    return CL_SUCCESS;
}

cl_int check_shared(struct call *call, const struct limits *limits, const char *name,
                    const void *pointer, size_t size, cl_int code)
{
    REQUIRE(pointer, POINTER_NULL, code, "%s is NULL", name);
    const size_t room = allocation_room(call->context, pointer);
    if (room)
        return check_room(call, name, pointer, size, room, code);
    const void *before = (const void *)((uintptr_t)pointer - 1);
    if (limits->features & FEATURE_SYSTEM_SVM)
        return !size && (pointer_is_known(before, 1, OS_READ) || pointer_learn(before, 1, OS_READ))
                   ? CL_SUCCESS
                   : check_host_memory(call, name, pointer, size ? size : 1, OS_READ, code);
    const size_t foreign_room =
        allocation_room(allocation_find_owner(call->context, pointer), pointer);
    if (foreign_room)
        return check_room(call, name, pointer, size, foreign_room, code);
    CHECK(!size && allocation_room(call->context, before), SVM_NOT_ALLOCATED, code,
          "%s (%p) is not in shared memory of this context, or was freed", name, pointer);
    return CL_SUCCESS;
}

static cl_int check_shared_or_host(struct call *call, const char *name, const void *pointer,
                                   size_t size, enum os_access access)
{
    const size_t room = allocation_room(call->context, pointer);
    return room ? check_room(call, name, pointer, size, room, CL_INVALID_VALUE)
                : check_host_memory(call, name, pointer, size, access, CL_INVALID_VALUE);
}

cl_int check_shared_copy(struct call *call, void *dst_ptr, const void *src_ptr, size_t size)
{
    if (!size)
        return CL_SUCCESS;
    /* dst_ptr is second, because its check dirties pages. */
    TRY(check_shared_or_host(call, "src_ptr", src_ptr, size, OS_READ));
    TRY(check_shared_or_host(call, "dst_ptr", dst_ptr, size, OS_WRITE));
    const uintptr_t to = (uintptr_t)dst_ptr;
    const uintptr_t from = (uintptr_t)src_ptr;
    CHECK_ERROR_IF(to != from, (to > from ? to - from : from - to) >= size, COPY_OVERLAP,
                   CL_MEM_COPY_OVERLAP, "the %zu bytes at dst_ptr (%p) and src_ptr (%p) overlap",
                   size, dst_ptr, src_ptr);
    return CL_SUCCESS;
}

cl_int check_shared_fill(struct call *call, const char *name, void *pointer, const void *pattern,
                         size_t pattern_size, size_t size)
{
    TRY(check_pattern(call, pattern, pattern_size, (uintptr_t)pointer, size));
    return size ? check_shared_or_host(call, name, pointer, size, OS_WRITE) : CL_SUCCESS;
}

/* The allocation that a driver with one allocator frees through another call or context. */
static struct allocation *take_foreign(cl_context context, const void *pointer,
                                       enum allocation_type type)
{
    cl_context owner = allocation_find_owner(context, pointer);
    struct allocation *allocation = allocation_take(owner, pointer, ALLOCATION_SVM);
    if (!allocation)
        allocation = allocation_take(owner, pointer, type);
    if (!allocation || !allocation->is_device_only)
        return allocation;
    allocation_put_back(allocation);
    return NULL;
}

cl_int take_shared(struct call *call, const char *name, const void *pointer,
                   enum allocation_type type, struct allocation **allocation)
{
    *allocation = allocation_take(call->context, pointer, type);
    if (!*allocation && context_has_quirk(call, QUIRK_HAS_ONE_ALLOCATOR))
        *allocation = take_foreign(call->context, pointer, type);
    CHECK(*allocation || !pointer, SVM_NOT_ALLOCATED, CL_INVALID_VALUE, "%s (%p) %s", name, pointer,
          allocation_room(call->context, pointer)
              ? "is not the start of an allocation that this call frees"
              : "was not allocated in this context, or has been freed before");
    return CL_SUCCESS;
}

cl_int guard_clSVMAlloc(struct call *call, cl_context context, cl_svm_mem_flags flags, size_t size,
                        cl_uint alignment, void **out)
{
    const cl_svm_mem_flags own = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    RESOLVE(CONTEXT, context);
    TRY(check_feature(call, context_limits(context), FEATURE_SVM));
    TRY(check_mem_flags(call, flags & ~own));
    CHECK_WARNING(!(flags & 0xFFF8 & ~own), FLAGS_UNKNOWN, CL_INVALID_VALUE,
                  "flags is 0x%" PRIx64 ", of which 0x%" PRIx64 " is only for memory objects",
                  (uint64_t)flags, (uint64_t)(flags & 0xFFF8 & ~own));
    CHECK_WARNING((flags & own) != CL_MEM_SVM_ATOMICS, FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "CL_MEM_SVM_ATOMICS is set without CL_MEM_SVM_FINE_GRAIN_BUFFER");
    TRY(check_allocation_size(call, flags, size, CL_INVALID_BUFFER_SIZE));
    CHECK_WARNING(!(alignment & (alignment - 1)), MISALIGNED, CL_INVALID_VALUE,
                  "alignment is %u, which is not a power of two", alignment);
    const struct dispatch *cl = &DRIVER(context)->cl;
    void *pointer = cl->clSVMAlloc(REAL(context), flags, size, alignment);
    if (pointer && !allocation_add(context, pointer, size, ALLOCATION_SVM)) {
        cl->clSVMFree(REAL(context), pointer);
        pointer = NULL;
    }
    *out = pointer;
    return pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

cl_int guard_clSVMFree(struct call *call, cl_context context, void *svm_pointer)
{
    struct allocation *allocation = NULL;
    RESOLVE(CONTEXT, context);
    TRY(take_shared(call, "svm_pointer", svm_pointer, ALLOCATION_SVM, &allocation));
    free(allocation);
    if (svm_pointer)
        DRIVER(context)->cl.clSVMFree(REAL(context), svm_pointer);
    return CL_SUCCESS;
}

#define SVM_COMMAND_BEGIN(command)                                                                 \
    do {                                                                                           \
        COMMAND_BEGIN(command, CL_FALSE);                                                          \
        TRY(check_feature(call, (command)->limits, FEATURE_SVM));                                  \
    } while (0)

static void CL_CALLBACK on_free([[maybe_unused]] cl_command_queue real, cl_uint count,
                                void **pointers, void *data)
{
    const struct closure closure = closure_open(data);
    ((svm_free_fn)closure.function)(closure.handle, count, pointers, closure.user_data);
    object_drop(closure.handle);
    object_leave_callback();
}

/* The callback does the freeing, so the pointers may be anything. */
static cl_int free_by_callback(enqueue_free_fn enqueue, struct command *cmd, cl_command_queue queue,
                               cl_uint count, void **pointers, svm_free_fn function,
                               void *user_data)
{
    struct closure *closure = closure_new(queue, (void (*)(void))function, user_data);
    if (!closure)
        return CL_OUT_OF_HOST_MEMORY;
    object_hold(queue);
    const cl_int status = enqueue(cmd->queue, count, pointers, on_free, closure, WAITS(*cmd));
    if (status != CL_SUCCESS)
        object_drop(queue);
    return closure_settle(closure, status);
}

static cl_int free_by_driver(struct call *call, enqueue_free_fn enqueue, struct command *cmd,
                             cl_uint count, void **pointers, void *user_data)
{
    struct allocation **taken = call_alloc(call, count, sizeof(struct allocation *));
    if (!taken)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++)
        status = take_shared(call, "one of svm_pointers", pointers[i], ALLOCATION_SVM, &taken[i]);
    if (status == CL_SUCCESS)
        status = enqueue(cmd->queue, count, pointers, NULL, user_data, WAITS(*cmd));
    for (cl_uint i = 0; i < count; i++) {
        if (taken[i] && status != CL_SUCCESS)
            allocation_put_back(taken[i]);
        else
            free(taken[i]);
    }
    return status;
}

cl_int enqueue_shared_free(struct call *call, enqueue_free_fn enqueue, struct command *cmd,
                           cl_command_queue queue, cl_uint count, void **pointers,
                           svm_free_fn pfn_free_func, void *user_data)
{
    TRY(check_list(call, "svm_pointers", count, pointers, sizeof(void *), false, CL_INVALID_VALUE));
    if (!pfn_free_func)
        return command_end(call, cmd,
                           free_by_driver(call, enqueue, cmd, count, pointers, user_data));
    CHECK_FUNCTION(pfn_free_func);
    return command_end(
        call, cmd,
        free_by_callback(enqueue, cmd, queue, count, pointers, pfn_free_func, user_data));
}

cl_int guard_clEnqueueSVMFree(struct call *call, cl_command_queue command_queue,
                              cl_uint num_svm_pointers, void **svm_pointers,
                              svm_free_fn pfn_free_func, void *user_data,
                              cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                              cl_event *event)
{
    struct command cmd;
    SVM_COMMAND_BEGIN(&cmd);
    return enqueue_shared_free(call, cmd.driver->cl.clEnqueueSVMFree, &cmd, command_queue,
                               num_svm_pointers, svm_pointers, pfn_free_func, user_data);
}

cl_int guard_clEnqueueSVMMemcpy(struct call *call, cl_command_queue command_queue,
                                cl_bool blocking_copy, void *dst_ptr, const void *src_ptr,
                                size_t size, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_copy);
    TRY(check_feature(call, cmd.limits, FEATURE_SVM));
    TRY(check_shared_copy(call, dst_ptr, src_ptr, size));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueSVMMemcpy(cmd.queue, blocking_copy, dst_ptr, src_ptr,
                                                         size, WAITS(cmd)));
}

cl_int guard_clEnqueueSVMMemFill(struct call *call, cl_command_queue command_queue, void *svm_ptr,
                                 const void *pattern, size_t pattern_size, size_t size,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                 cl_event *event)
{
    struct command cmd;
    SVM_COMMAND_BEGIN(&cmd);
    TRY(check_shared_fill(call, "svm_ptr", svm_ptr, pattern, pattern_size, size));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueSVMMemFill(cmd.queue, svm_ptr, pattern, pattern_size,
                                                          size, WAITS(cmd)));
}

cl_int guard_clEnqueueSVMMap(struct call *call, cl_command_queue command_queue,
                             cl_bool blocking_map, cl_map_flags flags, void *svm_ptr, size_t size,
                             cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                             cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_map);
    TRY(check_feature(call, cmd.limits, FEATURE_SVM));
    TRY(check_shared(call, cmd.limits, "svm_ptr", svm_ptr, size, CL_INVALID_VALUE));
    CHECK_WARNING(size, REGION_EMPTY, CL_INVALID_VALUE, "size is 0");
    TRY(check_map_flags(call, flags));
    return command_end(
        call, &cmd,
        cmd.driver->cl.clEnqueueSVMMap(cmd.queue, blocking_map, flags, svm_ptr, size, WAITS(cmd)));
}

cl_int guard_clEnqueueSVMUnmap(struct call *call, cl_command_queue command_queue, void *svm_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    struct command cmd;
    SVM_COMMAND_BEGIN(&cmd);
    TRY(check_shared(call, cmd.limits, "svm_ptr", svm_ptr, 1, CL_INVALID_VALUE));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueSVMUnmap(cmd.queue, svm_ptr, WAITS(cmd)));
}

cl_int guard_clEnqueueSVMMigrateMem(struct call *call, cl_command_queue command_queue,
                                    cl_uint num_svm_pointers, const void **svm_pointers,
                                    const size_t *sizes, cl_mem_migration_flags flags,
                                    cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    SVM_COMMAND_BEGIN(&cmd);
    TRY(check_list(call, "svm_pointers", num_svm_pointers, svm_pointers, sizeof(void *), true,
                   CL_INVALID_VALUE));
    if (sizes)
        CHECK_INPUT(sizes, num_svm_pointers, CL_INVALID_VALUE);
    TRY(check_migration_flags(call, flags));
    for (cl_uint i = 0; i < num_svm_pointers; i++)
        TRY(check_shared(call, cmd.limits, "one of svm_pointers", svm_pointers[i],
                         sizes && sizes[i] ? sizes[i] : 1, CL_INVALID_VALUE));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueSVMMigrateMem(
                           cmd.queue, num_svm_pointers, svm_pointers, sizes, flags, WAITS(cmd)));
}
