/* Queries about built programs, in the helper. */
#include "helper/helper.h"

#include "os/process.h"

#include <stdlib.h>
#include <string.h>

static cl_uint count_arguments(cl_kernel kernel)
{
    cl_uint count = 0;
    opened.driver->cl.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    return count;
}

int32_t probe_kernel(cl_program program, const char *kernel_name)
{
    const struct dispatch *cl = &opened.driver->cl;
    cl_kernel kernel = cl->clCreateKernel(program, kernel_name, NULL);
    if (!kernel)
        return ANSWER_NOT_FOUND;
    const cl_uint count = count_arguments(kernel);
    for (cl_uint i = 0; i < count; i++)
        cl->clSetKernelArg(kernel, i, sizeof(cl_mem), NULL);
    cl->clReleaseKernel(kernel);
    return CL_SUCCESS;
}

static void inspect_kernel(cl_kernel kernel)
{
    const struct dispatch *cl = &opened.driver->cl;
    uint64_t value[32];
    const cl_uint count = count_arguments(kernel);
    for (cl_uint i = 0; i < count; i++) {
        cl_uint name = CL_KERNEL_ARG_ADDRESS_QUALIFIER;
        if (cl->clGetKernelArgInfo(kernel, i, name, sizeof(cl_uint), value, NULL) == CL_SUCCESS)
            while (++name <= CL_KERNEL_ARG_NAME)
                cl->clGetKernelArgInfo(kernel, i, name, sizeof value, value, NULL);
    }
    cl_device_id devices[ROSTER_LIMIT];
    const cl_uint device_count = devices_of(opened.devices, devices);
    for (cl_uint i = 0; i < device_count; i++) {
        cl->clGetKernelWorkGroupInfo(kernel, devices[i], CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                     sizeof value, value, NULL);
        cl->clGetKernelWorkGroupInfo(kernel, devices[i], CL_KERNEL_LOCAL_MEM_SIZE, sizeof value,
                                     value, NULL);
    }
}

int32_t inspect_kernels(cl_program program)
{
    const struct dispatch *cl = &opened.driver->cl;
    cl_uint count = 0;
    cl->clCreateKernelsInProgram(program, 0, NULL, &count);
    cl_kernel *kernels = calloc((size_t)count + 1, sizeof(cl_kernel));
    if (!kernels || (count && cl->clCreateKernelsInProgram(program, count, kernels, NULL))) {
        free(kernels);
        return ANSWER_NOT_FOUND;
    }
    for (cl_uint i = 0; i < count; i++) {
        inspect_kernel(kernels[i]);
        cl->clReleaseKernel(kernels[i]);
    }
    free(kernels);
    char names[400];
    cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
    return CL_SUCCESS;
}

void send_build_logs(cl_program program)
{
    const struct dispatch *cl = &opened.driver->cl;
    struct request logs = request_begin(REQUEST_FINISH, 0, 0);
    for (unsigned i = 0; i < opened.roster.count; i++) {
        cl_device_id device = opened.roster.devices[i];
        size_t size = 0;
        if (!(opened.devices >> i & 1) ||
            cl->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
            continue;
        char *log = calloc(size + 1, 1);
        if (log &&
            !cl->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) &&
            *log)
            request_add(&logs, ITEM_LOG, i, log, strlen(log));
        free(log);
    }
    os_helper_set_payload(logs.head, logs.size);
}
