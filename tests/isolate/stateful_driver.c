/* Fake B, with the side effects of a real driver. Each variable enables one:
 *
 * DRIVER_THREADS=N    starts N threads when it lists its platform, and aborts if it cannot
 * DRIVER_ASYNC        a build or compilation with a pfn_notify stays in progress; one without hangs
 * DRIVER_CACHE=DIR    only the first build, compilation and link get a build log
 * DRIVER_FILES=DIR    each build or compilation creates a file, which lasts as long as its program
 * DRIVER_INCLUDE=PATH each build reads the file, and fails unless it starts with "#define"
 * DRIVER_LLVM_CLASH   a build crashes if the process has a global LLVM
 * DRIVER_EXIT_CLASH   an exit handler crashes if the process has a global LLVM
 *
 * The build option -Dstack uses 1 MiB of stack, -Dstatus appends /proc/self/status to
 * TEST_SCRATCH/status, and -Dexhaust=RESOURCE aborts when the helper has used that up. */
#include "fake/fake.h"
#include "support/system.h"
#include "test_paths.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct fake *fake;
static const char *last_compiled_call; /* NULL after a cache hit */

static void *sleep_forever([[maybe_unused]] void *unused)
{
    for (;;)
        pause();
    return NULL;
}

static void start_threads(long count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    for (long i = 0; i < count; i++)
        if (pthread_create(&(pthread_t){0}, &attributes, sleep_forever, NULL) != 0)
            abort();
    pthread_attr_destroy(&attributes);
}

static bool create_file(const char *directory, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file >= 0 && close(file) == 0;
}

static void update_program_file(const void *program, bool exists)
{
    const char *directory = getenv("DRIVER_FILES");
    if (!directory)
        return;
    char name[64], path[PATH_MAX];
    snprintf(name, sizeof name, "%d-%p", (int)getpid(), program);
    snprintf(path, sizeof path, "%s/%s", directory, name);
    if (exists)
        create_file(directory, name);
    else
        unlink(path);
}

static NOINLINE void use_stack(void)
{
    volatile char frame[1 << 20];
    for (size_t i = sizeof frame; i; i -= 1024)
        frame[i - 1] = 0;
}

static void append_status(void)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/status", getenv("TEST_SCRATCH"));
    FILE *input = fopen("/proc/self/status", "re"), *output = fopen(text, "ae");
    if (!input || !output)
        abort();
    while (fgets(text, sizeof text, input))
        fputs(text, output);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    fprintf(output, "Descriptors:\t%lu\n", (unsigned long)limit.rlim_cur);
    fclose(input);
    fclose(output);
}

static void exhaust_in_helper(const char *resource)
{
    if (!getenv("CLGUARD_REHEARSE")) /* which only the helper sets */
        return;
    if (strcmp(resource, "tasks") == 0)
        start_threads(LONG_MAX);
    setrlimit(strcmp(resource, "memory") == 0 ? RLIMIT_AS : RLIMIT_NOFILE, &(struct rlimit){3, 3});
    abort();
}

static void apply_options(const char *options)
{
    static const char exhaust[] = "-Dexhaust=";
    if (strstr(options, "-Dstack"))
        use_stack();
    if (strstr(options, "-Dstatus"))
        append_status();
    if (strstr(options, exhaust))
        exhaust_in_helper(strstr(options, exhaust) + strlen(exhaust));
}

static void crash_beside_llvm(void)
{
    if (dlsym(RTLD_DEFAULT, "LLVMContextCreate"))
        sys_crash();
}

static void watch_call(const struct function *function, const void *arguments,
                       [[maybe_unused]] void *data)
{
    const struct args_clBuildProgram *build = arguments;
    const bool is_build = strcmp(function->name, "clBuildProgram") == 0;
    const bool is_compile = strcmp(function->name, "clCompileProgram") == 0;
    if (is_build && build->options)
        apply_options(build->options);
    if (is_build && getenv("DRIVER_LLVM_CLASH"))
        crash_beside_llvm();
    if (is_build)
        update_program_file(build->program, true);
    else if (is_compile)
        update_program_file(((const struct args_clCompileProgram *)arguments)->program, true);
    else if (strcmp(function->name, "clReleaseProgram") == 0)
        update_program_file(((const struct args_clReleaseProgram *)arguments)->program, false);
    if (getenv("DRIVER_CACHE") &&
        (is_build || is_compile || strcmp(function->name, "clLinkProgram") == 0))
        last_compiled_call =
            create_file(getenv("DRIVER_CACHE"), function->name) ? function->name : NULL;
}

static cl_int get_cached_build_info(void *arguments)
{
    const struct args_clGetProgramBuildInfo *query = arguments;
    static char value[20000];
    size_t size = sizeof(cl_build_status);
    memset(value, 0, size);
    if (query->param_name == CL_PROGRAM_BUILD_LOG && last_compiled_call)
        size = 1 + (size_t)snprintf(value, sizeof value, "%s on device %d:%*s", last_compiled_call,
                                    query->device != fake->device(0), 10000, "warning");
    else if (query->param_name == CL_PROGRAM_BUILD_LOG)
        size = 1 + (size_t)snprintf(value, sizeof value, "\n");
    if (query->param_value && query->param_value_size < size)
        return CL_INVALID_VALUE;
    if (query->param_value)
        memcpy(query->param_value, value, size);
    if (query->param_value_size_ret)
        *query->param_value_size_ret = size;
    return CL_SUCCESS;
}

static cl_int begin_build(void *arguments)
{
    if (!((const struct args_clBuildProgram *)arguments)->pfn_notify)
        sleep_forever(NULL);
    return CL_SUCCESS;
}

static cl_int begin_compile(void *arguments)
{
    if (!((const struct args_clCompileProgram *)arguments)->pfn_notify)
        sleep_forever(NULL);
    return CL_SUCCESS;
}

static cl_int read_header([[maybe_unused]] void *arguments)
{
    char text[8] = "";
    const int file = open(getenv("DRIVER_INCLUDE"), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return CL_BUILD_PROGRAM_FAILURE;
    const bool is_valid = read(file, text, sizeof text - 1) > 0 && strcmp(text, "#define") == 0;
    close(file);
    return is_valid ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

static void initialize_driver(void)
{
    const char *thread_count = getenv("DRIVER_THREADS");
    fake = sys_symbol(FAKE_B_PATH, "fake_control");
    fake->watch(watch_call, NULL);
    if (getenv("DRIVER_EXIT_CLASH"))
        atexit(crash_beside_llvm);
    if (thread_count)
        start_threads(strtol(thread_count, NULL, 10));
    if (getenv("DRIVER_CACHE"))
        fake->replace("clGetProgramBuildInfo", get_cached_build_info);
    if (getenv("DRIVER_INCLUDE"))
        fake->replace("clBuildProgram", read_header);
    if (getenv("DRIVER_ASYNC")) {
        fake->replace("clBuildProgram", begin_build);
        fake->replace("clCompileProgram", begin_compile);
    }
}

EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    if (!fake)
        initialize_driver();
    void *(CL_API_CALL * lookup)(const char *) = NULL;
    slot_set(&lookup, 0, sys_symbol(FAKE_B_PATH, "clGetExtensionFunctionAddress"));
    return lookup(func_name);
}
