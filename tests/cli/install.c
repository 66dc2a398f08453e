/* clguard install and uninstall, in a root of their own, under the system's loader. */
#include "cli/shared.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define INTERRUPTIBLE "env LD_PRELOAD='" HERE "/libinterrupt.so' \"$clguard\" "
#define SNAPSHOT "find root -printf '%%p %%y %%m %%l\\n' -type f -exec cksum {} + | sort"
#define INSTALL INTERRUPTIBLE "install --icd --root root"
#define UNINSTALL INTERRUPTIBLE "uninstall --root root"
#define GUARDED "Fake A: guarded\nFake B: guarded\n"
#define BARE "Fake A: bare\nFake B: bare\n"

/* Entries of each kind: a file, a link out of the folder, and a file that is no entry. */
static void make_root(void)
{
    output_of("rm -rf root; mkdir -p root/vendors root/real; cd root; "
              "printf %%s '" FAKE_A_PATH "' >vendors/a.icd; chmod 640 vendors/a.icd; "
              "echo '" FAKE_B_PATH "' >real/b; ln -s ../real/b 'vendors/b b.icd'; "
              "echo note >vendors/README");
}

static const char *snapshot(void)
{
    return output_of(SNAPSHOT);
}

static const char *platforms(void)
{
    return output_of("\"$client\" >../listed && sort ../listed");
}

static void each_platform_is_guarded_and_then_restored(void **)
{
    make_root();
    const char *before = snapshot();
    assert_string_equal(platforms(), BARE);
    assert_contains(output_of(INSTALL " --dry-run"),
                    text_of("would write %s", scratch_path("work/root/vendors/a.icd")));
    assert_string_equal(snapshot(), before);

    output_of("umask 077; " INSTALL "/");
    const char *installed = snapshot();
    assert_string_equal(platforms(), GUARDED);
    assert_contains(installed, "a.icd f 640");
    assert_contains(installed, "native/a.icd.so f 644");
    assert_contains(installed, "clguard.d d 755");
    assert_string_equal(read_file("root/clguard.record"), "clguard-install 2\n");
    assert_string_equal(output_of("find root -name '*.icd' | sort"),
                        "root/vendors/a.icd\nroot/vendors/b b.icd\n");
    assert_string_equal(output_of("\"$clguard\" run \"$client\" | sort"), GUARDED);
    assert_contains(output_of(INSTALL), "nothing to do");
    assert_contains(output_of(UNINSTALL " --dry-run"), "would move");
    assert_string_equal(snapshot(), installed);

    output_of(UNINSTALL);
    assert_string_equal(snapshot(), before);
    assert_contains(output_of(UNINSTALL), "nothing to do");
}

static void a_link_to_another_entry_follows_it(void **)
{
    make_root();
    output_of(
        "ln -s a.icd root/vendors/c.icd; ln -s \"$PWD/root/vendors/a.icd\" root/vendors/d.icd");
    const char *before = snapshot();
    const char *expected = output_of("\"$client\" | sed s/bare/guarded/");
    output_of(INSTALL);
    assert_string_equal(output_of("\"$client\""), expected);
    output_of(UNINSTALL);
    assert_string_equal(snapshot(), before);
}

static void only_folders_that_install_made_are_removed(void **)
{
    output_of(INSTALL "; " UNINSTALL);
    assert_string_equal(output_of("ls"), "");
    output_of("mkdir -p root/vendors; " INSTALL "; " UNINSTALL);
    assert_string_equal(output_of("find root"), "root\nroot/vendors\n");
    output_of("rm -r root; " INSTALL "; cp '" VENDORS_FOLDER "'/ab/* root/vendors; " INSTALL
              "; " UNINSTALL);
    assert_string_equal(platforms(), BARE);
}

static void ocl_icd_vendors_names_an_entry_after_install(void **)
{
    make_root();
    output_of(INSTALL "; cp root/vendors/a.icd copy.icd");
    for (const char *const *entry = WORDS("a.icd", "root/vendors/a.icd", "./copy.icd"); *entry;
         entry++)
        for (const char *const *launcher = WORDS("", "\"$clguard\" run"); *launcher; launcher++)
            assert_string_equal(
                output_of("OPENCL_VENDOR_PATH=root/vendors OCL_ICD_VENDORS=%s %s \"$client\"",
                          *entry, *launcher),
                "Fake A: guarded\n");
}

/* As in a sandbox that has only /etc/OpenCL, or after the installation was deleted. */
static void drivers_work_without_the_library(void **)
{
    make_root();
    output_of("%s install --icd --root root", copy_installation("copy"));
    assert_string_equal(platforms(), GUARDED);
    output_of("rm -r copy");
    assert_string_equal(platforms(), BARE);
    assert_contains(shell("\"$clguard\" doctor --root root").out, "a.icd is unguarded");
    output_of(INSTALL);
    assert_string_equal(platforms(), GUARDED);
}

static void driver_that_crashes_while_loading_is_skipped(void **)
{
    make_root();
    assert_child_crashed(shell("FAKE_A=load=crash exec \"$client\""));
    output_of(INSTALL);
    assert_string_equal(output_of("FAKE_A=load=crash \"$client\""), "Fake B: guarded\n");
}

