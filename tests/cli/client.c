/* Lists the platforms, and says of each whether it is guarded. Given the word "mistake", it then
 * makes one; given "default", it names the platform of a context without properties. Built with
 * OPENS, it opens the library that CLIENT_OPENS names. */
#include "spec/opencl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPENS
#define CL(name) ((typeof(name) *)dlsym(dlopen(getenv("CLIENT_OPENS"), RTLD_NOW), #name))
#else
#define CL(name) name
#endif

static void print_default_platform(void)
{
    cl_device_id devices[8] = {};
    cl_platform_id platform = NULL;
    char name[256] = "";
    cl_context context = CL(clCreateContextFromType)(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    CL(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    CL(clGetDeviceInfo)(devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    if (platform)
        CL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    printf("default: %s\n", name);
    CL(clReleaseContext)(context);
}

int main(int argc, char **argv)
{
    cl_platform_id platforms[8];
    cl_uint count = 0;
    if (CL(clGetPlatformIDs)(8, platforms, &count) != CL_SUCCESS)
        return EXIT_FAILURE;
    for (cl_uint i = 0; i < count; i++) {
        char name[256] = "";
        CL(clGetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        const void *version =
            CL(clGetExtensionFunctionAddressForPlatform)(platforms[i], "clguard_version");
        printf("%s: %s\n", name, version ? "guarded" : "bare");
    }
    if (argc > 1 && strcmp(argv[1], "mistake") == 0)
        printf("got %d\n", CL(clGetDeviceIDs)(platforms[0], 0, 0, NULL, &count));
    if (argc > 1 && strcmp(argv[1], "default") == 0)
        print_default_platform();
    return EXIT_SUCCESS;
}
