#include "driver/float_traps.h"

#include "driver/caller_state.h"
#include "driver/quirks.h"
#include "driver/table.h"

#include <stdlib.h>

/* Runs `statement` without floating-point traps. It costs a few instructions if none is enabled. */
#define RUN_WITHOUT_TRAPS(statement)                                                               \
    struct caller_state state;                                                                     \
    const bool has_traps = os_has_float_traps();                                                   \
    if (has_traps)                                                                                 \
        caller_state_save_float(&state);                                                           \
    statement;                                                                                     \
    if (has_traps)                                                                                 \
        caller_state_restore(&state);

/* Defines mask_traps_NAME, which is valid for a function whose first parameter is a handle. The
 * compiler discards those that are not installed. */
#define HANDLE_P(type, name) (const void *)(uintptr_t)name
#define HANDLE_NONE NULL
#define FIRST(first, ...) first
#define FIRST_OF(...) FIRST(__VA_ARGS__, ~)
#define DEFINE_WRAPPER(form, result, name, ...)                                                    \
    [[maybe_unused]] static result CL_API_CALL mask_traps_##name(ROW_PARAMS(form, __VA_ARGS__))    \
    {                                                                                              \
        const struct driver *driver = driver_of(FIRST_OF(ROW_LIST(HANDLE_, __VA_ARGS__)));         \
        RUN_WITHOUT_TRAPS(result returned = driver->inner.name(ROW_ARGS(form, __VA_ARGS__)))       \
        return returned;                                                                           \
    }
#define DEFINE_WRAPPER_STATUS DEFINE_WRAPPER
#define DEFINE_WRAPPER_CREATE DEFINE_WRAPPER
#define DEFINE_WRAPPER_VALUE(...)
#define DEFINE_WRAPPER_VOID(...)
#define ENTRY(form, result, name, since, symbol, ...)                                              \
    DEFINE_WRAPPER_##form(form, result, name, __VA_ARGS__)
#include "spec/entry_points.def"
#undef ENTRY

#define MASK_TRAPS(name) driver->cl.name = mask_traps_##name

static cl_int CL_API_CALL wait_for_events(cl_uint num_events, const cl_event *event_list)
{
    const struct driver *driver = driver_of(event_list[0]);
    RUN_WITHOUT_TRAPS(const cl_int status = driver->inner.clWaitForEvents(num_events, event_list))
    return status;
}

void driver_mask_traps_in_setup(struct driver *driver)
{
    MASK_TRAPS(clCreateSubDevices);
    MASK_TRAPS(clCreateCommandQueue);
    MASK_TRAPS(clCreateCommandQueueWithProperties);
    MASK_TRAPS(clCreateProgramWithBinary);
    MASK_TRAPS(clCreateProgramWithIL);
    MASK_TRAPS(clCreateProgramWithBuiltInKernels);
    MASK_TRAPS(clGetProgramInfo);
    MASK_TRAPS(clCreateKernel);
    MASK_TRAPS(clCreateKernelsInProgram);
}

static bool runs_kernels_on_calling_thread(const struct driver *driver)
{
    cl_device_id *devices = NULL;
    cl_uint count = 0;
    if (!driver_has_quirk(driver, QUIRK_RUNS_KERNELS_ON_CALLING_THREAD) ||
        driver_all_devices(driver, CL_DEVICE_TYPE_ALL, &devices, &count) != CL_SUCCESS)
        return false;
    bool found = false;
    for (cl_uint i = 0; i < count && !found; i++)
        found = device_has_quirk(driver, devices[i], QUIRK_RUNS_KERNELS_ON_CALLING_THREAD);
    free(devices);
    return found;
}

void driver_mask_traps_in_commands(struct driver *driver)
{
    if (!runs_kernels_on_calling_thread(driver))
        return;
    MASK_TRAPS(clEnqueueNDRangeKernel);
    MASK_TRAPS(clEnqueueTask);
    MASK_TRAPS(clSetUserEventStatus);
    MASK_TRAPS(clFlush);
    MASK_TRAPS(clFinish);
    MASK_TRAPS(clReleaseCommandQueue);
    MASK_TRAPS(clEnqueueReadBuffer);
    MASK_TRAPS(clEnqueueWriteBuffer);
    MASK_TRAPS(clEnqueueReadBufferRect);
    MASK_TRAPS(clEnqueueWriteBufferRect);
    MASK_TRAPS(clEnqueueReadImage);
    MASK_TRAPS(clEnqueueWriteImage);
    MASK_TRAPS(clEnqueueMapBuffer);
    MASK_TRAPS(clEnqueueMapImage);
    driver->cl.clWaitForEvents = wait_for_events;
}
