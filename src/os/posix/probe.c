/* Asks the kernel whether memory can be accessed, without causing a signal. */
#include "os/posix/mappings.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    POPULATE_READ = 22, /* madvise, Linux 5.14 */
    POPULATE_WRITE = 23,
    FEW_PAGES = 32, /* up to here, asking about every page is the cheapest way */
    SAMPLES = 8,
    RESIDENCY_BATCH_PAGES = 2048,
    MAX_SAMPLED_PAGES = 1 << 15, /* beyond it, mincore costs more than parsing the mappings */
};

enum answer { NO, YES, UNKNOWN };

struct probe {
    uintptr_t first, last; /* both are in the range */
    uintptr_t page_size;
    enum os_access access;
    enum os_touch touch;
    bool has_faulted; /* an access to every page was tried, and one failed */
};

/* The live part of this thread's stack, where most small arguments are, needs no system call. */
static bool on_own_stack(uintptr_t first, uintptr_t last)
{
    static thread_local struct {
        uintptr_t low, high;
    } stack;
    if (UNLIKELY(!stack.high)) {
        pthread_attr_t attributes;
        void *low = NULL;
        size_t size = 1;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &low, &size);
            pthread_attr_destroy(&attributes);
        }
        stack.low = (uintptr_t)low;
        stack.high = stack.low + size;
    }
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return frame >= stack.low && first >= frame && last < stack.high;
}

/* A futex operation makes the kernel really access one word, so it is right about device memory
 * and on old kernels too. It is not the first choice because memory checkers object to it. */
static bool word_allows(uintptr_t address, enum os_access access)
{
    uint32_t *word = (uint32_t *)(address & ~(uintptr_t)3);
    uint32_t ours = 0;
    const long result =
        access == OS_WRITE ? syscall(SYS_futex, &ours, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
                                     FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 1))
                           : syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, &ours, 0);
    return result >= 0 || errno != EFAULT;
}

/* The kernel reads the mask before it finds that the operation means nothing. */
static int error_of_reading(uintptr_t address)
{
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, _NSIG / 8) ? errno : 0;
}

/* The cheapest question there is, at a quarter of madvise's cost. Emulators may answer it without
 * reading, and valgrind would report it. */
static bool plainly_readable(uintptr_t start, uintptr_t last, uintptr_t page)
{
    static _Atomic enum answer works = UNKNOWN;
    if (UNLIKELY(works == UNKNOWN)) {
        const char *preload = os_getenv("LD_PRELOAD");
        works =
            !(preload && strstr(preload, "vgpreload")) && error_of_reading(1) == EFAULT ? YES : NO;
    }
    bool readable = works == YES && last - start < 4 * page;
    for (uintptr_t offset = 0; readable && offset <= last - start; offset += page)
        readable = error_of_reading(start + offset) == EINVAL;
    return readable;
}

static bool pages_allow(uintptr_t first, uintptr_t last, uintptr_t page, enum os_access access)
{
    const uintptr_t start = first & ~(page - 1);
    if (access == OS_READ && plainly_readable(start, last, page))
        return true;
    if (madvise((void *)start, last - start + 1,
                access == OS_WRITE ? POPULATE_WRITE : POPULATE_READ) == 0)
        return true;
    /* That also fails for pinned memory, in sandboxes and on old kernels: confirm. */
    for (uintptr_t offset = 0; offset <= last - start; offset += page)
        if (!word_allows(offset ? start + offset : first, access))
            return false;
    return true;
}

static uintptr_t get_first_page(const struct probe *probe)
{
    return probe->first & ~(probe->page_size - 1);
}

/* Reading a resident page has no side effect, and no page past the end of a file is resident. */
static NOINLINE bool is_resident(const struct probe *probe)
{
    unsigned char flags[RESIDENCY_BATCH_PAGES];
    uintptr_t address = get_first_page(probe);
    for (size_t remaining = (probe->last - address) / probe->page_size + 1; remaining;) {
        const size_t page_count = remaining < COUNT(flags) ? remaining : COUNT(flags);
        if (mincore((void *)address, page_count * probe->page_size, flags) != 0)
            return false;
        unsigned common_flags = 1;
        for (size_t i = 0; i < page_count; i++)
            common_flags &= flags[i];
        if (!common_flags)
            return false;
        address += page_count * probe->page_size;
        remaining -= page_count;
    }
    return true;
}

/* Accesses both ends and a few pages between. Those outside probe->touch are only read. */
static bool samples_allow(const struct probe *probe)
{
    for (uintptr_t i = 0; i <= SAMPLES; i++) {
        const uintptr_t address =
            i == SAMPLES ? probe->last : probe->first + (probe->last - probe->first) / SAMPLES * i;
        const bool may_dirty =
            probe->touch == OS_TOUCH_ALL || (probe->touch == OS_TOUCH_ENDS && i % SAMPLES == 0);
        if (!pages_allow(address, address, probe->page_size, may_dirty ? probe->access : OS_READ))
            return false;
    }
    return true;
}

