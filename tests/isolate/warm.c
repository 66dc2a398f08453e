/* What is remembered from one run to the next, and caches that are of no use. */
#include "isolate/common.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void take_every_step(void)
{
    static const unsigned char binary[] = "FAKE4kernel void k() {}";
    struct fixture f = open_context();
    cl_program header = from_source(f.context, "/* SECRET, shall be included in all copies */");
    cl_program object = from_source(f.context, "#include \"a.h\"\n// #include <b.h>\n");
    assert_accepted(
        clCompileProgram(object, 0, NULL, NULL, 1, &header, &(const char *){"a.h"}, NULL, NULL));
    cl_program programs[] = {
        header, object,
        created(clLinkProgram(f.context, 0, NULL, NULL, 1, &object, NULL, NULL, ERRCODE)),
        created(clCreateProgramWithBinary(f.context, 1, &f.device, &(size_t){sizeof binary},
                                          &(const unsigned char *){binary}, NULL, ERRCODE)),
        build_program(f.context, fixture_source, "-DSECRET")};
    for (size_t i = 0; i < COUNT(programs); i++)
        assert_accepted(clReleaseProgram(programs[i]));
    fixture_close(&f);
}

static size_t processes_logged(void)
{
    const char *log = read_file(scratch_path("calls"));
    const char *own_prefix = text_of("%ld clGetPlatformInfo\n", get_first_worker_id());
    return count_text(log, own_prefix) == times_logged("clGetPlatformInfo") ? 1 : 2;
}

static const char *file_of(const char *cache)
{
    return text_of("%s/verdicts", strchr(cache, '=') + 1);
}

static void a_warm_start_runs_no_helper(void **)
{
    FOR_EACH_DOOR(door) {
        const char *cache = fresh_cache();
        assert_child_passed(RUN_CHILD(take_every_step, door, cache, logged("FAKE_A", "")));
        assert_int_equal(times_logged("clCompileProgram"), 2);
        assert_int_equal(times_logged("clLinkProgram"), 2);
        assert_int_equal(times_logged("clCreateProgramWithBinary"), 2);
        assert_int_equal(processes_logged(), 2);
        assert_child_passed(RUN_CHILD(take_every_step, door, cache, logged("FAKE_A", ""), "SHLVL=9",
                                      "SLURM_JOB_ID=1", "CLGUARD_QUIET=1"));
        assert_int_equal(processes_logged(), 1);
    }
}

static void the_cache_is_private_and_holds_no_source(void **)
{
    const char *home = scratch_path("home");
    sys_fresh_folder(home);
    assert_child_passed(
        RUN_CHILD(take_every_step, DOOR_LINKED, "XDG_CACHE_HOME", text_of("HOME=%s", home)));
    struct stat status;
    assert_int_equal(stat(text_of("%s/.cache/clguard", home), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    const int file = open(text_of("%s/.cache/clguard/verdicts", home), O_RDONLY);
    assert_int_equal(fstat(file, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    static char bytes[1 << 20];
    assert_in_range(read(file, bytes, sizeof bytes), 1, 512 << 10);
    assert_null(memmem(bytes, sizeof bytes, "SECRET", strlen("SECRET")));
    close(file);
}

static void lose_a_step(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS)
        exit(1);
    assert_accepted(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (!context)
        exit(2);
    if (clBuildProgram(from_source(context, fixture_source), 0, NULL, NULL, NULL, NULL))
        exit(3);
}

static void a_verdict_is_withdrawn_when_a_program_dies_and_a_death_is_not_kept(void **)
{
    static const struct {
        const char *call;
        int status;
    } steps[] = {{"clGetPlatformInfo", 1},
                 {"clGetDeviceIDs", 1},
                 {"clCreateContext", 2},
                 {"clBuildProgram", 3}};
    assert_child_passed(RUN_CHILD(lose_a_step, DOOR_LINKED, ON_MOODY));
    for (size_t i = 0; i < COUNT(steps); i++) {
        set_sick(steps[i].call, true);
        const struct child first = RUN_CHILD(lose_a_step, DOOR_LINKED, ON_MOODY);
        const struct child second = RUN_CHILD(lose_a_step, DOOR_LINKED, ON_MOODY);
        set_sick(steps[i].call, false);
        assert_child_crashed(first);
        assert_int_equal(second.ending.status, steps[i].status);
        assert_child_passed(RUN_CHILD(lose_a_step, DOOR_LINKED, ON_MOODY));
    }
}

static void copy_file(const char *from, const char *to)
{
    assert_child_passed(run_program(WORDS("cp", from, to), DOOR_LINKED, WORDS("LD_PRELOAD")));
}

static void a_replaced_driver_is_rehearsed_again(void **)
{
    const char *path = scratch_path("driver.so");
    const char *vendors = text_of("OCL_ICD_VENDORS=%s", path);
    copy_file(FAKE_A_PATH, path);
    assert_child_passed(RUN_CHILD(lose_a_step, DOOR_LINKED, vendors, "FAKE_B=load=crash"));
    copy_file(FAKE_B_PATH, path);
    assert_int_equal(
        RUN_CHILD(lose_a_step, DOOR_LINKED, vendors, "FAKE_B=load=crash").ending.status, 1);
}

static void assert_works_silently(void (*scenario)(void), const char *cache, size_t builds)
{
    const struct child child = RUN_CHILD(scenario, DOOR_LINKED, cache, logged("FAKE_A", ""));
    assert_child_passed(child);
    assert_string_equal(child.err, "");
    assert_int_equal(times_logged("clBuildProgram"), builds);
}

/* The limit leaves room for the fake's log, and stops most writes to the cache. */
static void build_with_little_room(void)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){8192, usual.rlim_max}), 0);
    build_something();
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0); /* for gcov's files at exit */
}

