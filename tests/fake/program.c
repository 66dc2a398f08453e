/* Programs. A binary is a short header and the source; IL is any four bytes and the source. */
#include "fake/internal.h"

static const char binary_magic[] = "FAKE";
enum { MAGIC_SIZE = sizeof binary_magic - 1, HEADER_SIZE = MAGIC_SIZE + 1 };

static void clear_program(void *object)
{
    cl_program program = object;
    signatures_free(program);
    free(program->text);
    free(program->options);
}

static void append_text(char **text, const void *more, size_t size)
{
    size_t length = *text ? strlen(*text) : 0;
    char *longer = allocate(length + size + 1);
    move(longer, *text, length);
    move(longer + length, more, size);
    free(*text);
    *text = longer;
}

static cl_program program_new(cl_context context, enum origin origin, const void *text, size_t size)
{
    cl_program program = object_new(A_PROGRAM, sizeof *program, context);
    program->object.clear = clear_program;
    program->origin = origin;
    program->status = CL_BUILD_NONE;
    append_text(&program->text, text, size);
    append_text(&program->options, "", 0);
    return program;
}

BEHAVIOUR(clCreateProgramWithSource)
{
    REQUIRE(a->count && a->strings, CL_INVALID_VALUE);
    cl_program program = a->made = program_new(a->context, FROM_SOURCE, "", 0);
    for (cl_uint i = 0; i < a->count; i++)
        append_text(&program->text, a->strings[i],
                    a->lengths && a->lengths[i] ? a->lengths[i] : strlen(a->strings[i]));
    return CL_SUCCESS;
}

BEHAVIOUR(clCreateProgramWithBinary)
{
    cl_int status = CL_SUCCESS;
    REQUIRE(a->num_devices && a->lengths && a->binaries, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < a->num_devices; i++) {
        touch(a->binaries[i], a->lengths[i]);
        bool good =
            a->lengths[i] >= HEADER_SIZE && memcmp(a->binaries[i], binary_magic, MAGIC_SIZE) == 0;
        if (!good)
            status = CL_INVALID_BINARY;
        if (a->binary_status)
            a->binary_status[i] = good ? CL_SUCCESS : CL_INVALID_BINARY;
    }
    TRY(status);
    cl_program program = a->made = program_new(
        a->context, FROM_BINARY, a->binaries[0] + HEADER_SIZE, a->lengths[0] - HEADER_SIZE);
    program->binary_type = a->binaries[0][MAGIC_SIZE] & 7U;
    return CL_SUCCESS;
}

BEHAVIOUR(clCreateProgramWithIL)
{
    REQUIRE(a->il && a->length, CL_INVALID_VALUE);
    if (a->length < MAGIC_SIZE)
        return CL_INVALID_VALUE;
    a->made =
        program_new(a->context, FROM_IL, (const char *)a->il + MAGIC_SIZE, a->length - MAGIC_SIZE);
    return CL_SUCCESS;
}

/* `#error` fails the build, and `#pragma fake ACTION` does what a script's action does. */
static cl_int translate(cl_program program, const char *options, cl_program_binary_type type,
                        cl_int failure)
{
    static const char pragma[] = "#pragma fake ";
    REQUIRE(program->attached == 0, CL_INVALID_OPERATION);
    program->options[0] = '\0';
    if (options)
        append_text(&program->options, options, strlen(options));
    const char *action = strstr(program->text, pragma);
    if (action) {
        struct fault fault = fault_parse(action + strlen(pragma));
        TRY(fault_strike(&fault, "the compiler"));
    }
    action = program_wants_arg_info(program) ? strstr(program->text, "#pragma arg_info ") : NULL;
    if (action && (script.profile != PROFILE_NVIDIA || type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)) {
        struct fault fault = fault_parse(strchr(action, 'o') + 2);
        program->status = CL_BUILD_ERROR;
        TRY(fault_strike(&fault, "the compiler"));
    }
    if (strstr(program->text, "#error")) {
        program->status = CL_BUILD_ERROR;
        program->binary_type = CL_PROGRAM_BINARY_TYPE_NONE;
        return failure;
    }
    signatures_parse(program);
    program->status = CL_BUILD_SUCCESS;
    program->binary_type = type;
    return CL_SUCCESS;
}

static void run_notify(const struct callback *callback)
{
    ((program_notify_fn)callback->function)(callback->subject, callback->data);
}

static cl_int notify(cl_int status, cl_program program, program_notify_fn function, void *data)
{
    if (function) {
        struct callback callback = CALLBACK_OF(run_notify, function, program, data);
        callback.held = object_retain(program);
        callback_defer(callback);
    }
    return status;
}

BEHAVIOUR(clCreateProgramWithBuiltInKernels)
{
    static const char source[] = "kernel void built_in(global int *data) {}";
    if (strcmp(a->kernel_names, "built_in") != 0)
        return CL_INVALID_VALUE;
    a->made = program_new(a->context, FROM_BUILT_INS, source, strlen(source));
    return translate(a->made, NULL, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_INVALID_VALUE);
}

