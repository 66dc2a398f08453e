/* Races and re-entry while the drivers load, and loading twice. */
#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RACERS = 16 };
static pthread_barrier_t start;

static void slow_to_load([[maybe_unused]] const struct function *function,
                         [[maybe_unused]] const void *args, void *data)
{
    if (!atomic_exchange((atomic_bool *)data, true))
        sys_sleep(250);
}

static void race(void *device)
{
    cl_platform_id platform = NULL;
    pthread_barrier_wait(&start);
    if (clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS)
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, device, NULL);
}

static void racing(void)
{
    static atomic_bool loading;
    struct thread *threads[RACERS];
    cl_device_id devices[RACERS] = {};
    fake_a()->watch(slow_to_load, &loading);
    pthread_barrier_init(&start, NULL, RACERS);
    for (size_t i = 0; i < RACERS; i++)
        threads[i] = sys_thread_start(race, &devices[i]);
    for (size_t i = 0; i < RACERS; i++)
        sys_thread_join(threads[i]);
    const struct fixture f = fixture_open("");
    for (size_t i = 0; i < RACERS; i++)
        assert_ptr_equal(devices[i], f.device);
}

static void racing_threads_all_get_the_same_answer(void **)
{
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(racing, door, ON_FAKE));
}

/* As PoCL does, this driver fails for a thread that enters while another one initialises it. */
static void crash_on_concurrent_entry(const struct function *function,
                                      [[maybe_unused]] const void *args,
                                      [[maybe_unused]] void *data)
{
    static atomic_bool has_begun, has_ended;
    if (strcmp(function->name, "clGetDeviceIDs") != 0 &&
        strcmp(function->name, "clCreateContextFromType") != 0)
        return;
    if (!atomic_exchange(&has_begun, true)) {
        sys_sleep(500);
        has_ended = true;
    }
    if (!has_ended)
        sys_crash();
}

static void enumerate_or_create_context(void *platform)
{
    static atomic_uint thread_count;
    pthread_barrier_wait(&start);
    if (thread_count++ % 2) {
        assert_accepted(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &(cl_uint){0}));
        return;
    }
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    assert_accepted(clReleaseContext(
        created(clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, ERRCODE))));
}

static void initialize_concurrently(void)
{
    cl_platform_id platform = platform_named("");
    struct thread *threads[RACERS];
    fake_a()->watch(crash_on_concurrent_entry, NULL);
    pthread_barrier_init(&start, NULL, RACERS);
    for (size_t i = 0; i < RACERS; i++)
        threads[i] = sys_thread_start(enumerate_or_create_context, platform);
    for (size_t i = 0; i < RACERS; i++)
        sys_thread_join(threads[i]);
}

static void first_enumeration_is_serialized(void **)
{
    assert_child_crashed(RUN_CHILD(initialize_concurrently, DOOR_NONE, ON_FAKE));
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(initialize_concurrently, door, ON_FAKE));
    assert_child_passed(RUN_CHILD(initialize_concurrently, DOOR_LINKED, ON_POCL));
}

static void opens(void)
{
    cl_uint count = 0;
    assert_int_equal(clGetPlatformIDs(0, NULL, &count), CL_SUCCESS);
    assert_int_equal(count, 1);
    struct fixture f = fixture_open("Fake A");
    fixture_close(&f);
}

#define ON_REENTRANT "OCL_ICD_VENDORS=" REENTRANT_PATH

static void a_driver_may_call_back_while_it_loads(void **)
{
    FOR_EACH_DOOR(door) {
        const struct child child = RUN_CHILD(opens, door, ON_REENTRANT);
        assert_child_passed(child);
        assert_contains(child.out, "called back: -1001");
    }
}

/* Through the other doors, the thread waits inside the system's loader. */
static void a_driver_may_call_back_from_a_thread(void **)
{
    assert_true(RUN_CHILD(opens, DOOR_NONE, ON_REENTRANT, "ON_THREAD=1", "TEST_SECONDS=1")
                    .ending.timed_out);
    for (enum door door = DOOR_LINKED; door <= DOOR_PRELOAD; door++) {
        const struct child child = RUN_CHILD(opens, door, ON_REENTRANT, "ON_THREAD=1",
                                             "CLGUARD_DRIVER_TIMEOUT=1", "CLGUARD_REHEARSE=0");
        assert_child_passed(child);
        assert_contains(child.out, "called back: -1001");
    }
}

static void first_call([[maybe_unused]] void *data)
{
    cl_uint count = 0;
    clGetPlatformIDs(0, NULL, &count);
}

static atomic_bool forked;

static void load_until_forked([[maybe_unused]] const struct function *function,
                              [[maybe_unused]] const void *args, void *loading)
{
    *(atomic_bool *)loading = true;
    while (!forked)
        sys_sleep(1);
}

static void fork_while_loading(void)
{
    static atomic_bool loading;
    fake_a()->watch(load_until_forked, &loading);
    struct thread *thread = sys_thread_start(first_call, NULL);
    while (!loading)
        sys_sleep(1);
    const pid_t child = fork();
    forked = true;
    if (child == 0) {
        cl_uint count = 0;
        _exit(clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS);
    }
    int status = 1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    sys_thread_join(thread);
    opens();
}

static void a_child_forked_meanwhile_loads_the_drivers_itself(void **)
{
    assert_child_passed(RUN_CHILD(fork_while_loading, DOOR_LINKED, ON_FAKE));
}

static void closing_and_reopening_keeps_every_object(void **)
{
    FOR_EACH_DOOR(door) {
        const char *library = door <= DOOR_PRELOAD ? GUARD_PATH : "libOpenCL.so.1";
        const struct child child =
            run_program(WORDS(REOPEN_PATH, library), door, WORDS("ASAN_OPTIONS=detect_leaks=0"));
        assert_child_passed(child);
        assert_string_equal(child.out, "0 0 -37\n0 0 -37\n0 0 -37\n");
        assert_contains(child.err, "[host-ptr-flags]");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(racing_threads_all_get_the_same_answer),
        cmocka_unit_test(first_enumeration_is_serialized),
        cmocka_unit_test(a_driver_may_call_back_while_it_loads),
        cmocka_unit_test(a_driver_may_call_back_from_a_thread),
        cmocka_unit_test(a_child_forked_meanwhile_loads_the_drivers_itself),
        cmocka_unit_test(closing_and_reopening_keeps_every_object),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
