/* How many helpers can run without harm to the application. */
#include "os/posix/proc_file.h"
#include "os/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A CPU driver starts up to a few threads for each core. */
enum { TASKS_PER_HELPER = 512, AMPLE_TASKS = 32 * TASKS_PER_HELPER };

static const char own_task[] = "/proc/thread-self";

static int64_t count_filters(const char *task_directory)
{
    const int64_t count = proc_read_number(task_directory, "status", "Seccomp_filters:");
    /* Before Linux 5.9 there is only the mode. */
    return count >= 0 ? count : proc_read_number(task_directory, "status", "Seccomp:");
}

/* Nothing tells whether a filter kills on clone, except that the parent has created this process
 * under the filters that it has. Without a visible parent, those of the first call count. */
static bool has_untested_filter(void)
{
    static _Atomic int64_t first_count = -1;
    const int64_t count = count_filters(own_task);
    atomic_compare_exchange_strong(&first_count, &(int64_t){-1}, count);
    if (count <= 0)
        return false;
    char parent[32];
    snprintf(parent, sizeof parent, "/proc/%d", (int)proc_read_number(own_task, "status", "PPid:"));
    const int64_t parent_count = count_filters(parent);
    return count > (parent_count >= 0 ? parent_count : first_count);
}

static void lower_to(int64_t *value, int64_t bound)
{
    if (bound < *value)
        *value = bound;
}

/* `line` is from /proc/self/cgroup. Every ancestor's limit applies. */
static void apply_cgroup_limits(const char *line, void *free_count)
{
    const bool is_unified = strncmp(line, "0::", 3) == 0;
    const char *path = strchr(line, '/');
    if (!path || !(is_unified || strstr(line, ":pids:")))
        return;
    char directory[1000];
    const char *mount = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/pids";
    snprintf(directory, sizeof directory, "%s%s", mount, path);
    for (; strlen(directory) >= strlen(mount); *strrchr(directory, '/') = '\0') {
        const int64_t limit = proc_read_number(directory, "pids.max", "");
        if (limit >= 0)
            lower_to(free_count, limit - proc_read_number(directory, "pids.current", ""));
    }
}

static void parse_system_task_count(const char *load_average, void *count)
{
    const char *slash = strchr(load_average, '/');
    if (slash)
        *(int64_t *)count = strtoll(slash + 1, NULL, 10);
}

static void add_user_tasks(const char *name, void *count)
{
    char directory[32];
    snprintf(directory, sizeof directory, "/proc/%.20s", name);
    if (*name >= '1' && *name <= '9' && proc_read_number(directory, "status", "Uid:") == getuid())
        *(int64_t *)count += proc_read_number(directory, "status", "Threads:");
}

static int64_t count_free_tasks(void)
{
    int64_t free_count = AMPLE_TASKS;
    proc_visit_lines("/proc/self", "cgroup", apply_cgroup_limits, &free_count);
    struct rlimit limit;
    if (getuid() == 0 || getrlimit(RLIMIT_NPROC, &limit) != 0 || limit.rlim_cur > INT32_MAX)
        return free_count;
    /* The whole system's count is cheap, and usually small enough. */
    int64_t used_count = 0;
    proc_visit_lines("/proc", "loadavg", parse_system_task_count, &used_count);
    if ((int64_t)limit.rlim_cur - used_count < (int64_t)2 * TASKS_PER_HELPER) {
        used_count = 0;
        os_list_folder("/proc", add_user_tasks, &used_count);
    }
    lower_to(&free_count, (int64_t)limit.rlim_cur - used_count);
    return free_count;
}

struct os_helper_budget os_get_helper_budget(bool ignores_filters)
{
    enum { OWN_TASKS = 4 }; /* supervisor, worker, request thread, and a linker */
    if (!ignores_filters && has_untested_filter())
        return (struct os_helper_budget){.reason = "a seccomp filter may forbid it"};
    const int64_t free_count = count_free_tasks();
    if (free_count >= (int64_t)2 * TASKS_PER_HELPER)
        return (struct os_helper_budget){(unsigned)(free_count / TASKS_PER_HELPER), true, NULL};
    /* The drivers start no more threads in the helper than they have here, and half of what is free
     * stays with the application. */
    int64_t thread_count = proc_read_number(own_task, "status", "Threads:");
    lower_to(&thread_count, TASKS_PER_HELPER / 2);
    if (free_count < 2 * (thread_count + OWN_TASKS))
        return (struct os_helper_budget){.reason = "RLIMIT_NPROC or pids.max leaves too few tasks"};
    return (struct os_helper_budget){.max_count = 1};
}