static void programs_of_32_bits_keep_their_drivers(void **)
{
    if (!read_file(HERE "/x86/client_32"))
        skip(); /* there is no 32-bit C library */
    make_root();
    /* One name for both word sizes, as NVIDIA has; and a path for each, as AMD has. */
    output_of("mkdir 32 64; cp '" HERE "/x86/libdriver_32.so' 32/libboth.so; "
              "cp '" FAKE_A_PATH "' 64/libboth.so; echo libboth.so >root/vendors/a.icd; "
              "echo \"$PWD/32/libboth.so\" >root/vendors/c.icd");
    const char *count_platforms = "for entry in root/vendors/*.icd; do LD_LIBRARY_PATH=64:32 "
                                  "DRIVER=$(cat \"$entry\") '" HERE "/x86/client_32'; done";
    assert_string_equal(output_of("%s", count_platforms), "1\n0\n1\n");
    output_of(INSTALL);
    assert_string_equal(output_of("%s", count_platforms), "1\n0\n1\n");
    assert_string_equal(output_of("LD_LIBRARY_PATH=32:64:$LD_LIBRARY_PATH \"$client\" | sort"),
                        GUARDED);
}

/* Registers clguard in the root of make_root as version 0.1.0 does. */
static void install_format_1(void)
{
    output_of(
        "cd root; printf 'clguard-install 1\\nmade layers\\n' >clguard.record; "
        "mkdir layers vendors/clguard.d; echo '" GUARD_PATH "' >layers/clguard.lay; cd vendors; "
        "echo '" GUARD_PATH "' >clguard.icd; mv a.icd clguard.d/a.icd.moved; "
        "ln -s ../../real/b 'clguard.d/b b.icd.moved'; mv 'b b.icd' 'clguard.d/b b.icd.link'");
}

static void format_1_works_and_uninstalls(void **)
{
    make_root();
    const char *before = snapshot();
    install_format_1();
    assert_string_equal(platforms(), GUARDED);
    assert_contains(shell("\"$clguard\" doctor --root root").out, "active: icd");
    output_of(UNINSTALL);
    assert_string_equal(snapshot(), before);
}

static void install_converts_format_1(void **)
{
    make_root();
    const char *before = snapshot();
    install_format_1();
    const char *format_1 = snapshot();
    assert_contains(output_of(INSTALL " --dry-run"), "would redirect");
    assert_string_equal(snapshot(), format_1);
    output_of(INSTALL);
    assert_string_equal(read_file("root/clguard.record"), "clguard-install 2\nmade layers\n");
    assert_string_equal(output_of("OCL_ICD_VENDORS=root/vendors/a.icd \"$client\""),
                        "Fake A: guarded\n");
    assert_string_equal(platforms(), GUARDED);
    output_of(UNINSTALL);
    assert_string_equal(snapshot(), before);
}

static void upgrade(void)
{
    output_of("cp '" FAKE_A_PATH "' ../new.so; echo \"$PWD/../new.so\" >root/vendors/a.icd; "
              "rm -f 'root/vendors/b b.icd'; cp root/real/b 'root/vendors/b b.icd'; chmod 644 "
              "root/vendors/*.icd");
}

static void added_and_upgraded_drivers_are_picked_up(void **)
{
    make_root();
    upgrade();
    const char *upgraded = snapshot();
    for (int again = 0; again < 2; again++) {
        make_root();
        output_of(INSTALL);
        upgrade();
        if (again) {
            output_of(INSTALL);
            assert_string_equal(platforms(), GUARDED);
        }
        output_of(UNINSTALL);
        assert_string_equal(snapshot(), upgraded);
    }
    output_of("mv root/vendors/a.icd .; " INSTALL "; mv a.icd root/vendors");
    assert_contains(platforms(), "Fake A: bare");
    output_of(INSTALL);
    assert_string_equal(platforms(), GUARDED);
}

/* Stops the command at each step in turn. OpenCL must work, and either command must finish. */
static void interrupt_everywhere(const char *variable, const char *start, const char *command)
{
    make_root();
    const char *before = snapshot();
    const char *installed = output_of("rm -rf plain installed; cp -a root plain; " INSTALL
                                      " >/dev/null; cp -a root installed; " SNAPSHOT);
    if (strcmp(start, "format-1") == 0) {
        output_of("rm -r root; cp -a plain root");
        install_format_1();
        output_of(
            "rm -r root/layers; echo clguard-install 1 >root/clguard.record; mv root format-1");
    }
    const bool killing = strcmp(variable, "KILL_AT") == 0;
    int stops = 0;
    for (int step = 1, misses = 0; misses < 2; step++) {
        const struct child child = shell("rm -rf root; cp -a %s root; export %s=%d; exec %s", start,
                                         variable, step, command);
        /* A folder that cannot be flushed is no failure, so one miss is not yet the end. */
        if (!child.ending.signal && !child.ending.status) {
            misses++;
            continue;
        }
        misses = 0;
        stops++;
        assert_int_equal(child.ending.signal, killing ? SIGKILL : 0);
        if (!killing)
            assert_contains(child.err, "no entry was lost");
        const char *listed = output_of("cp -a root stopped; \"$client\"");
        assert_contains(listed, "Fake A");
        assert_contains(listed, "Fake B");
        assert_string_equal(output_of(INSTALL " >/dev/null; " SNAPSHOT), installed);
        assert_string_equal(
            output_of("rm -r root; mv stopped root; " UNINSTALL " >/dev/null; " SNAPSHOT), before);
    }
    assert_true(stops >= (killing ? 12 : 6));
}

