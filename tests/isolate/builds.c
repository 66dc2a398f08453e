/* A rehearsed build has the results and side effects of one that is not. */
#include "isolate/common.h"

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

static void CL_CALLBACK ignore_callback([[maybe_unused]] cl_program program,
                                        [[maybe_unused]] void *user_data)
{
}

static void begin_builds(void)
{
    const struct fixture f = open_context();
    for (int i = 0; i < 3; i++) {
        cl_program built = from_source(f.context, text_of("// %d %d", (int)getpid(), i));
        assert_accepted(clBuildProgram(built, 0, NULL, NULL, ignore_callback, NULL));
        cl_program compiled = from_source(f.context, text_of("// %d %d", (int)getpid(), i));
        assert_accepted(
            clCompileProgram(compiled, 0, NULL, NULL, 0, NULL, NULL, ignore_callback, NULL));
    }
    _exit(EXIT_SUCCESS);
}

static void asynchronous_build_returns_before_it_ends(void **)
{
    const char *cache = fresh_cache();
    for (size_t helper_calls = 2; helper_calls--;) {
        assert_child_passed(
            RUN_CHILD(begin_builds, DOOR_LINKED, cache, "DRIVER_ASYNC=1", logged("FAKE_B", "")));
        assert_int_equal(times_logged("clBuildProgram"), 3 + helper_calls);
        assert_int_equal(times_logged("clCompileProgram"), 3 + helper_calls);
    }
}

static void crash_after_build_with_callback(void)
{
    struct fixture f = open_context();
    f.program = from_source(f.context, fixture_source);
    assert_accepted(clBuildProgram(f.program, 0, NULL, NULL, ignore_callback, NULL));
    cl_program fatal = from_source(f.context, "#pragma fake crash");
    assert_refused(clBuildProgram(fatal, 0, NULL, NULL, ignore_callback, NULL),
                   CL_BUILD_PROGRAM_FAILURE, "compiler-died");
    _exit(EXIT_SUCCESS);
}

static void deferred_callback_keeps_build_rehearsed(void **)
{
    const char *script = "FAKE_B=callbacks=held";
    assert_child_crashed(RUN_CHILD(crash_after_build_with_callback, DOOR_NONE, script));
    assert_child_passed(RUN_CHILD(crash_after_build_with_callback, DOOR_LINKED, script));
}

static void assert_logs(cl_program program, const cl_device_id devices[2], const char *call)
{
    static char log[20000];
    for (int i = 0; i < 2; i++) {
        size_t size = 0;
        assert_accepted(clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, sizeof log,
                                              log, &size));
        assert_int_equal(size, strlen(log) + 1);
        assert_string_equal(log, call && getenv("TEST_COLD")
                                     ? text_of("%s on device %d:%*s", call, i, 10000, "warning")
                                     : "\n");
    }
}

