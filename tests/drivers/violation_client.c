/* usage: violation_client [CASE]
 * Lists the cases, or runs one and prints "result: STATUS SPECIFIED_CODE REPORT". REPORT is the
 * rule of clguard's last report, "silent", or "unguarded". A case that does not apply prints
 * "skipped". */
#include "drivers/violation.h"

#include <clguard.h>

#include <stdio.h>

static struct violation {
    const char *name;
    cl_int (*run)(void);
    cl_int specified_code;
} cases[256];
static size_t case_count;

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_int status;
unsigned char pattern[BUFFER_SIZE];
unsigned char output[BUFFER_SIZE];
static cl_mem result_buffer;

void register_case(const char *name, cl_int (*run)(void), cl_int specified_code)
{
    cases[case_count++] = (struct violation){name, run, specified_code};
}

/* Skips the drivers' destructors, which the cases are not about. */
NORETURN static void exit_immediately(void)
{
    fflush(stdout);
    _Exit(EXIT_SUCCESS);
}

void skip_unless(bool condition)
{
    if (condition)
        return;
    puts("skipped");
    exit_immediately();
}

static void *require_object(void *handle)
{
    skip_unless(handle != NULL);
    return handle;
}

cl_ulong get_device_number(cl_device_info name)
{
    cl_ulong value = 0;
    size_t size = 0;
    if (clGetDeviceInfo(device, name, 0, NULL, &size) == CL_SUCCESS && size <= sizeof value)
        clGetDeviceInfo(device, name, size, &value, NULL);
    return value;
}

bool has_opencl_3(void)
{
    char version[1024] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL);
    return version_parse(version) >= 30;
}

cl_mem create_buffer(cl_mem_flags flags)
{
    return require_object(
        clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, BUFFER_SIZE, pattern, NULL));
}

cl_mem create_image(cl_mem_flags flags, const cl_image_desc *desc)
{
    skip_unless(get_device_number(CL_DEVICE_IMAGE_SUPPORT));
    return require_object(
        clCreateImage(context, flags | CL_MEM_COPY_HOST_PTR, RGBA8, desc, pattern, NULL));
}

cl_program create_program(const char *source)
{
    return require_object(clCreateProgramWithSource(context, 1, &source, NULL, NULL));
}

cl_program build_program(const char *source)
{
    cl_program program = create_program(source);
    skip_unless(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    return program;
}

cl_kernel create_kernel(const char *source)
{
    cl_kernel kernel = require_object(clCreateKernel(build_program(source), "k", NULL));
    if (!result_buffer)
        result_buffer = create_buffer(0);
    skip_unless(clSetKernelArg(kernel, 0, sizeof(cl_mem), &result_buffer) == CL_SUCCESS);
    return kernel;
}

cl_event create_user_event(void)
{
    return require_object(clCreateUserEvent(context, NULL));
}

void *allocate_svm(void)
{
    skip_unless(get_device_number(CL_DEVICE_SVM_CAPABILITIES));
    return require_object(clSVMAlloc(context, CL_MEM_READ_WRITE, BUFFER_SIZE, 0));
}

cl_int verify_bytes(const void *actual, const void *expected, size_t size)
{
    /* Intel's GPU driver has this variable when it runs without hardware. */
    const bool executes_commands = !getenv("SetCommandStreamReceiver");
    return executes_commands && memcmp(actual, expected, size) != 0 ? WRONG_RESULT : CL_SUCCESS;
}

cl_int verify_buffer(cl_mem buffer, const void *expected, size_t size)
{
    unsigned char actual[BUFFER_SIZE] = {};
    RETURN_IF_ERROR(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, actual, NO_EVENTS));
    return verify_bytes(actual, expected, size);
}

cl_int verify_new_buffer(cl_mem buffer)
{
    RETURN_IF_ERROR(status);
    cl_mem copy = create_buffer(0);
    RETURN_IF_ERROR(clEnqueueCopyBuffer(queue, copy, buffer, 4, 0, 64, NO_EVENTS));
    RETURN_IF_ERROR(clEnqueueCopyBuffer(queue, buffer, copy, 0, 0, 64, NO_EVENTS));
    return verify_buffer(copy, pattern + 4, 64);
}

cl_int verify_new_image(cl_mem image)
{
    const size_t *region = SIZES(IMAGE_SIZE, IMAGE_SIZE, 1);
    RETURN_IF_ERROR(status);
    RETURN_IF_ERROR(
        clEnqueueWriteImage(queue, image, CL_TRUE, ORIGIN, region, 0, 0, pattern, NO_EVENTS));
    RETURN_IF_ERROR(
        clEnqueueReadImage(queue, image, CL_TRUE, ORIGIN, region, 0, 0, output, NO_EVENTS));
    return verify_bytes(output, pattern, (size_t)ROW_SIZE * IMAGE_SIZE);
}

cl_int verify_launch(cl_kernel kernel, size_t global_size, const size_t *local_size,
                     cl_int expected)
{
    RETURN_IF_ERROR(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, local_size, NO_EVENTS));
    return verify_buffer(result_buffer, &expected, sizeof expected);
}

static const char *get_last_rule(void)
{
    const clguard_last_report_fn get_report =
        (clguard_last_report_fn)clGetExtensionFunctionAddressForPlatform(platform,
                                                                         "clguard_last_report");
    return !get_report ? "unguarded" : get_report() ? get_report()->rule : "silent";
}

static int run_case(const struct violation *violation)
{
    for (size_t i = 0; i < BUFFER_SIZE; i++)
        pattern[i] = (unsigned char)(i % 251 + 1);
    RETURN_IF_ERROR(clGetPlatformIDs(1, &platform, NULL));
    RETURN_IF_ERROR(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    RETURN_IF_ERROR(STATUS_OF(context = clCreateContext(NULL, 1, &device, NULL, NULL, &status)));
    RETURN_IF_ERROR(STATUS_OF(queue = clCreateCommandQueue(context, device, 0, &status)));
    const cl_int result = violation->run();
    /* A driver that is unusable afterwards counts as crashed. */
    RETURN_IF_ERROR(clFinish(queue));
    RETURN_IF_ERROR(STATUS_OF(clCreateBuffer(context, 0, 64, NULL, &status)));
    printf("result: %d %d %s\n", result, violation->specified_code, get_last_rule());
    exit_immediately();
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < case_count; i++) {
        if (argc == 1)
            puts(cases[i].name);
        else if (strcmp(argv[1], cases[i].name) == 0)
            return run_case(&cases[i]);
    }
    return argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
