/* Building, compiling and linking programs. */
#include "api/building.h"
#include "api/guards.h"
#include "api/handle.h"
#include "api/option.h"
#include "api/pointer.h"
#include "api/program.h"
#include "api/query.h"
#include "api/signature.h"

#include <string.h>

/* The program's callback. Drivers differ on whether a failed call fires it, so the program object
 * owns this, and is held until the first of the two: the callback, or the failure. */
struct pending {
    struct attachment attachment;
    cl_program program;
    program_notify_fn function;
    void *user_data;
    atomic_bool settled;
    atomic_bool spent; /* it has run, or belongs to an attempt that the program is not to see */
    bool held_back;
};

/* The callback of an attempt that this thread may yet repeat. */
static thread_local struct pending *provisional;

static void settle(struct pending *pending)
{
    if (!atomic_exchange(&pending->settled, true))
        object_drop(pending->program);
}

/* The callback of a link can come before the driver has returned its program. */
static void learn_real(cl_program program, cl_program real)
{
    os_lock(&program->details->lock);
    if (program->object.real != real)
        program->object.real = real;
    os_unlock(&program->details->lock);
}

static void CL_CALLBACK on_built(cl_program real, void *data)
{
    struct pending *pending = data;
    if (pending == provisional) {
        pending->held_back = true;
        return;
    }
    if (atomic_exchange(&pending->spent, true))
        return;
    const bool linked = pending->program->object.type == PROGRAM_LINKED;
    if (linked && real)
        learn_real(pending->program, real);
    object_enter_callback();
    pending->function(linked && !real ? NULL : pending->program, pending->user_data);
    settle(pending);
    object_leave_callback();
}

/* What the three calls pass to the driver. */
struct build {
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options;
    program_notify_fn notify;
    struct pending *pending;
    bool compiles_only;
    cl_uint header_count;
    const cl_program *headers, *real_headers;
    const char **header_names;

    const char *own_options;
    program_notify_fn function;
    void *user_data;
    uint64_t mask; /* the devices, as rehearsals name them */
    struct rehearsal rehearsal;
    bool died;
};

static cl_int check_build(struct call *call, struct build *build, const struct device_list *among,
                          cl_uint num_devices, const cl_device_id *device_list, const char *options,
                          cl_int options_code, program_notify_fn pfn_notify, void *user_data)
{
    *build = (struct build){.device_count = num_devices,
                            .options = options,
                            .own_options = options,
                            .function = pfn_notify,
                            .user_data = user_data};
    TRY(resolve_devices(call, "device_list", num_devices, device_list, among, false,
                        &build->devices));
    build->mask = devices_mask(num_devices, device_list);
    os_save_fault_handler();
    CHECK_OPTIONAL_CALLBACK(pfn_notify, user_data);
    return options ? check_string(call, "options", options, options_code, NULL) : CL_SUCCESS;
}

/* A user_data without a pfn_notify is forwarded, so that the driver decides about it. */
static void *get_notify_data(const struct build *build)
{
    return build->pending ? build->pending : build->user_data;
}

static cl_int add_callback(struct build *build, cl_program program)
{
    if (!build->function)
        return CL_SUCCESS;
    build->notify = on_built;
    build->pending = program_attach(program, sizeof *build->pending);
    if (!build->pending)
        return CL_OUT_OF_HOST_MEMORY;
    build->pending->program = object_hold(program);
    build->pending->function = build->function;
    build->pending->user_data = build->user_data;
    return CL_SUCCESS;
}

/* Takes over the step. */
static cl_int rehearse(struct call *call, struct build *build, cl_program program,
                       struct recipe *step, cl_int failure)
{
    const cl_int status = building_build(call, &build->rehearsal, program, step, build->own_options,
                                         build->function != NULL, failure);
    build->died = status != CL_SUCCESS;
    if (building_died(program, NULL))
        program->details->may_run = false;
    return status;
}

static cl_int end_build(struct build *build, cl_program program, cl_int status)
{
    rehearsal_end(&build->rehearsal);
    if (build->pending && (build->died || build->pending->held_back))
        on_built(REAL(program), build->pending);
    if (build->pending && status != CL_SUCCESS)
        settle(build->pending);
    object_drop(program);
    return status;
}

static cl_int call_compiler(const struct build *build, cl_program program)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    struct program_details *details = program->details;
    const bool alone = details->devices.count == 1;
    if (build->compiles_only) {
        TRY(cl->clCompileProgram(REAL(program), build->device_count, build->devices, build->options,
                                 build->header_count, build->real_headers, build->header_names,
                                 build->notify, get_notify_data(build)));
        details->may_run = details->may_run && !alone;
        return CL_SUCCESS;
    }
    const bool could_run = atomic_exchange(&details->may_run, true);
    const cl_int status = cl->clBuildProgram(REAL(program), build->device_count, build->devices,
                                             build->options, build->notify, get_notify_data(build));
    if (status != CL_SUCCESS && alone)
        details->may_run = could_run && status != CL_BUILD_PROGRAM_FAILURE;
    return status;
}

