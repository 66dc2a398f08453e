/* The program does not notice the helper. */
#include "isolate/common.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count_signal([[maybe_unused]] int number)
{
    signals++;
}

static size_t count_entries(const char *path)
{
    size_t count = 0;
    DIR *folder = opendir(path);
    assert_non_null(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void build_well_and_badly(cl_context context)
{
    cl_program program = from_source(context, "#pragma fake abort");
    assert_refused(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE,
                   "compiler-died");
    assert_accepted(clReleaseProgram(program));
    assert_accepted(clReleaseProgram(build_program(context, "#include <a>", NULL)));
}

static void watch_for_traces(void)
{
    struct rlimit core;
    getrlimit(RLIMIT_CORE, &core);
    core.rlim_cur = core.rlim_max;
    setrlimit(RLIMIT_CORE, &core);
    sys_fresh_folder(scratch_path("empty"));
    assert_int_equal(chdir(scratch_path("empty")), 0);
    if (getenv("TEST_REAPER"))
        assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    signal(SIGCHLD, count_signal);
    signal(SIGPIPE, count_signal);
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    const size_t files = count_entries("/proc/self/fd");

    struct fixture f = open_context();
    build_well_and_badly(f.context);
    assert_int_equal(count_entries("/proc/self/fd"), files);
    assert_int_equal(count_entries("/proc/self/task"), 2 + 1);
    assert_int_equal(count_entries("."), 2);
    assert_true(waitpid(-1, NULL, getenv("TEST_REAPER") ? 0 : (int)__WALL) < 0 && errno == ECHILD);
    assert_int_equal(signals, 0);
    char byte = 0;
    close(ends[1]);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    fixture_close(&f);
}

static void it_leaves_no_signal_child_descriptor_or_core(void **)
{
    assert_child_passed(RUN_CHILD(watch_for_traces, DOOR_LINKED, fresh_cache()));
    assert_child_passed(RUN_CHILD(watch_for_traces, DOOR_LINKED, fresh_cache(), "TEST_REAPER=1"));
}

static void live_as_a_daemon(void)
{
    signal(SIGCHLD, SIG_IGN);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    struct fixture f = open_context();
    closefrom(0);
    build_well_and_badly(f.context);
    assert_int_equal(count_entries("/proc/self/fd"), 2 + 1);
    _exit(EXIT_SUCCESS);
}

static void fork_and_build_in_both(void)
{
    struct fixture f = open_context();
    build_well_and_badly(f.context);
    const pid_t child = fork();
    build_well_and_badly(f.context);
    if (!child)
        _exit(EXIT_SUCCESS);
    int status = -1;
    assert_int_equal(wait(&status), child);
    assert_int_equal(status, 0);
    fixture_close(&f);
}

static void it_serves_daemons_and_forked_children(void **)
{
    assert_child_passed(RUN_CHILD(live_as_a_daemon, DOOR_LINKED, fresh_cache()));
    assert_child_passed(RUN_CHILD(fork_and_build_in_both, DOOR_LINKED, fresh_cache()));
}

static void the_compilers_output_appears_once(void **)
{
    const struct child child = RUN_CHILD(build_something, DOOR_LINKED, ON_MOODY,
                                         "TEST_OPTIONS=-Dchatty", logged("FAKE_B", ""));
    assert_child_passed(child);
    assert_int_equal(times_logged("clBuildProgram"), 2);
    assert_int_equal(count_text(child.out, "to standard output"), 1);
    assert_int_equal(count_text(child.err, "warning 4999 "), 1);
}

static void outlast_the_helper(void)
{
    struct fixture f = open_context();
    cl_program object = from_source(f.context, "#pragma fa");
    assert_accepted(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    assert_int_not_equal(get_first_worker_id(), getpid());
    wait_for_process_exit(get_first_worker_id());
    f.program = created(clLinkProgram(f.context, 0, NULL, NULL, 1, &object, NULL, NULL, ERRCODE));
    assert_int_equal(times_logged("clLinkProgram"), 2);
    assert_accepted(clReleaseProgram(object));
    fixture_close(&f);
}

static void it_leaves_when_idle_and_comes_back(void **)
{
    const struct child child =
        RUN_CHILD(outlast_the_helper, DOOR_LINKED, fresh_cache(), logged("FAKE_A", ""));
    assert_child_passed(child);
    assert_string_equal(child.err, "");
}

static void die_during_the_build([[maybe_unused]] void *unused)
{
    while (!times_logged("clBuildProgram"))
        sys_sleep(2);
    raise(SIGKILL);
}

static void hang_in_the_helper(void)
{
    struct fixture f = open_context();
    sys_thread_start(die_during_the_build, NULL);
    build_program(f.context, "#pragma fake hang", NULL);
}

static void it_ends_with_the_program(void **)
{
    assert_child_crashed(
        RUN_CHILD(hang_in_the_helper, DOOR_LINKED, fresh_cache(), logged("FAKE_A", "")));
    wait_for_process_exit(get_first_worker_id());
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_leaves_no_signal_child_descriptor_or_core),
        cmocka_unit_test(it_serves_daemons_and_forked_children),
        cmocka_unit_test(the_compilers_output_appears_once),
        cmocka_unit_test(it_leaves_when_idle_and_comes_back),
        cmocka_unit_test(it_ends_with_the_program),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
