/* Making programs, and questions about them. */
#include "api/program.h"

#include "api/building.h"
#include "api/guards.h"
#include "api/handle.h"
#include "api/pointer.h"
#include "api/query.h"
#include "driver/quirks.h"

#include <stdlib.h>
#include <string.h>

/* Some drivers run a binary that was never built, and applications rely on that. */
static bool needs_build(const struct driver *driver, enum program_type type)
{
    if (type == PROGRAM_BINARY)
        return driver_has_quirk(driver, QUIRK_UNBUILT_BINARY_CRASHES) &&
               !driver_has_quirk(driver, QUIRK_UNBUILT_BINARY_LISTS_KERNELS);
    return type == PROGRAM_SOURCE || type == PROGRAM_IL;
}

cl_program program_new(struct call *call, enum program_type type, cl_uint count,
                       const cl_device_id *devices)
{
    const struct device_list *all = &call->context->details->devices;
    cl_program program = object_new(call, KIND_PROGRAM, call->context);
    if (!program || !(program->details = calloc(1, sizeof *program->details)))
        return NULL;
    program->object.type = (uint8_t)type;
    program->details->may_run = !needs_build(DRIVER(call->context), type);
    return device_list_keep(&program->details->devices, count ? count : all->count,
                            count ? devices : all->items) == CL_SUCCESS
               ? program
               : NULL;
}

void *program_attach(cl_program program, size_t size)
{
    struct program_details *details = program->details;
    struct attachment *attachment = calloc(1, size);
    if (!attachment)
        return NULL;
    os_lock(&details->lock);
    attachment->next = details->attachments;
    details->attachments = attachment;
    os_unlock(&details->lock);
    return attachment;
}

char *program_text(cl_program program, cl_device_id device, cl_uint name)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    char *text = NULL;
    for (size_t size = 0;;) {
        if (device ? cl->clGetProgramBuildInfo(REAL(program), REAL(device), name, size, text, &size)
                   : cl->clGetProgramInfo(REAL(program), name, size, text, &size)) {
            free(text);
            return NULL;
        }
        if (text || !(text = calloc(size + 1, 1)))
            return text;
    }
}

cl_int check_executable(struct call *call, cl_program program)
{
    CHECK(program->details->may_run, PROGRAM_NOT_BUILT, CL_INVALID_PROGRAM_EXECUTABLE,
          "program (%p) has not been built, or its build failed", (void *)program);
    return CL_SUCCESS;
}

cl_int guard_clCreateProgramWithSource(struct call *call, cl_context context, cl_uint count,
                                       const char **strings, const size_t *lengths, cl_program *out)
{
    RESOLVE(CONTEXT, context);
    TRY(check_list(call, "strings", count, strings, sizeof *strings, true, CL_INVALID_VALUE));
    if (lengths)
        CHECK_INPUT(lengths, count, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "strings[%u]", i);
        if (lengths && lengths[i] ? check_pointer(call, name, strings[i], lengths[i], OS_READ, -1)
                                  : check_string(call, name, strings[i], -1, NULL)) {
            if (i == 0 && strings[0] && !((uintptr_t)strings[0] & (UINTPTR_MAX / 0xFF * 0x80)) &&
                (uintptr_t)strings[0] > UINTPTR_MAX / 32)
                call_hint(call,
                          "strings seems to be the text itself: pass the address of its pointer");
            return CL_INVALID_VALUE;
        }
    }
    cl_program program = program_new(call, PROGRAM_SOURCE, 0, NULL);
    if (!program)
        return CL_OUT_OF_HOST_MEMORY;
    struct recipe *recipe = recipe_new(REQUEST_SOURCE, 0);
    for (cl_uint i = 0; recipe && i < count; i++)
        recipe_add(recipe, ITEM_CODE, 0, strings[i],
                   lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    building_begin(program, recipe);
    cl_int status = CL_SUCCESS;
    cl_program real = DRIVER(context)->cl.clCreateProgramWithSource(REAL(context), count, strings,
                                                                    lengths, &status);
    return object_publish(call, real, status, out);
}

/* See CODE_SLACK. Without memory for a copy, the driver gets the original. */
static const void *padded(struct call *call, const void *code, size_t length)
{
    void *copy = call_alloc(call, length + CODE_SLACK, 1);
    return copy ? memcpy(copy, code, length) : code;
}

