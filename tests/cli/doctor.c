/* clguard doctor. */
#include "cli/shared.h"

#define DOCTOR "\"$clguard\" doctor --root root"

static void make_root(void)
{
    output_of("mkdir -p root/vendors; cp '" VENDORS_FOLDER "'/ab/* root/vendors");
}

static const char *troubled(const char *variables, const char *options)
{
    const struct child child = shell("%s " DOCTOR " %s", variables, options);
    assert_status(child, 1);
    assert_string_equal(child.err, "");
    return child.out;
}

static void a_real_driver_is_healthy(void **)
{
    const char *text = output_of("env '" ON_POCL "' CLGUARD_DRIVER_TIMEOUT=0 \"$clguard\" doctor");
    assert_contains(text, "platform: Portable Computing Language");
    assert_contains(text, "kernel: ok");
    assert_contains(text, "default platform: Portable Computing Language");
    assert_contains(text, "not active");
    assert_contains(text, "No trouble found");
}

static void each_skipped_entry_has_its_reason(void **)
{
    make_root();
    output_of("cd root/vendors; echo /absent.so >c.icd; echo libabsent.so >d.icd; : >e.icd; "
              "echo libm.so.6 >f.icd; echo \"$PWD/f.icd\" >g.icd; cp a.icd h.icd; "
              "ln -s '" FAKE_B_PATH "' b.so; echo \"$PWD/b.so\" >i.icd");
    const char *text = troubled("", "");
    assert_int_equal(count_text(text, "skipped: missing file"), 2);
    assert_int_equal(count_text(text, "skipped: unreadable entry"), 1);
    assert_int_equal(count_text(text, "skipped: loader error"), 2);
    assert_int_equal(count_text(text, "skipped: duplicate"), 2);
    assert_int_equal(count_text(text, "device: "), 4);
}

static void it_survives_a_driver_that_dies_while_loading(void **)
{
    static const char *const cases[][2] = {{"load=crash", "crash: it crashed"},
                                           {"load=exit", "crash: it ended the process"},
                                           {"clGetDeviceInfo=abort", "crash: it crashed"}};
    make_root();
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *text = troubled(text_of("FAKE_A=%s", cases[i][0]), "");
        assert_contains(text, text_of("skipped: %s", cases[i][1]));
        assert_contains(text, "    platform: Fake B");
    }
    output_of("rm root/vendors/b.icd");
    assert_contains(troubled("FAKE_A=load=hang CLGUARD_DRIVER_TIMEOUT=1", ""), "skipped: hang");
}

static void a_device_that_cannot_run_a_kernel_is_trouble(void **)
{
    make_root();
    const char *text = troubled("FAKE_A=clBuildProgram=crash FAKE_B=clCreateContext=-5", "");
    assert_int_equal(count_text(text, "kernel: failed: the driver crashed"), 2);
    assert_int_equal(count_text(text, "kernel: failed: clCreateContext gave CL_OUT_OF_RESOURCES"),
                     2);
    /* The fake driver runs no kernel. */
    assert_contains(troubled("", ""), "kernel: failed: the results are wrong");
}

#define SOUND "FAKE_A=without=compiler FAKE_B='without=compiler version=1.1' "

static void it_shows_how_the_guard_is_active(void **)
{
    make_root();
    assert_contains(output_of(SOUND DOCTOR " --json"), "\"active\":false");
    assert_contains(output_of(SOUND "\"$clguard\" run " DOCTOR), "active: library");
    const char *text = output_of(SOUND "OPENCL_LAYERS='" GUARD_PATH "' " DOCTOR);
    assert_contains(text, "active: layer");
    assert_lacks(text, "unguarded");
    output_of("\"$clguard\" install --icd --root root");
    text = output_of(SOUND DOCTOR);
    assert_contains(text, "active: icd");
    assert_lacks(text, "unguarded");

    output_of("cd root/vendors; mv b.icd.clguard b.icd");
    text = troubled(SOUND, "");
    assert_contains(text, "trouble: root/vendors/b.icd is unguarded");
    assert_int_equal(count_text(text, "trouble: "), 1);
    output_of("cd root/vendors; mv a.icd.clguard a.icd");
    assert_int_equal(count_text(troubled(SOUND, ""), ".icd is unguarded"), 2);
}

static void a_driver_without_its_hardware_is_no_trouble(void **)
{
    make_root();
    assert_contains(output_of(SOUND "FAKE_A=clIcdGetPlatformIDsKHR=-1001 " DOCTOR),
                    "skipped: no platform");
}

static void it_names_the_default_platform(void **)
{
    make_root();
    const char *text = output_of("FAKE_A='without=compiler devices=cpu' FAKE_B=without=compiler "
                                 "OCL_ICD_DEFAULT_PLATFORM=1 " DOCTOR);
    assert_int_equal(count_text(text, "default platform: Fake A"), 2);
}

static void no_driver_is_trouble(void **)
{
    assert_status(shell(DOCTOR), 2);
    output_of("mkdir -p root/vendors");
    assert_contains(troubled("", ""), "none is registered");
    assert_contains(troubled("", "--json"), "\"ok\":false,\"drivers\":[],");
}

static void a_drivers_strings_stay_text(void **)
{
    output_of("mkdir -p root/vendors; echo '" HERE
              "/libodd_driver.so' >\"root/vendors/$(printf 'a\\033\"').icd\"");
    const char *text = troubled("", "");
    assert_lacks(text, "\033");
    assert_contains(text, "platform: cl_khr_icd \\x1b[31m\"\\\\x0afinished \\xff\xc3\xa9%n (");
    text = troubled("", "--json");
    assert_lacks(text, "\033");
    assert_int_equal(count_text(text, "\n"), 1);
    assert_contains(text, "\"cl_khr_icd \\u001b[31m\\\"\\\\\\nfinished \\u00ff\xc3\xa9%n\"");
    write_file("parse.cmake",
               "file(READ out.json text)\nstring(JSON n LENGTH \"${text}\" drivers)\n");
    write_file("out.json", text);
    output_of("'" CMAKE "' -P parse.cmake");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_real_driver_is_healthy),
        FOLDER_TEST(each_skipped_entry_has_its_reason),
        FOLDER_TEST(it_survives_a_driver_that_dies_while_loading),
        FOLDER_TEST(a_device_that_cannot_run_a_kernel_is_trouble),
        FOLDER_TEST(it_shows_how_the_guard_is_active),
        FOLDER_TEST(a_driver_without_its_hardware_is_no_trouble),
        FOLDER_TEST(it_names_the_default_platform),
        FOLDER_TEST(no_driver_is_trouble),
        FOLDER_TEST(a_drivers_strings_stay_text),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
