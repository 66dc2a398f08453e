/* Drivers are found as the loaders find them. */
#include "support/support.h"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static char letter_of(cl_platform_id platform)
{
    char name[256] = "";
    if (clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL) != CL_SUCCESS)
        return '-';
    return (char)(strncmp(name, "Fake ", 5) == 0 ? name[5] : '?');
}

/* "<BA/B>": the platforms in order, and the default one. */
static void print_platforms(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 99;
    const cl_int status = clGetPlatformIDs(COUNT(platforms), platforms, &count);
    assert_int_equal(status, count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR);
    printf("<");
    for (cl_uint i = 0; i < count; i++)
        printf("%c", letter_of(platforms[i]));
    printf("/%c>", letter_of(NULL));
    assert_true(guard_is_loaded() == (current_door() != DOOR_NONE));
}

static const char *platforms_with(enum door door, const char *const *settings)
{
    struct child child = run_child(print_platforms, door, settings);
    assert_child_passed(child);
    const char *found = strchr(child.out, '<');
    assert_non_null(found);
    return found;
}

#define assert_finds(expected, ...)                                                                \
    assert_string_equal(platforms_with(DOOR_LINKED, WORDS(__VA_ARGS__)), expected)
#define assert_finds_as_the_loader(expected, ...)                                                  \
    (assert_finds(expected, __VA_ARGS__),                                                          \
     assert_string_equal(platforms_with(DOOR_NONE, WORDS(__VA_ARGS__)), expected))

#define FOLDER_AB VENDORS_FOLDER "/ab"
#define A_FIRST "FAKE_A=devices=gpu,gpu"
#define B_FIRST "FAKE_B=devices=gpu,gpu"

static void ocl_icd_vendors_names_a_folder_a_file_or_a_library(void **)
{
    assert_finds_as_the_loader("<AB/A>", "OCL_ICD_VENDORS=" FOLDER_AB, A_FIRST);
    assert_finds_as_the_loader("<AB/A>", "OCL_ICD_VENDORS=" FOLDER_AB "/", A_FIRST);
    assert_finds_as_the_loader("<B/B>", "OCL_ICD_VENDORS=" FOLDER_AB "/b.icd");
    assert_finds_as_the_loader("<B/B>", "OCL_ICD_VENDORS=" FAKE_B_PATH);
    assert_finds_as_the_loader("</->", "OCL_ICD_VENDORS=/no/such/folder");
}

static void opencl_vendor_path_replaces_the_systems_folder(void **)
{
    const char *path = "OPENCL_VENDOR_PATH=" FOLDER_AB;
    assert_finds_as_the_loader("<BA/B>", path, "OCL_ICD_VENDORS", B_FIRST);
    assert_finds_as_the_loader("<BA/B>", path, "OCL_ICD_VENDORS=", B_FIRST);
    assert_finds_as_the_loader("<B/B>", path, "OCL_ICD_VENDORS=b.icd");
    assert_finds_as_the_loader("<A/A>", path, ON_FAKE);
}

static void the_systems_folder_is_the_default(void **)
{
    /* Clover throws, which AddressSanitizer survives only if the C++ runtime was there first. */
    const char *runtime = "LD_PRELOAD=libstdc++.so.6";
    const char *bare = platforms_with(DOOR_NONE, WORDS("OCL_ICD_VENDORS", runtime));
    assert_contains(bare, "?");
    assert_finds(bare, "OCL_ICD_VENDORS", runtime);
}

static void ocl_icd_filenames_adds_libraries(void **)
{
    assert_finds("<AB/A>", "OCL_ICD_FILENAMES=" FAKE_B_PATH, ON_FAKE, A_FIRST);
    assert_finds("<BA/B>", "OCL_ICD_FILENAMES=" FAKE_B_PATH "::/no/such.so:" FAKE_A_PATH,
                 "OCL_ICD_VENDORS=/no/such/folder");
}

static void clguard_vendors_replaces_ocl_icd_vendors_for_the_guard_alone(void **)
{
    assert_finds("<B/B>", "CLGUARD_VENDORS=" FAKE_B_PATH, ON_FAKE);
    assert_finds("<BA/B>", "CLGUARD_VENDORS=" FOLDER_AB "/b.icd:" VENDORS_FOLDER "/a", ON_POCL);
    assert_string_equal(platforms_with(DOOR_NONE, WORDS("CLGUARD_VENDORS=" FAKE_B_PATH, ON_FAKE)),
                        "<A/A>");
}

