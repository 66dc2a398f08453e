/* The platforms, their order and the default one are those of the application's loader. */
#include "cli/shared.h"

#include "os/posix/library_search.h"

#define LOADER LOADER_FOLDER "/libOpenCL.so.1"
#define CLIENT_WITH_DEFAULT "\"$client\" default"
#define INSTALL "\"$clguard\" install --icd --root root"
#define UNSORTED_LOADER "XCL_ICD_PLATFORM_SORT=none LD_LIBRARY_PATH=unsorted"

/* Like the Khronos loader, it neither sorts nor knows ocl-icd's variables. It needs
 * XCL_ICD_PLATFORM_SORT=none. */
static void create_unsorted_loader(const char *directory, const char *name)
{
    const char *path = text_of("%s/%s", directory, name);
    output_of("mkdir -p %s", directory);
    copy_changed(LOADER, path, "OCL_ICD_PLATFORM_SORT", "XCL_ICD_PLATFORM_SORT");
    copy_changed(path, path, "OCL_ICD_DEFAULT_PLATFORM", "XCL_ICD_DEFAULT_PLATFORM");
    copy_changed(path, path, "OPENCL_VENDOR_PATH", "XPENCL_VENDOR_PATH");
}

static void create_root(const char *first_name, const char *second_name)
{
    output_of("rm -rf root/*; mkdir -p root/vendors; echo '" FAKE_A_PATH "' >root/vendors/%s.icd; "
              "echo '" FAKE_B_PATH "' >root/vendors/%s.icd",
              first_name, second_name);
}

/* What `command` must print under clguard. */
static const char *get_expected_output(const char *variables, const char *command)
{
    const char *output =
        output_of("%s %s >output && sed s/bare/guarded/ output", variables, command);
    assert_contains(read_file("output"), "bare");
    return output;
}

static const char *const order_variables[] = {
    "", "FAKE_A=devices=gpu,gpu", "FAKE_B=devices=gpu,gpu", "OCL_ICD_DEFAULT_PLATFORM=1"};

static void install_keeps_order_and_default(void **)
{
    static const char *const names[] = {"amd", "intel64", "nvidia", "zz"};
    create_unsorted_loader("unsorted", "libOpenCL.so.1");
    for (size_t i = 0; i < COUNT(names); i++) {
        create_root(names[i], "pocl");
        const char *variables[] = {order_variables[i],
                                   text_of(UNSORTED_LOADER " %s", order_variables[i]), ""};
        const char *expected[COUNT(variables)];
        for (size_t j = 0; j < COUNT(variables); j++)
            expected[j] = get_expected_output(variables[j], CLIENT_WITH_DEFAULT);
        output_of(INSTALL);
        for (size_t j = 0; j < COUNT(variables); j++) {
            assert_string_equal(output_of("%s " CLIENT_WITH_DEFAULT, variables[j]), expected[j]);
            assert_string_equal(output_of("%s \"$clguard\" run " CLIENT_WITH_DEFAULT, variables[j]),
                                expected[j]);
        }
    }
}

/* tmpfs lists a directory by the age of its entries. */
static void install_keeps_order_on_tmpfs(void **)
{
    if (shell("ln -s \"$(mktemp -d -p /dev/shm)\" root && cp \"$clguard\" root && root/clguard "
              "--version")
            .ending.status) {
        output_of("rm -rf \"$(readlink root)\"");
        skip(); /* /dev/shm is missing or mounted noexec */
    }
    create_root("a", "b");
    const char *output = output_of(
        "trap 'rm -rf \"$(readlink root)\"' EXIT; set -e; v=root/vendors; "
        "list() { ls -U $v | grep '[.]icd$'; }; : >$v/empty.icd; ln -s a.icd $v/alias.icd; "
        "list >expected; " INSTALL " >log; list | cmp - expected; "
        "echo libabsent.so >$v/new.icd; : >$v/last.icd; list >expected; " INSTALL
        " >log; list | cmp - expected; \"$client\"; "
        "\"$clguard\" uninstall --root root >log; list | cmp - expected");
    assert_int_equal(count_text(output, "guarded"), 3);
}

static void duplicates_follow_the_loader(void **)
{
    create_unsorted_loader("unsorted", "libOpenCL.so.1");
    create_root("a", "b");
    output_of("ln -s '" FAKE_A_PATH "' alias.so; echo \"$PWD/alias.so\" >root/vendors/c.icd");
    const char *expected = get_expected_output("", CLIENT_WITH_DEFAULT);
    assert_int_equal(count_text(expected, "Fake A: guarded"), 2);
    assert_string_equal(output_of("\"$clguard\" run " CLIENT_WITH_DEFAULT), expected);
    assert_int_equal(
        count_text(output_of(UNSORTED_LOADER " \"$clguard\" run \"$client\""), "guarded"), 2);
    output_of(INSTALL);
    assert_string_equal(output_of(CLIENT_WITH_DEFAULT), expected);
    /* The Khronos loader recognises a duplicate by its library, which the shims hide. */
    assert_string_equal(output_of(UNSORTED_LOADER " \"$client\" | sort"),
                        "Fake A: guarded\nFake B: guarded\n");
    output_of("echo '" FAKE_A_PATH "' >root/vendors/d.icd");
    assert_string_equal(output_of(UNSORTED_LOADER " \"$client\" | sort"),
                        "Fake A: bare\nFake B: guarded\n");
}

