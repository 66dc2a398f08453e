/* Children that are forked after OpenCL was used. */
#include "support/support.h"

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ON_LLVMPIPE "FAKE_A=profile=rusticl device_name=llvmpipe", "LP_NUM_THREADS=2"

static struct fixture f;

static pid_t start_child(void (*function)(void))
{
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(current_door() == DOOR_NONE ? 1 : 50);
        function();
        _exit(EXIT_SUCCESS);
    }
    return child;
}

/* Ends this process with the child's signal, which is SIGALRM if it hangs. */
static void wait_for_child(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    assert_int_equal(status, 0);
}

static void run_in_child(void (*function)(void))
{
    wait_for_child(start_child(function));
}

static void assert_passes_silently(struct child child)
{
    assert_child_passed(child);
    assert_string_equal(child.err, "");
}

static cl_int read_buffer(cl_command_queue queue, cl_bool blocking, cl_event *event)
{
    static int value;
    return clEnqueueReadBuffer(queue, f.buffer, blocking, 0, sizeof value, &value, 0, NULL, event);
}

static cl_command_queue create_queue(void)
{
    return created(clCreateCommandQueue(f.context, f.device, 0, ERRCODE));
}

#define assert_rejected_after_fork(call) assert_refused(call, CL_INVALID_OPERATION, "after-fork")

static void expect_rejected_waits(void)
{
    assert_rejected_after_fork(read_buffer(f.queue, CL_TRUE, NULL));
    assert_not_created(
        clEnqueueMapBuffer(f.queue, f.buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, ERRCODE),
        CL_INVALID_OPERATION, "after-fork");
    cl_command_queue queue = create_queue();
    cl_event event = NULL;
    assert_accepted(read_buffer(queue, CL_FALSE, &event));
    assert_rejected_after_fork(clWaitForEvents(1, &event));
    assert_rejected_after_fork(clFinish(queue));
    assert_accepted(clReleaseEvent(event));
    assert_accepted(clReleaseCommandQueue(queue));
    fixture_close(&f);
}

static void wait_in_child_and_parent(void)
{
    f = fixture_open("");
    run_in_child(expect_rejected_waits);
    assert_accepted(read_buffer(f.queue, CL_TRUE, NULL));
}

static void pocl_waits_that_would_hang_are_rejected(void **)
{
    if (SANITIZED) /* its allocator's locks do not survive the fork */
        skip();
    assert_int_equal(RUN_CHILD(wait_in_child_and_parent, DOOR_NONE, ON_POCL).ending.signal,
                     SIGALRM);
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(wait_in_child_and_parent, door, ON_POCL));
}

static cl_event completed_event;

static void use_without_commands(void)
{
    assert_accepted(clFinish(f.queue));
    assert_accepted(clWaitForEvents(1, &completed_event));
    cl_event user_event = created(clCreateUserEvent(f.context, ERRCODE));
    assert_accepted(clSetUserEventStatus(user_event, CL_COMPLETE));
    assert_accepted(clWaitForEvents(1, &user_event));
    assert_accepted(clReleaseProgram(build_program(f.context, fixture_source, NULL)));
    assert_accepted(read_buffer(f.queue, CL_FALSE, NULL));
    assert_accepted(clFlush(f.queue));
}

static void fork_with_completed_event(void)
{
    f = fixture_open("");
    assert_accepted(read_buffer(f.queue, CL_FALSE, &completed_event));
    assert_accepted(clFinish(f.queue));
    /* The worker thread must have released the event's lock. */
    sys_sleep(300);
    run_in_child(use_without_commands);
}

static void pocl_calls_that_need_no_worker_succeed(void **)
{
    if (SANITIZED)
        skip();
    assert_passes_silently(RUN_CHILD(fork_with_completed_event, DOOR_LINKED, ON_POCL));
}

static sem_t *shared_semaphore;

static void complete_event_after_post(void *user_event)
{
    while (sem_wait(shared_semaphore) != 0)
        continue;
    clSetUserEventStatus(user_event, CL_COMPLETE);
}

static void wait_for_other_process(void)
{
    f = fixture_open("");
    cl_event user_event = created(clCreateUserEvent(f.context, ERRCODE));
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 1, &user_event, NULL));
    sys_thread_start(complete_event_after_post, user_event);
    sem_post(&shared_semaphore[1]);
    assert_accepted(clFinish(f.queue));
    assert_accepted(read_buffer(f.queue, CL_TRUE, NULL));
}

static void block_forever([[maybe_unused]] void *data)
{
    for (;;)
        pause();
}