static cl_int attempt(struct call *call, struct build *build, cl_program program)
{
    TRY(add_callback(build, program));
    struct recipe *step =
        building_translation(program, build->compiles_only ? REQUEST_COMPILE : REQUEST_BUILD,
                             build->mask, build->options);
    for (cl_uint i = 0; i < build->header_count; i++)
        building_add_header(step, build->headers[i], build->header_names[i]);
    recipe_check_sources(step, build->header_names, build->header_count);
    TRY(rehearse(call, build, program, step,
                 build->compiles_only ? CL_COMPILE_PROGRAM_FAILURE : CL_BUILD_PROGRAM_FAILURE));
    struct pending *outer = provisional;
    provisional = build->pending;
    const cl_int status = call_compiler(build, program);
    provisional = outer;
    return status;
}

/* Forgets an attempt that our option may have spoilt, unless the program has heard of it. */
static bool take_back(struct build *build, cl_program program, cl_int status)
{
    struct pending *pending = build->pending;
    const bool ended = status != CL_SUCCESS || (pending && pending->held_back);
    if (!program->details->added_option || !ended ||
        !(build->died ? !build->rehearsal.timed_out : option_may_be_at_fault(program, status)) ||
        (pending && atomic_exchange(&pending->spent, true)))
        return false;
    if (pending)
        settle(pending);
    rehearsal_end(&build->rehearsal);
    build->rehearsal = (struct rehearsal){};
    build->options = build->own_options;
    program->details->added_option = false;
    return true;
}

/* A build or a compilation whose arguments are right. */
static cl_int translate(struct call *call, struct build *build, cl_program program)
{
    struct program_details *details = program->details;
    CHECK(!details->kernels, PROGRAM_HAS_KERNELS, CL_INVALID_OPERATION,
          "program (%p) still has %u kernels", (void *)program, details->kernels);
    TRY(option_add(program, build->compiles_only, &build->options));
    signature_reset_program(program);
    /* The callback may release the program's last reference. */
    object_hold(program);
    cl_int status = attempt(call, build, program);
    if (take_back(build, program, status)) {
        call_withdraw(call);
        status = attempt(call, build, program);
    }
    EXPLAIN(status == CL_INVALID_OPERATION && program->object.type >= PROGRAM_BUILT_IN,
            PROGRAM_WRONG_ORIGIN, "program (%p) was not made from source, IL or a binary",
            (void *)program);
    return end_build(build, program, status);
}

cl_int guard_clBuildProgram(struct call *call, cl_program program, cl_uint num_devices,
                            const cl_device_id *device_list, const char *options,
                            program_notify_fn pfn_notify, void *user_data)
{
    struct build build;
    RESOLVE(PROGRAM, program);
    TRY(check_build(call, &build, &program->details->devices, num_devices, device_list, options,
                    CL_INVALID_BUILD_OPTIONS, pfn_notify, user_data));
    CHECK_WARNING(program->object.type != PROGRAM_LINKED, PROGRAM_WRONG_ORIGIN,
                  CL_INVALID_OPERATION,
                  "program (%p) was made by clLinkProgram, and cannot be built", (void *)program);
    return translate(call, &build, program);
}

cl_int guard_clCompileProgram(struct call *call, cl_program program, cl_uint num_devices,
                              const cl_device_id *device_list, const char *options,
                              cl_uint num_input_headers, const cl_program *input_headers,
                              const char **header_include_names, program_notify_fn pfn_notify,
                              void *user_data)
{
    struct build build;
    RESOLVE(PROGRAM, program);
    TRY(check_build(call, &build, &program->details->devices, num_devices, device_list, options,
                    CL_INVALID_COMPILER_OPTIONS, pfn_notify, user_data));
    TRY(check_list(call, "header_include_names", num_input_headers, header_include_names,
                   sizeof(char *), false, CL_INVALID_VALUE));
    TRY(resolve_list(call, "input_headers", num_input_headers, input_headers, KIND_PROGRAM, false,
                     &build.real_headers));
    for (cl_uint i = 0; i < num_input_headers; i++) {
        TRY(check_string(call, call_format(call, "header_include_names[%u]", i),
                         header_include_names[i], CL_INVALID_VALUE, NULL));
        CHECK(input_headers[i]->object.type == PROGRAM_SOURCE, PROGRAM_WRONG_ORIGIN,
              CL_INVALID_OPERATION, "input_headers[%u] was not made from source", i);
    }
    /* A binary may be SPIR, which can be compiled. */
    CHECK_WARNING(program->object.type <= PROGRAM_IL || (program->object.type == PROGRAM_BINARY &&
                                                         options && strstr(options, "spir")),
                  PROGRAM_WRONG_ORIGIN, CL_INVALID_OPERATION, "program (%p) has no source or IL",
                  (void *)program);
    build.compiles_only = true;
    build.header_count = num_input_headers;
    build.headers = input_headers;
    build.header_names = header_include_names;
    return translate(call, &build, program);
}

