#include "api/signature.h"

#include "api/alias.h"
#include "api/building.h"
#include "api/program.h"
#include "driver/quirks.h"
#include "isolate/digest.h"

#include <stdlib.h>
#include <string.h>

/* The size of a scalar or vector type that OpenCL C defines, or 0. */
static uint32_t value_size(const char *type)
{
    static const struct {
        const char *name;
        uint32_t size;
    } scalars[] = {{"char", 1}, {"short", 2}, {"int", 4},   {"long", 8},
                   {"half", 2}, {"float", 4}, {"double", 8}};
    static const struct {
        const char *name;
        uint32_t count;
    } widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};
    const size_t prefix = strncmp(type, "unsigned ", 9) == 0 ? 9 : type[0] == 'u';
    for (size_t i = 0; i < (prefix ? 4 : COUNT(scalars)); i++) {
        const size_t length = strlen(scalars[i].name);
        if (strncmp(type + prefix, scalars[i].name, length) != 0)
            continue;
        for (size_t j = 0; j < COUNT(widths); j++)
            if (strcmp(type + prefix + length, widths[j].name) == 0)
                return scalars[i].size * widths[j].count;
    }
    return 0;
}

/* For a type that has a value_size. */
static enum value_layout get_value_layout(const char *type)
{
    const char *width = type + strcspn(type, "0123456789");
    if (*width)
        return *width == '3' ? LAYOUT_VECTOR_OF_3 : LAYOUT_OTHER;
    return list_has_word("half float double", type) ? LAYOUT_OTHER : LAYOUT_INTEGER;
}

