/* Drivers that die while they load, list their devices or make a context. */
#include "isolate/common.h"

static const enum door loading_doors[] = {DOOR_LINKED, DOOR_PRELOAD, DOOR_ICD};

static void use_the_only_platform(void)
{
    cl_uint count = 0;
    assert_accepted(clGetPlatformIDs(0, NULL, &count));
    assert_int_equal(count, 1);
    struct fixture f = fixture_open(getenv("TEST_PLATFORM"));
    assert_true(guard_is_loaded());
    fixture_close(&f);
}

static void assert_skipped(struct child child, const char *library, const char *why)
{
    assert_child_passed(child);
    assert_int_equal(count_text(child.err, "\n"), 1);
    assert_contains(child.err, text_of("clguard: skipped the driver %s", library));
    assert_contains(child.err, why);
}

static void a_driver_that_dies_is_skipped(void **)
{
    static const char *const places[] = {"load", "clIcdGetPlatformIDsKHR", "clGetPlatformInfo",
                                         "clGetDeviceIDs"};
    static const char *const deaths[][2] = {
        {"crash", "crashed (SIGSEGV)"}, {"abort", "crashed (SIGABRT)"}, {"exit", "status 3"}};
    for (size_t i = 0; i < COUNT(places) * COUNT(deaths); i++) {
        const char *const *death = deaths[i % COUNT(deaths)];
        const char *fault = text_of("FAKE_A=%s=%s", places[i / COUNT(deaths)], death[0]);
        const struct child bare = RUN_CHILD(use_the_only_platform, DOOR_NONE, fault);
        assert_true(bare.ending.signal || bare.ending.status == 3);
        const enum door door = loading_doors[(i + i / COUNT(deaths)) % COUNT(loading_doors)];
        const struct child child =
            RUN_CHILD(use_the_only_platform, door, fault, "TEST_PLATFORM=Fake B");
        assert_skipped(child, FAKE_A_PATH, death[1]);
        assert_contains(child.err, "fake A: failing in");
    }
}

static void no_platform(void)
{
    cl_uint count = 7;
    assert_int_equal(clGetPlatformIDs(0, NULL, &count), CL_PLATFORM_NOT_FOUND_KHR);
    assert_int_equal(count, 0);
}

static void a_driver_that_hangs_is_skipped_and_not_awaited_again(void **)
{
    const char *script = logged("FAKE_A", "clGetDeviceIDs=hang");
    assert_true(RUN_CHILD(build_something, DOOR_NONE, ON_FAKE, "FAKE_A=clGetDeviceIDs=hang",
                          "TEST_SECONDS=1")
                    .ending.timed_out);
    const char *limit = "CLGUARD_DRIVER_TIMEOUT=1";
    assert_skipped(RUN_CHILD(no_platform, DOOR_LINKED, ON_FAKE, script, limit), FAKE_A_PATH,
                   "did not finish in 1 s (CLGUARD_DRIVER_TIMEOUT)");
    logged("FAKE_A", "");
    assert_skipped(RUN_CHILD(no_platform, DOOR_LINKED, ON_FAKE, script, limit), FAKE_A_PATH,
                   "less than 60 s ago");
    assert_int_equal(times_logged("clGetPlatformInfo"), 0);
}

static void a_driver_that_dies_only_beside_another_is_skipped(void **)
{
    const char *jealous = "MOODY_JEALOUS=1";
    const char *both = "CLGUARD_VENDORS=" FAKE_A_PATH ":" MOODY_PATH;
    assert_child_passed(RUN_CHILD(build_something, DOOR_LINKED, ON_MOODY, jealous));
    assert_child_crashed(
        RUN_CHILD(build_something, DOOR_LINKED, ON_MOODY, jealous, both, "CLGUARD_REHEARSE=0"));
    for (int run = 0; run < 2; run++)
        assert_skipped(RUN_CHILD(use_the_only_platform, DOOR_LINKED, ON_MOODY, jealous, both,
                                 "TEST_PLATFORM=Fake A"),
                       MOODY_PATH, "registered more than once");
}

static void refuse_contexts(void)
{
    cl_platform_id platform = platform_named("Fake A");
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_device_id device = NULL;
    assert_accepted(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    assert_not_created(clCreateContext(properties, 1, &device, NULL, NULL, ERRCODE),
                       CL_DEVICE_NOT_AVAILABLE, "driver-died");
    assert_message_has("Fake A");
    assert_message_has("crashed (SIGSEGV)");
    assert_not_created(clCreateContextFromType(properties, CL_DEVICE_TYPE_CPU, NULL, NULL, ERRCODE),
                       CL_DEVICE_NOT_AVAILABLE, "driver-died");
    struct fixture other = fixture_open("Fake B");
    fixture_close(&other);
}

static void a_sick_driver_gives_no_context(void **)
{
    assert_child_crashed(RUN_CHILD(refuse_contexts, DOOR_NONE, "FAKE_A=fault=F3"));
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(refuse_contexts, door, "FAKE_A=fault=F3"));
    assert_child_passed(RUN_CHILD(refuse_contexts, DOOR_LINKED, "FAKE_A=fault=F3 icd=2"));
}

static void fail_to_get_a_context(void)
{
    assert_driver_fails(
        (clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, ERRCODE), errcode),
        CL_OUT_OF_RESOURCES);
}

static void a_drivers_own_error_comes_through(void **)
{
    const struct child child =
        RUN_CHILD(fail_to_get_a_context, DOOR_LINKED, ON_FAKE, "FAKE_A=clCreateContextFromType=-5");
    assert_child_passed(child);
    assert_string_equal(child.err, "");
}

/* The helper's driver fails its first context; the program's has been told not to. */
static void build_where_the_helper_cannot(void)
{
    platform_named("Fake A");
    fake_a()->script("clCreateContext=ok");
    build_something();
    build_something();
}

static void a_helper_that_cannot_open_the_device_is_no_verdict(void **)
{
    const struct child child =
        RUN_CHILD(build_where_the_helper_cannot, DOOR_LINKED, ON_FAKE, "FAKE_A=clCreateContext=-2");
    assert_child_passed(child);
    assert_int_equal(count_text(child.err, "\n"), 1);
    assert_contains(child.err, "cannot open the device");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_that_dies_is_skipped),
        cmocka_unit_test(a_driver_that_hangs_is_skipped_and_not_awaited_again),
        cmocka_unit_test(a_driver_that_dies_only_beside_another_is_skipped),
        cmocka_unit_test(a_sick_driver_gives_no_context),
        cmocka_unit_test(a_drivers_own_error_comes_through),
        cmocka_unit_test(a_helper_that_cannot_open_the_device_is_no_verdict),
    };
    return RUN_TESTS(argc, argv, tests, ON_BOTH_FAKES);
}
