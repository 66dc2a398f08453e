/* Runs each case of violation_client without and with clguard. What works without it must work
 * with it, and everything else must end in the specification's code.
 *
 * TEST_VENDORS names a directory of .icd files to use in place of PoCL. */
#include "drivers/intel_gpu.h"
#include "support/support.h"

enum { MAX_CASE_COUNT = 256 };

struct outcome {
    bool finished, skipped;
    long result, specified_code;
    const char *report;
};

static struct outcome run_case(const char *name, enum door door, const char *timeout_setting)
{
    const struct child child = run_program(WORDS(CLIENT_PATH, name), door, WORDS(timeout_setting));
    struct outcome outcome = {.skipped = strstr(child.out, "skipped") != NULL};
    const char *line = strstr(child.out, "result: ");
    if (!line || child.ending.signal || child.ending.status || child.ending.timed_out)
        return outcome;
    char *rest = NULL;
    outcome.finished = true;
    outcome.result = strtol(line + strlen("result: "), &rest, 10);
    outcome.specified_code = strtol(rest, &rest, 10);
    outcome.report = rest + 1;
    return outcome;
}

static void compare_with_driver(void **state)
{
    const char *name = *state;
    const struct outcome guarded = run_case(name, DOOR_LINKED, "TEST_SECONDS=60");
    if (guarded.skipped)
        skip();
    assert_true(guarded.finished);
    assert_string_not_equal(guarded.report, "unguarded\n");
    if (guarded.result != CL_SUCCESS) {
        assert_int_equal(guarded.result, guarded.specified_code);
        assert_string_not_equal(guarded.report, "silent\n");
    }

    /* The driver hangs on some cases, and a timeout only weakens the comparison. */
    const struct outcome unguarded = run_case(name, DOOR_NONE, "TEST_SECONDS=5");
    if (!unguarded.finished)
        return;
    assert_string_equal(unguarded.report, "unguarded\n");
    /* Without executing commands, the driver cannot show the wrong data that these give. */
    const bool may_corrupt =
        getenv("SetCommandStreamReceiver") &&
        list_has_word("copy_overlapping fill_misaligned_offset fill_partial_pattern", name);
    assert_int_equal(guarded.result == CL_SUCCESS, unguarded.result == CL_SUCCESS && !may_corrupt);
}

int main(int argc, char **argv)
{
    const char *vendors = getenv("TEST_VENDORS");
#ifdef USE_INTEL_GPU
    (void)vendors;
    const char *const *settings = WORDS(ON_INTEL_GPU);
#else
    const char *const *settings = WORDS(vendors ? text_of("OCL_ICD_VENDORS=%s", vendors) : ON_POCL);
#endif
    isolate_environment(TEST_NAME, settings);
    static struct CMUnitTest tests[MAX_CASE_COUNT];
    size_t count = 0;
    const char *names = run_program(WORDS(CLIENT_PATH), DOOR_LINKED, WORDS(NULL)).out;
    for (; *names && count < MAX_CASE_COUNT; names = strchr(names, '\n') + 1) {
        const char *name = text_of("%.*s", (int)strcspn(names, "\n"), names);
        tests[count++] = (struct CMUnitTest){name, compare_with_driver, NULL, NULL, (void *)name};
    }
    return count ? run_suite(argc, argv, TEST_NAME, tests, count, settings) : EXIT_FAILURE;
}