BEHAVIOUR(clBuildProgram)
{
    cl_int status = translate(a->program, a->options, CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                              CL_BUILD_PROGRAM_FAILURE);
    return notify(status, a->program, a->pfn_notify, a->user_data);
}

BEHAVIOUR(clCompileProgram)
{
    for (cl_uint i = 0; i < a->num_input_headers; i++)
        touch(a->header_include_names[i], strlen(a->header_include_names[i]));
    cl_int status = translate(a->program, a->options, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                              CL_COMPILE_PROGRAM_FAILURE);
    return notify(status, a->program, a->pfn_notify, a->user_data);
}

BEHAVIOUR(clLinkProgram)
{
    REQUIRE(a->num_input_programs > 0, CL_INVALID_VALUE);
    cl_program program = a->made = program_new(a->context, FROM_LINK, "", 0);
    for (cl_uint i = 0; i < a->num_input_programs; i++) {
        cl_program input = a->input_programs[i];
        append_text(&program->text, input->text, strlen(input->text));
        program->inherits_arg_info |= program_wants_arg_info(input);
    }
    bool library = a->options && list_has_word(a->options, "-create-library");
    cl_int status =
        translate(program, a->options,
                  library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                  CL_LINK_PROGRAM_FAILURE);
    return notify(status, program, a->pfn_notify, a->user_data);
}

bool program_wants_arg_info(cl_program program)
{
    return program->inherits_arg_info || list_has_word(program->options, "-cl-kernel-arg-info");
}

BEHAVIOUR(clSetProgramReleaseCallback)
{
    REQUIRE(a->pfn_notify != NULL, CL_INVALID_VALUE);
    callback_push(&a->program->object.destructors,
                  CALLBACK_OF(run_notify, a->pfn_notify, a->program, a->user_data));
    return CL_SUCCESS;
}

BEHAVIOUR(clSetProgramSpecializationConstant)
{
    touch(a->spec_value, a->spec_size);
    return CL_SUCCESS;
}

static cl_int answer_binaries(const struct args_clGetProgramInfo *a)
{
    cl_program program = a->program;
    size_t count = program->object.context->device_count;
    size_t size = program->binary_type ? HEADER_SIZE + strlen(program->text) : 0;
    if (a->param_value && a->param_value_size < count * sizeof size)
        return CL_INVALID_VALUE;
    for (size_t i = 0; a->param_value && i < count; i++) {
        if (a->param_name == CL_PROGRAM_BINARY_SIZES) {
            memcpy((char *)a->param_value + i * sizeof size, &size, sizeof size);
            continue;
        }
        char *binary = slot_get(a->param_value, i);
        if (binary && size) {
            move(binary, binary_magic, MAGIC_SIZE);
            binary[MAGIC_SIZE] = (char)('0' + program->binary_type);
            move(binary + HEADER_SIZE, program->text, size - HEADER_SIZE);
        }
    }
    if (a->param_value_size_ret)
        *a->param_value_size_ret = count * sizeof size;
    return CL_SUCCESS;
}

static cl_int answer_kernels(const struct args_clGetProgramInfo *a)
{
    if (script.version < 12)
        return CL_INVALID_VALUE;
    if (a->program->binary_type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    if (a->param_name == CL_PROGRAM_NUM_KERNELS)
        return ANSWER(size_t, a->program->kernel_count);
    char *names = allocate(1);
    for (cl_uint i = 0; i < a->program->kernel_count; i++) {
        append_text(&names, ";", i > 0);
        append_text(&names, a->program->kernels[i].name, strlen(a->program->kernels[i].name));
    }
    cl_int status = ANSWER_TEXT(names);
    free(names);
    return status;
}

BEHAVIOUR(clGetProgramInfo)
{
    cl_context context = a->program->object.context;
    switch (a->param_name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ANSWER(cl_uint, a->program->object.references);
    case CL_PROGRAM_CONTEXT:
        return ANSWER(void *, context);
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(cl_uint, context->device_count);
    case CL_PROGRAM_DEVICES:
        return answer(QUERY, context->devices, context->device_count * sizeof(void *));
    case CL_PROGRAM_SOURCE:
        return ANSWER_TEXT(a->program->origin == FROM_SOURCE ? a->program->text : "");
    case CL_PROGRAM_IL:
        return answer(QUERY, a->program->text,
                      a->program->origin == FROM_IL ? strlen(a->program->text) : 0);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return answer_binaries(a);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        return answer_kernels(a);
    default:
        return CL_INVALID_VALUE;
    }
}

BEHAVIOUR(clGetProgramBuildInfo)
{
    switch (a->param_name) {
    case CL_PROGRAM_BUILD_STATUS:
        return ANSWER(cl_build_status, a->program->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return ANSWER_TEXT(a->program->options);
    case CL_PROGRAM_BUILD_LOG:
        return ANSWER_TEXT(a->program->status == CL_BUILD_ERROR &&
                                   strstr(a->program->text, "#error")
                               ? "error: #error"
                               : "");
    case CL_PROGRAM_BINARY_TYPE:
        return script.version < 12 ? CL_INVALID_VALUE : ANSWER(cl_uint, a->program->binary_type);
    default:
        return CL_INVALID_VALUE;
    }
}