static void read_build_logs(void)
{
    struct fixture f = open_context();
    cl_device_id devices[2];
    assert_accepted(clGetDeviceIDs(f.platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    cl_context context = created(clCreateContext(NULL, 2, devices, NULL, NULL, ERRCODE));
    cl_program program = build_program(context, fixture_source, NULL);
    assert_logs(program, devices, "clBuildProgram");
    assert_accepted(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_logs(program, devices, NULL);
    assert_accepted(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    assert_logs(program, devices, "clCompileProgram");
    f.program = created(clLinkProgram(context, 0, NULL, NULL, 1, &program, NULL, NULL, ERRCODE));
    assert_logs(f.program, devices, "clLinkProgram");
    assert_accepted(clReleaseProgram(program));
    assert_accepted(clReleaseContext(context));
    fixture_close(&f);
}

static void build_log_survives_driver_cache(void **)
{
    const char *variable = text_of("DRIVER_CACHE=%s", scratch_path("driver-cache"));
    const enum door modes[] = {DOOR_NONE, DOOR_LINKED};
    for (size_t i = 0; i < COUNT(modes); i++) {
        sys_fresh_folder(scratch_path("driver-cache"));
        assert_child_passed(
            RUN_CHILD(read_build_logs, modes[i], variable, fresh_cache(), "TEST_COLD=1"));
        assert_child_passed(RUN_CHILD(read_build_logs, modes[i], variable, fresh_cache()));
    }
}

static void write_header(void *path)
{
    write_file(path, "#define");
}

static void include_fifo(void)
{
    struct fixture f = open_context();
    struct thread *writer = sys_thread_start(write_header, getenv("DRIVER_INCLUDE"));
    f.program = build_program(f.context, "#include HEADER", NULL);
    sys_thread_join(writer);
    fixture_close(&f);
}

static void include_standard_input(void)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "#define", 7), 7);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    if (!getenv("DRIVER_INCLUDE"))
        sys_set_variable(text_of("DRIVER_INCLUDE=/proc/%d/fd/0", (int)getpid()));
    build_something();
}

static void included_pipe_is_read_once(void **)
{
    assert_int_equal(mkfifo(scratch_path("header"), 0600), 0);
    assert_child_passed(
        RUN_CHILD(include_fifo, DOOR_LINKED, text_of("DRIVER_INCLUDE=%s", scratch_path("header"))));
    assert_child_passed(RUN_CHILD(include_standard_input, DOOR_LINKED, "DRIVER_INCLUDE"));
    assert_child_passed(
        RUN_CHILD(include_standard_input, DOOR_LINKED, "DRIVER_INCLUDE=/dev/stdin"));
}

static size_t count_driver_files(void)
{
    glob_t matches = {};
    glob(scratch_path("driver-files/*"), 0, NULL, &matches);
    const size_t count = matches.gl_pathc;
    globfree(&matches);
    return count;
}

static void build_and_release(void)
{
    struct fixture f = open_context();
    cl_program program = build_program(f.context, fixture_source, NULL);
    assert_int_equal(count_driver_files(), 1);
    assert_accepted(clReleaseProgram(program));
    assert_int_equal(count_driver_files(), 0);
    f.program = from_source(f.context, fixture_source);
    assert_accepted(clCompileProgram(f.program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    fixture_close(&f);
}

static void driver_files_are_deleted(void **)
{
    sys_fresh_folder(scratch_path("driver-files"));
    assert_child_passed(RUN_CHILD(build_and_release, DOOR_LINKED, logged("FAKE_B", ""),
                                  text_of("DRIVER_FILES=%s", scratch_path("driver-files"))));
    assert_int_equal(times_logged("clCompileProgram"), 2);
    wait_for_process_exit(get_first_worker_id());
    assert_int_equal(count_driver_files(), 0);
}

static void build_with_deep_stack(void)
{
    struct fixture f = open_context();
    f.program = build_program(f.context, fixture_source, "-Dstack");
    assert_crash_is_contained(f.context);
    fixture_close(&f);
}

static void *run_coroutine([[maybe_unused]] void *unused)
{
    enum { STACK_SIZE = 4 << 20 };
    static ucontext_t caller, coroutine;
    assert_int_equal(getcontext(&coroutine), 0);
    coroutine.uc_stack = (stack_t){.ss_sp = sys_fenced(STACK_SIZE), .ss_size = STACK_SIZE};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, build_with_deep_stack, 0);
    assert_int_equal(swapcontext(&caller, &coroutine), 0);
    return NULL;
}

static void run_coroutine_on_small_thread(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, run_coroutine, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void coroutine_stack_is_not_the_threads(void **)
{
    assert_child_passed(RUN_CHILD(run_coroutine_on_small_thread, DOOR_LINKED, fresh_cache()));
}

static void build_beside_llvm(void)
{
    const bool is_global = getenv("TEST_GLOBAL") != NULL;
    const bool clashes = is_global && getenv("DRIVER_LLVM_CLASH");
    /* The environment is part of the cache's key, and must not tell the runs apart. */
    sys_set_variable("TEST_GLOBAL");
    assert_non_null(dlopen(HOST_LLVM_PATH, RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL)));
    struct fixture f = open_context();
    f.program = from_source(f.context, fixture_source);
    assert_refused(clBuildProgram(f.program, 0, NULL, NULL, NULL, NULL),
                   clashes ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS,
                   clashes ? "compiler-died" : NULL);
    fixture_close(&f);
}

static void list_platforms_beside_llvm(void)
{
    assert_non_null(dlopen(HOST_LLVM_PATH, RTLD_NOW | RTLD_GLOBAL));
    cl_uint count = 0;
    clGetPlatformIDs(0, NULL, &count);
    assert_int_equal(count, !guard_is_loaded());
}

static void host_llvm_is_part_of_rehearsal(void **)
{
    const char *clash = "DRIVER_LLVM_CLASH=1", *global = "TEST_GLOBAL=1";
    assert_child_crashed(RUN_CHILD(build_beside_llvm, DOOR_NONE, clash, global));
    FOR_EACH_DOOR(door) {
        assert_child_passed(RUN_CHILD(build_beside_llvm, door, clash));
        assert_child_passed(RUN_CHILD(build_beside_llvm, door, clash, global));
        assert_child_passed(RUN_CHILD(build_beside_llvm, door, global));
    }
    clash = "DRIVER_EXIT_CLASH=1";
    assert_child_crashed(RUN_CHILD(list_platforms_beside_llvm, DOOR_NONE, clash));
    const struct child child = RUN_CHILD(list_platforms_beside_llvm, DOOR_LINKED, clash);
    assert_child_passed(child);
    assert_contains(child.err, "beside the application's LLVM");
}

static cl_program load_binary(const struct fixture *f)
{
    const char *binary = text_of("FAKE4%s", fixture_source);
    return created(clCreateProgramWithBinary(f->context, 1, &f->device, &(size_t){strlen(binary)},
                                             (const unsigned char **)&binary, NULL, ERRCODE));
}

static void create_kernel_from_binary(void)
{
    struct fixture f = open_context();
    f.program = load_binary(&f);
    assert_accepted(clBuildProgram(f.program, 0, NULL, NULL, NULL, NULL));
    f.kernel = created(clCreateKernel(f.program, "add", ERRCODE));
    assert_refused(clSetKernelArg(f.kernel, 0, sizeof(size_t), &(size_t){1024}),
                   CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
    assert_not_created(clCreateKernel(f.program, "missing", ERRCODE), CL_INVALID_KERNEL_NAME,
                       "kernel-name");
    fixture_close(&f);
}

static void own_queries_cannot_crash_application(void **)
{
    const char *const queries[] = {"clGetKernelArgInfo", "clGetKernelWorkGroupInfo",
                                   "clGetProgramInfo"};
    for (size_t i = 0; i < COUNT(queries); i++) {
        const char *script = logged("FAKE_B", text_of("%s=crash", queries[i]));
        assert_child_passed(RUN_CHILD(create_kernel_from_binary, DOOR_LINKED, script));
        assert_int_equal(times_logged(queries[i]), 1);
    }
    assert_child_passed(RUN_CHILD(create_kernel_from_binary, DOOR_LINKED, "CLGUARD_REHEARSE=0",
                                  "FAKE_B=profile=intel-gpu clGetKernelArgInfo=crash"));
}

static void use_unbuilt_binary(void)
{
    struct fixture f = open_context();
    f.program = load_binary(&f);
    size_t size = 0;
    assert_refused(clCreateKernelsInProgram(f.program, 1, &f.kernel, NULL),
                   CL_INVALID_PROGRAM_EXECUTABLE, "program-not-built");
    assert_refused(clGetProgramInfo(f.program, CL_PROGRAM_NUM_KERNELS, 0, NULL, &size),
                   CL_INVALID_PROGRAM_EXECUTABLE, "program-not-built");
    assert_refused(clGetProgramInfo(f.program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size),
                   CL_INVALID_PROGRAM_EXECUTABLE, "program-not-built");
    assert_accepted(clBuildProgram(f.program, 0, NULL, NULL, NULL, NULL));
    f.kernel = created(clCreateKernel(f.program, "add", ERRCODE));
    fixture_close(&f);
}

static void count_kernels_of_unbuilt_binary(void)
{
    struct fixture f = open_context();
    f.program = load_binary(&f);
    assert_accepted(clGetProgramInfo(f.program, CL_PROGRAM_NUM_KERNELS, 0, NULL, &(size_t){0}));
    fixture_close(&f);
}

static void unbuilt_binary_is_rejected_only_where_it_crashes(void **)
{
    const char *script = "FAKE_B=profile=intel-cpu clCreateKernelsInProgram=crash";
    assert_child_crashed(RUN_CHILD(use_unbuilt_binary, DOOR_NONE, script));
    assert_child_passed(RUN_CHILD(use_unbuilt_binary, DOOR_LINKED, script));
    assert_child_passed(
        RUN_CHILD(count_kernels_of_unbuilt_binary, DOOR_LINKED, "FAKE_B=profile=intel-gpu"));
    assert_child_passed(
        RUN_CHILD(count_kernels_of_unbuilt_binary, DOOR_LINKED, "FAKE_B=profile=rusticl"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(asynchronous_build_returns_before_it_ends),
        cmocka_unit_test(deferred_callback_keeps_build_rehearsed),
        cmocka_unit_test(build_log_survives_driver_cache),
        cmocka_unit_test(included_pipe_is_read_once),
        cmocka_unit_test(driver_files_are_deleted),
        cmocka_unit_test(coroutine_stack_is_not_the_threads),
        cmocka_unit_test(host_llvm_is_part_of_rehearsal),
        cmocka_unit_test(own_queries_cannot_crash_application),
        cmocka_unit_test(unbuilt_binary_is_rejected_only_where_it_crashes),
    };
    return RUN_TESTS(argc, argv, tests, ON_STATEFUL_DRIVER);
}
