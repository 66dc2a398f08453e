/* Platforms, and the lists of their devices. */
#include "api/platform.h"

#include "api/advertised.h"
#include "api/guards.h"
#include "api/handle.h"
#include "api/pointer.h"
#include "api/query.h"
#include "api/start.h"

#include <inttypes.h>
#include <stdlib.h>

cl_platform_id get_listed_platform(struct call *call, size_t index)
{
    cl_platform_id platform = start_platforms(call);
    const struct driver *driver = platform ? drivers_get_listed(DRIVER(platform), index) : NULL;
    while (platform && DRIVER(platform) != driver)
        platform = platform->next;
    return platform;
}

cl_int guard_clGetPlatformIDs(struct call *call, cl_uint num_entries, cl_platform_id *platforms,
                              cl_uint *num_platforms)
{
    TRY(check_listing(call, "platforms", num_entries, platforms, num_platforms));
    /* Every loader fails these. */
    if (platforms ? !num_entries : !num_platforms)
        return CL_INVALID_VALUE;
    cl_uint count = 0;
    while (get_listed_platform(call, count))
        count++;
    cl_platform_id *all = call_alloc(call, count, sizeof(cl_platform_id));
    if (!all)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count; i++)
        all[i] = get_listed_platform(call, i);
    TRY(answer_listing(call, "platforms", num_entries, platforms, num_platforms, all, count,
                       sizeof(cl_platform_id)));
    return count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int guard_clGetPlatformInfo(struct call *call, cl_platform_id platform,
                               cl_platform_info param_name, size_t param_value_size,
                               void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    TRY(resolve_platform(call, &platform));
    query_check_name(call, query, CL_PLATFORM_PROFILE, 0x09FF);
    /* Whatever the driver says, a loader must not unload us: see cl_khr_icd_unloadable. */
    if (param_name == PLATFORM_UNLOADABLE) {
        cl_bool unloadable = CL_FALSE;
        TRY(DRIVER(platform)->cl.clGetPlatformInfo(REAL(platform), param_name, sizeof unloadable,
                                                   &unloadable, NULL));
        return query_answer(call, query, &(cl_bool){CL_FALSE}, sizeof(cl_bool));
    }
    if (param_name == CL_PLATFORM_EXTENSIONS || param_name == CL_PLATFORM_EXTENSIONS_WITH_VERSION)
        return answer_extensions(call, query, &platform->object);
    QUERY_FORWARD(query, DRIVER(platform)->cl.clGetPlatformInfo, REAL(platform));
    return CL_SUCCESS;
}

cl_int check_device_type(struct call *call, cl_device_type device_type)
{
    /* Bits from 32 up belong to vendors, and programs also write "all" as -1. */
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    CHECK_WARNING(device_type & known || device_type >> 32, DEVICE_TYPE, CL_INVALID_DEVICE_TYPE,
                  "device_type is 0x%" PRIx64 ", which names no type of device",
                  (uint64_t)device_type);
    return CL_SUCCESS;
}

static bool has_device(cl_platform_id platform, cl_device_type device_type)
{
    cl_device_id *devices = NULL;
    cl_uint count = 0;
    if (driver_devices(DRIVER(platform), device_type, &devices, &count) != CL_SUCCESS)
        return false;
    free(devices);
    return true;
}

cl_int resolve_platform_for(struct call *call, cl_device_type device_type, cl_platform_id *platform)
{
    const bool named = *platform != NULL;
    TRY(resolve_platform(call, platform));
    TRY(check_device_type(call, device_type));
    if (named || has_device(*platform, device_type))
        return CL_SUCCESS;
    for (cl_platform_id other = start_platforms(call); other; other = other->next) {
        if (other != *platform && has_device(other, device_type)) {
            *platform = other;
            break;
        }
    }
    return CL_SUCCESS;
}

cl_int adopt_devices(struct call *call, cl_platform_id platform, cl_uint count,
                     cl_device_id *devices)
{
    for (cl_uint i = 0; i < count; i++)
        TRY(device_adopt(call, platform, devices[i], &devices[i]));
    return CL_SUCCESS;
}

cl_int guard_clGetDeviceIDs(struct call *call, cl_platform_id platform, cl_device_type device_type,
                            cl_uint num_entries, cl_device_id *devices, cl_uint *num_devices)
{
    TRY(resolve_platform_for(call, device_type, &platform));
    TRY(check_listing(call, "devices", num_entries, devices, num_devices));
    /* The listing is ours to write, but whether such outputs are accepted is the driver's choice.
     */
    if (devices ? !num_entries : !num_devices)
        TRY(DRIVER(platform)->cl.clGetDeviceIDs(REAL(platform), device_type, 0,
                                                devices ? &(cl_device_id){NULL} : NULL,
                                                num_devices ? &(cl_uint){0} : NULL));
    cl_device_id *found = NULL;
    cl_uint count = 0;
    cl_int status = driver_devices(DRIVER(platform), device_type, &found, &count);
    if (status == CL_DEVICE_NOT_FOUND && num_devices)
        *num_devices = 0;
    TRY(status);
    status = adopt_devices(call, platform, count, found);
    if (status == CL_SUCCESS)
        status = answer_listing(call, "devices", num_entries, devices, num_devices, found, count,
                                sizeof(cl_device_id));
    free(found);
    return status;
}

cl_int guard_clUnloadPlatformCompiler(struct call *call, cl_platform_id platform)
{
    RESOLVE(PLATFORM, platform);
    return DRIVER(platform)->cl.clUnloadPlatformCompiler(REAL(platform));
}

/* A hint that names no platform. The loaders do not pass it on either. */
cl_int guard_clUnloadCompiler([[maybe_unused]] struct call *call)
{
    return CL_SUCCESS;
}
