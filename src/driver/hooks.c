#include "driver/hooks.h"

#include "driver/caller_state.h"
#include "driver/exit.h"
#include "driver/float_traps.h"
#include "driver/quirks.h"
#include "driver/table.h"
#include "os/signal_state.h"
#include "report/call.h"
#include "report/settings.h"

#include <limits.h>

/* Device enumeration and context creation. Drivers initialise lazily in these calls, and not all
 * do so thread-safely, so each is serialised until it has succeeded once. */

bool lock_for_initialization(struct os_mutex *mutex)
{
    /* Each of several drivers may take CLGUARD_DRIVER_TIMEOUT, in the helper and then here. */
    enum { MS_PER_TIMEOUT_SECOND = 6 * 1000 };
    if (settings.driver_timeout && settings.driver_timeout <= UINT_MAX / MS_PER_TIMEOUT_SECOND)
        return os_lock_with_timeout(mutex, settings.driver_timeout * MS_PER_TIMEOUT_SECOND);
    os_lock(mutex);
    return true;
}

/* A driver may call OpenCL while it initialises, as PoCL does through hwloc. */
static thread_local unsigned initialization_depth;

struct initialization {
    struct caller_state caller_state;
    bool is_locked;
};

static void begin_initialization(struct initialization *initialization, struct driver *driver,
                                 bool is_first, bool saves_signals)
{
    initialization->is_locked = initialization_depth++ == 0 && is_first &&
                                lock_for_initialization(&driver->initialization_lock);
    /* The threads exist before the call returns, and another thread may fork meanwhile. */
    driver->may_have_threads = true;
    if (saves_signals)
        caller_state_save_all(&initialization->caller_state);
    else
        caller_state_save_float(&initialization->caller_state);
}

static void end_initialization(const struct initialization *initialization, struct driver *driver)
{
    caller_state_restore(&initialization->caller_state);
    if (initialization->is_locked)
        os_unlock(&driver->initialization_lock);
    initialization_depth--;
}

/* Whether the driver would have to begin `stage` after the destructors of its library have run. */
static bool is_too_late(const struct driver *driver, enum driver_stage stage, enum quirk quirk)
{
    return driver_has_ended(driver, STAGE_LIBRARY) && !driver_has_begun(driver, stage) &&
           driver_has_quirk(driver, quirk) && rule_enforced(RULE_AFTER_SHUTDOWN);
}

static cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type device_type,
                                         cl_uint num_entries, cl_device_id *devices,
                                         cl_uint *num_devices)
{
    struct driver *driver = driver_of(platform);
    if (is_too_late(driver, STAGE_DEVICES, QUIRK_LATE_FIRST_ENUMERATION_CRASHES))
        return STATUS_SHUT_DOWN;
    struct initialization initialization;
    /* Saving the signals costs far more than an enumeration that initialises nothing. */
    enum { PROTECTED_ENUMERATION_COUNT = 64 };
    const bool is_first = !driver_has_begun(driver, STAGE_DEVICES);
    begin_initialization(&initialization, driver, is_first,
                         is_first || driver->enumeration_count++ < PROTECTED_ENUMERATION_COUNT);
    const cl_int status =
        driver->inner.clGetDeviceIDs(platform, device_type, num_entries, devices, num_devices);
    if (status == CL_SUCCESS && initialization_depth == 1)
        driver_begin_stage(driver, STAGE_DEVICES);
    end_initialization(&initialization, driver);
    return status;
}

/* Creates the context from `device_type` if `devices` is NULL. */
static cl_context create_any_context(struct driver *driver, const cl_context_properties *properties,
                                     cl_uint num_devices, const cl_device_id *devices,
                                     cl_device_type device_type, context_notify_fn pfn_notify,
                                     void *user_data, cl_int *errcode_ret)
{
    if (is_too_late(driver, STAGE_CONTEXT, QUIRK_LATE_FIRST_CONTEXT_CRASHES))
        return not_made(STATUS_SHUT_DOWN, errcode_ret);
    struct initialization initialization;
    begin_initialization(&initialization, driver, !driver_has_begun(driver, STAGE_CONTEXT), true);
    cl_context context = devices ? driver->inner.clCreateContext(properties, num_devices, devices,
                                                                 pfn_notify, user_data, errcode_ret)
                                 : driver->inner.clCreateContextFromType(
                                       properties, device_type, pfn_notify, user_data, errcode_ret);
    if (context && !driver_has_begun(driver, STAGE_CONTEXT)) {
        driver_mask_traps_in_commands(driver);
        driver_begin_stage(driver, STAGE_DEVICES);
        driver_begin_stage(driver, STAGE_CONTEXT);
    }
    end_initialization(&initialization, driver);
    return context;
}

/* The application's calls always reach the driver with CL_CONTEXT_PLATFORM. A call by the driver
 * to itself may lack it, and then `device`, which may be NULL, identifies the driver. */