/* The fallback without /proc. It finds every hole, and takes any other fault for protection. */
static enum os_memory_state probe_without_mappings(const struct probe *probe)
{
    const uintptr_t start = get_first_page(probe);
    /* By number: the wrapper is a cancellation point. */
    if (syscall(SYS_msync, start, probe->last - start + 1, MS_ASYNC) != 0 && errno == ENOMEM)
        return OS_MEMORY_INVALID;
    return !probe->has_faulted && samples_allow(probe) ? OS_MEMORY_ACCESSIBLE : OS_MEMORY_PROTECTED;
}

/* Classifies the part of the range that is inside `mapping`. A system call's access fails on a
 * userfaultfd that handles only user-mode faults, although the driver's will succeed. */
static enum os_memory_state probe_mapping(const struct probe *probe,
                                          const struct memory_mapping *mapping)
{
    const uintptr_t first = probe->first > mapping->start ? probe->first : mapping->start;
    const uintptr_t last = probe->last < mapping->end ? probe->last : mapping->end - 1;
    if (!mapping->readable && !mapping->writable)
        return OS_MEMORY_PROTECTED;
    /* If any page is past the end of the file, the last one is. */
    if (mapping->inode && !pages_allow(last, last, probe->page_size, OS_READ) &&
        !mapping_has_userfaultfd(mapping))
        return OS_MEMORY_INVALID;
    if (probe->access == OS_WRITE && !mapping->writable)
        return OS_MEMORY_PROTECTED;
    /* Guard regions and protection keys do not show in a mapping's permissions. */
    if (probe->has_faulted && !pages_allow(first, last, probe->page_size, probe->access) &&
        !mapping_has_userfaultfd(mapping))
        return OS_MEMORY_PROTECTED;
    return OS_MEMORY_ACCESSIBLE;
}

static enum os_memory_state probe_mappings(const struct probe *probe, struct mapping_reader *reader)
{
    enum os_memory_state worst_state = OS_MEMORY_ACCESSIBLE;
    for (uintptr_t address = probe->first; worst_state != OS_MEMORY_INVALID;) {
        struct memory_mapping mapping;
        const enum mapping_lookup lookup = mapping_reader_find(reader, address, &mapping);
        /* Tagged pointers, and stacks that grow on demand, work although no mapping covers them. */
        if (lookup == MAPPING_ABSENT && !word_allows(address, OS_READ))
            return OS_MEMORY_INVALID;
        if (lookup != MAPPING_FOUND)
            return probe_without_mappings(probe);
        const enum os_memory_state state = probe_mapping(probe, &mapping);
        worst_state = state > worst_state ? state : worst_state;
        if (probe->last < mapping.end)
            break;
        address = mapping.end;
    }
    return worst_state;
}

static enum os_memory_state probe_range(struct probe *probe)
{
    const uintptr_t span = probe->last - probe->first;
    const bool is_read = probe->access == OS_READ;
    if (span < FEW_PAGES * probe->page_size &&
        (probe->touch == OS_TOUCH_ALL || (is_read && is_resident(probe)))) {
        if (pages_allow(probe->first, probe->last, probe->page_size, probe->access))
            return OS_MEMORY_ACCESSIBLE;
        probe->has_faulted = true;
    } else if (!mapping_query_is_supported() && span < MAX_SAMPLED_PAGES * probe->page_size &&
               (is_read || probe->touch != OS_TOUCH_NONE) && is_resident(probe) &&
               samples_allow(probe)) {
        return OS_MEMORY_ACCESSIBLE;
    }
    struct mapping_reader reader;
    if (!mapping_reader_open(&reader))
        return probe_without_mappings(probe);
    const enum os_memory_state state = probe_mappings(probe, &reader);
    mapping_reader_close(&reader);
    return state;
}

enum os_memory_state os_probe_memory(const void *start, size_t size, enum os_access access,
                                     enum os_touch touch)
{
    const uintptr_t first = (uintptr_t)start;
    const uintptr_t last = first + size - 1;
    if (size == 0)
        return OS_MEMORY_ACCESSIBLE;
    if (first < 4096 || last < first)
        return OS_MEMORY_INVALID;
    const int saved_errno = errno;
    enum os_memory_state state = OS_MEMORY_ACCESSIBLE;
    if (!on_own_stack(first, last))
        state = probe_range(
            &(struct probe){first, last, (uintptr_t)getpagesize(), access, touch, false});
    errno = saved_errno;
    return state;
}
