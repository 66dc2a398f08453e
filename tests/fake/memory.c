/* Buffers, pipes, and what all memory objects share. */
#include "fake/internal.h"

static void clear_mem(void *object)
{
    free(((cl_mem)object)->owned);
}

cl_mem buffer_new(void *parent, cl_mem_flags flags, size_t size)
{
    cl_mem mem = object_new(A_MEM, sizeof *mem, parent);
    mem->object.clear = clear_mem;
    mem->type = CL_MEM_OBJECT_BUFFER;
    mem->flags = flags ? flags : CL_MEM_READ_WRITE;
    mem->size = size;
    return mem;
}

static cl_mem parent_of(cl_mem mem)
{
    struct object *parent = mem->object.parent;
    return parent && parent->kind == A_MEM ? (cl_mem)parent : NULL;
}

/* Storage comes with its first use, so that tests can make many objects, or large ones. */
char *mem_bytes(cl_mem mem)
{
    size_t offset = 0;
    for (; parent_of(mem); mem = parent_of(mem))
        offset += mem->offset;
    if (!mem->host_ptr && !mem->owned)
        mem->owned = allocate(mem->size);
    return (mem->host_ptr ? mem->host_ptr : mem->owned) + offset;
}

cl_int check_host_ptr(cl_mem_flags flags, const void *host_ptr)
{
    /* An extension's flag may give the pointer another meaning, which only a driver can know. */
    if (host_ptr && flags & ~(cl_mem_flags)0x13BF)
        return CL_INVALID_VALUE;
    const bool takes_host_ptr = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    VALIDATE(takes_host_ptr == (host_ptr != NULL), CL_INVALID_HOST_PTR);
    return CL_SUCCESS;
}

void mem_attach(cl_mem mem, void *host_ptr, size_t size)
{
    if (mem->flags & CL_MEM_USE_HOST_PTR) {
        touch(host_ptr, size);
        mem->host_ptr = host_ptr;
    } else if (host_ptr) {
        memcpy(mem_bytes(mem), host_ptr, size);
    }
}

static cl_int make_buffer(struct args_clCreateBufferWithProperties *a, void **made)
{
    VALIDATE(a->size > 0, CL_INVALID_BUFFER_SIZE);
    TRY(check_host_ptr(a->flags, a->host_ptr));
    const bool has_no_limit = script.profile == PROFILE_AMD && a->flags & CL_MEM_ALLOC_HOST_PTR;
    if (a->size > MOST_ALLOCATION && !has_no_limit)
        return CL_INVALID_BUFFER_SIZE;
    enum { BUS_ADDRESSABLE_AMD = 1 << 30, PAGE_SIZE = 4096 };
    if (script.profile == PROFILE_AMD && a->flags & BUS_ADDRESSABLE_AMD)
        a->size = (a->size + PAGE_SIZE - 1) / PAGE_SIZE * PAGE_SIZE;
    *made = buffer_new(a->context, a->flags, a->size);
    mem_attach(*made, a->host_ptr, a->size);
    object_keep_properties(*made, a->properties, sizeof *a->properties);
    return CL_SUCCESS;
}

BEHAVIOUR(clCreateBuffer)
{
    return make_buffer(&(struct args_clCreateBufferWithProperties){NULL, a->context, NULL, a->flags,
                                                                   a->size, a->host_ptr},
                       &a->made);
}

BEHAVIOUR(clCreateBufferWithProperties)
{
    return make_buffer(a, &a->made);
}

BEHAVIOUR(clCreateSubBuffer)
{
    const cl_buffer_region *region = a->buffer_create_info;
    REQUIRE(a->buffer->type == CL_MEM_OBJECT_BUFFER &&
                (!parent_of(a->buffer) || script.profile == PROFILE_AMD),
            CL_INVALID_MEM_OBJECT);
    if (a->buffer_create_type != CL_BUFFER_CREATE_TYPE_REGION)
        return CL_INVALID_VALUE;
    VALIDATE(!region || region->size, CL_INVALID_BUFFER_SIZE);
    REQUIRE(region && fits(region->origin, region->size, a->buffer->size), CL_INVALID_VALUE);
    cl_mem mem = a->made =
        buffer_new(a->buffer, a->flags ? a->flags : a->buffer->flags, region->size);
    mem->offset = region->origin;
    if (a->buffer->host_ptr)
        mem->host_ptr = a->buffer->host_ptr + region->origin;
    return CL_SUCCESS;
}

BEHAVIOUR(clCreatePipe)
{
    VALIDATE(a->pipe_packet_size && a->pipe_max_packets, CL_INVALID_PIPE_SIZE);
    cl_mem mem = a->made =
        buffer_new(a->context, a->flags, (size_t)a->pipe_packet_size * a->pipe_max_packets);
    mem->type = CL_MEM_OBJECT_PIPE;
    mem->element = a->pipe_packet_size;
    mem->extent[0] = a->pipe_max_packets;
    return CL_SUCCESS;
}

BEHAVIOUR(clGetPipeInfo)
{
    REQUIRE(a->pipe->type == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT);
    switch (a->param_name) {
    case CL_PIPE_PACKET_SIZE:
        return ANSWER(cl_uint, (cl_uint)a->pipe->element);
    case CL_PIPE_MAX_PACKETS:
        return ANSWER(cl_uint, (cl_uint)a->pipe->extent[0]);
    case CL_PIPE_PROPERTIES:
        return answer(QUERY, NULL, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

BEHAVIOUR(clGetMemObjectInfo)
{
    cl_mem mem = a->memobj;
    switch (a->param_name) {
    case CL_MEM_TYPE:
        return ANSWER(cl_uint, mem->type);
    case CL_MEM_FLAGS:
        return ANSWER(cl_mem_flags, mem->flags);
    case CL_MEM_SIZE:
        return ANSWER(size_t, mem->size);
    case CL_MEM_HOST_PTR:
        return ANSWER(void *, mem->host_ptr);
    case CL_MEM_MAP_COUNT:
        return ANSWER(cl_uint, mem->maps);
    case CL_MEM_REFERENCE_COUNT:
        return ANSWER(cl_uint, mem->object.references);
    case CL_MEM_CONTEXT:
        return ANSWER(void *, mem->object.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return ANSWER(void *, parent_of(mem));
    case CL_MEM_OFFSET:
        return ANSWER(size_t, mem->offset);
    case CL_MEM_USES_SVM_POINTER:
        return ANSWER(cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES:
        return answer_properties(QUERY, &mem->object);
    default:
        return CL_INVALID_VALUE;
    }
}

static void run_destructor(const struct callback *callback)
{
    ((mem_notify_fn)callback->function)(callback->subject, callback->data);
}

BEHAVIOUR(clSetMemObjectDestructorCallback)
{
    REQUIRE(a->pfn_notify != NULL, CL_INVALID_VALUE);
    callback_push(&a->memobj->object.destructors,
                  CALLBACK_OF(run_destructor, a->pfn_notify, a->memobj, a->user_data));
    return CL_SUCCESS;
}
