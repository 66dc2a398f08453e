/* clguard run. */
#include "cli/shared.h"

#include <signal.h>

#define SYSTEM_LOADER LOADER_FOLDER "/libOpenCL.so.1"
#define PRIVATE_LOADER "private/libOpenCL.so.1"

/* The program has the same platforms as bare, in the same order, and meets one guard. */
static void check_guarded(const char *variables, const char *command, const char *program,
                          size_t platforms)
{
    const char *bare = output_of("%s %s | sed s/bare/guarded/", variables, program);
    assert_int_equal(count_text(bare, "Fake"), platforms);
    assert_lacks(output_of("%s %s", variables, program), "guarded");
    const struct child child =
        shell("%s %s run --summary -- %s mistake", variables, command, program);
    assert_status(child, 0);
    assert_string_equal(child.out, text_of("%sgot %d\n", bare, CL_INVALID_DEVICE_TYPE));
    assert_contains(child.err, "summary: 1 report from 1 process\n");
}

static void a_program_that_links_or_opens_opencl_is_guarded(void **)
{
    check_guarded("", "\"$clguard\"", "\"$client\"", 2);
    for (const char *const *name = WORDS("libOpenCL.so.1", "libOpenCL.so", SYSTEM_LOADER); *name;
         name++)
        check_guarded(text_of("CLIENT_OPENS='%s'", *name), "\"$clguard\"", "'" CLIENT("opens") "'",
                      2);
}

/* As in a Python wheel: the loader has a name of its own. */
static void a_renamed_loader_needs_no_layers(void **)
{
    output_of("mkdir private");
    copy_changed(SYSTEM_LOADER, "loader", "OPENCL_LAYERS", "OPENCL_LAYERX");
    copy_changed("loader", "private/libOpenCX.so.1", "libOpenCL.so.1", "libOpenCX.so.1");
    copy_changed(CLIENT("rpath"), "client", "libOpenCL.so.1", "libOpenCX.so.1");
    check_guarded("", "\"$clguard\"", "./client", 2);
}

static void a_private_loader_keeps_its_own_vendors(void **)
{
    const char *variables = "unset OCL_ICD_VENDORS LD_LIBRARY_PATH;";
    output_of("mkdir -p private env_/OpenCL/vendors/more; cp '" VENDORS_FOLDER
              "/ab/b.icd' env_/OpenCL/vendors; cp '" VENDORS_FOLDER
              "/ab/a.icd' env_/OpenCL/vendors/more; cp '" HERE "'/client_r*path .");
    copy_changed(SYSTEM_LOADER, PRIVATE_LOADER, "/etc/OpenCL/vendors", "env_/OpenCL/vendors");
    check_guarded(variables, "\"$clguard\"", "./client_rpath", 1);
    check_guarded(variables, "\"$clguard\"", "./client_runpath", 1);
    check_guarded("unset OCL_ICD_VENDORS; LD_LIBRARY_PATH=private", "\"$clguard\"", "\"$client\"",
                  1);
}

static void a_conda_loader_has_the_vendors_in_subfolders_too(void **)
{
    output_of("mkdir -p private conda-meta vendors; ln -s '" VENDORS_FOLDER "/a' vendors/system; "
              "cp '" CLIENT("rpath") "' .; mkdir -p etc/OpenCL; "
                                     "mv vendors etc/OpenCL");
    copy_changed(SYSTEM_LOADER, PRIVATE_LOADER, "/etc/OpenCL/vendors", "etc//OpenCL/vendors");
    assert_string_equal(output_of("unset OCL_ICD_VENDORS; \"$clguard\" run ./client_rpath"),
                        "Fake A: guarded\n");
}

static void pyopencl_keeps_the_drivers_in_its_package(void **)
{
    output_of("mkdir .libs; cp '" FAKE_B_PATH "' .libs/libb.so; echo libb.so >.libs/b.icd");
    output_of("mkdir private; { cat '" SYSTEM_LOADER
              "'; printf 'PYOPENCL_HOME\\0'; } >" PRIVATE_LOADER);
    const char *command = "env PYOPENCL_HOME=. '" ON_FAKE "' \"$clguard\" run \"$client\"";
    assert_string_equal(output_of("LD_LIBRARY_PATH=private %s", command),
                        "Fake A: guarded\nFake B: guarded\n");
    /* The variable is inherited by programs whose loader ignores it. */
    assert_string_equal(output_of("%s", command), "Fake A: guarded\n");
}

static void a_sanitized_program_starts(void **)
{
    if (!read_file(CLIENT("asan")))
        skip();
    check_guarded("unset ASAN_OPTIONS;", "\"$clguard\"", "'" CLIENT("asan") "'", 2);
}