static void platforms_are_ordered_by_gpus_then_cpus_then_devices(void **)
{
    static const char *const more_and_fewer[][2] = {{"gpu", "cpu,cpu,cpu"},
                                                    {"gpu,cpu", "gpu,accelerator,accelerator"},
                                                    {"cpu,accelerator", "cpu"},
                                                    {"accelerator", ""}};
    for (size_t i = 0; i < COUNT(more_and_fewer); i++) {
        const char *more = more_and_fewer[i][0], *fewer = more_and_fewer[i][1];
        assert_finds_as_the_loader("<AB/A>", ON_BOTH_FAKES, text_of("FAKE_A=devices=%s", more),
                                   text_of("FAKE_B=devices=%s", fewer));
        assert_finds_as_the_loader("<BA/B>", ON_BOTH_FAKES, text_of("FAKE_B=devices=%s", more),
                                   text_of("FAKE_A=devices=%s", fewer));
    }
}

static void ties_and_unsorted_lists_keep_the_loaders_order(void **)
{
    const char *as_listed = platforms_with(DOOR_NONE, WORDS(ON_BOTH_FAKES));
    assert_finds(as_listed, ON_BOTH_FAKES);
    assert_finds_as_the_loader(as_listed, ON_BOTH_FAKES, "OCL_ICD_PLATFORM_SORT=none", A_FIRST);
    assert_finds_as_the_loader(as_listed, ON_BOTH_FAKES, "OCL_ICD_PLATFORM_SORT=none", B_FIRST);
    assert_finds_as_the_loader("<AB/A>", ON_BOTH_FAKES, "OCL_ICD_PLATFORM_SORT=devices", A_FIRST);
}

static void ocl_icd_default_platform_is_what_null_means(void **)
{
    assert_finds_as_the_loader("<AB/B>", ON_BOTH_FAKES, A_FIRST, "OCL_ICD_DEFAULT_PLATFORM=1");
    assert_finds_as_the_loader("<AB/->", ON_BOTH_FAKES, A_FIRST, "OCL_ICD_DEFAULT_PLATFORM=2");
    assert_finds_as_the_loader("<AB/->", ON_BOTH_FAKES, A_FIRST, "OCL_ICD_DEFAULT_PLATFORM=-1");
    assert_finds_as_the_loader("<AB/->", ON_BOTH_FAKES, A_FIRST, "OCL_ICD_DEFAULT_PLATFORM=1st");
}

static const char *fresh_vendors(void)
{
    sys_fresh_folder(scratch_path("vendors"));
    return text_of("OCL_ICD_VENDORS=%s", scratch_path("vendors"));
}

static void duplicate_entries_are_listed_as_by_the_loader(void **)
{
    const char *vendors = fresh_vendors();
    assert_int_equal(symlink(FAKE_A_PATH, scratch_path("vendors/alias.so")), 0);
    write_file(scratch_path("vendors/one.icd"), FAKE_A_PATH);
    write_file(scratch_path("vendors/two.icd"), FAKE_A_PATH);
    write_file(scratch_path("vendors/three.icd"), scratch_path("vendors/alias.so"));
    assert_finds_as_the_loader("<AAA/A>", vendors);
    write_file(scratch_path("vendors/b.icd"), FAKE_B_PATH);
    write_file(scratch_path("vendors/four.icd"), FAKE_B_PATH);
    assert_finds_as_the_loader("<AAABB/A>", vendors, A_FIRST, "OCL_ICD_DEFAULT_PLATFORM=2");
    const char *expected = platforms_with(DOOR_NONE, WORDS(vendors));
    assert_finds(expected, vendors);
    assert_string_equal(platforms_with(DOOR_LAYER, WORDS(vendors)), expected);
    assert_finds("<BA/B>", vendors, "CLGUARD_PLATFORM=Fake B");
}

static void an_icd_file_may_come_from_any_editor(void **)
{
    static const char *const texts[] = {FAKE_A_PATH, FAKE_A_PATH "\r\n",
                                        "\xEF\xBB\xBF" FAKE_A_PATH "\r\n",
                                        " \t" FAKE_A_PATH " \t\n", "\n\r\n" FAKE_A_PATH "\n\n\n"};
    const char *vendors = fresh_vendors();
    for (size_t i = 0; i < COUNT(texts); i++) {
        write_file(scratch_path("vendors/a.icd"), texts[i]);
        assert_finds("<A/A>", vendors);
    }
    assert_int_equal(symlink(FAKE_B_PATH, scratch_path("vendors/with some spaces.so")), 0);
    write_file(scratch_path("vendors/a.icd"), scratch_path("vendors/with some spaces.so"));
    assert_finds("<B/B>", vendors);
}

