/* Drivers that replace the application's signal dispositions. */
#include "support/support.h"

#include <signal.h>

#define ON_SIGNAL_DRIVER "OCL_ICD_VENDORS=" SIGNAL_DRIVER_PATH

static const int handled_signals[] = {SIGINT, SIGTERM, SIGUSR1};
static const int ignored_signals[] = {SIGHUP, SIGPIPE};
static volatile sig_atomic_t signal_count;

static void count_signal([[maybe_unused]] int number)
{
    signal_count++;
}

static void ignore_signal([[maybe_unused]] int number)
{
}

static struct sigaction get_action(int number)
{
    struct sigaction action;
    assert_int_equal(sigaction(number, NULL, &action), 0);
    return action;
}

static void install_handlers(void)
{
    const struct sigaction action = {.sa_handler = count_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT(handled_signals); i++)
        sigaction(handled_signals[i], &action, NULL);
    for (size_t i = 0; i < COUNT(ignored_signals); i++)
        signal(ignored_signals[i], SIG_IGN);
    sigaction(SIGBUS, &action, NULL);
}

static void assert_handlers_are_intact(void)
{
    for (size_t i = 0; i < COUNT(ignored_signals); i++)
        assert_true(get_action(ignored_signals[i]).sa_handler == SIG_IGN);
    signal_count = 0;
    for (size_t i = 0; i < COUNT(handled_signals); i++) {
        assert_true(get_action(handled_signals[i]).sa_flags & SA_RESTART);
        raise(handled_signals[i]);
    }
    assert_int_equal(signal_count, COUNT(handled_signals));
}

static void launch_kernel(void)
{
    install_handlers();
    struct fixture f = fixture_open("");
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(clEnqueueTask(f.queue, f.kernel, 0, NULL, NULL));
    assert_accepted(clFinish(f.queue));
    fixture_close(&f);
    assert_handlers_are_intact();
}

static void handlers_survive_a_launch_on_pocl(void **)
{
    assert_int_not_equal(RUN_CHILD(launch_kernel, DOOR_NONE, ON_POCL).ending.status, 0);
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(launch_kernel, door, ON_POCL));
}

static void replace_handlers(void)
{
    ((void (*)(void))sys_symbol(SIGNAL_DRIVER_PATH, "replace_handlers"))();
}

static void replace_in_function(const struct function *function, [[maybe_unused]] const void *args,
                                void *name)
{
    if (strcmp(function->name, name) == 0)
        replace_handlers();
}

#define assert_restored_after(function, call)                                                      \
    do {                                                                                           \
        fake_a()->watch(replace_in_function, #function);                                           \
        call;                                                                                      \
        assert_handlers_are_intact();                                                              \
    } while (0)

static void replace_in_each_stage(void)
{
    install_handlers();
    struct fixture f = {.platform = platform_named("")};
    assert_handlers_are_intact();
    /* The driver keeps fault signals, and those that the application does not handle. */
    assert_true(get_action(SIGBUS).sa_handler != count_signal);
    assert_true(get_action(SIGUSR2).sa_handler != SIG_DFL);

    assert_restored_after(clGetDeviceIDs, assert_accepted(clGetDeviceIDs(
                                              f.platform, CL_DEVICE_TYPE_ALL, 1, &f.device, NULL)));
    assert_restored_after(clCreateContextFromType,
                          clReleaseContext(created(clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL,
                                                                           NULL, NULL, ERRCODE))));
    assert_restored_after(clCreateContext,
                          f.context =
                              created(clCreateContext(NULL, 1, &f.device, NULL, NULL, ERRCODE)));
    assert_restored_after(clBuildProgram,
                          f.program = build_program(f.context, fixture_source, NULL));
    assert_restored_after(
        clCompileProgram,
        assert_accepted(clCompileProgram(f.program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL)));
    assert_restored_after(
        clLinkProgram, clReleaseProgram(created(clLinkProgram(f.context, 0, NULL, NULL, 1,
                                                              &f.program, NULL, NULL, ERRCODE))));
    fixture_close(&f);
}

static void handlers_are_restored_after_each_stage(void **)
{
    assert_int_not_equal(
        RUN_CHILD(replace_in_each_stage, DOOR_NONE, ON_SIGNAL_DRIVER).ending.status, 0);
    /* As a layer, clguard starts after the loader has loaded the driver. */
    for (enum door door = DOOR_LINKED; door <= DOOR_ICD; door++)
        assert_child_passed(RUN_CHILD(replace_in_each_stage, door, ON_SIGNAL_DRIVER));
}

static void change_dispositions([[maybe_unused]] void *data)
{
    signal(SIGINT, ignore_signal);
    signal(SIGTERM, SIG_DFL);
}

static void replace_beside_application_thread(const struct function *function,
                                              [[maybe_unused]] const void *args,
                                              [[maybe_unused]] void *data)
{
    if (strcmp(function->name, "clBuildProgram") != 0)
        return;
    replace_handlers();
    sys_thread_join(sys_thread_start(change_dispositions, NULL));
}

static void install_during_build(void)
{
    install_handlers();
    fake_a()->watch(replace_beside_application_thread, NULL);
    struct fixture f = fixture_open("");
    assert_true(get_action(SIGINT).sa_handler == ignore_signal);
    assert_true(get_action(SIGTERM).sa_handler == SIG_DFL);
    assert_true(get_action(SIGUSR1).sa_handler == count_signal);
    fixture_close(&f);
}

static void concurrent_changes_by_the_application_persist(void **)
{
    assert_child_passed(RUN_CHILD(install_during_build, DOOR_LINKED, ON_SIGNAL_DRIVER));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handlers_survive_a_launch_on_pocl),
        cmocka_unit_test(handlers_are_restored_after_each_stage),
        cmocka_unit_test(concurrent_changes_by_the_application_persist),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