static cl_mem_object_type image_type(const char *type)
{
    static const struct {
        const char *name;
        cl_mem_object_type type;
    } types[] = {
        {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
        {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
        {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
        {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D},
        {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
    };
    for (size_t i = 0; i < COUNT(types); i++)
        if (list_has_word(type, types[i].name))
            return types[i].type;
    return 0;
}

struct declaration {
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
    cl_kernel_arg_type_qualifier qualifiers;
    char type[256];
    char name[64];
};

/* The typedefs of a program's last build. */
struct alias_table {
    struct attachment attachment;
    size_t count;
    struct alias aliases[];
};

static struct alias_table *create_alias_table(cl_program program)
{
    cl_device_id device = program->details->devices.items[0];
    char *source = program_text(program, NULL, CL_PROGRAM_SOURCE);
    char *options = program_text(program, device, CL_PROGRAM_BUILD_OPTIONS);
    size_t count = 0;
    struct alias *aliases = source && options ? alias_parse_source(source, options, &count) : NULL;
    struct alias_table *table = program_attach(program, sizeof *table + count * sizeof *aliases);
    if (table && aliases) {
        table->count = count;
        memcpy(table->aliases, aliases, count * sizeof *aliases);
    }
    free(aliases);
    free(source);
    free(options);
    return table;
}

/* Returns the type that `type` is an alias of, or `type` if that is not certain. */
static const char *resolve_alias(cl_program program, const char *type)
{
    struct program_details *details = program->details;
    /* Each device may have been given other options. */
    if (program->object.type != PROGRAM_SOURCE || details->devices.count != 1)
        return type;
    const struct alias_table *table = details->aliases;
    if (!table)
        table = details->aliases = create_alias_table(program);
    const char *resolved = table ? alias_find_type(table->aliases, table->count, type) : NULL;
    return resolved ? resolved : type;
}

/* OpenCL C 1.x, which is the default, lets the source define a queue_t of its own. */
static bool has_builtin_queue_type(cl_program program)
{
    char *options =
        program_text(program, program->details->devices.items[0], CL_PROGRAM_BUILD_OPTIONS);
    const bool is_builtin =
        options && strstr(options, "-cl-std=CL") && !strstr(options, "-cl-std=CL1");
    free(options);
    return is_builtin;
}

/* The kind that the type's name and the qualifiers state together. Binaries without argument
 * metadata make drivers report defaults: Intel's GPU driver an invented or empty name, the global
 * address space and any access qualifier; AMD's an empty name and the private address space. So
 * neither qualifier decides alone, and the access qualifier never does. */
static enum parameter_kind classify(cl_program program, const struct declaration *declared,
                                    const char *type)
{
    const bool is_private = declared->space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (declared->qualifiers & CL_KERNEL_ARG_TYPE_PIPE)
        return PARAMETER_PIPE;
    if (strcmp(type, "sampler_t") == 0)
        return PARAMETER_SAMPLER;
    if (strcmp(type, "queue_t") == 0 && has_builtin_queue_type(program))
        return PARAMETER_QUEUE;
    if (declared->space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return PARAMETER_LOCAL;
    if (strchr(type, '*'))
        return is_private ? PARAMETER_UNKNOWN : PARAMETER_POINTER;
    if (image_type(type))
        return PARAMETER_IMAGE;
    if (!is_private || !*type)
        return PARAMETER_UNKNOWN;
    return value_size(type) ? PARAMETER_VALUE : PARAMETER_ALIAS;
}

static const char *qualifier_text(const struct declaration *declared, enum parameter_kind kind)
{
    if (kind == PARAMETER_IMAGE || kind == PARAMETER_PIPE)
        return declared->access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? "read_only "
               : declared->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only "
                                                                     : "read_write ";
    return declared->space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? "global "
           : declared->space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
           : declared->space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? "local "
                                                               : "";
}

/* Leaves `parameter` unchanged if the driver has no argument information. */
static void ask_parameter(cl_program program, cl_kernel real, cl_uint index,
                          struct parameter *parameter)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    struct declaration declared = {.access = CL_KERNEL_ARG_ACCESS_NONE};
    if (cl->clGetKernelArgInfo(real, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof declared.space,
                               &declared.space, NULL) ||
        declared.space < CL_KERNEL_ARG_ADDRESS_GLOBAL ||
        declared.space > CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return;
    cl->clGetKernelArgInfo(real, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof declared.access,
                           &declared.access, NULL);
    cl->clGetKernelArgInfo(real, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof declared.qualifiers,
                           &declared.qualifiers, NULL);
    cl->clGetKernelArgInfo(real, index, CL_KERNEL_ARG_TYPE_NAME, sizeof declared.type - 1,
                           declared.type, NULL);
    cl->clGetKernelArgInfo(real, index, CL_KERNEL_ARG_NAME, sizeof declared.name - 1, declared.name,
                           NULL);
    const char *type = declared.type;
    parameter->kind = classify(program, &declared, type);
    if (parameter->kind == PARAMETER_ALIAS || parameter->kind == PARAMETER_UNKNOWN) {
        type = resolve_alias(program, type);
        parameter->kind = classify(program, &declared, type);
    }
    parameter->size = parameter->kind == PARAMETER_VALUE ? value_size(type) : 0;
    parameter->layout = get_value_layout(type);
    parameter->access = declared.access;
    const bool may_be_default = program->object.type != PROGRAM_SOURCE &&
                                strcmp(type, "image2d_t") == 0 &&
                                driver_has_quirk(DRIVER(program), QUIRK_IMAGE_TYPE_DEFAULTS_TO_2D);
    parameter->image_type = may_be_default ? 0 : image_type(type);
    snprintf(parameter->text, sizeof parameter->text, "%s%s%.32s %.30s",
             qualifier_text(&declared, parameter->kind),
             parameter->kind == PARAMETER_PIPE ? "pipe " : "", declared.type, declared.name);
}

/* Without a signature: only a pointer parameter takes NULL as its value. */
static void probe(cl_program program, struct signature *signature)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    cl_kernel scratch = cl->clCreateKernel(REAL(program), signature->name, &(cl_int){0});
    if (!scratch)
        return;
    for (cl_uint i = 0; i < signature->count; i++) {
        struct parameter *parameter = &signature->parameters[i];
        if (parameter->kind != PARAMETER_UNKNOWN)
            continue;
        const cl_int status = cl->clSetKernelArg(scratch, i, sizeof(cl_mem), NULL);
        parameter->kind = status == CL_SUCCESS || status == CL_INVALID_MEM_OBJECT
                              ? PARAMETER_ANY_POINTER
                          : status == CL_INVALID_SAMPLER ? PARAMETER_SAMPLER
                                                         : PARAMETER_NO_POINTER;
    }
    cl->clReleaseKernel(scratch);
}

/* Some drivers crash on the probe, so it is rehearsed unless the driver is known to survive. */
static void probe_safely(cl_program program, struct signature *signature)
{
    struct rehearsal rehearsal = {};
    if (driver_has_quirk(DRIVER(program), QUIRK_SURVIVES_NULL_ARG_PROBE) ||
        building_rehearse_queries(&rehearsal, program, signature->name) == VERDICT_SURVIVED)
        probe(program, signature);
    rehearsal_end(&rehearsal);
}

static void ask_needs(cl_program program, cl_kernel real, struct signature *signature)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    /* Each device may have been given other source. */
    if (program->details->devices.count != 1)
        return;
    cl_device_id device = REAL(program->details->devices.items[0]);
    cl->clGetKernelWorkGroupInfo(real, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof signature->required_group, signature->required_group, NULL);
    cl->clGetKernelWorkGroupInfo(real, device, CL_KERNEL_LOCAL_MEM_SIZE,
                                 sizeof signature->local_memory, &signature->local_memory, NULL);
}

bool signature_may_query(cl_program program)
{
    struct program_details *details = program->details;
    if (program->object.type == PROGRAM_SOURCE &&
        (details->added_option || details->has_arg_info_option))
        return true;
    if (details->query_verdict == VERDICT_NONE) {
        struct rehearsal rehearsal = {};
        enum verdict_state state = building_rehearse_queries(&rehearsal, program, NULL);
        rehearsal_end(&rehearsal);
        if (state == VERDICT_NONE)
            state = driver_has_quirk(DRIVER(program), QUIRK_ARG_INFO_CRASHES_WITHOUT_METADATA)
                        ? VERDICT_FAILED
                        : VERDICT_SURVIVED;
        details->query_verdict = (int)state;
    }
    return details->query_verdict == VERDICT_SURVIVED;
}

static cl_int learn(cl_program program, cl_kernel real, const char *name, struct signature **out)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    cl_uint count = 0;
    TRY(cl->clGetKernelInfo(real, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    const size_t size = sizeof **out + count * sizeof(struct parameter);
    struct signature *signature = program_attach(program, size + strlen(name) + 1);
    if (!signature)
        return CL_OUT_OF_HOST_MEMORY;
    signature->name = memcpy((char *)signature + size, name, strlen(name) + 1);
    signature->count = count;
    const bool may_query = signature_may_query(program);
    bool complete = true;
    for (cl_uint i = 0; i < count; i++) {
        signature->parameters[i].kind = PARAMETER_UNKNOWN;
        if (may_query)
            ask_parameter(program, real, i, &signature->parameters[i]);
        complete &= signature->parameters[i].kind != PARAMETER_UNKNOWN;
    }
    if (!complete)
        probe_safely(program, signature);
    if (may_query)
        ask_needs(program, real, signature);
    *out = signature;
    return CL_SUCCESS;
}

/* Returns the link to the signature of `name`, or the empty link where it belongs. The bits of the
 * name's hash select the path. The caller holds the program's lock. */
static struct signature **find_link(struct program_details *details, const char *name)
{
    struct signature **link = &details->signatures;
    for (uint64_t hash = digest_text(0, name); *link && strcmp((*link)->name, name) != 0;
         hash >>= 1)
        link = &(*link)->children[hash & 1];
    return link;
}

cl_int signature_find(cl_program program, cl_kernel real, const char *name,
                      const struct signature **out)
{
    struct program_details *details = program->details;
    os_lock(&details->lock);
    struct signature *signature = *find_link(details, name);
    os_unlock(&details->lock);
    if (!signature) {
        TRY(learn(program, real, name, &signature));
        os_lock(&details->lock);
        struct signature **link = find_link(details, name);
        if (!*link)
            *link = signature;
        os_unlock(&details->lock);
    }
    *out = signature;
    return CL_SUCCESS;
}

void signature_reset_program(cl_program program)
{
    struct program_details *details = program->details;
    os_lock(&details->lock);
    details->signatures = NULL;
    details->aliases = NULL;
    details->query_verdict = VERDICT_NONE;
    os_unlock(&details->lock);
}
