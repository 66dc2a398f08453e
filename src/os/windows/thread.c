#include "os/process.h"
#include "os/windows/win.h"

static_assert(sizeof(struct os_mutex) == sizeof(SRWLOCK), "a mutex is a slim lock");

void os_lock(struct os_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_unlock(struct os_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

/* A slim lock has no timed wait. */
bool os_lock_with_timeout(struct os_mutex *mutex, unsigned timeout_ms)
{
    const ULONGLONG deadline = GetTickCount64() + timeout_ms;
    while (!TryAcquireSRWLockExclusive((SRWLOCK *)mutex)) {
        if (GetTickCount64() >= deadline)
            return false;
        Sleep(1);
    }
    return true;
}

/* The scheduler boosts the owner of a slim lock. */
void os_fast_lock(struct os_fast_mutex *mutex)
{
    os_lock(&mutex->mutex);
}

void os_fast_unlock(struct os_fast_mutex *mutex)
{
    os_unlock(&mutex->mutex);
}

void os_sleep(unsigned milliseconds)
{
    Sleep(milliseconds);
}

/* Fibers update the thread's stack limits, but other coroutines need not. */
static size_t measure_stack(bool only_free)
{
    enum { UNKNOWN_STACK_SIZE = 128 << 20 };
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    const size_t free_size = (ULONG_PTR)&low - low;
    return free_size >= high - low ? UNKNOWN_STACK_SIZE : only_free ? free_size : high - low;
}

size_t os_stack_size(void)
{
    return measure_stack(false);
}

size_t os_stack_left(void)
{
    return measure_stack(true);
}

unsigned os_get_cpu_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}