static void fork_after_listing_platforms(void)
{
    shared_semaphore =
        mmap(NULL, 2 * sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(&shared_semaphore[0], 1, 0);
    sem_init(&shared_semaphore[1], 1, 0);
    sys_thread_start(block_forever, NULL);
    assert_non_null(platform_named(""));
    const pid_t child = start_child(wait_for_other_process);
    sem_wait(&shared_semaphore[1]);
    sys_sleep(400);
    sem_post(shared_semaphore);
    wait_for_child(child);
}

static void child_that_starts_the_driver_may_wait_for_another_process(void **)
{
    if (SANITIZED)
        skip();
    assert_passes_silently(RUN_CHILD(fork_after_listing_platforms, DOOR_LINKED, ON_POCL));
}

static void use_inherited_queue(void)
{
    assert_accepted(read_buffer(f.queue, CL_TRUE, NULL));
    assert_accepted(clFinish(f.queue));
    fixture_close(&f);
}

static void read_in_child(void)
{
    f = fixture_open("");
    run_in_child(use_inherited_queue);
}

static void drivers_that_work_in_a_child_are_not_restricted(void **)
{
    FOR_EACH_DOOR(door)
        assert_passes_silently(RUN_CHILD(read_in_child, door, ON_FAKE));
    assert_passes_silently(RUN_CHILD(read_in_child, DOOR_LINKED, "FAKE_A=profile=intel-cpu"));
    assert_passes_silently(
        RUN_CHILD(read_in_child, DOOR_LINKED, "FAKE_A=profile=pocl7 device_name=cpu-minimal-x86"));
    if (!SANITIZED)
        assert_passes_silently(
            RUN_CHILD(read_in_child, DOOR_LINKED, ON_POCL, "POCL_DEVICES=basic"));
}

static void after_fork_can_be_allowed(void **)
{
    assert_contains(RUN_CHILD(read_in_child, DOOR_LINKED, ON_LLVMPIPE).err, "after-fork");
    assert_passes_silently(
        RUN_CHILD(read_in_child, DOOR_LINKED, ON_LLVMPIPE, "CLGUARD_ALLOW=after-fork"));
}

static bool uses_task;

static void transfer_and_launch(void)
{
    assert_rejected_after_fork(read_buffer(f.queue, CL_TRUE, NULL));
    cl_command_queue queue = create_queue();
    assert_accepted(read_buffer(queue, CL_TRUE, NULL));
    assert_accepted(clFinish(queue));
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(uses_task ? clEnqueueTask(queue, f.kernel, 0, NULL, NULL)
                              : clEnqueueNDRangeKernel(queue, f.kernel, 1, NULL, &(size_t){1}, NULL,
                                                       0, NULL, NULL));
    assert_rejected_after_fork(clFinish(queue));
}

static void launch_in_children(void)
{
    f = fixture_open("");
    run_in_child(transfer_and_launch);
    uses_task = true;
    run_in_child(transfer_and_launch);
}

static void launch_on_new_queue(void)
{
    cl_command_queue queue = created(clCreateCommandQueue(f.context, f.device, 0, ERRCODE));
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(clEnqueueTask(queue, f.kernel, 0, NULL, NULL));
    assert_accepted(clFinish(queue));
}

static void launch_in_child(void)
{
    f = fixture_open("");
    run_in_child(launch_on_new_queue);
}

static void llvmpipe_new_queue_works_until_a_launch(void **)
{
    assert_child_passed(RUN_CHILD(launch_in_children, DOOR_LINKED, ON_LLVMPIPE));
    assert_passes_silently(
        RUN_CHILD(launch_in_child, DOOR_LINKED, ON_LLVMPIPE, "LP_NUM_THREADS=0"));
}

static thread_local bool is_calling_thread;

static void assert_calling_thread([[maybe_unused]] const struct function *function,
                                  [[maybe_unused]] const void *args, [[maybe_unused]] void *data)
{
    assert_true(is_calling_thread);
}

static void watch_calling_thread(void)
{
    is_calling_thread = true;
    fake_a()->watch(assert_calling_thread, NULL);
    assert_accepted(clReleaseProgram(build_program(f.context, fixture_source, NULL)));
    use_inherited_queue();
}

static void fork_with_second_thread(void)
{
    f = fixture_open("");
    sys_thread_start(block_forever, NULL);
    run_in_child(watch_calling_thread);
}

static void calls_in_a_child_run_on_the_calling_thread(void **)
{
    if (SANITIZED)
        skip();
    assert_passes_silently(RUN_CHILD(fork_with_second_thread, DOOR_LINKED, ON_FAKE));
}

static atomic_bool must_stop;

/* Takes the locks of the handle table and of the reports. The idle driver has none. */
static void take_locks_repeatedly([[maybe_unused]] void *data)
{
    while (!must_stop) {
        clReleaseMemObject(clCreateBuffer(f.context, 0, 8, NULL, NULL));
        clFinish(NULL);
    }
}

static void take_locks(void)
{
    assert_accepted(clReleaseMemObject(created(clCreateBuffer(f.context, 0, 8, NULL, ERRCODE))));
    assert_refused(clFinish(NULL), CL_INVALID_COMMAND_QUEUE, "handle-null");
}

static void fork_beside_busy_thread(void)
{
    f = fixture_open("");
    struct thread *thread = sys_thread_start(take_locks_repeatedly, NULL);
    for (int i = 0; i < 100; i++)
        run_in_child(take_locks);
    must_stop = true;
    sys_thread_join(thread);
}

static void locks_are_free_in_a_child(void **)
{
    if (SANITIZED)
        skip();
    assert_child_passed(RUN_CHILD(fork_beside_busy_thread, DOOR_LINKED, "FAKE_A=idle"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pocl_waits_that_would_hang_are_rejected),
        cmocka_unit_test(pocl_calls_that_need_no_worker_succeed),
        cmocka_unit_test(child_that_starts_the_driver_may_wait_for_another_process),
        cmocka_unit_test(drivers_that_work_in_a_child_are_not_restricted),
        cmocka_unit_test(after_fork_can_be_allowed),
        cmocka_unit_test(llvmpipe_new_queue_works_until_a_launch),
        cmocka_unit_test(calls_in_a_child_run_on_the_calling_thread),
        cmocka_unit_test(locks_are_free_in_a_child),
    };
    /* cmocka's assertions would otherwise jump back into the child's copy of the suite. */
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "CMOCKA_TEST_ABORT=1");
}