cl_int program_create_with_il(struct call *call, create_with_il_fn create, const void *il,
                              size_t length, cl_program *out)
{
    if (!il || !length)
        TRY(check_feature(call, context_limits(call->context), FEATURE_IL));
    REQUIRE(length, LIST_COUNT, CL_INVALID_VALUE, "length is 0");
    TRY(check_pointer(call, "il", il, length, OS_READ, CL_INVALID_VALUE));
    cl_program program = program_new(call, PROGRAM_IL, 0, NULL);
    if (!program)
        return CL_OUT_OF_HOST_MEMORY;
    struct recipe *recipe = recipe_new(REQUEST_IL, 0);
    recipe_add(recipe, ITEM_CODE, 0, il, length);
    building_begin(program, recipe);

    struct rehearsal rehearsal = {};
    cl_int status = building_load(call, &rehearsal, program, CL_INVALID_VALUE);
    cl_program real =
        status ? NULL : create(REAL(call->context), padded(call, il, length), length, &status);
    rehearsal_end(&rehearsal);
    return object_publish(call, real, status, out);
}

cl_int guard_clCreateProgramWithIL(struct call *call, cl_context context, const void *il,
                                   size_t length, cl_program *out)
{
    RESOLVE(CONTEXT, context);
    return program_create_with_il(call, DRIVER(context)->cl.clCreateProgramWithIL, il, length, out);
}

static cl_int check_binary(struct call *call, cl_uint index, const unsigned char *binary,
                           size_t length)
{
    REQUIRE(length, LIST_COUNT, CL_INVALID_VALUE, "lengths[%u] is 0", index);
    return check_pointer(call, call_format(call, "binaries[%u]", index), binary, length, OS_READ,
                         CL_INVALID_VALUE);
}

static struct recipe *recipe_of_binaries(cl_uint count, const cl_device_id *devices,
                                         const size_t *lengths, const unsigned char **binaries)
{
    struct recipe *recipe = recipe_new(REQUEST_BINARY, 0);
    uint64_t seen = 0; /* the helper has root devices in place of their parts */
    for (cl_uint i = 0; i < count; i++) {
        const uint64_t device = devices_mask(1, &devices[i]);
        if (device & ~seen)
            recipe_add(recipe, ITEM_CODE, device, binaries[i], lengths[i]);
        seen |= device;
    }
    return recipe;
}

cl_int guard_clCreateProgramWithBinary(struct call *call, cl_context context, cl_uint num_devices,
                                       const cl_device_id *device_list, const size_t *lengths,
                                       const unsigned char **binaries, cl_int *binary_status,
                                       cl_program *out)
{
    const cl_device_id *devices = NULL;
    RESOLVE(CONTEXT, context);
    TRY(resolve_devices(call, "device_list", num_devices, device_list, NULL, true, &devices));
    CHECK_INPUT(lengths, num_devices, CL_INVALID_VALUE);
    CHECK_INPUT(binaries, num_devices, CL_INVALID_VALUE);
    CHECK_OPTIONAL_OUTPUT(binary_status, num_devices, CL_INVALID_VALUE);
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < num_devices; i++) {
        const cl_int own = check_binary(call, i, binaries[i], lengths[i]);
        if (binary_status)
            binary_status[i] = own;
        status = own ? own : status;
    }
    TRY(status);
    cl_program program = program_new(call, PROGRAM_BINARY, num_devices, device_list);
    const unsigned char **copies = call_alloc(call, num_devices, sizeof *copies);
    if (!program || !copies)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < num_devices; i++)
        copies[i] = padded(call, binaries[i], lengths[i]);
    building_begin(program, recipe_of_binaries(num_devices, device_list, lengths, binaries));

    struct rehearsal rehearsal = {};
    status = building_load(call, &rehearsal, program, CL_INVALID_BINARY);
    for (cl_uint i = 0; binary_status && i < num_devices; i++)
        binary_status[i] = status;
    cl_program real =
        status ? NULL
               : DRIVER(context)->cl.clCreateProgramWithBinary(
                     REAL(context), num_devices, devices, lengths, copies, binary_status, &status);
    rehearsal_end(&rehearsal);
    return object_publish(call, real, status, out);
}

