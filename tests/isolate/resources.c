/* The helper has no privilege that the application lacks, and takes no resource that it needs. */
#include "isolate/common.h"

#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* RLIMIT_NPROC counts all of a user's tasks, so this one must be in no other use. */
static uid_t choose_uid(void)
{
    return 100000 + (uid_t)getpid();
}

static void change_user(void)
{
    const uid_t uid = choose_uid();
    assert_true(setgroups(0, NULL) == 0 && setgid(uid) == 0 && setuid(uid) == 0);
}

static void exit_unless_helper_is_accessible(void)
{
    change_user();
    _exit(access(STATEFUL_DRIVER_PATH, R_OK) != 0 || access(GUARD_PATH, R_OK) != 0);
}

static void skip_unless_user_can_change(void)
{
    if (geteuid() != 0 ||
        RUN_CHILD(exit_unless_helper_is_accessible, DOOR_LINKED, "TEST_CHANGE").ending.status)
        skip();
    assert_int_equal(chmod(scratch_path(""), 0777), 0);
}

static void lower_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3];
    assert_int_equal(syscall(SYS_capget, &header, capabilities), 0);
    capabilities[0].effective &= ~(1U << CAP_CHOWN);
    assert_int_equal(syscall(SYS_capset, &header, capabilities), 0);
}

static void apply_change(const char *field)
{
    if (strcmp(field, "Umask") == 0)
        umask(0257);
    else if (strcmp(field, "Descriptors") == 0)
        assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){99, 99}), 0);
    else if (strcmp(field, "NoNewPrivs") == 0)
        assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    else if (strcmp(field, "Groups") == 0)
        assert_int_equal(setgroups(1, &(gid_t){4321}), 0);
    else if (strcmp(field, "CapEff") == 0)
        lower_capabilities();
    else
        change_user();
}

/* The status file has the helper's state, and then the application's. */
static void build_after_change(void)
{
    const char *field = getenv("TEST_CHANGE");
    const struct fixture f = open_context();
    write_file(scratch_path("status"), "");
    assert_int_equal(chmod(scratch_path("status"), 0666), 0);
    apply_change(field);
    build_program(f.context, fixture_source, "-Dstatus");
    const char *status = read_file(scratch_path("status"));
    const char *line = strstr(status, text_of("\n%s:", field));
    assert_non_null(line);
    assert_int_equal(count_text(status, text_of("%.*s", (int)strcspn(line + 1, "\n") + 2, line)),
                     2);
    _exit(EXIT_SUCCESS);
}

static void assert_helper_follows(const char *const *fields)
{
    for (; *fields; fields++)
        assert_child_passed(RUN_CHILD(build_after_change, DOOR_LINKED, fresh_cache(),
                                      text_of("TEST_CHANGE=%s", *fields)));
}

static void helper_follows_umask_and_limits(void **)
{
    assert_helper_follows(WORDS("Umask", "Descriptors", "NoNewPrivs"));
}

static void helper_follows_credentials(void **)
{
    skip_unless_user_can_change();
    assert_helper_follows(WORDS("Uid", "Gid", "Groups", "CapEff"));
}

static void limit_tasks(void)
{
    assert_int_equal(setrlimit(RLIMIT_NPROC, &(struct rlimit){60, 60}), 0);
    change_user();
}

static void build_under_task_limit(void)
{
    limit_tasks();
    const struct fixture f = open_context();
    build_program(f.context, fixture_source, getenv("TEST_OPTIONS"));
    if (getenv("TEST_PROTECTED"))
        assert_crash_is_contained(f.context);
    _exit(EXIT_SUCCESS);
}

static void task_limit_is_left_to_application(void **)
{
    skip_unless_user_can_change();
    /* The driver fits twice, fits once, and reaches the limit in the helper only. */
    assert_child_passed(
        RUN_CHILD(build_under_task_limit, DOOR_LINKED, "DRIVER_THREADS=4", "TEST_PROTECTED=1"));
    assert_child_passed(RUN_CHILD(build_under_task_limit, DOOR_LINKED, "DRIVER_THREADS=40"));
    assert_child_passed(
        RUN_CHILD(build_under_task_limit, DOOR_LINKED, "TEST_OPTIONS=-Dexhaust=tasks"));
}

