/* Making buffers and sub-buffers. */
#include "api/guards.h"
#include "api/mem.h"
#include "api/pointer.h"

cl_int buffer_begin(struct call *call, const struct properties *properties, cl_mem_flags flags,
                    size_t size, const void *host_ptr)
{
    flags = combine_mem_flags(flags, properties);
    TRY(check_mem_flags(call, flags));
    /* Imported memory may bring its own size, and some flags lift the limit. */
    if (!(properties && properties->extended) && !(size && flags >> 16))
        TRY(check_allocation_size(call, flags, size, CL_INVALID_BUFFER_SIZE));
    TRY(check_host_ptr(call, flags, properties, host_ptr, size));
    cl_mem buffer = mem_new(call, MEM_BUFFER, flags, NULL, properties);
    if (!buffer)
        return CL_OUT_OF_HOST_MEMORY;
    buffer->size = size;
    return CL_SUCCESS;
}

cl_int guard_clCreateBuffer(struct call *call, cl_context context, cl_mem_flags flags, size_t size,
                            void *host_ptr, cl_mem *out)
{
    RESOLVE(CONTEXT, context);
    TRY(buffer_begin(call, NULL, flags, size, host_ptr));
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->cl.clCreateBuffer(REAL(context), flags, size, host_ptr, &status);
    return publish_buffer(call, flags, real, status, out);
}

cl_int guard_clCreateBufferWithProperties(struct call *call, cl_context context,
                                          const cl_mem_properties *properties, cl_mem_flags flags,
                                          size_t size, void *host_ptr, cl_mem *out)
{
    struct properties list;
    RESOLVE(CONTEXT, context);
    TRY(read_mem_properties(call, properties, false, &list));
    TRY(buffer_begin(call, &list, flags, size, host_ptr));
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->cl.clCreateBufferWithProperties(REAL(context), list.real, flags,
                                                                   size, host_ptr, &status);
    return publish_buffer(call, flags, real, status, out);
}

cl_int guard_clCreateSubBuffer(struct call *call, cl_mem buffer, cl_mem_flags flags,
                               cl_buffer_create_type buffer_create_type,
                               const void *buffer_create_info, cl_mem *out)
{
    const cl_buffer_region *region = buffer_create_info;
    cl_mem_flags inherited = flags;
    RESOLVE(MEM, buffer);
    REQUIRE(buffer->object.type == MEM_BUFFER || (buffer->object.type == MEM_SUB_BUFFER &&
                                                  context_has_quirk(call, QUIRK_NESTS_SUB_BUFFERS)),
            MEM_WRONG_TYPE, CL_INVALID_MEM_OBJECT,
            "buffer (%p) is %s, where a whole buffer belongs", (void *)buffer,
            describe(call, buffer));
    TRY(check_mem_flags(call, flags));
    TRY(inherit_mem_flags(call, buffer, NULL, &inherited));
    CHECK_WARNING(
        buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION, VALUE_UNKNOWN, CL_INVALID_VALUE,
        "buffer_create_type is 0x%x, but must be CL_BUFFER_CREATE_TYPE_REGION", buffer_create_type);
    TRY(check_pointer(call, "buffer_create_info", region, sizeof *region, OS_READ,
                      CL_INVALID_VALUE));
    CHECK_WARNING(region->size, SIZE_INVALID, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    TRY(check_range(call, "buffer", buffer, region->origin, region->size));
    const size_t alignment = context_limits(call->context)->alignment;
    CHECK_WARNING(region->origin % alignment == 0, MISALIGNED, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                  "the region's origin is %zu, but the device needs a multiple of %zu",
                  region->origin, alignment);

    cl_mem part = mem_new(call, MEM_SUB_BUFFER, inherited, buffer, NULL);
    if (!part)
        return CL_OUT_OF_HOST_MEMORY;
    part->size = region->size;
    mem_details(part)->offset = region->origin;
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(buffer)->cl.clCreateSubBuffer(REAL(buffer), flags, buffer_create_type,
                                                       buffer_create_info, &status);
    return object_publish(call, real, status, out);
}
