#include "support/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void insist(bool worked, const char *what)
{
    if (!worked) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

size_t sys_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *sys_fenced(size_t size)
{
    size_t page = sys_page_size();
    size_t usable = (size + page - 1) / page * page;
    char *start =
        mmap(NULL, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    insist(start != MAP_FAILED, "mmap");
    sys_protect(start + usable, page, NO_ACCESS);
    return start + usable - size;
}

void sys_protect(void *start, size_t size, enum protection protection)
{
    if (protection == UNMAPPED)
        insist(munmap(start, size) == 0, "munmap");
    else
        insist(mprotect(start, size, protection == READ_ONLY ? PROT_READ : PROT_NONE) == 0,
               "mprotect");
}

void sys_unprotect(void *start, size_t size)
{
    insist(mprotect(start, size, PROT_READ | PROT_WRITE) == 0, "mprotect");
}

static void resolve_fault([[maybe_unused]] int number, siginfo_t *info,
                          [[maybe_unused]] void *context)
{
    sys_unprotect((char *)info->si_addr - (size_t)info->si_addr % sys_page_size(), 1);
}

void sys_install_fault_handler(void)
{
    const struct sigaction action = {.sa_sigaction = resolve_fault, .sa_flags = SA_SIGINFO};
    insist(sigaction(SIGSEGV, &action, NULL) == 0, "sigaction");
}

void sys_remove_fault_handler(void)
{
    signal(SIGSEGV, SIG_DFL);
}

struct thread {
    pthread_t id;
    void (*function)(void *);
    void *data;
};

static void *thread_main(void *argument)
{
    const struct thread *thread = argument;
    thread->function(thread->data);
    return NULL;
}

struct thread *sys_thread_start(void (*function)(void *), void *data)
{
    struct thread *thread = malloc(sizeof *thread);
    insist(thread != NULL, "malloc");
    thread->function = function;
    thread->data = data;
    insist(pthread_create(&thread->id, NULL, thread_main, thread) == 0, "pthread_create");
    return thread;
}

void sys_thread_join(struct thread *thread)
{
    pthread_join(thread->id, NULL);
    free(thread);
}

void sys_yield(void)
{
    sched_yield();
}

void sys_sleep(unsigned milliseconds)
{
    usleep(milliseconds * 1000);
}

void *sys_symbol(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW);
    return handle ? dlsym(handle, name) : NULL;
}

unsigned long sys_process_id(void)
{
    return (unsigned long)getpid();
}

void sys_crash(void)
{
    *(volatile char *)sys_fenced(0) = 0;
    abort();
}

void sys_allow_crashes(void)
{
    static const int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        signal(caught[i], SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

void sys_set_variable(const char *setting)
{
    size_t length = strcspn(setting, "=");
    char *name = strndup(setting, length);
    insist(name && (setting[length] ? setenv(name, setting + length + 1, 1) : unsetenv(name)) == 0,
           setting);
    free(name);
}

char **sys_environment(void)
{
    return environ;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int type, [[maybe_unused]] struct FTW *walk)
{
    return remove(path);
}

void sys_fresh_folder(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    insist(mkdir(path, 0700) == 0, path);
}

const char *sys_own_path(void)
{
    static char path[PATH_MAX];
    insist(realpath("/proc/self/exe", path) != NULL, "realpath");
    return path;
}

struct ending sys_run(const char *const *argv, const char *const *environment, const char *out,
                      const char *err, unsigned seconds)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, out, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&files, 2, err, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    insist(posix_spawnp(&child, argv[0], &files, NULL, (char *const *)argv,
                        (char *const *)environment) == 0,
           argv[0]);
    posix_spawn_file_actions_destroy(&files);

    struct ending ending = {};
    int status = 0;
    for (unsigned waited = 0; waitpid(child, &status, WNOHANG) == 0; waited++) {
        if (waited == seconds * 1000) {
            ending.timed_out = true;
            kill(child, SIGKILL);
        }
        sys_sleep(1);
    }
    if (WIFEXITED(status))
        ending.status = WEXITSTATUS(status);
    else if (!ending.timed_out)
        ending.signal = WTERMSIG(status);
    return ending;
}