static void an_installation_works_wherever_it_is_moved(void **)
{
    for (const char *const *name = WORDS("plain", "a b", "a:b;$LIB"); *name; name++) {
        const char *command = copy_installation(*name);
        check_guarded("", command, "\"$client\"", 2);
        check_guarded("CLIENT_OPENS=libOpenCL.so", command, "'" CLIENT("opens") "'", 2);
    }
    output_of("ln -s plain/bin/clguard link; mv 'a b/bin' alone");
    check_guarded("", "./link", "\"$client\"", 2);
    const struct child child = shell("alone/clguard run echo ran");
    assert_status(child, 125);
    assert_string_equal(child.out, "");
}

static void one_run_can_start_another(void **)
{
    check_guarded("", "\"$clguard\" run \"$clguard\"", "\"$client\"", 2);
    check_guarded("", text_of("%s run \"$clguard\"", copy_installation("other")), "\"$client\"", 2);
    assert_status(shell("\"$clguard\" run --error-exitcode 3 -- "
                        "\"$clguard\" run --summary \"$client\" mistake"),
                  3);
    need_unsanitized_guard();
    assert_string_equal(
        output_of("\"$clguard\" run \"$clguard\" run printenv LD_PRELOAD OPENCL_LAYERS"),
        output_of("\"$clguard\" run printenv LD_PRELOAD OPENCL_LAYERS"));
}

static void the_program_ends_as_it_would_have(void **)
{
    need_unsanitized_guard();
    for (const char *const *option = WORDS("", "--error-exitcode 9"); *option; option++) {
        assert_status(shell("\"$clguard\" run %s sh -c 'exit 42'", *option), 42);
        assert_status(shell("\"$clguard\" run %s ./absent", *option), 127);
        assert_status(shell("\"$clguard\" run %s /", *option), 126);
        assert_int_equal(shell("exec \"$clguard\" run %s sh -c 'kill $$'", *option).ending.signal,
                         SIGTERM);
        assert_string_equal(output_of("echo in | \"$clguard\" run %s sh -c 'cat; printf \"[%%s]\" "
                                      "\"$@\"' - --log '' 'a b'",
                                      *option),
                            "in\n[--log][][a b]");
        const char *signals = "grep -E '^Sig(Blk|Ign)' /proc/self/status";
        assert_string_equal(output_of("trap '' HUP; \"$clguard\" run %s %s", *option, signals),
                            output_of("trap '' HUP; %s", signals));
    }
}

static void a_signal_reaches_the_program(void **)
{
    need_unsanitized_guard();
    assert_status(shell("mkfifo ready; \"$clguard\" run --summary sh -c "
                        "'trap \"exit 7\" TERM; echo >ready; while :; do sleep 0.01; done' & "
                        "read line <ready; kill $!; wait $!"),
                  7);
}

static void reports_decide_the_exit_status_and_the_summary(void **)
{
    assert_status(shell("\"$clguard\" run --error-exitcode 9 \"$client\""), 0);
    assert_string_equal(shell("\"$clguard\" run \"$client\"").err, "");
    assert_contains(shell("\"$clguard\" run --summary \"$clguard\" --version").err,
                    "never made an OpenCL call");
    assert_contains(shell("\"$clguard\" run --summary --json \"$client\" mistake").err,
                    "\n{\"type\":\"summary\",\"processes\":1,\"reports\":1,"
                    "\"rules\":{\"device-type\":1}}\n");
    need_unsanitized_guard();
    const struct child child =
        shell("TMPDIR=. \"$clguard\" run --error-exitcode=9 --summary --quiet sh -c "
              "'cd /; \"$client\" mistake; \"$client\" mistake'");
    assert_status(child, 9);
    assert_contains(child.err, "2 reports from 2 processes\n       2  device-type: ");
    assert_string_equal(output_of("ls"), "");
}

static void flags_reach_the_library(void **)
{
    need_unsanitized_guard();
    assert_string_equal(shell("\"$clguard\" run --log log sh -c 'cd /; \"$client\" mistake'").err,
                        "");
    assert_contains(read_file("log"), "[device-type]");
    assert_string_equal(output_of("CLGUARD_QUIET=1 \"$clguard\" run --no-quiet --allow arg-size "
                                  "--allow=arg-unset printenv CLGUARD_QUIET CLGUARD_ALLOW"),
                        "0\narg-size,arg-unset\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_program_that_links_or_opens_opencl_is_guarded),
        FOLDER_TEST(a_renamed_loader_needs_no_layers),
        FOLDER_TEST(a_private_loader_keeps_its_own_vendors),
        FOLDER_TEST(a_conda_loader_has_the_vendors_in_subfolders_too),
        FOLDER_TEST(pyopencl_keeps_the_drivers_in_its_package),
        FOLDER_TEST(a_sanitized_program_starts),
        FOLDER_TEST(an_installation_works_wherever_it_is_moved),
        FOLDER_TEST(one_run_can_start_another),
        FOLDER_TEST(the_program_ends_as_it_would_have),
        FOLDER_TEST(a_signal_reaches_the_program),
        FOLDER_TEST(reports_decide_the_exit_status_and_the_summary),
        FOLDER_TEST(flags_reach_the_library),
    };
    return RUN_TESTS(argc, argv, tests, ON_BOTH_FAKES);
}
