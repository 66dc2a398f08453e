/* The questions that clguard asks a driver for its own sake. */
#include "driver/driver.h"

#include <stdlib.h>

static cl_int ask(const struct driver *driver, cl_device_id device, cl_uint name, size_t size,
                  void *value, size_t *size_ret)
{
    return device ? driver->cl.clGetDeviceInfo(device, name, size, value, size_ret)
                  : driver->native.clGetPlatformInfo(driver->platform, name, size, value, size_ret);
}

char *driver_device_text(const struct driver *driver, cl_device_id device, cl_device_info name)
{
    size_t size = 0;
    if (ask(driver, device, name, 0, NULL, &size) != CL_SUCCESS || size == SIZE_MAX)
        return NULL;
    char *text = calloc(size + 1, 1);
    if (text && size && ask(driver, device, name, size, text, NULL) != CL_SUCCESS) {
        free(text);
        return NULL;
    }
    return text;
}

char *driver_platform_text(const struct driver *driver, cl_platform_info name)
{
    return driver_device_text(driver, NULL, name);
}

uint64_t driver_device_number(const struct driver *driver, cl_device_id device, cl_device_info name,
                              uint64_t otherwise)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (ask(driver, device, name, sizeof value, &value, &size) != CL_SUCCESS)
        return otherwise;
    return size == sizeof value.narrow ? value.narrow
           : size == sizeof value      ? value.wide
                                       : otherwise;
}

cl_int driver_get_event_status(const struct driver *driver, cl_event event)
{
    cl_int status = CL_COMPLETE;
    driver->cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                              NULL);
    return status;
}

cl_int driver_all_devices(const struct driver *driver, cl_device_type type, cl_device_id **devices,
                          cl_uint *count)
{
    *count = 0;
    os_save_fault_handler();
    cl_int status = driver->cl.clGetDeviceIDs(driver->platform, type, 0, NULL, count);
    if (status != CL_SUCCESS || *count == 0)
        return status ? status : CL_DEVICE_NOT_FOUND;
    *devices = calloc(*count, sizeof(cl_device_id));
    if (!*devices)
        return CL_OUT_OF_HOST_MEMORY;
    status = driver->cl.clGetDeviceIDs(driver->platform, type, *count, *devices, NULL);
    if (status != CL_SUCCESS)
        free(*devices);
    return status;
}

cl_int driver_release_device(const struct driver *driver, cl_device_id device)
{
    return driver->native.clReleaseDevice ? driver->cl.clReleaseDevice(device)
                                          : driver->cl.clReleaseDeviceEXT(device);
}
