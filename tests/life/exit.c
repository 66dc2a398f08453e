/* Calls from exit handlers and destructors that run after the driver's own. */
#include "support/support.h"

#include <sys/resource.h>

static struct fixture f;
static const char *crashing_prefix; /* of the functions that crash after the driver's destructor */
static bool is_destroyed;

static void destroy_driver(void)
{
    is_destroyed = true;
}

/* As real drivers do, this registers its destructor in the function that first needs it. */
static void simulate_destructor(const struct function *function, [[maybe_unused]] const void *args,
                                void *registering_function)
{
    static bool is_registered;
    if (!is_registered && strcmp(function->name, registering_function) == 0)
        is_registered = atexit(destroy_driver) == 0;
    if (is_destroyed && strncmp(function->name, crashing_prefix, strlen(crashing_prefix)) == 0)
        sys_crash();
}

/* `handler` runs after all destructors of the driver. */
static void register_before_loading(void (*handler)(void), const char *prefix)
{
    crashing_prefix = prefix;
    atexit(handler);
    fake_a()->watch(simulate_destructor, "clGetPlatformInfo");
    assert_non_null(platform_named(""));
}

static void open_fixture(void)
{
    f = fixture_open("");
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(clEnqueueWriteBuffer(f.queue, f.buffer, CL_TRUE, 0, 5, "data", 0, NULL, NULL));
}

static void open_context(void)
{
    assert_accepted(clGetDeviceIDs(platform_named(""), CL_DEVICE_TYPE_ALL, 1, &f.device, NULL));
    f.context = created(clCreateContext(NULL, 1, &f.device, NULL, NULL, ERRCODE));
}

static void close_fixture(void)
{
    fixture_close(&f);
    printf("closed\n");
}

static void assert_closed(struct child child)
{
    assert_child_passed(child);
    assert_int_equal(count_text(child.out, "closed"), 1);
}

/* The scenario crashes without clguard, and reaches close_fixture in every load mode. */
static void assert_crash_is_prevented(void (*scenario)(void), const char *setting)
{
    assert_child_crashed(RUN_CHILD(scenario, DOOR_NONE, setting));
    FOR_EACH_DOOR(door)
        assert_closed(RUN_CHILD(scenario, door, setting));
}

static void *svm_pointer;

static void release_everything(void)
{
    clSVMFree(f.context, svm_pointer);
    assert_accepted(clRetainCommandQueue(f.queue));
    assert_accepted(clReleaseCommandQueue(f.queue));
    close_fixture();
}

static void release_late(void)
{
    register_before_loading(release_everything, "cl");
    open_fixture();
    svm_pointer = clSVMAlloc(f.context, 0, 8, 0);
}

static void late_releases_are_skipped_silently(void **)
{
    assert_crash_is_prevented(release_late, ON_FAKE);
    assert_string_equal(RUN_CHILD(release_late, DOOR_LINKED, ON_FAKE).err, "");
}

static cl_program create_source_program(void)
{
    const char *source = fixture_source;
    return created(clCreateProgramWithSource(f.context, 1, &source, NULL, ERRCODE));
}

static void expect_successful_build(void)
{
    assert_accepted(clReleaseProgram(build_program(f.context, fixture_source, NULL)));
    close_fixture();
}

static void read_buffer(void)
{
    char text[5] = "";
    assert_accepted(clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, 0, 5, text, 0, NULL, NULL));
    assert_string_equal(text, "data");
}

static void CL_CALLBACK print_destroyed([[maybe_unused]] cl_mem buffer, [[maybe_unused]] void *data)
{
    printf("destroyed\n");
}

static long count_child_page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt;
}