static cl_int rehearse_link(struct call *call, struct build *build, cl_program program,
                            cl_uint count, const cl_program *inputs)
{
    struct recipe *step = recipe_new(REQUEST_LINK, build->mask);
    recipe_add_options(step, build->options);
    for (cl_uint i = 0; i < count; i++)
        building_add_object(step, inputs[i]);
    building_begin(program, recipe_retain(step));
    return rehearse(call, build, program, step, CL_LINK_PROGRAM_FAILURE);
}

/* A failed link still gives a program, and every program needs one of the driver's behind it. */
static cl_program stand_in(cl_context context)
{
    const char *blank = "\n";
    return DRIVER(context)->cl.clCreateProgramWithSource(REAL(context), 1, &blank, NULL,
                                                         &(cl_int){0});
}

static bool was_never_compiled(cl_program program)
{
    const struct device_list *devices = &program->details->devices;
    bool never = program->object.type == PROGRAM_SOURCE;
    for (cl_uint i = 0; i < devices->count && never; i++) {
        cl_build_status status = CL_BUILD_SUCCESS;
        DRIVER(program)->cl.clGetProgramBuildInfo(REAL(program), REAL(devices->items[i]),
                                                  CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                                                  NULL);
        never = status == CL_BUILD_NONE || status == CL_BUILD_ERROR;
    }
    return never;
}

cl_int guard_clLinkProgram(struct call *call, cl_context context, cl_uint num_devices,
                           const cl_device_id *device_list, const char *options,
                           cl_uint num_input_programs, const cl_program *input_programs,
                           program_notify_fn pfn_notify, void *user_data, cl_program *out)
{
    struct build build;
    const cl_program *inputs = NULL;
    RESOLVE(CONTEXT, context);
    TRY(check_build(call, &build, NULL, num_devices, device_list, options,
                    CL_INVALID_LINKER_OPTIONS, pfn_notify, user_data));
    TRY(resolve_list(call, "input_programs", num_input_programs, input_programs, KIND_PROGRAM, true,
                     &inputs));
    for (cl_uint i = 0; i < num_input_programs; i++)
        CHECK(!was_never_compiled(input_programs[i]), PROGRAM_WRONG_ORIGIN, CL_INVALID_OPERATION,
              "input_programs[%u] has not been compiled, or its compilation failed", i);
    for (cl_uint i = 0; i < num_input_programs; i++)
        CHECK(!building_died(input_programs[i], NULL), PROGRAM_NOT_BUILT, CL_INVALID_OPERATION,
              "the compiler died on input_programs[%u]", i);
    cl_program program = program_new(call, PROGRAM_LINKED, num_devices, device_list);
    if (!program)
        return CL_OUT_OF_HOST_MEMORY;
    /* The callback needs a valid handle, and the driver's program comes later. */
    object_publish(call, program, CL_SUCCESS, &program);
    program->object.real = NULL;
    object_hold(program);
    cl_int status = add_callback(&build, program);
    if (status == CL_SUCCESS)
        status = rehearse_link(call, &build, program, num_input_programs, input_programs);
    cl_program real = build.died ? stand_in(context) : NULL;
    if (status == CL_SUCCESS)
        real = DRIVER(context)->cl.clLinkProgram(REAL(context), num_devices, build.devices, options,
                                                 num_input_programs, inputs, build.notify,
                                                 get_notify_data(&build), &status);
    learn_real(program, real);
    if (real)
        *out = program; /* after a failure too: it has the log */
    else if (object_references(program))
        release_handle(call, "program", program, KIND_PROGRAM);
    return end_build(&build, program, real || status ? status : CL_LINK_PROGRAM_FAILURE);
}

cl_int guard_clGetProgramBuildInfo(struct call *call, cl_program program, cl_device_id device,
                                   cl_program_build_info param_name, size_t param_value_size,
                                   void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(PROGRAM, program);
    TRY(resolve_device(call, "device", device, &program->details->devices));
    query_check_name(call, query, CL_PROGRAM_BUILD_STATUS,
                     CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
    const bool about_outcome = param_name <= CL_PROGRAM_BINARY_TYPE;
    if (about_outcome && building_died(program, device))
        return building_answer(call, query, program);
    if (param_name == CL_PROGRAM_BUILD_OPTIONS && program->details->added_option)
        return option_answer(call, query, program, device);
    const char *log =
        param_name == CL_PROGRAM_BUILD_LOG ? building_get_lost_log(call, program, device) : NULL;
    if (log)
        return query_answer(call, query, log, strlen(log) + 1);
    QUERY_FORWARD(query, DRIVER(program)->cl.clGetProgramBuildInfo, REAL(program), REAL(device));
    return CL_SUCCESS;
}
