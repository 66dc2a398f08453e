#include "support/support.h"

#include <signal.h>

static const char *inherited_setting(void)
{
    static const char *const prefixes[] = {"CLGUARD_", "OCL_ICD_", "OPENCL_", "FAKE_", "POCL_"};
    for (char **entry = sys_environment(); *entry; entry++)
        for (size_t i = 0; i < COUNT(prefixes); i++)
            if (strncmp(*entry, prefixes[i], strlen(prefixes[i])) == 0)
                return text_of("%.*s", (int)strcspn(*entry, "="), *entry);
    return NULL;
}

void isolate_environment(const char *name, const char *const *settings)
{
    for (const char *variable; (variable = inherited_setting());)
        sys_set_variable(variable);
    const char *folder = text_of("%s/%s", SCRATCH_FOLDER, name);
    sys_fresh_folder(folder);
    sys_set_variable(text_of("TEST_SCRATCH=%s", folder));
    sys_set_variable(text_of("XDG_CACHE_HOME=%s", folder));
    /* PoCL's compiled kernels outlast a run, which saves seconds in each suite. */
    sys_set_variable("POCL_CACHE_DIR=" SCRATCH_FOLDER "/pocl-cache");
    /* PoCL's LLVM replaces the signal stack, which a sanitized helper then fails to unmap. */
    const char *options = getenv("ASAN_OPTIONS");
    sys_set_variable(text_of("ASAN_OPTIONS=use_sigaltstack=0:%s", options ? options : ""));
    for (; *settings; settings++)
        sys_set_variable(*settings);
}

static const struct CMUnitTest *current_test;

static int set_up_test(void **state)
{
    current_test = *state;
    *state = current_test->initial_state;
    return current_test->setup_func ? current_test->setup_func(state) : 0;
}

/* cmocka installs a SIGSEGV handler for each test, and clguard forwards protected memory when the
 * application has one. */
static void run_test_without_fault_handler(void **state)
{
    signal(SIGSEGV, SIG_DFL);
    current_test->test_func(state);
}

static int run_wrapped_tests(const char *name, const struct CMUnitTest *tests, size_t count)
{
    struct CMUnitTest wrappers[count];
    for (size_t i = 0; i < count; i++)
        wrappers[i] = (struct CMUnitTest){tests[i].name, run_test_without_fault_handler,
                                          set_up_test, tests[i].teardown_func, (void *)&tests[i]};
    return _cmocka_run_group_tests(name, wrappers, count, NULL, NULL);
}

int run_suite(int argc, char **argv, const char *name, const struct CMUnitTest *tests, size_t count,
              const char *const *settings)
{
    run_scenario_if_asked(argc, argv);
    isolate_environment(name, settings);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (run_wrapped_tests(name, tests, count) != 0)
        return EXIT_FAILURE;
    if (guard_is_loaded())
        return EXIT_SUCCESS;
    fprintf(stderr, "%s ran without the guard\n", name);
    return EXIT_FAILURE;
}

static uint64_t seed;

void random_start(uint64_t stream)
{
    const char *chosen = getenv("TEST_SEED");
    seed = (chosen ? strtoull(chosen, NULL, 10) : 1) << 16 | stream;
}

size_t random_number(void)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33);
}