static void settings_apply_after_install(void **)
{
    create_root("a", "b");
    output_of(INSTALL);
    assert_string_equal(output_of("CLGUARD_PLATFORM='Fake A' \"$client\""),
                        "Fake A: guarded\nFake B: guarded\n");
    assert_string_equal(output_of("CLGUARD_PLATFORM='Fake B' \"$client\""),
                        "Fake B: guarded\nFake A: guarded\n");
    assert_string_equal(output_of("CLGUARD_HIDE='Fake A' \"$client\""), "Fake B: guarded\n");
    assert_string_equal(output_of("CLGUARD_VENDORS='" FAKE_A_PATH "' \"$client\""),
                        "Fake A: guarded\n");
}

static void every_load_mode_follows_an_unsorted_loader(void **)
{
    static const char *const load_modes[] = {
        "\"$clguard\" run", "LD_PRELOAD='" GUARD_PATH "'", "OPENCL_LAYERS='" GUARD_PATH "'",
        "LD_LIBRARY_PATH=$(dirname '" GUARD_PATH "'):unsorted",
        "CLGUARD_VENDORS=root/vendors OCL_ICD_VENDORS='" GUARD_PATH "'"};
    create_unsorted_loader("unsorted", "libOpenCL.so.1");
    create_root("a", "b");
    for (size_t i = 0; i < COUNT(order_variables); i++) {
        const char *variables = text_of(UNSORTED_LOADER " %s", order_variables[i]);
        const char *expected = get_expected_output(variables, CLIENT_WITH_DEFAULT);
        for (size_t j = 0; j < COUNT(load_modes); j++)
            assert_string_equal(output_of("%s %s " CLIENT_WITH_DEFAULT, variables, load_modes[j]),
                                expected);
    }
}

static void run_follows_a_renamed_loader_in_the_run_path(void **)
{
    create_unsorted_loader("private", "libOpenCL-1a2b");
    copy_changed("private/libOpenCL-1a2b", "private/libOpenCL-1a2b", "libOpenCL.so.1",
                 "libOpenCL-1a2b");
    copy_changed(CLIENT("runpath"), "client", "libOpenCL.so.1", "libOpenCL-1a2b");
    create_root("a", "b");
    for (size_t i = 0; i < COUNT(order_variables); i++) {
        const char *variables = text_of("XCL_ICD_PLATFORM_SORT=none %s", order_variables[i]);
        const char *expected = get_expected_output(variables, "./client default");
        assert_string_equal(output_of("%s \"$clguard\" run ./client default", variables), expected);
    }
}

static void run_lists_ignored_filenames_last(void **)
{
    const char *command = "FAKE_B=devices=gpu,gpu OCL_ICD_FILENAMES='" FAKE_B_PATH "' "
                          "OCL_ICD_VENDORS='" FAKE_A_PATH "' \"$clguard\" run \"$client\"";
    output_of("mkdir old new");
    copy_changed(LOADER, "old/libOpenCL.so.1", "OCL_ICD_FILENAMES", "XCL_ICD_FILENAMES");
    output_of("{ cat old/*; printf 'OCL_ICD_FILENAMES\\0'; } >new/libOpenCL.so.1");
    assert_string_equal(output_of("LD_LIBRARY_PATH=old %s", command),
                        "Fake A: guarded\nFake B: guarded\n");
    assert_string_equal(output_of("LD_LIBRARY_PATH=new %s", command),
                        "Fake B: guarded\nFake A: guarded\n");
}

static bool store_first_path(const char *path, void *result)
{
    *(const char **)result = text_of("%s", path);
    return true;
}

/* The CUDA toolkit's loader precedes the system's in this way. */
static void loader_is_found_in_the_linker_cache(void **)
{
    const char *directory = scratch_path("work/unsorted");
    create_unsorted_loader("unsorted", "libOpenCL.so.1");
    for (const char *const *format = WORDS("new", "compat"); *format; format++) {
        output_of("echo '%s' >ld.so.conf; PATH=$PATH:/sbin ldconfig -X -i -c %s -f ld.so.conf -C "
                  "\"$PWD/cache\"; head -c 100 cache >truncated",
                  directory, *format);
        const char *path = NULL;
        assert_true(search_library_cache("cache", "libOpenCL.so.1", store_first_path, &path));
        assert_string_equal(path, text_of("%s/libOpenCL.so.1", directory));
        assert_false(search_library_cache("cache", "libabsent.so", store_first_path, &path));
        assert_false(search_library_cache("truncated", "libOpenCL.so.1", store_first_path, &path));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(install_keeps_order_and_default),
        FOLDER_TEST(install_keeps_order_on_tmpfs),
        FOLDER_TEST(duplicates_follow_the_loader),
        FOLDER_TEST(settings_apply_after_install),
        FOLDER_TEST(every_load_mode_follows_an_unsorted_loader),
        FOLDER_TEST(run_follows_a_renamed_loader_in_the_run_path),
        FOLDER_TEST(run_lists_ignored_filenames_last),
        FOLDER_TEST(loader_is_found_in_the_linker_cache),
    };
    return RUN_TESTS(argc, argv, tests, "OCL_ICD_VENDORS=root/vendors");
}
