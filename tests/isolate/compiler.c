/* Compilers that die. */
#include "isolate/common.h"

#include <pthread.h>
#include <unistd.h>

static cl_program notified;
static unsigned notifications;

static void CL_CALLBACK notify(cl_program program, void *data)
{
    assert_ptr_equal(data, &notifications);
    notified = program;
    notifications++;
}

static const char *build_text(const struct fixture *f, cl_program program,
                              cl_program_build_info name)
{
    static char text[8192];
    size_t size = 0;
    assert_accepted(clGetProgramBuildInfo(program, f->device, name, sizeof text, text, &size));
    assert_int_equal(size, strlen(text) + 1);
    return text;
}

static cl_int build_number(const struct fixture *f, cl_program program, cl_program_build_info name)
{
    cl_int number = 77;
    assert_accepted(clGetProgramBuildInfo(program, f->device, name, sizeof number, &number, NULL));
    return number;
}

/* The program looks as after any failed build, and the next build works. */
static void assert_failed(struct fixture *f, const char *options)
{
    assert_int_equal(notifications, 1);
    assert_ptr_equal(notified, f->program);
    assert_int_equal(build_number(f, f->program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    assert_int_equal(build_number(f, f->program, CL_PROGRAM_BINARY_TYPE),
                     CL_PROGRAM_BINARY_TYPE_NONE);
    assert_string_equal(build_text(f, f->program, CL_PROGRAM_BUILD_OPTIONS), options);
    assert_contains(build_text(f, f->program, CL_PROGRAM_BUILD_LOG), getenv("TEST_CAUSE"));
    assert_contains(build_text(f, f->program, CL_PROGRAM_BUILD_LOG), getenv("TEST_OUTPUT"));
    assert_not_created(clCreateKernel(f->program, "add", ERRCODE), CL_INVALID_PROGRAM_EXECUTABLE,
                       "program-not-built");
    f->kernel = build_kernel(f->context, fixture_source, "add");
    fixture_close(f);
}

static void die_in_build(void)
{
    struct fixture f = open_context();
    f.program = from_source(f.context, getenv("TEST_SOURCE"));
    assert_refused(clBuildProgram(f.program, 0, NULL, "-DA=1", notify, &notifications),
                   CL_BUILD_PROGRAM_FAILURE, "compiler-died");
    assert_message_has(getenv("TEST_CAUSE"));
    assert_failed(&f, "-DA=1");
}

static void die_in_compile(void)
{
    struct fixture f = open_context();
    f.program = from_source(f.context, "#pragma fake crash");
    cl_program header = from_source(f.context, "#define A 1");
    assert_refused(clCompileProgram(f.program, 1, &f.device, NULL, 1, &header,
                                    &(const char *){"a.h"}, notify, &notifications),
                   CL_COMPILE_PROGRAM_FAILURE, "compiler-died");
    assert_accepted(clReleaseProgram(header));
    assert_failed(&f, "");
}

static cl_program compiled(const struct fixture *f, const char *source)
{
    cl_program program = from_source(f->context, source);
    assert_accepted(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

/* Only the two halves together are fatal, and one of them comes through a library. */
static void die_in_link(void)
{
    struct fixture f = open_context();
    cl_program half = compiled(&f, "#pragma fa");
    cl_program parts[] = {created(clLinkProgram(f.context, 0, NULL, "-create-library", 1, &half,
                                                NULL, NULL, ERRCODE)),
                          compiled(&f, "ke crash")};
    assert_accepted(clReleaseProgram(half));
    assert_refused((f.program = clLinkProgram(f.context, 0, NULL, "-cl-finite-math-only", 2, parts,
                                              notify, &notifications, ERRCODE),
                    errcode),
                   CL_LINK_PROGRAM_FAILURE, "compiler-died");
    assert_accepted(clReleaseProgram(parts[0]));
    assert_accepted(clReleaseProgram(parts[1]));
    assert_failed(&f, "-cl-finite-math-only");
}

static cl_program from_binary(const struct fixture *f, const char *binary, cl_int *status)
{
    return clCreateProgramWithBinary(f->context, 1, &f->device, &(size_t){strlen(binary)},
                                     (const unsigned char **)&binary, status, ERRCODE);
}

static void die_in_build_of_binary(void)
{
    struct fixture f = open_context();
    f.program = created(from_binary(&f, "FAKE4#pragma fake crash", NULL));
    assert_refused(clBuildProgram(f.program, 0, NULL, NULL, notify, &notifications),
                   CL_BUILD_PROGRAM_FAILURE, "compiler-died");
    assert_failed(&f, "");
}

static void die_in_build_of_il(void)
{
    static const char il[] = "SPV1#pragma fake crash";
    struct fixture f = open_context();
    f.program = created(clCreateProgramWithIL(f.context, il, sizeof il, ERRCODE));
    assert_refused(clBuildProgram(f.program, 0, NULL, NULL, notify, &notifications),
                   CL_BUILD_PROGRAM_FAILURE, "compiler-died");
    assert_failed(&f, "");
}

static void die_in_loading(void)
{
    struct fixture f = open_context();
    cl_int status = CL_SUCCESS;
    assert_not_created(from_binary(&f, "FAKE4", &status), CL_INVALID_BINARY, "compiler-died");
    assert_int_equal(status, CL_INVALID_BINARY);
    assert_not_created(clCreateProgramWithIL(f.context, "SPV1", 4, ERRCODE), CL_INVALID_VALUE,
                       "compiler-died");
    f.program = build_program(f.context, fixture_source, NULL);
    fixture_close(&f);
}

static void every_step_survives_a_crash_through_every_door(void **)
{
    void (*const scenarios[])(void) = {die_in_build,           die_in_compile,     die_in_link,
                                       die_in_build_of_binary, die_in_build_of_il, die_in_loading};
    const char *script = "FAKE_A=";
    for (size_t i = 0; i < COUNT(scenarios); i++) {
        if (scenarios[i] == die_in_loading)
            script = "FAKE_A=clCreateProgramWithBinary=crash clCreateProgramWithIL=abort";
        assert_child_crashed(RUN_CHILD(scenarios[i], DOOR_NONE, script));
        FOR_EACH_DOOR(door)
            assert_child_passed(RUN_CHILD(scenarios[i], door, script));
    }
    assert_child_crashed(RUN_CHILD(die_in_build, DOOR_LINKED, "CLGUARD_REHEARSE=0"));
}

static void build_what_the_guards_option_spoils(void)
{
    static const char *const actions[] = {"-11", "-43", "crash"};
    struct fixture f = open_context();
    for (size_t i = 0; i < COUNT(actions); i++) {
        const char *source = text_of("#pragma arg_info %s\n%s", actions[i], fixture_source);
        cl_program program = from_source(f.context, source);
        notifications = 0;
        assert_accepted(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
        assert_accepted(clBuildProgram(program, 0, NULL, "-DA=1", notify, &notifications));
        assert_int_equal(notifications, 1);
        assert_int_equal(build_number(&f, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
        assert_string_equal(build_text(&f, program, CL_PROGRAM_BUILD_OPTIONS), "-DA=1");
        cl_kernel kernel = created(clCreateKernel(program, "add", ERRCODE));
        assert_refused(clSetKernelArg(kernel, 0, sizeof(size_t), &(size_t){1024}),
                       CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
        assert_accepted(clReleaseKernel(kernel));
        assert_accepted(clReleaseProgram(program));
    }
    const unsigned long builds = fake_a()->calls("clBuildProgram");
    f.program = from_source(f.context, "#error");
    assert_int_equal(clBuildProgram(f.program, 0, NULL, NULL, NULL, NULL),
                     CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(fake_a()->calls("clBuildProgram"), builds + 1);
    fixture_close(&f);
    assert_int_equal(fake_a()->alive(), 0);
}

static void link_what_the_guards_option_spoils(void)
{
    struct fixture f = open_context();
    f.program = from_source(f.context, text_of("#pragma arg_info -17\n%s", fixture_source));
    assert_accepted(clCompileProgram(f.program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program linked =
        created(clLinkProgram(f.context, 0, NULL, NULL, 1, &f.program, NULL, NULL, ERRCODE));
    f.kernel = created(clCreateKernel(linked, "add", ERRCODE));
    assert_refused(clSetKernelArg(f.kernel, 0, sizeof(size_t), &(size_t){1024}),
                   CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
    assert_accepted(clReleaseProgram(linked));
    fixture_close(&f);
}

static void the_guards_option_never_fails_a_build(void **)
{
    FOR_EACH_DOOR(door) {
        assert_child_passed(RUN_CHILD(build_what_the_guards_option_spoils, door, "FAKE_A="));
        assert_child_passed(
            RUN_CHILD(link_what_the_guards_option_spoils, door, "FAKE_A=profile=nvidia"));
    }
}

static void an_abort_an_exit_and_a_hang_are_failed_builds(void **)
{
    const char *source = "TEST_SOURCE=#pragma fake abort";
    assert_child_crashed(RUN_CHILD(die_in_build, DOOR_NONE, source));
    assert_child_passed(RUN_CHILD(die_in_build, DOOR_LINKED, source, "TEST_CAUSE=SIGABRT"));
    source = "TEST_SOURCE=#pragma fake exit";
    assert_int_equal(RUN_CHILD(die_in_build, DOOR_NONE, source).ending.status, 3);
    assert_child_passed(RUN_CHILD(die_in_build, DOOR_LINKED, source, "TEST_CAUSE=status 3"));
    source = "TEST_SOURCE=#pragma fake hang";
    assert_true(RUN_CHILD(die_in_build, DOOR_NONE, source, "TEST_SECONDS=1").ending.timed_out);
    assert_child_passed(RUN_CHILD(die_in_build, DOOR_LINKED, source, "CLGUARD_BUILD_TIMEOUT=2",
                                  "TEST_CAUSE=2 s (CLGUARD_BUILD_TIMEOUT)"));
}

static void pocl_survives_its_compiler(void **)
{
    const char *source = "TEST_SOURCE=#pragma clang __debug llvm_fatal_error\n#error no clang\n";
    const struct child bare = RUN_CHILD(die_in_build, DOOR_NONE, ON_POCL, source);
    assert_contains(bare.err, "LLVM ERROR");
    assert_true(bare.ending.signal || bare.ending.status);
    assert_child_passed(RUN_CHILD(die_in_build, DOOR_LAYER, ON_POCL, source, "TEST_CAUSE=compiler",
                                  "TEST_OUTPUT=LLVM ERROR"));
}

static void assert_build_dies(cl_program program, const char *options)
{
    assert_refused(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_BUILD_PROGRAM_FAILURE,
                   "compiler-died");
}

static void rebuild(void)
{
    struct fixture f = open_context();
    f.program = build_program(f.context, fixture_source, NULL);
    assert_build_dies(f.program, "-Dchatty -Dkilled_always");
    assert_message_has("was killed (SIGKILL)");
    assert_contains(build_text(&f, f.program, CL_PROGRAM_BUILD_LOG), "warning 4999 of many");
    assert_not_created(clCreateKernel(f.program, "add", ERRCODE), CL_INVALID_PROGRAM_EXECUTABLE,
                       "program-not-built");

    assert_accepted(clBuildProgram(f.program, 0, NULL, "-Dkilled_once", NULL, NULL));
    assert_int_equal(build_number(&f, f.program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
    assert_string_equal(build_text(&f, f.program, CL_PROGRAM_BUILD_LOG), "");
    f.kernel = created(clCreateKernel(f.program, "add", ERRCODE));
    fixture_close(&f);
}

static void a_program_can_be_built_again_and_one_kill_is_no_verdict(void **)
{
    assert_child_crashed(RUN_CHILD(rebuild, DOOR_NONE, ON_MOODY));
    const struct child child = RUN_CHILD(rebuild, DOOR_LINKED, ON_MOODY);
    assert_child_passed(child);
    assert_lacks(child.err, "\033");
}

static void *build_deep(void *program)
{
    assert_build_dies(program, "-Ddeep");
    return NULL;
}

static void overflow_a_small_stack(void)
{
    struct fixture f = open_context();
    f.program = build_program(f.context, fixture_source, "-Ddeep");
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 512 << 10);
    pthread_attr_setguardsize(&small, 1 << 20);
    assert_int_equal(pthread_create(&thread, &small, build_deep, f.program), 0);
    pthread_join(thread, NULL);
    fixture_close(&f);
}

static void change_folder_and_header(void)
{
    struct fixture f = open_context();
    f.program = build_program(f.context, "#include \"bad.h\"", "-Dheader");
    sys_fresh_folder(scratch_path("project"));
    assert_int_equal(chdir(scratch_path("project")), 0);
    assert_accepted(clBuildProgram(f.program, 0, NULL, "-Dheader", NULL, NULL));
    write_file("bad.h", "");
    assert_build_dies(f.program, "-Dheader");
    fixture_close(&f);
}

static void change_environment(void)
{
    struct fixture f = open_context();
    f.program = build_program(f.context, fixture_source, "-Dvariable");
    sys_set_variable("MOODY_FATAL=1");
    assert_build_dies(f.program, "-Dvariable");
    fixture_close(&f);
}

static void a_build_is_rehearsed_as_its_caller_would_run_it(void **)
{
    void (*const scenarios[])(void) = {overflow_a_small_stack, change_folder_and_header,
                                       change_environment};
    for (size_t i = 0; i < COUNT(scenarios); i++) {
        assert_child_crashed(RUN_CHILD(scenarios[i], DOOR_NONE, ON_MOODY));
        assert_child_passed(RUN_CHILD(scenarios[i], DOOR_LINKED, ON_MOODY));
    }
}

static void load_truncated_binaries(void)
{
    struct fixture f = open_context();
    const size_t size = sizeof "FAKE4";
    unsigned char *binary = memcpy(sys_fenced(size), "FAKE4\x02", size);
    const unsigned char *binaries[] = {binary};
    f.program =
        created(clCreateProgramWithBinary(f.context, 1, &f.device, &size, binaries, NULL, ERRCODE));
    binary[size - 1] = 20;
    assert_not_created(
        clCreateProgramWithBinary(f.context, 1, &f.device, &size, binaries, NULL, ERRCODE),
        CL_INVALID_BINARY, "compiler-died");
    fixture_close(&f);
}

static void reading_past_a_binary_is_harmless_or_refused(void **)
{
    assert_child_crashed(RUN_CHILD(load_truncated_binaries, DOOR_NONE, ON_MOODY));
    assert_child_passed(RUN_CHILD(load_truncated_binaries, DOOR_LINKED, ON_MOODY));
}

static void build_in_company(void *context)
{
    assert_accepted(clReleaseProgram(build_program(context, "#include <a>", "-Dmeet_four")));
}

/* No build ends before four have begun, and there are more threads than helpers. */
static void build_on_many_threads(void)
{
    struct fixture f = open_context();
    struct thread *threads[20];
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = sys_thread_start(build_in_company, f.context);
    for (size_t i = 0; i < COUNT(threads); i++)
        sys_thread_join(threads[i]);
    assert_int_equal(strlen(read_file(scratch_path("arrivals"))), 2 * COUNT(threads));
    fixture_close(&f);
}

static void builds_run_in_parallel(void **)
{
    assert_child_passed(RUN_CHILD(build_on_many_threads, DOOR_LINKED, ON_MOODY));
}

/* A number is no buffer, but only a probe can tell without a signature. */
static void set_a_number_for_a_buffer(void)
{
    struct fixture f = fixture_open("Fake A");
    assert_refused(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &(size_t){1024}),
                   CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
    fixture_close(&f);
}

static void make_a_kernel(void)
{
    struct fixture f = fixture_open("Fake A");
    assert_int_equal(fake_a()->calls("clSetKernelArg"), 0);
    fixture_close(&f);
}

static void a_probe_is_made_only_if_it_survives(void **)
{
    assert_child_passed(RUN_CHILD(set_a_number_for_a_buffer, DOOR_LINKED, "FAKE_A=arg_info=never"));
    for (size_t probes = 2; probes--;) {
        const struct child child = RUN_CHILD(
            make_a_kernel, DOOR_LINKED, logged("FAKE_A", "arg_info=never clSetKernelArg=crash"));
        assert_child_passed(child);
        assert_string_equal(child.err, "");
        assert_int_equal(times_logged("clSetKernelArg"), probes);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_step_survives_a_crash_through_every_door),
        cmocka_unit_test(the_guards_option_never_fails_a_build),
        cmocka_unit_test(an_abort_an_exit_and_a_hang_are_failed_builds),
        cmocka_unit_test(pocl_survives_its_compiler),
        cmocka_unit_test(a_program_can_be_built_again_and_one_kill_is_no_verdict),
        cmocka_unit_test(a_build_is_rehearsed_as_its_caller_would_run_it),
        cmocka_unit_test(reading_past_a_binary_is_harmless_or_refused),
        cmocka_unit_test(builds_run_in_parallel),
        cmocka_unit_test(a_probe_is_made_only_if_it_survives),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "TEST_SOURCE=#pragma fake crash",
                     "TEST_CAUSE=crashed (SIGSEGV)", "TEST_OUTPUT=fake A: failing in the compiler");
}
