/* Exit with commands in flight. */
#include "support/support.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static struct fixture f;
static const char *registering_function = "clEnqueueNDRangeKernel";
static atomic_int launch_status = CL_COMPLETE;
static atomic_int remaining_poll_count = 20;

/* A simulated driver: a launch generates code until its status has been polled often enough, and a
 * destructor crashes until then. */

static void destroy_compiler(void)
{
    if (launch_status > CL_RUNNING)
        sys_crash();
}

static void register_destructor(const struct function *function, [[maybe_unused]] const void *args,
                                [[maybe_unused]] void *data)
{
    if (strcmp(function->name, registering_function) == 0)
        atexit(destroy_compiler);
}

static cl_int get_event_info(void *args)
{
    const struct args_clGetEventInfo *query = args;
    if (query->param_name == CL_EVENT_COMMAND_QUEUE) {
        *(void **)query->param_value = fake_a()->newest(A_QUEUE);
        return CL_SUCCESS;
    }
    if (--remaining_poll_count == 0)
        launch_status = CL_RUNNING;
    *(cl_int *)query->param_value = launch_status;
    return CL_SUCCESS;
}

static void launch(size_t local_size)
{
    assert_accepted(clEnqueueNDRangeKernel(f.queue, f.kernel, 1, NULL, &(size_t){8}, &local_size, 0,
                                           NULL, NULL));
}

/* By default, the destructor is registered after the last call that clguard wraps. */
static void exit_in_flight(void)
{
    fake_a()->watch(register_destructor, NULL);
    f = fixture_open("");
    fake_a()->replace("clGetEventInfo", get_event_info);
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    launch_status = CL_SUBMITTED;
    launch(1);
}

static void exit_after_releasing(void)
{
    exit_in_flight();
    fixture_close(&f);
}

static void call_exit([[maybe_unused]] void *data)
{
    exit(EXIT_SUCCESS);
}

static void exit_from_unrelated_thread(void)
{
    registering_function = "clBuildProgram";
    exit_in_flight();
    sys_thread_join(sys_thread_start(call_exit, NULL));
}

static void launch_on_thread(void *must_exit)
{
    exit_in_flight();
    if (must_exit)
        exit(EXIT_SUCCESS);
}

static void exit_from_enqueuing_thread(void)
{
    sys_thread_join(sys_thread_start(launch_on_thread, &f));
}

static void CL_CALLBACK exit_in_callback([[maybe_unused]] cl_event event,
                                         [[maybe_unused]] cl_int status, void *data)
{
    call_exit(data);
}

static void exit_from_callback(void)
{
    exit_in_flight();
    cl_event event = NULL;
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 0, NULL, &event));
    assert_accepted(clSetEventCallback(event, CL_COMPLETE, exit_in_callback, NULL));
    fail();
}

static void exit_from_forked_child(void)
{
    assert_non_null(platform_named(""));
    const pid_t child = fork();
    if (child == 0)
        launch_on_thread(&f);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status))
        sys_crash();
    assert_int_equal(status, 0);
}

static void exit_waits_for_code_generation(void **)
{
    void (*const scenarios[])(void) = {exit_in_flight,
                                       exit_after_releasing,
                                       exit_from_unrelated_thread,
                                       exit_from_enqueuing_thread,
                                       exit_from_callback,
                                       exit_from_forked_child};
    for (size_t i = 0; i < COUNT(scenarios); i++) {
        assert_child_crashed(RUN_CHILD(scenarios[i], DOOR_NONE, ON_FAKE));
        assert_child_passed(RUN_CHILD(scenarios[i], DOOR_LINKED, ON_FAKE));
    }
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(exit_after_releasing, door, "FAKE_A=profile=rusticl"));
}

static void other_drivers_are_not_drained(void **)
{
    assert_child_crashed(RUN_CHILD(exit_in_flight, DOOR_LINKED, "FAKE_A=profile=nvidia"));
}

static void end_enqueuing_thread(void)
{
    sys_thread_join(sys_thread_start(launch_on_thread, NULL));
    assert_int_equal(launch_status, CL_SUBMITTED);
    launch_status = CL_COMPLETE;
}

static void thread_exit_does_not_wait(void **)
{
    assert_child_passed(RUN_CHILD(end_enqueuing_thread, DOOR_LINKED, ON_FAKE));
}