static void exhausted_helper_is_no_driver_crash(void **)
{
    const char *const options[] = {"TEST_OPTIONS=-Dexhaust=descriptors",
                                   "TEST_OPTIONS=-Dexhaust=memory"};
    for (size_t i = 0; i < COUNT(options); i++) {
        const struct child child = RUN_CHILD(build_something, DOOR_LINKED, options[i]);
        assert_child_passed(child);
        assert_contains(child.err, "has reached a resource limit");
    }
}

static void build_without_descriptors(void)
{
    struct fixture f = open_context();
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    const int first = dup(STDERR_FILENO);
    while (dup(STDERR_FILENO) >= 0)
        continue;
    for (int i = 0; i < 8; i++)
        assert_accepted(clReleaseProgram(build_program(f.context, text_of("// %d", i), NULL)));
    closefrom(first);
    assert_crash_is_contained(f.context);
    fixture_close(&f);
}

static void failed_start_is_retried_at_once(void **)
{
    const struct child child = RUN_CHILD(build_without_descriptors, DOOR_LINKED, fresh_cache());
    assert_child_passed(child);
    assert_contains(child.err, "does not start");
}

/* The number after `prefix` in a file of /proc; 0 if there is none. */
static long read_number(const char *path, const char *prefix)
{
    char text[4096] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    const char *start = strstr(text, prefix);
    return start ? strtol(start + strlen(prefix), NULL, 10) : 0;
}

static void build_as_subreaper(void)
{
    enum { HEAP_KIB = 128 << 10 };
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    memset(sys_fenced((size_t)HEAP_KIB << 10), 1, (size_t)HEAP_KIB << 10);
    struct fixture f = open_context();
    long resident_kib = 0;
    for (int i = 0; resident_kib == 0 || resident_kib > HEAP_KIB / 4; i++) {
        assert_true(i < 200);
        /* Each build keeps the helper, and so its parent, alive. */
        assert_accepted(clReleaseProgram(build_program(f.context, text_of("// %d", i), NULL)));
        const long child = read_number("/proc/thread-self/children", "");
        resident_kib = read_number(text_of("/proc/%ld/status", child), "RssAnon:");
        sys_sleep(10);
    }
    assert_crash_is_contained(f.context);
    fixture_close(&f);
}

static void subreaper_heap_is_not_retained(void **)
{
    if (access("/proc/thread-self/children", R_OK) != 0)
        skip();
    assert_child_passed(RUN_CHILD(build_as_subreaper, DOOR_LINKED, fresh_cache()));
}

static void install_filter(unsigned clone_action)
{
    struct sock_filter instructions[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, clone_action), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    assert_int_equal(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                           &(struct sock_fprog){COUNT(instructions), instructions}),
                     0);
}

static void build_under_killing_filter(void)
{
    const struct fixture f = open_context();
    install_filter(SECCOMP_RET_KILL_PROCESS);
    build_program(f.context, fixture_source, NULL);
    _exit(EXIT_SUCCESS);
}

static void crash_compiler(void)
{
    struct fixture f = open_context();
    assert_crash_is_contained(f.context);
    fixture_close(&f);
}

static void crash_compiler_under_filter(void)
{
    install_filter(SECCOMP_RET_ALLOW);
    if (getenv("CLGUARD_REHEARSE"))
        crash_compiler();
    else
        assert_child_passed(RUN_CHILD(crash_compiler, DOOR_LINKED, "TEST_INHERITED=1"));
}

static void helper_starts_only_under_inherited_filters(void **)
{
    const struct child child = RUN_CHILD(build_under_killing_filter, DOOR_LINKED, fresh_cache());
    assert_child_passed(child);
    assert_contains(child.err, "seccomp");
    assert_child_passed(RUN_CHILD(crash_compiler_under_filter, DOOR_LINKED, "CLGUARD_REHEARSE"));
    assert_child_passed(RUN_CHILD(crash_compiler_under_filter, DOOR_LINKED, "CLGUARD_REHEARSE=1"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helper_follows_umask_and_limits),
        cmocka_unit_test(helper_follows_credentials),
        cmocka_unit_test(task_limit_is_left_to_application),
        cmocka_unit_test(exhausted_helper_is_no_driver_crash),
        cmocka_unit_test(failed_start_is_retried_at_once),
        cmocka_unit_test(subreaper_heap_is_not_retained),
        cmocka_unit_test(helper_starts_only_under_inherited_filters),
    };
    return RUN_TESTS(argc, argv, tests, ON_STATEFUL_DRIVER);
}
