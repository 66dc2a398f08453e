/* Questions to a device. */
#include "api/advertised.h"
#include "api/guards.h"
#include "api/handle.h"
#include "api/pointer.h"
#include "api/query.h"

#include <string.h>

static bool is_constant(cl_device_info name)
{
    return name - DEVICE_QUERY_FIRST < DEVICE_QUERY_COUNT && name != CL_DEVICE_AVAILABLE &&
           name != CL_DEVICE_MAX_CLOCK_FREQUENCY && name != CL_DEVICE_GLOBAL_MEM_SIZE;
}

/* Leaves the answer unknown if anything is unusual: the query is then forwarded. */
static void learn(struct call *call, cl_device_id device, cl_device_info name,
                  struct answer *answer)
{
    const struct dispatch *cl = &DRIVER(device)->cl;
    size_t size = 0;
    if (cl->clGetDeviceInfo(REAL(device), name, 0, NULL, &size) != CL_SUCCESS || !size)
        return;
    void *value = call_alloc(call, size, 1);
    if (value && cl->clGetDeviceInfo(REAL(device), name, size, value, NULL) == CL_SUCCESS)
        device_remember(answer, value, size);
}

cl_int guard_clGetDeviceInfo(struct call *call, cl_device_id device, cl_device_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(DEVICE, device);
    query_check_name(call, query, DEVICE_QUERY_FIRST, 0x107F);
    const struct dispatch *cl = &DRIVER(device)->cl;
    switch (param_name) {
    case CL_DEVICE_EXTENSIONS:
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_extensions(call, query, &device->object);
    case DEVICE_COMMAND_BUFFER_SYNC_DEVICES:
    case DEVICE_P2P_DEVICES_AMD:
        return answer_peers(call, query, device);
    case CL_DEVICE_PLATFORM:
        return query_answer_handle(call, query, device->details->platform);
    case CL_DEVICE_PARENT_DEVICE:
    case CL_DEVICE_PARENT_DEVICE_EXT:
        if (param_name == CL_DEVICE_PARENT_DEVICE_EXT)
            TRY(cl->clGetDeviceInfo(REAL(device), param_name, 0, NULL, &(size_t){0}));
        return query_answer_handle(call, query, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_DEVICE_REFERENCE_COUNT_EXT:
        if (!device->parent && param_name == CL_DEVICE_REFERENCE_COUNT)
            return query_answer(call, query, &(cl_uint){1}, sizeof(cl_uint));
        RETURN_REFERENCES(query, cl->clGetDeviceInfo, device);
    default:
        break;
    }
    if (is_constant(param_name)) {
        struct answer *answer = &device->details->answers[param_name - DEVICE_QUERY_FIRST];
        if (!answer->size)
            learn(call, device, param_name, answer);
        const size_t size = answer->size;
        if (size)
            return query_answer(call, query,
                                size > sizeof answer->small ? answer->large : &answer->small, size);
    }
    QUERY_FORWARD(query, cl->clGetDeviceInfo, REAL(device));
    return CL_SUCCESS;
}

cl_int guard_clGetDeviceAndHostTimer(struct call *call, cl_device_id device,
                                     cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
    RESOLVE(DEVICE, device);
    if (!device_timestamp || !host_timestamp)
        TRY(check_feature(call, device_limits(device), FEATURE_TIMERS));
    CHECK_OUTPUT(device_timestamp, 1, CL_INVALID_VALUE);
    CHECK_OUTPUT(host_timestamp, 1, CL_INVALID_VALUE);
    return DRIVER(device)->cl.clGetDeviceAndHostTimer(REAL(device), device_timestamp,
                                                      host_timestamp);
}

cl_int guard_clGetHostTimer(struct call *call, cl_device_id device, cl_ulong *host_timestamp)
{
    RESOLVE(DEVICE, device);
    if (!host_timestamp)
        TRY(check_feature(call, device_limits(device), FEATURE_TIMERS));
    CHECK_OUTPUT(host_timestamp, 1, CL_INVALID_VALUE);
    return DRIVER(device)->cl.clGetHostTimer(REAL(device), host_timestamp);
}
