#include "os/posix/thread.h"

#include "os/os.h"
#include "os/posix/forks.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000 * NS_PER_MS };

unsigned forks_so_far;
static pthread_mutex_t renewal_lock = PTHREAD_MUTEX_INITIALIZER;
static thread_local uint32_t cached_thread_id;

void reset_locks_after_fork(void)
{
    forks_so_far++;
    cached_thread_id = 0;
    pthread_mutex_init(&renewal_lock, NULL);
}

/* The CLOCK_REALTIME value `timeout_ms` from now. */
static struct timespec get_deadline(unsigned timeout_ms)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += (long)(timeout_ms % 1000) * NS_PER_MS;
    deadline.tv_sec += timeout_ms / 1000 + deadline.tv_nsec / NS_PER_SECOND;
    deadline.tv_nsec %= NS_PER_SECOND;
    return deadline;
}

/* Its owner may have been a thread that this child does not have. */
static COLD void renew_mutex(struct os_mutex *mutex)
{
    pthread_mutex_lock(&renewal_lock);
    if (mutex->forks != forks_so_far) {
        pthread_mutex_init(&mutex->lock, NULL);
        mutex->forks = forks_so_far;
    }
    pthread_mutex_unlock(&renewal_lock);
}

static pthread_mutex_t *get_native_mutex(struct os_mutex *mutex)
{
    if (UNLIKELY(mutex->forks != forks_so_far))
        renew_mutex(mutex);
    return &mutex->lock;
}

void os_lock(struct os_mutex *mutex)
{
    pthread_mutex_lock(get_native_mutex(mutex));
}

bool os_lock_with_timeout(struct os_mutex *mutex, unsigned timeout_ms)
{
    const struct timespec deadline = get_deadline(timeout_ms);
    return pthread_mutex_timedlock(get_native_mutex(mutex), &deadline) == 0;
}

void os_unlock(struct os_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->lock);
}

/* A fast mutex is a priority-inheritance futex: `owner` is 0, or the owner's thread ID with the
 * kernel's FUTEX_WAITERS bit. */

static bool try_fast_lock(struct os_fast_mutex *mutex, uint32_t thread_id)
{
    return atomic_compare_exchange_strong_explicit(&mutex->owner, &(uint32_t){0}, thread_id,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* The kernel hands the futex to a sleeping waiter, so threads that all blocked on it at once would
 * form a lock convoy. Each spins and then sleeps first. */
static COLD void wait_for_fast_lock(struct os_fast_mutex *mutex)
{
    enum { SPIN_COUNT = 200, BACKOFF_NS = 20000 };
    if (!cached_thread_id)
        cached_thread_id = (uint32_t)syscall(SYS_gettid);
    for (bool has_slept = false;; has_slept = true) {
        for (int i = 0; i < SPIN_COUNT; i++)
            if (!atomic_load_explicit(&mutex->owner, memory_order_relaxed) &&
                try_fast_lock(mutex, cached_thread_id))
                return;
        if (has_slept &&
            syscall(SYS_futex, &mutex->owner, FUTEX_LOCK_PI_PRIVATE, 0, NULL, NULL, 0) == 0) {
            (void)atomic_load(&mutex->owner); /* acquires what the previous owner released */
            return;
        }
        /* Unlike nanosleep(), the system call is no cancellation point. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = BACKOFF_NS}, NULL);
    }
}

void os_fast_lock(struct os_fast_mutex *mutex)
{
    const uint32_t thread_id = cached_thread_id;
    if (UNLIKELY(!thread_id || !try_fast_lock(mutex, thread_id)))
        wait_for_fast_lock(mutex);
}

static COLD void wake_fast_lock_waiter(struct os_fast_mutex *mutex)
{
    atomic_fetch_or(&mutex->owner, 0); /* releases this thread's writes to the next owner */
    /* This fails in a forked child, where `owner` names a thread of the parent. */
    if (syscall(SYS_futex, &mutex->owner, FUTEX_UNLOCK_PI_PRIVATE, 0, NULL, NULL, 0) != 0)
        mutex->owner = 0;
}

void os_fast_unlock(struct os_fast_mutex *mutex)
{
    uint32_t owner = atomic_load_explicit(&mutex->owner, memory_order_relaxed) & FUTEX_TID_MASK;
    if (UNLIKELY(!atomic_compare_exchange_strong_explicit(
            &mutex->owner, &owner, 0, memory_order_release, memory_order_relaxed)))
        wake_fast_lock_waiter(mutex);
}

unsigned os_get_cpu_count(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : 0;
}
