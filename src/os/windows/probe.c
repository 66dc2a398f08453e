/* Asks the system whether memory can be touched, without touching it. */
#include "os/windows/win.h"

enum {
    NULL_REGION = 0x10000, /* Windows never maps the first 64 KiB */
    WRITABLE = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY,
    READABLE = WRITABLE | PAGE_READONLY | PAGE_EXECUTE | PAGE_EXECUTE_READ,
};

/* The live part of this thread's stack, where most small arguments are, needs no system call. */
static bool on_own_stack(uintptr_t first, uintptr_t last)
{
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    const uintptr_t frame = (uintptr_t)&low;
    return frame >= low && first >= frame && last < high;
}

/* One query covers a whole run of pages with the same state, and accesses none of them. A guard
 * page counts as accessible: the system removes the guard when it is hit. */
static enum os_memory_state probe_regions(const char *start, size_t size, DWORD protections)
{
    enum os_memory_state state = OS_MEMORY_ACCESSIBLE;
    for (size_t offset = 0; offset < size;) {
        MEMORY_BASIC_INFORMATION region;
        if (!VirtualQuery(start + offset, &region, sizeof region) || region.State == MEM_FREE)
            return OS_MEMORY_INVALID;
        if (region.State != MEM_COMMIT || !(region.Protect & protections))
            state = OS_MEMORY_PROTECTED;
        offset = (uintptr_t)region.BaseAddress + region.RegionSize - (uintptr_t)start;
    }
    return state;
}

enum os_memory_state os_probe_memory(const void *start, size_t size, enum os_access access,
                                     [[maybe_unused]] enum os_touch touch)
{
    const uintptr_t first = (uintptr_t)start;
    const uintptr_t last = first + size - 1;
    if (size == 0)
        return OS_MEMORY_ACCESSIBLE;
    if (first < NULL_REGION || last < first)
        return OS_MEMORY_INVALID;
    return on_own_stack(first, last)
               ? OS_MEMORY_ACCESSIBLE
               : probe_regions(start, size, access == OS_WRITE ? WRITABLE : READABLE);
}
