#include "os/process.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Stands for `ulimit -s unlimited`, and for a stack of unknown size. */
enum { LARGEST_STACK = 1 << 30 };

/* Finds the stack that the caller runs on. Returns false if that is not its thread's own. */
static bool find_stack(size_t *size, size_t *free_size)
{
    void *bottom = NULL;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, &bottom, size);
    pthread_attr_destroy(&attributes);
    *free_size = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    return *free_size < *size && *size < LARGEST_STACK;
}

size_t os_stack_size(void)
{
    /* For the main thread, find_stack reads a file and its answer varies. */
    struct rlimit limit;
    if (gettid() == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0)
        return limit.rlim_cur < LARGEST_STACK ? (size_t)limit.rlim_cur : LARGEST_STACK;
    size_t size = 0, free_size = 0;
    return find_stack(&size, &free_size) ? size : LARGEST_STACK;
}

size_t os_stack_left(void)
{
    size_t size = 0, free_size = 0;
    return find_stack(&size, &free_size) ? free_size : LARGEST_STACK;
}

struct errand {
    void (*function)(void *);
    void *data;
    char *mapping;
    size_t size;
};

/* The thread's own variables come out of its stack, so the fence goes up only once it runs. */
static void *run_errand(void *argument)
{
    const struct errand *errand = argument;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t below = (size_t)((char *)__builtin_frame_address(0) - errand->mapping);
    if (below > errand->size)
        mprotect(errand->mapping, (below - errand->size) / page * page, PROT_NONE);
    errand->function(errand->data);
    return NULL;
}

bool os_run_with_stack(size_t size, void (*function)(void *), void *data)
{
    /* The C library's own stacks are reused, and may be four times the size asked for. */
    enum { MARGIN = 4 << 20 };
    const size_t mapped = size + MARGIN;
    struct errand errand = {function, data, NULL, size};
    errand.mapping = mmap(NULL, mapped, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (errand.mapping == MAP_FAILED)
        return false;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    const bool ran = pthread_attr_setstack(&attributes, errand.mapping, mapped) == 0 &&
                     pthread_create(&thread, &attributes, run_errand, &errand) == 0;
    if (ran)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    munmap(errand.mapping, mapped);
    return ran;
}
