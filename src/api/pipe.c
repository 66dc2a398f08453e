/* Pipes. */
#include "api/guards.h"
#include "api/mem.h"
#include "api/query.h"

#include <inttypes.h>

cl_int guard_clCreatePipe(struct call *call, cl_context context, cl_mem_flags flags,
                          cl_uint pipe_packet_size, cl_uint pipe_max_packets,
                          const cl_pipe_properties *properties, cl_mem *out)
{
    struct properties list;
    RESOLVE(CONTEXT, context);
    const struct limits *limits = context_limits(context);
    TRY(check_feature(call, limits, FEATURE_PIPES));
    TRY(check_mem_flags(call, flags));
    CHECK_WARNING(!(flags & 0xFFFF & ~(cl_mem_flags)(CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS)),
                  FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "flags is 0x%" PRIx64
                  ", but a pipe takes only CL_MEM_READ_WRITE and _HOST_NO_ACCESS",
                  (uint64_t)flags);
    PROPERTIES_READ(properties, CL_INVALID_VALUE, &(cl_uint){0}, &list);
    CHECK_WARNING(pipe_packet_size && pipe_packet_size <= limits->most[LIMIT_PIPE_PACKET],
                  SIZE_INVALID, CL_INVALID_PIPE_SIZE,
                  "pipe_packet_size is %u, but must be from 1 to %" PRIu64, pipe_packet_size,
                  limits->most[LIMIT_PIPE_PACKET]);
    CHECK_WARNING(pipe_max_packets, SIZE_INVALID, CL_INVALID_PIPE_SIZE, "pipe_max_packets is 0");
    if (!mem_new(call, MEM_PIPE, flags, NULL, NULL))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->cl.clCreatePipe(REAL(context), flags, pipe_packet_size,
                                                   pipe_max_packets, properties, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clGetPipeInfo(struct call *call, cl_mem pipe, cl_pipe_info param_name,
                           size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(MEM, pipe);
    REQUIRE(pipe->object.type == MEM_PIPE, MEM_WRONG_TYPE, CL_INVALID_MEM_OBJECT,
            "pipe (%p) is %s, where a pipe belongs", (void *)pipe, describe(call, pipe));
    query_check_name(call, query, CL_PIPE_PACKET_SIZE, CL_PIPE_PROPERTIES);
    QUERY_FORWARD(query, DRIVER(pipe)->cl.clGetPipeInfo, REAL(pipe));
    return CL_SUCCESS;
}
