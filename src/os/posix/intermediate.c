/* A child created without an exit signal is hidden from SIGCHLD and from wait, but only until it
 * calls execve. So such a child spawns the helper, and exits. Where the orphan would return to the
 * application, the child is a copy of it that releases its memory and waits instead. */
#include "os/posix/intermediate.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* ThreadSanitizer treats a call by the usual name as a fork. */
int plain_clone(int (*function)(void *), void *stack, int flags, void *data,
                ...) __asm__("__clone");

static int spawn_process(void *data)
{
    const struct spawn_params *params = data;
    char *const argv[] = {(char *)params->path, NULL};
    return drop_unused_privileges(params->ids) &&
                   posix_spawn(NULL, params->path, &params->files, &params->attributes, argv,
                               params->environment) == 0
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

/* From here to spawn_and_wait, the heap and all zero-initialised variables vanish. The code uses
 * only its stack and `syscall`. */
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))

/* One line of /proc/self/maps, parsed a character at a time. */
struct mapping_line {
    uintptr_t bounds[2];
    unsigned field_index; /* start, end, permissions, offset, device, inode, path */
    bool has_inode;
};

static UNINSTRUMENTED void parse_character(struct mapping_line *line, char character)
{
    if (character == (line->field_index ? ' ' : '-'))
        line->field_index++;
    else if (line->field_index < 2)
        line->bounds[line->field_index] =
            line->bounds[line->field_index] << 4 |
            (uintptr_t)(character <= '9' ? character - '0' : character - 'a' + 10);
    else if (line->field_index == 5)
        line->has_inode |= character != '0';
}

static UNINSTRUMENTED void discard_range(uintptr_t start, uintptr_t end)
{
    if (start < end)
        syscall(SYS_madvise, start, end - start, MADV_DONTNEED);
}

/* Discards all private anonymous memory outside [`keep_start`, `keep_end`). */
static UNINSTRUMENTED void discard_memory(uintptr_t keep_start, uintptr_t keep_end)
{
    const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY);
    struct mapping_line line = {};
    char buffer[4096];
    for (long size; (size = syscall(SYS_read, file, buffer, sizeof buffer)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (buffer[i] != '\n') {
                parse_character(&line, buffer[i]);
                continue;
            }
            const uintptr_t start = line.bounds[0], end = line.bounds[1];
            if (!line.has_inode) {
                discard_range(start, end < keep_start ? end : keep_start);
                discard_range(start > keep_end ? start : keep_end, end);
            }
            line.bounds[0] = line.bounds[1] = line.field_index = line.has_inode = 0;
        }
    }
}

static UNINSTRUMENTED int spawn_and_wait(void *params)
{
    /* The thread control block stays: libc and the kernel read it. */
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t thread_block = (uintptr_t)pthread_self() & -page;
    if (spawn_process(params) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    closefrom(0);
    discard_memory(thread_block - page, thread_block + 2 * page);
    syscall(SYS_wait4, -1, NULL, 0, NULL);
    return (int)syscall(SYS_exit, EXIT_SUCCESS);
}

static bool adopts_orphans(void)
{
    int reaper = 0;
    return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &reaper) == 0 && reaper);
}

bool spawn_through_intermediate(const struct spawn_params *params, pid_t *intermediate)
{
    enum { STACK_SIZE = 128 * 1024 };
    /* A shared mapping has an inode, so discard_memory keeps it. */
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED)
        return false;
    const bool waits = adopts_orphans();
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const pid_t child = plain_clone(waits ? spawn_and_wait : spawn_process, stack + STACK_SIZE,
                                    waits ? 0 : CLONE_VM | CLONE_VFORK, (void *)params);
    int status = 0;
    *intermediate = child > 0 && waits ? child : 0;
    if (child > 0 && !waits)
        waitpid(child, &status, (int)__WCLONE);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    munmap(stack, STACK_SIZE);
    return child > 0 && status == 0;
}