static void a_kill_at_any_step_loses_nothing(void **)
{
    interrupt_everywhere("KILL_AT", "plain", INSTALL);
    interrupt_everywhere("KILL_AT", "installed", UNINSTALL);
    interrupt_everywhere("KILL_AT", "format-1", INSTALL);
}

static void a_failure_at_any_step_loses_nothing(void **)
{
    interrupt_everywhere("FAIL_AT", "plain", INSTALL);
    interrupt_everywhere("FAIL_AT", "installed", UNINSTALL);
}

/* Even root obeys permissions, in a program that it starts without this capability. */
static void change_without_permission(void)
{
    assert_true(geteuid() != 0 || prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) == 0);
    for (const char *const *command = WORDS(INSTALL, UNINSTALL); *command; command++) {
        const char *before = snapshot();
        const struct child child = shell("chmod 555 root/vendors; %s; status=$?; "
                                         "chmod 755 root/vendors; exit $status",
                                         *command);
        assert_status(child, 1);
        assert_contains(child.err, "sudo");
        assert_string_equal(snapshot(), before);
        output_of("%s", *command);
    }
}

static void without_permission_nothing_changes(void **)
{
    make_root();
    output_of("chmod 755 root/vendors");
    assert_child_passed(RUN_CHILD(change_without_permission, DOOR_LINKED, NULL));
}

static void a_newer_record_is_left_alone(void **)
{
    make_root();
    output_of(INSTALL "; echo clguard-install 3 >root/clguard.record");
    const char *before = snapshot();
    assert_status(shell(INSTALL), 1);
    assert_contains(shell(UNINSTALL).err, "newer clguard");
    assert_string_equal(snapshot(), before);
}

static void a_broken_library_is_not_registered(void **)
{
    make_root();
    const char *before = snapshot(), *command = copy_installation("copy");
    output_of(": >\"$(find copy -name libOpenCL.so.1)\"");
    assert_contains(shell("%s install --icd --root root", command).err, "does not load");
    assert_string_equal(snapshot(), before);
    output_of(INSTALL "; find copy -name 'libOpenCL*' -delete; %s uninstall --root root", command);
    assert_string_equal(snapshot(), before);
}

static void a_layer_needs_a_loader_that_has_system_layers(void **)
{
    make_root();
    output_of("mkdir old new");
    copy_changed(LOADER_FOLDER "/libOpenCL.so.1", "old/libOpenCL.so.1", "OPENCL_LAYER_PATH",
                 "OPENCL_LAYER_NONE");
    output_of("{ cat old/*; printf 'OPENCL_LAYER_PATH\\0'; } >new/libOpenCL.so.1");
    const char *before = snapshot();
    const struct child child =
        shell("LD_LIBRARY_PATH=old \"$clguard\" install --layer --root root");
    assert_status(child, 1);
    assert_contains(child.err, "no system layers");
    assert_string_equal(snapshot(), before);

    output_of("LD_LIBRARY_PATH=new \"$clguard\" install --layer --root root");
    assert_string_equal(
        output_of("OPENCL_LAYERS=$(cat root/layers/clguard.lay) \"$client\" | sort"), GUARDED);
    output_of(UNINSTALL);
    assert_string_equal(snapshot(), before);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(each_platform_is_guarded_and_then_restored),
        FOLDER_TEST(a_link_to_another_entry_follows_it),
        FOLDER_TEST(only_folders_that_install_made_are_removed),
        FOLDER_TEST(ocl_icd_vendors_names_an_entry_after_install),
        FOLDER_TEST(drivers_work_without_the_library),
        FOLDER_TEST(driver_that_crashes_while_loading_is_skipped),
        FOLDER_TEST(programs_of_32_bits_keep_their_drivers),
        FOLDER_TEST(format_1_works_and_uninstalls),
        FOLDER_TEST(install_converts_format_1),
        FOLDER_TEST(added_and_upgraded_drivers_are_picked_up),
        FOLDER_TEST(a_kill_at_any_step_loses_nothing),
        FOLDER_TEST(a_failure_at_any_step_loses_nothing),
        FOLDER_TEST(without_permission_nothing_changes),
        FOLDER_TEST(a_newer_record_is_left_alone),
        FOLDER_TEST(a_broken_library_is_not_registered),
        FOLDER_TEST(a_layer_needs_a_loader_that_has_system_layers),
    };
    return RUN_TESTS(argc, argv, tests, "OCL_ICD_VENDORS=root/vendors");
}