static void a_useless_cache_only_costs_a_rehearsal(void **)
{
    const char *cache = fresh_cache();
    const char *file = file_of(cache);
    assert_works_silently(build_with_little_room, cache, 2);

    static char junk[600 << 10];
    for (size_t i = 0; i + 1 < sizeof junk; i++)
        junk[i] = (char)(i * i % 255 + 1);
    write_file(file, junk);
    assert_works_silently(build_something, cache, 2);
    assert_works_silently(build_something, cache, 1);
    assert_int_equal(chmod(file, 0666), 0);
    assert_works_silently(build_something, cache, 2);
    assert_int_equal(chmod(file, 0600), 0);
    assert_int_equal(truncate(file, 5), 0);
    assert_works_silently(build_something, cache, 2);

    const char *victim = scratch_path("victim");
    write_file(victim, "kept");
    assert_true(remove(file) == 0 && symlink(victim, file) == 0);
    assert_works_silently(build_something, cache, 2);
    assert_string_equal(read_file(victim), "kept");
    assert_true(remove(file) == 0 && mkfifo(file, 0600) == 0);
    assert_works_silently(build_something, cache, 2);
    assert_true(remove(file) == 0 && mkdir(file, 0700) == 0);
    assert_works_silently(build_something, cache, 2);
    assert_works_silently(build_something, text_of("CLGUARD_CACHE=%s/below/a/file", victim), 2);
}

static void many_programs_share_a_cache(void **)
{
    const char *const *command = scenario_command(take_every_step);
    const char *script =
        "for i in 1 2 3 4 5 6; do { \"$@\" >/dev/null || echo failed; } & done; wait";
    const struct child child =
        run_program(WORDS("sh", "-c", script, "sh", command[0], command[1], command[2]),
                    DOOR_LINKED, WORDS(fresh_cache()));
    assert_child_passed(child);
    assert_string_equal(child.out, "");
    assert_string_equal(child.err, "");
}

static void a_missing_helper_is_said_once(void **)
{
    const char *folder = scratch_path("alone");
    sys_fresh_folder(folder);
    copy_file(GUARD_PATH, text_of("%s/libOpenCL.so.1", folder));
    const char *path = text_of("LD_LIBRARY_PATH=%s", folder);
    for (int run = 0; run < 2; run++) {
        const struct child child = RUN_CHILD(take_every_step, DOOR_LINKED, path, fresh_cache());
        assert_child_passed(child);
        assert_int_equal(count_text(child.err, "\n"), 1);
        assert_contains(child.err, "clguard-helper does not start");
        /* The second time it is there, but ends at once. */
        write_file(text_of("%s/clguard-helper", folder), "#!/bin/sh\n");
        assert_int_equal(chmod(text_of("%s/clguard-helper", folder), 0700), 0);
    }
    const struct child child = RUN_CHILD(take_every_step, DOOR_LINKED, path, "CLGUARD_REHEARSE=0");
    assert_child_passed(child);
    assert_string_equal(child.err, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_start_runs_no_helper),
        cmocka_unit_test(the_cache_is_private_and_holds_no_source),
        cmocka_unit_test(a_verdict_is_withdrawn_when_a_program_dies_and_a_death_is_not_kept),
        cmocka_unit_test(a_replaced_driver_is_rehearsed_again),
        cmocka_unit_test(a_useless_cache_only_costs_a_rehearsal),
        cmocka_unit_test(many_programs_share_a_cache),
        cmocka_unit_test(a_missing_helper_is_said_once),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