static void use_everything(void)
{
    const long fault_count = count_child_page_faults();
    cl_ulong size = 0;
    assert_accepted(clGetDeviceInfo(f.device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof size, &size, NULL));
    read_buffer();
    assert_accepted(
        clEnqueueNDRangeKernel(f.queue, f.kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    assert_int_equal(fake_a()->calls("clEnqueueNDRangeKernel"), 1);
    assert_int_equal(count_child_page_faults(), fault_count);
    expect_successful_build();
}

static void use_late(void)
{
    register_before_loading(use_everything, "none");
    open_fixture();
    assert_accepted(clSetMemObjectDestructorCallback(f.buffer, print_destroyed, NULL));
}

static void late_calls_are_forwarded_without_a_child_process(void **)
{
    FOR_EACH_DOOR(door) {
        const struct child child = RUN_CHILD(use_late, door, ON_FAKE);
        assert_closed(child);
        assert_contains(child.out, "destroyed\nclosed");
    }
}

#define assert_rejected_after_shutdown(call)                                                       \
    assert_refused(call, CL_INVALID_OPERATION, "after-shutdown")

static void expect_rejected_builds(void)
{
    cl_program program = create_source_program();
    assert_rejected_after_shutdown(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_rejected_after_shutdown(
        clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    assert_accepted(clReleaseProgram(program));
    close_fixture();
}

/* The handler is registered after the context was created, but before the first build. */
static void build_before_and_after_exit(void)
{
    crashing_prefix = "clBuildProgram";
    fake_a()->watch(simulate_destructor, "clBuildProgram");
    open_context();
    atexit(expect_rejected_builds);
    f.program = build_program(f.context, fixture_source, NULL);
}

static void build_first_after_exit(void)
{
    register_before_loading(expect_rejected_builds, "clBuildProgram");
    open_context();
}

static void late_builds_that_would_crash_are_rejected(void **)
{
    assert_crash_is_prevented(build_before_and_after_exit, "FAKE_A=profile=pocl3");
    assert_crash_is_prevented(build_first_after_exit, "FAKE_A=profile=intel-cpu");
    assert_closed(RUN_CHILD(build_before_and_after_exit, DOOR_LINKED, ON_POCL));
}

static void after_shutdown_can_be_allowed(void **)
{
    const struct child child = RUN_CHILD(build_before_and_after_exit, DOOR_LINKED,
                                         "FAKE_A=profile=pocl3", "CLGUARD_ALLOW=after-shutdown");
    assert_child_crashed(child);
    assert_lacks(child.err, "[after-shutdown]");
}

static void expect_rejected_context(void)
{
    assert_not_created(clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, ERRCODE),
                       CL_INVALID_OPERATION, "after-shutdown");
    close_fixture();
}

static void create_first_context_late(void)
{
    register_before_loading(expect_rejected_context, "clCreateContext");
}

static void expect_rejected_program(void)
{
    const char *source = fixture_source;
    assert_not_created(clCreateProgramWithSource(f.context, 1, &source, NULL, ERRCODE),
                       CL_INVALID_OPERATION, "after-shutdown");
    close_fixture();
}

static void create_program_late(void)
{
    register_before_loading(expect_rejected_program, "clCreateProgramWithSource");
    open_context();
}

static void expect_rejected_enumeration(void)
{
    assert_rejected_after_shutdown(
        clGetDeviceIDs(f.platform, CL_DEVICE_TYPE_ALL, 1, &f.device, NULL));
    close_fixture();
}

static void enumerate_late(void)
{
    register_before_loading(expect_rejected_enumeration, "clGetDeviceIDs");
    f.platform = platform_named("");
}

static void late_initialization_that_would_crash_is_rejected(void **)
{
    assert_crash_is_prevented(create_first_context_late, "FAKE_A=profile=pocl7");
    assert_crash_is_prevented(create_program_late, "FAKE_A=profile=intel-gpu");
    assert_crash_is_prevented(enumerate_late, "FAKE_A=profile=rusticl");
}

static void build_only_after_exit(void)
{
    register_before_loading(expect_successful_build, "none");
    open_context();
}

static void read_and_build_binary(void)
{
    read_buffer();
    static unsigned char binary[1 << 20];
    unsigned char *pointer = binary;
    size_t size = 0;
    assert_accepted(clGetProgramInfo(f.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    assert_in_range(size, 1, sizeof binary);
    assert_accepted(
        clGetProgramInfo(f.program, CL_PROGRAM_BINARIES, sizeof pointer, &pointer, NULL));
    cl_program program = created(clCreateProgramWithBinary(
        f.context, 1, &f.device, &size, (const unsigned char **)&pointer, NULL, ERRCODE));
    assert_accepted(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_accepted(clReleaseProgram(program));
    close_fixture();
}

static void build_binary_after_exit(void)
{
    register_before_loading(read_and_build_binary, "none");
    open_fixture();
}

static void late_builds_that_work_are_forwarded(void **)
{
    assert_closed(RUN_CHILD(build_only_after_exit, DOOR_LINKED, "FAKE_A=profile=pocl3"));
    assert_closed(RUN_CHILD(build_binary_after_exit, DOOR_LINKED, "FAKE_A=profile=pocl3"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_releases_are_skipped_silently),
        cmocka_unit_test(late_calls_are_forwarded_without_a_child_process),
        cmocka_unit_test(late_builds_that_would_crash_are_rejected),
        cmocka_unit_test(after_shutdown_can_be_allowed),
        cmocka_unit_test(late_initialization_that_would_crash_is_rejected),
        cmocka_unit_test(late_builds_that_work_are_forwarded),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
