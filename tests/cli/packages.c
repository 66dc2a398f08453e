/* A package manager upgrades and removes a driver while clguard is registered. Each test repeats
 * its steps in a root without clguard, and expects the same files after uninstalling. */
#include "cli/shared.h"

#define VENDORS "/etc/OpenCL/vendors"
#define ENTRY "root" VENDORS "/vendor.icd"
#define INSTALL "\"$clguard\" install --icd --root root/etc/OpenCL"
#define UNINSTALL "\"$clguard\" uninstall --root root/etc/OpenCL"
#define DPKG                                                                                       \
    "PATH=$PATH:/usr/sbin:/sbin dpkg --root=\"$PWD/root\" --log=/dev/null "                        \
    "--force-not-root,unsafe-io "
#define UNATTENDED "--force-confdef --force-confold "

/* Versions 1 to 3 of a package. The library's name changes with the version, and only version 2
 * has the platform Fake B. */
static int create_packages(void **state)
{
    if (enter_empty_folder(state) != 0 || shell("command -v dpkg").ending.status)
        return 0;
    for (int version = 1; version <= 3; version++)
        output_of("set -e; umask 022; v=%d; mkdir -p $v/DEBIAN $v/opt $v" VENDORS "; "
                  "chmod g-s $v/DEBIAN; ln -s '%s' $v/opt/libvendor.so.$v; "
                  "echo \"$PWD/root/opt/libvendor.so.$v\" >$v" VENDORS "/vendor.icd; "
                  "echo " VENDORS "/vendor.icd >$v/DEBIAN/conffiles; "
                  "printf 'Package: vendor\\nVersion: %%s\\nArchitecture: all\\nMaintainer: none\\n"
                  "Description: a driver\\n' $v >$v/DEBIAN/control; dpkg-deb -Znone -b $v $v.deb",
                  version, version == 2 ? FAKE_B_PATH : FAKE_A_PATH);
    return 0;
}

static const char *list_platforms(void)
{
    return shell("\"$client\"").out;
}

/* Returns the files in /etc/OpenCL after the scripts `setup` and `change`. */
static const char *run_change(const char *setup, const char *change, const char *expected_platforms,
                              bool with_clguard)
{
    output_of("rm -rf root; mkdir -p root/var/lib/dpkg root" VENDORS "; : >root" VENDORS
              "/README; " DPKG "-i 1.deb && %s",
              setup);
    if (with_clguard)
        output_of(INSTALL);
    output_of("%s", change);
    if (with_clguard) {
        assert_string_equal(list_platforms(), expected_platforms);
        output_of(INSTALL);
        assert_int_equal(count_text(list_platforms(), ": guarded"),
                         count_text(expected_platforms, "Fake"));
        output_of(UNINSTALL);
    }
    return output_of("cd root/etc/OpenCL; find . -printf '%%p %%y %%m\\n' -type f -exec cksum {} + "
                     "| sort");
}

static void check_change(const char *setup, const char *change, const char *expected_platforms)
{
    if (!read_file("1.deb"))
        skip(); /* there is no dpkg */
    const char *expected_files = run_change(setup, change, expected_platforms, false);
    assert_string_equal(run_change(setup, change, expected_platforms, true), expected_files);
}

static void unattended_upgrade_stays_guarded(void **)
{
    check_change(":", DPKG UNATTENDED "-i 2.deb", "Fake B: guarded\n");
    check_change(":", DPKG UNATTENDED "-i 2.deb && " DPKG UNATTENDED "-i 3.deb",
                 "Fake A: guarded\n");
    check_change(":", DPKG UNATTENDED "-i 2.deb && " DPKG UNATTENDED "-i 1.deb",
                 "Fake A: guarded\n");
}

static void reinstallation_stays_guarded(void **)
{
    check_change(":", DPKG "-i 1.deb", "Fake A: guarded\n");
}

static void unconfigured_upgrade_has_a_platform(void **)
{
    check_change(":", DPKG "--unpack 2.deb", "Fake B: guarded\n");
}

static void upgrade_that_takes_the_new_entry_is_listed_once(void **)
{
    check_change(":", DPKG "--force-confnew -i 2.deb && rm -f " ENTRY ".dpkg-old",
                 "Fake B: bare\n");
}

static void edited_entry_survives_an_upgrade(void **)
{
    check_change("echo '" FAKE_A_PATH "' >" ENTRY, DPKG UNATTENDED "-i 2.deb", "Fake A: guarded\n");
}

static void update_declined_before_install_stays_unused(void **)
{
    const char *setup = "echo '" FAKE_B_PATH "' >" ENTRY ".dpkg-dist";
    check_change(setup, ":", "Fake A: guarded\n");
    check_change(setup, DPKG "--purge vendor", "");
}

static void removed_driver_has_no_platform(void **)
{
    check_change(":", DPKG "--remove vendor", "");
    check_change(":", DPKG "--purge vendor", "");
    check_change(":", DPKG "--remove vendor && " DPKG UNATTENDED "-i 2.deb", "Fake B: guarded\n");
    check_change(":", DPKG "--purge vendor && " DPKG "-i 2.deb", "Fake B: bare\n");
}

static void entry_that_an_installer_replaces_is_listed_once(void **)
{
    check_change(":", "echo '" FAKE_B_PATH "' >" ENTRY, "Fake B: bare\n");
    check_change(":", "echo '" FAKE_B_PATH "' >new && mv new " ENTRY, "Fake B: bare\n");
    check_change(":", "rm " ENTRY, "");
}

static void renamed_entry_is_restored(void **)
{
    check_change(":", "mv " ENTRY " " ENTRY ".disabled", "");
    check_change(":", "mv " ENTRY " root" VENDORS "/00.icd", "Fake A: guarded\n");
}

static void renamed_entry_survives_a_new_one_of_its_old_name(void **)
{
    check_change(":", "mv " ENTRY " " ENTRY ".disabled && echo '" FAKE_B_PATH "' >" ENTRY,
                 "Fake B: bare\n");
}

int main(int argc, char **argv)
{
#define PACKAGE_TEST(test) cmocka_unit_test_setup(test, create_packages)
    const struct CMUnitTest tests[] = {
        PACKAGE_TEST(unattended_upgrade_stays_guarded),
        PACKAGE_TEST(reinstallation_stays_guarded),
        PACKAGE_TEST(unconfigured_upgrade_has_a_platform),
        PACKAGE_TEST(upgrade_that_takes_the_new_entry_is_listed_once),
        PACKAGE_TEST(edited_entry_survives_an_upgrade),
        PACKAGE_TEST(update_declined_before_install_stays_unused),
        PACKAGE_TEST(removed_driver_has_no_platform),
        PACKAGE_TEST(entry_that_an_installer_replaces_is_listed_once),
        PACKAGE_TEST(renamed_entry_is_restored),
        PACKAGE_TEST(renamed_entry_survives_a_new_one_of_its_old_name),
    };
    return RUN_TESTS(argc, argv, tests, "OCL_ICD_VENDORS=root" VENDORS);
}
