#include "api/option.h"

#include "api/building.h"
#include "api/program.h"
#include "driver/quirks.h"
#include "isolate/includes.h"

#include <stdlib.h>
#include <string.h>

#define OPTION "-cl-kernel-arg-info"

cl_int option_add(cl_program program, bool compiles_only, const char **options)
{
    struct program_details *details = program->details;
    const char *given = *options ? *options : "";
    const bool may_spoil =
        compiles_only && driver_has_quirk(DRIVER(program), QUIRK_ARG_INFO_OPTION_FAILS_IN_LINK);
    details->has_arg_info_option = list_has_word(given, OPTION);
    if (may_spoil || DRIVER(program)->version < 12 || details->has_arg_info_option) {
        details->added_option = false;
        return CL_SUCCESS;
    }
    const size_t size = sizeof OPTION + strlen(given) + 1;
    struct attachment *kept = program_attach(program, sizeof *kept + size);
    if (!kept)
        return CL_OUT_OF_HOST_MEMORY;
    char *both = (char *)(kept + 1);
    snprintf(both, size, OPTION "%s%s", *given ? " " : "", given);
    details->own_options = *options ? both + strlen(OPTION) : NULL;
    details->tried_own = false;
    details->added_option = true;
    *options = both;
    return CL_SUCCESS;
}

/* A compiler that objects to the source says so, and would only say it again. */
static bool failed_without_blaming_source(cl_program program, cl_device_id device)
{
    cl_build_status status = CL_BUILD_SUCCESS;
    DRIVER(program)->cl.clGetProgramBuildInfo(REAL(program), REAL(device), CL_PROGRAM_BUILD_STATUS,
                                              sizeof status, &status, NULL);
    if (status != CL_BUILD_ERROR)
        return false;
    char *log = program_text(program, device, CL_PROGRAM_BUILD_LOG);
    const bool blames_source = log && strstr(log, "error:");
    free(log);
    return !blames_source;
}

bool option_may_be_at_fault(cl_program program, cl_int status)
{
    const struct program_details *details = program->details;
    bool may = status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS;
    for (cl_uint i = 0; i < details->devices.count && !may; i++)
        may = failed_without_blaming_source(program, details->devices.items[i]);
    return may;
}

cl_int option_answer(struct call *call, struct query *query, cl_program program,
                     cl_device_id device)
{
    char *options = program_text(program, device, CL_PROGRAM_BUILD_OPTIONS);
    if (!options) {
        TRY(DRIVER(program)->cl.clGetProgramBuildInfo(REAL(program), REAL(device), query->name, 0,
                                                      NULL, &(size_t){0}));
        return CL_OUT_OF_HOST_MEMORY;
    }
    char *ours = strstr(options, OPTION);
    if (ours) {
        const char *rest = ours + strlen(OPTION);
        rest += *rest == ' ';
        memmove(ours, rest, strlen(rest) + 1);
    }
    const cl_int status = query_answer(call, query, options, strlen(options) + 1);
    free(options);
    return status;
}

static unsigned query_bit(cl_kernel_arg_info name)
{
    return 1U << (name - CL_KERNEL_ARG_ADDRESS_QUALIFIER);
}

/* Builds `source` with the program's own options, and returns a bit for each query that the driver
 * then answers. If the build fails, nothing counts as withheld. */
static unsigned test_arg_info_queries(cl_program program, const char *source)
{
    const struct dispatch *cl = &DRIVER(program)->cl;
    cl_device_id device = REAL(program->details->devices.items[0]);
    cl_program tiny = cl->clCreateProgramWithSource(REAL(program->object.context), 1, &source, NULL,
                                                    &(cl_int){0});
    if (!tiny)
        return ~0U;
    cl_kernel kernel =
        cl->clBuildProgram(tiny, 1, &device, program->details->own_options, NULL, NULL)
            ? NULL
            : cl->clCreateKernel(tiny, "clguard_k", &(cl_int){0});
    unsigned answered = ~0U;
    for (cl_uint name = CL_KERNEL_ARG_ADDRESS_QUALIFIER; kernel && name <= CL_KERNEL_ARG_NAME;
         name++)
        if (cl->clGetKernelArgInfo(kernel, 0, name, 0, NULL, &(size_t){0}) ==
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
            answered &= ~query_bit(name);
    if (kernel)
        cl->clReleaseKernel(kernel);
    cl->clReleaseProgram(tiny);
    return answered;
}

static unsigned queries_volunteered(cl_program program)
{
    const char *source = "__kernel void clguard_k(__global int *clguard_p) { *clguard_p = 0; }";
    const char *options = program->details->own_options;
    /* A file that the options name may be a pipe, which the application's build has emptied. */
    if (options && options_read_files(options))
        return ~0U;
    struct rehearsal rehearsal = {};
    const unsigned answered = building_try_source(&rehearsal, program, source, options)
                                  ? test_arg_info_queries(program, source)
                                  : ~0U;
    rehearsal_end(&rehearsal);
    return answered;
}

bool option_withholds(cl_program program, cl_kernel_arg_info name)
{
    struct program_details *details = program->details;
    if (!details->added_option || program->object.type != PROGRAM_SOURCE ||
        name < CL_KERNEL_ARG_ADDRESS_QUALIFIER || name > CL_KERNEL_ARG_NAME)
        return false;
    atomic_uint *volunteered = &details->devices.items[0]->details->volunteered;
    if (!(*volunteered & query_bit(name)) && !details->tried_own) {
        *volunteered |= queries_volunteered(program);
        details->tried_own = true;
    }
    return !(*volunteered & query_bit(name));
}