static void useless_entries_do_not_hide_the_others(void **)
{
    const char *vendors = fresh_vendors();
    write_file(scratch_path("vendors/empty.icd"), "");
    write_file(scratch_path("vendors/blank.icd"), " \r\n");
    write_file(scratch_path("vendors/long.icd"), text_of("%0100000d", 0));
    write_file(scratch_path("vendors/missing.icd"), "libNoSuchDriver.so\n");
    write_file(scratch_path("vendors/text.icd"), scratch_path("vendors/text.icd"));
    write_file(scratch_path("vendors/not-a-driver.icd"), LAYER_ONE);
    write_file(scratch_path("vendors/guard.icd"), GUARD_PATH);
    write_file(scratch_path("vendors/b.icd.disabled"), FAKE_B_PATH);
    sys_fresh_folder(scratch_path("vendors/folder.icd"));
    assert_int_equal(mkfifo(scratch_path("vendors/pipe.icd"), 0600), 0);
    assert_int_equal(symlink("dangling.icd", scratch_path("vendors/dangling.icd")), 0);
    write_file(scratch_path("vendors/a.icd"), FAKE_A_PATH);
    assert_finds("<A/A>", vendors);
    assert_finds("<A/A>", ON_FAKE, "OCL_ICD_FILENAMES=" LOADER_FOLDER "/libOpenCL.so.1");
    assert_finds("<A/A>", ON_BOTH_FAKES, "FAKE_B=clIcdGetPlatformIDsKHR=-1001");
    assert_finds("<A/A>", ON_BOTH_FAKES, "FAKE_B=clGetPlatformInfo=-30");
}

static void use_both(void)
{
    struct fixture a = fixture_open("Fake A"), b = fixture_open("Fake B");
    assert_accepted(clFinish(b.queue));
    assert_int_equal(fake_a()->calls("clFinish"), 0);
    assert_int_equal(fake_b()->calls("clFinish"), 1);
    fixture_close(&a);
    fixture_close(&b);
}

static void icd_1_and_icd_2_drivers_work_side_by_side(void **)
{
    /* As a layer the guard has only those that the system's loader can use. */
    for (enum door door = DOOR_LINKED; door < DOOR_LAYER; door++)
        assert_child_passed(RUN_CHILD(use_both, door, ON_BOTH_FAKES, "FAKE_B=icd=2"));
}

static void slip_if_privileged(void)
{
    if (!getauxval(AT_SECURE))
        _exit(2);
    print_platforms();
    assert_int_equal(clFinish(NULL), CL_INVALID_COMMAND_QUEUE);
    fflush(stdout);
    _exit(0); /* a leak checker cannot look into such a process */
}

/* Set-gid stands for set-uid: the system treats both alike, and this copy can still read its files.
 */
static void a_privileged_program_ignores_the_environment(void **state)
{
    enum { NOBODY = 65534 };
    (void)state;
    const char *copy = scratch_path("privileged"), *log = scratch_path("privileged.log");
    assert_child_passed(
        run_program(WORDS("cp", sys_own_path(), copy), DOOR_LINKED, WORDS("LC_ALL=C")));
    if (chown(copy, (uid_t)-1, NOBODY) != 0 || chmod(copy, S_ISGID | S_IRWXU | S_IXGRP) != 0)
        skip(); /* it takes root */
    const char *const *command = scenario_command(slip_if_privileged);
    struct child child = run_program(
        WORDS(copy, command[1], command[2]), DOOR_LINKED,
        WORDS(ON_FAKE, "OCL_ICD_FILENAMES=" FAKE_A_PATH, "OPENCL_VENDOR_PATH=" FOLDER_AB,
              "CLGUARD_VENDORS=" FAKE_B_PATH, "OPENCL_LAYERS=" LAYER_ONE, "CLGUARD_ABORT=1",
              "CLGUARD_MISSPELT=1", text_of("CLGUARD_LOG=%s", log)));
    assert_int_equal(unlink(copy), 0);
    if (child.ending.status == 2)
        skip(); /* the file system or a sandbox ignores the bit */
    assert_child_passed(child);
    assert_contains(child.out, platforms_with(DOOR_NONE, WORDS("OCL_ICD_VENDORS")));
    assert_lacks(child.out, "[layer");
    assert_lacks(child.err, "MISSPELT");
    assert_null(read_file(log));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ocl_icd_vendors_names_a_folder_a_file_or_a_library),
        cmocka_unit_test(opencl_vendor_path_replaces_the_systems_folder),
        cmocka_unit_test(the_systems_folder_is_the_default),
        cmocka_unit_test(ocl_icd_filenames_adds_libraries),
        cmocka_unit_test(clguard_vendors_replaces_ocl_icd_vendors_for_the_guard_alone),
        cmocka_unit_test(platforms_are_ordered_by_gpus_then_cpus_then_devices),
        cmocka_unit_test(ties_and_unsorted_lists_keep_the_loaders_order),
        cmocka_unit_test(ocl_icd_default_platform_is_what_null_means),
        cmocka_unit_test(duplicate_entries_are_listed_as_by_the_loader),
        cmocka_unit_test(an_icd_file_may_come_from_any_editor),
        cmocka_unit_test(useless_entries_do_not_hide_the_others),
        cmocka_unit_test(icd_1_and_icd_2_drivers_work_side_by_side),
        cmocka_unit_test(a_privileged_program_ignores_the_environment),
    };
    /* The system's drivers may include Intel's, whose RTLD_DEEPBIND AddressSanitizer rejects. */
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "NEOReadDebugKeys=1", "DisableDeepBind=1");
}