cl_int guard_clCreateProgramWithBuiltInKernels(struct call *call, cl_context context,
                                               cl_uint num_devices, const cl_device_id *device_list,
                                               const char *kernel_names, cl_program *out)
{
    const cl_device_id *devices = NULL;
    RESOLVE(CONTEXT, context);
    TRY(resolve_devices(call, "device_list", num_devices, device_list, NULL, true, &devices));
    TRY(check_string(call, "kernel_names", kernel_names, CL_INVALID_VALUE, NULL));
    if (!program_new(call, PROGRAM_BUILT_IN, num_devices, device_list))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    cl_program real = DRIVER(context)->cl.clCreateProgramWithBuiltInKernels(
        REAL(context), num_devices, devices, kernel_names, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clSetProgramSpecializationConstant(struct call *call, cl_program program,
                                                cl_uint spec_id, size_t spec_size,
                                                const void *spec_value)
{
    RESOLVE(PROGRAM, program);
    if (program->object.type != PROGRAM_IL)
        TRY(check_feature(call, context_limits(call->context), FEATURE_IL));
    CHECK(program->object.type == PROGRAM_IL, PROGRAM_WRONG_ORIGIN, CL_INVALID_PROGRAM,
          "program (%p) was not made from IL", (void *)program);
    TRY(check_pointer(call, "spec_value", spec_value, spec_size, OS_READ, CL_INVALID_VALUE));
    const cl_int status = DRIVER(program)->cl.clSetProgramSpecializationConstant(
        REAL(program), spec_id, spec_size, spec_value);
    if (status == CL_SUCCESS)
        building_add_constant(program, spec_id, spec_value, spec_size);
    return status;
}

/* The driver's list says whose binaries come in which order, and need not be the program's. */
static cl_int answer_devices(struct call *call, struct query *query, cl_program program)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    const struct device_list *ours = &program->details->devices;
    size_t size = 0;
    TRY(cl->clGetProgramInfo(REAL(program), CL_PROGRAM_DEVICES, 0, NULL, &size));
    cl_device_id *devices = call_alloc(call, size, 1);
    if (!devices)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(cl->clGetProgramInfo(REAL(program), CL_PROGRAM_DEVICES, size, devices, NULL));
    for (size_t i = 0; i < size / sizeof(cl_device_id); i++) {
        cl_device_id device = device_list_find(ours, devices[i]);
        if (!device)
            device = device_list_find(&call->context->details->devices, devices[i]);
        if (!device)
            TRY(device_adopt(call, ours->items[0]->details->platform, devices[i], &device));
        devices[i] = device;
    }
    return query_answer(call, query, devices, size);
}

/* For this query, param_value holds the addresses that the driver will write to. A NULL one skips
 * its device, but drivers crash on that, and on a program with no binary. */
static cl_int answer_binaries(struct call *call, struct query *query, cl_program program)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    size_t size = 0;
    TRY(cl->clGetProgramInfo(REAL(program), CL_PROGRAM_BINARY_SIZES, 0, NULL, &size));
    size_t *sizes = call_alloc(call, size, 1);
    if (!sizes)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(cl->clGetProgramInfo(REAL(program), CL_PROGRAM_BINARY_SIZES, size, sizes, NULL));
    REQUIRE(size <= query->size, OUTPUT_TOO_SMALL, CL_INVALID_VALUE,
            "param_value_size is %zu, but a pointer for each device takes %zu bytes", query->size,
            size);
    TRY(check_pointer(call, "param_value", query->value, size, OS_READ, CL_INVALID_VALUE));
    unsigned char **outputs = call_alloc(call, size, 1);
    if (!outputs)
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(outputs, query->value, size);
    bool wanted = false;
    for (size_t i = 0; i < size / sizeof *sizes; i++) {
        wanted |= outputs[i] && sizes[i];
        if (!outputs[i] && !(outputs[i] = call_alloc(call, sizes[i], 1)))
            return CL_OUT_OF_HOST_MEMORY;
        TRY(check_pointer(call, call_format(call, "param_value[%zu]", i), outputs[i], sizes[i],
                          OS_WRITE, CL_INVALID_VALUE));
    }
    TRY(query_check(call, &(struct query){.size_ret = query->size_ret}, 0));
    if (wanted)
        TRY(cl->clGetProgramInfo(REAL(program), CL_PROGRAM_BINARIES, size, outputs, NULL));
    if (query->size_ret)
        memcpy(query->size_ret, &size, sizeof size);
    return CL_SUCCESS;
}

/* The driver may still have the binaries of an earlier build, or compile in order to answer. */
static cl_int answer_no_binaries(struct call *call, struct query *query, cl_program program)
{
    const size_t size = program->details->devices.count * sizeof(size_t);
    void *zeros = call_alloc(call, size, 1);
    if (!zeros)
        return CL_OUT_OF_HOST_MEMORY;
    if (query->name == CL_PROGRAM_BINARIES) {
        TRY(query_check(call, query, size));
        query->value = NULL;
    }
    return query_answer(call, query, zeros, size);
}

cl_int guard_clGetProgramInfo(struct call *call, cl_program program, cl_program_info param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(PROGRAM, program);
    query_check_name(call, query, CL_PROGRAM_REFERENCE_COUNT,
                     CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT);
    const struct dispatch *cl = &DRIVER(program)->cl;
    if ((param_name == CL_PROGRAM_BINARY_SIZES || param_name == CL_PROGRAM_BINARIES) &&
        building_died(program, NULL))
        return answer_no_binaries(call, query, program);
    switch (param_name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        RETURN_REFERENCES(query, cl->clGetProgramInfo, program);
    case CL_PROGRAM_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case CL_PROGRAM_DEVICES:
        return answer_devices(call, query, program);
    case CL_PROGRAM_BINARIES:
        if (!param_value)
            break;
        return answer_binaries(call, query, program);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        TRY(check_executable(call, program));
        break;
    default:
        break;
    }
    QUERY_FORWARD(query, cl->clGetProgramInfo, REAL(program));
    return CL_SUCCESS;
}
