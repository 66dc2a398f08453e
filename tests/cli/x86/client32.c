/* A 32-bit process that loads the driver named by the variable DRIVER, as a loader does, and prints
 * its number of platforms. Built with DRIVER_LIBRARY, it is a 32-bit driver with one platform.
 * It needs the 32-bit C library, but not its headers or start files. */
#include <stddef.h>

typedef int (*get_platform_ids_fn)(unsigned num_entries, void **platforms, unsigned *num_platforms);
typedef void *(*get_function_fn)(const char *name);

#ifdef DRIVER_LIBRARY

static int get_platform_ids(unsigned, void **, unsigned *num_platforms)
{
    *num_platforms = 1;
    return 0;
}

// NOLINTNEXTLINE(misc-use-internal-linkage)
void *clGetExtensionFunctionAddress(const char *name)
{
    return __builtin_strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platform_ids : NULL;
}

#else

enum { DLOPEN_LAZY = 1 };
void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
char *getenv(const char *name);
[[noreturn]] void exit(int status);

// NOLINTNEXTLINE(misc-use-internal-linkage)
__attribute__((force_align_arg_pointer)) void run_client(void)
{
    void *library = dlopen(getenv("DRIVER"), DLOPEN_LAZY);
    const get_function_fn get_function =
        library ? (get_function_fn)dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    const get_platform_ids_fn get_platform_ids =
        get_function ? (get_platform_ids_fn)get_function("clIcdGetPlatformIDsKHR") : NULL;
    unsigned platform_count = 0;
    if (get_platform_ids)
        get_platform_ids(0, NULL, &platform_count);
    __builtin_printf("%u\n", platform_count);
    exit(0);
}

#endif
