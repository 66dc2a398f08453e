#include "os/posix/exhaustion.h"

#include "os/posix/proc_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool *was_exhausted; /* shared with the worker */
static int64_t initial_oom_kill_count;

static int64_t count_oom_kills(void)
{
    return proc_read_number("/proc", "vmstat", "oom_kill ");
}

bool exhaustion_init(void)
{
    initial_oom_kill_count = count_oom_kills();
    was_exhausted = mmap(NULL, sizeof *was_exhausted, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return was_exhausted != MAP_FAILED;
}

static bool is_out_of_tasks(void)
{
    /* The empty path fails with ENOENT, but only once the child exists. */
    char *const arguments[] = {"", NULL};
    pid_t child = 0;
    return posix_spawn(&child, "", NULL, NULL, arguments, arguments + 1) == EAGAIN;
}

static bool is_out_of_descriptors(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return true;
    close(ends[0]);
    close(ends[1]);
    return false;
}

static bool is_out_of_memory(void)
{
    enum { PROBE_SIZE = 128 << 20 }; /* what glibc maps for a thread's arena */
    void *memory = mmap(NULL, PROBE_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED || munmap(memory, PROBE_SIZE) != 0;
}

bool exhaustion_is_present(void)
{
    return is_out_of_descriptors() || is_out_of_memory() || is_out_of_tasks();
}

/* This runs while the driver's threads still exist. */
static void record_exhaustion(void)
{
    if (exhaustion_is_present())
        *was_exhausted = true;
}

static void handle_fatal_signal(int signal_number)
{
    record_exhaustion();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void exhaustion_monitor_worker(void)
{
    static const int signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
    const struct sigaction action = {.sa_handler = handle_fatal_signal};
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
    atexit(record_exhaustion);
    /* When memory runs out, the kernel kills the worker before the application. */
    const int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        dprintf(file, "1000");
        close(file);
    }
}

bool exhaustion_explains_death(int signal_number)
{
    return *was_exhausted || signal_number == SIGXCPU || signal_number == SIGXFSZ ||
           (signal_number == SIGKILL && count_oom_kills() != initial_oom_kill_count);
}