static struct driver *find_context_driver(const cl_context_properties *properties,
                                          cl_device_id device)
{
    for (; properties && *properties; properties += 2)
        if (*properties == CL_CONTEXT_PLATFORM && properties[1])
            return driver_of((const void *)properties[1]);
    return device ? driver_of(device) : NULL;
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties,
                                             cl_uint num_devices, const cl_device_id *devices,
                                             context_notify_fn pfn_notify, void *user_data,
                                             cl_int *errcode_ret)
{
    return create_any_context(find_context_driver(properties, devices[0]), properties, num_devices,
                              devices, 0, pfn_notify, user_data, errcode_ret);
}

static cl_context CL_API_CALL create_context_from_type(const cl_context_properties *properties,
                                                       cl_device_type device_type,
                                                       context_notify_fn pfn_notify,
                                                       void *user_data, cl_int *errcode_ret)
{
    struct driver *driver = find_context_driver(properties, NULL);
    return driver ? create_any_context(driver, properties, 0, NULL, device_type, pfn_notify,
                                       user_data, errcode_ret)
                  : not_made(CL_INVALID_PLATFORM, errcode_ret);
}

/* Builds. */

static cl_program CL_API_CALL create_program_with_source(cl_context context, cl_uint count,
                                                         const char **strings,
                                                         const size_t *lengths, cl_int *errcode_ret)
{
    const struct driver *driver = driver_of(context);
    if (driver_has_ended(driver, STAGE_LIBRARY) && rule_enforced(RULE_AFTER_SHUTDOWN))
        return not_made(STATUS_SHUT_DOWN, errcode_ret);
    return driver->inner.clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
}

static bool has_source(const struct driver *driver, cl_program program)
{
    size_t size = 0;
    return driver->inner.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size) ==
               CL_SUCCESS &&
           size > 1;
}

static bool is_compiler_destroyed(const struct driver *driver, cl_program program)
{
    return (driver_has_ended(driver, STAGE_FRONT_END) ||
            (driver_has_ended(driver, STAGE_LIBRARY) &&
             driver_has_quirk(driver, QUIRK_LATE_FIRST_BUILD_CRASHES))) &&
           rule_enforced(RULE_AFTER_SHUTDOWN) && has_source(driver, program);
}

/* `program` is NULL after a link. */
static void end_build(const struct caller_state *state, struct driver *driver, cl_program program,
                      cl_int status)
{
    driver_begin_stage(driver, STAGE_BUILD);
    const bool has_compiled = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
                              status == CL_COMPILE_PROGRAM_FAILURE;
    if (program && has_compiled && !driver_has_begun(driver, STAGE_FRONT_END) &&
        driver_has_quirk(driver, QUIRK_LATE_BUILD_CRASHES) && has_source(driver, program))
        driver_begin_stage(driver, STAGE_FRONT_END);
    caller_state_restore(state);
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *device_list, const char *options,
                                        program_notify_fn pfn_notify, void *user_data)
{
    struct driver *driver = driver_of(program);
    if (is_compiler_destroyed(driver, program))
        return STATUS_SHUT_DOWN;
    struct caller_state state;
    caller_state_save_all(&state);
    const cl_int status = driver->inner.clBuildProgram(program, num_devices, device_list, options,
                                                       pfn_notify, user_data);
    end_build(&state, driver, program, status);
    return status;
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint num_devices,
                                          const cl_device_id *device_list, const char *options,
                                          cl_uint num_input_headers,
                                          const cl_program *input_headers,
                                          const char **header_include_names,
                                          program_notify_fn pfn_notify, void *user_data)
{
    struct driver *driver = driver_of(program);
    if (is_compiler_destroyed(driver, program))
        return STATUS_SHUT_DOWN;
    struct caller_state state;
    caller_state_save_all(&state);
    const cl_int status = driver->inner.clCompileProgram(
        program, num_devices, device_list, options, num_input_headers, input_headers,
        header_include_names, pfn_notify, user_data);
    end_build(&state, driver, program, status);
    return status;
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint num_devices,
                                           const cl_device_id *device_list, const char *options,
                                           cl_uint num_input_programs,
                                           const cl_program *input_programs,
                                           program_notify_fn pfn_notify, void *user_data,
                                           cl_int *errcode_ret)
{
    struct driver *driver = driver_of(context);
    struct caller_state state;
    caller_state_save_all(&state);
    cl_program program =
        driver->inner.clLinkProgram(context, num_devices, device_list, options, num_input_programs,
                                    input_programs, pfn_notify, user_data, errcode_ret);
    end_build(&state, driver, NULL, CL_SUCCESS);
    return program;
}

void driver_install_hooks(struct driver *driver)
{
    driver->inner = driver->cl;
    driver->cl.clGetDeviceIDs = get_device_ids;
    driver->cl.clCreateContext = create_context;
    driver->cl.clCreateContextFromType = create_context_from_type;
    driver->cl.clBuildProgram = build_program;
    driver->cl.clCompileProgram = compile_program;
    driver->cl.clLinkProgram = link_program;
    if (driver_has_quirk(driver, QUIRK_LATE_SOURCE_PROGRAM_CRASHES))
        driver->cl.clCreateProgramWithSource = create_program_with_source;
    driver_mask_traps_in_setup(driver);
    os_add_driver_module(slot_get(driver->platform, 0));
    driver_begin_stage(driver, STAGE_LIBRARY);
}
