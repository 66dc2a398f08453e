/* Real-time threads that contend for the lock of the handle table on one CPU. */
#include "support/support.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOW_PRIORITY = 1, MEDIUM_PRIORITY, HIGH_PRIORITY };
enum { NOT_PERMITTED = 77 };

static struct fixture f;
static sem_t ready, high_may_run, medium_may_run;
static atomic_bool is_armed, has_created_event;

static void set_priority(int priority)
{
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){priority}) != 0)
        _exit(NOT_PERMITTED);
}

static void wait_at_priority(int priority, sem_t *may_run)
{
    set_priority(priority);
    sem_post(&ready);
    sem_wait(may_run);
}

static void create_event([[maybe_unused]] void *data)
{
    /* A thread's first call may allocate memory. */
    clReleaseEvent(clCreateUserEvent(f.context, NULL));
    wait_at_priority(HIGH_PRIORITY, &high_may_run);
    has_created_event = clReleaseEvent(clCreateUserEvent(f.context, NULL)) == CL_SUCCESS;
}

static void occupy_cpu([[maybe_unused]] void *data)
{
    wait_at_priority(MEDIUM_PRIORITY, &medium_may_run);
    while (!has_created_event)
        continue;
}

/* A prepare handler that was registered before clguard's runs while clguard holds the lock. Each
 * sem_post preempts this thread. */
static void preempt_lock_owner(void)
{
    if (!is_armed)
        return;
    sem_post(&high_may_run);
    assert_false(has_created_event);
    sem_post(&medium_may_run);
}

static void invert_priorities(void)
{
    pthread_atfork(preempt_lock_owner, NULL, NULL);
    f = fixture_open("");
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)sched_getcpu(), &cpus);
    assert_int_equal(sched_setaffinity(0, sizeof cpus, &cpus), 0);
    sem_init(&ready, 0, 0);
    sem_init(&high_may_run, 0, 0);
    sem_init(&medium_may_run, 0, 0);
    struct thread *high = sys_thread_start(create_event, NULL);
    struct thread *medium = sys_thread_start(occupy_cpu, NULL);
    sem_wait(&ready);
    sem_wait(&ready);
    set_priority(LOW_PRIORITY);

    is_armed = true;
    const pid_t child = fork();
    if (child == 0)
        _exit(clCreateUserEvent(f.context, NULL) == NULL);
    is_armed = false;
    sys_thread_join(high);
    sys_thread_join(medium);
    int status = 1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
    fixture_close(&f);
}

static void lock_owner_inherits_the_priority_of_a_waiter(void **)
{
    const struct child child = RUN_CHILD(invert_priorities, DOOR_LINKED, "FAKE_A=idle");
    if (child.ending.status == NOT_PERMITTED)
        skip();
    assert_child_passed(child);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lock_owner_inherits_the_priority_of_a_waiter)};
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "CMOCKA_TEST_ABORT=1");
}