static void exit_with_queued_launch(void)
{
    exit_in_flight();
    launch_status = CL_QUEUED;
    remaining_poll_count = 300;
}

static void exit_with_pending_transfer(void)
{
    static cl_int value;
    exit_with_queued_launch();
    assert_accepted(
        clEnqueueReadBuffer(f.queue, f.buffer, CL_FALSE, 0, sizeof value, &value, 0, NULL, NULL));
    remaining_poll_count = 20;
    fake_a()->script("clFlush=crash clFinish=crash");
}

static void queued_launch_is_flushed_unless_a_transfer_is_pending(void **)
{
    const char *rusticl = "FAKE_A=profile=rusticl";
    assert_child_crashed(RUN_CHILD(exit_with_queued_launch, DOOR_NONE, rusticl, ON_FAKE));
    assert_child_passed(RUN_CHILD(exit_with_queued_launch, DOOR_LINKED, rusticl));
    assert_child_passed(RUN_CHILD(exit_with_pending_transfer, DOOR_LINKED, rusticl));
}

static void repeat_launch(void)
{
    exit_in_flight();
    const size_t object_count = fake_a()->alive();
    launch(1);
    assert_int_equal(fake_a()->alive(), object_count);
    launch(2);
    assert_int_equal(fake_a()->alive(), object_count + 1);
}

static void only_launches_with_new_code_are_watched(void **)
{
    assert_child_passed(RUN_CHILD(repeat_launch, DOOR_LINKED, ON_FAKE));
}

static void complete_launch_and_close(void)
{
    exit_in_flight();
    launch_status = CL_COMPLETE;
    fixture_close(&f);
    assert_int_equal(fake_a()->alive(), 0);
}

static void CL_CALLBACK record_destruction([[maybe_unused]] cl_context context,
                                           [[maybe_unused]] void *data)
{
    launch_status = CL_COMPLETE;
}

static void wait_for_context_destructor(void)
{
    exit_in_flight();
    assert_accepted(clSetContextDestructorCallback(f.context, record_destruction, NULL));
    fixture_close(&f);
    assert_int_equal(launch_status, CL_COMPLETE);
}

static void watched_events_are_released(void **)
{
    assert_child_passed(RUN_CHILD(complete_launch_and_close, DOOR_LINKED, ON_FAKE));
    assert_child_passed(RUN_CHILD(wait_for_context_destructor, DOOR_LINKED, ON_FAKE));
}

static void exit_with_endless_launch(void)
{
    registering_function = "";
    remaining_poll_count = INT32_MAX;
    exit_in_flight();
}

static void wait_is_bounded(void **)
{
    assert_child_passed(RUN_CHILD(exit_with_endless_launch, DOOR_LINKED, ON_FAKE));
}

/* PoCL. */

static void exit_during_code_generation(void)
{
    f = fixture_open("");
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    launch(1);
    fixture_close(&f);
}

static void CL_CALLBACK print_completion([[maybe_unused]] void *args)
{
    printf("completed\n");
}

static void exit_with_gated_command(void)
{
    f = fixture_open("");
    cl_event user_event = created(clCreateUserEvent(f.context, ERRCODE));
    assert_accepted(clEnqueueNativeKernel(f.queue, print_completion, NULL, 0, 0, NULL, NULL, 1,
                                          &user_event, NULL));
}

static void pocl_exits_with_commands_in_flight(void **)
{
    const char *no_leak_check = "ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0";
    assert_child_passed(RUN_CHILD(exit_during_code_generation, DOOR_LINKED, ON_POCL, no_leak_check,
                                  "POCL_KERNEL_CACHE=0"));
    const struct child child =
        RUN_CHILD(exit_with_gated_command, DOOR_LINKED, ON_POCL, no_leak_check);
    assert_child_passed(child);
    assert_lacks(child.out, "completed");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_waits_for_code_generation),
        cmocka_unit_test(other_drivers_are_not_drained),
        cmocka_unit_test(thread_exit_does_not_wait),
        cmocka_unit_test(queued_launch_is_flushed_unless_a_transfer_is_pending),
        cmocka_unit_test(only_launches_with_new_code_are_watched),
        cmocka_unit_test(watched_events_are_released),
        cmocka_unit_test(wait_is_bounded),
        cmocka_unit_test(pocl_exits_with_commands_in_flight),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "FAKE_A=profile=pocl3", "CMOCKA_TEST_ABORT=1");
}
