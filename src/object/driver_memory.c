#include "object/driver_memory.h"

static struct os_mutex index_lock;
static struct driver_memory *first_entry;

void driver_memory_register(struct driver_memory *memory, struct os_mutex *lock,
                            struct range *const *root,
                            bool (*is_device_only)(const struct range *range))
{
    if (memory->is_registered)
        return;
    os_lock(&index_lock);
    if (!memory->is_registered) {
        memory->lock = lock;
        memory->root = root;
        memory->is_device_only = is_device_only;
        memory->next = first_entry;
        memory->link = &first_entry;
        if (first_entry)
            first_entry->link = &memory->next;
        first_entry = memory;
        memory->is_registered = true;
    }
    os_unlock(&index_lock);
}

void driver_memory_unregister(struct driver_memory *memory)
{
    if (!memory->is_registered)
        return;
    os_lock(&index_lock);
    *memory->link = memory->next;
    if (memory->next)
        memory->next->link = memory->link;
    os_unlock(&index_lock);
}

static bool tree_contains(const struct driver_memory *memory, uintptr_t start, size_t size,
                          bool is_for_host)
{
    os_lock(memory->lock);
    const struct range *range = ranges_floor(*memory->root, start);
    const bool found = range && size <= range->size && start - range->start <= range->size - size &&
                       !(is_for_host && memory->is_device_only && memory->is_device_only(range));
    os_unlock(memory->lock);
    return found;
}

bool driver_memory_contains(const void *start, size_t size)
{
    os_lock(&index_lock);
    const struct driver_memory *memory = first_entry;
    while (memory && !tree_contains(memory, (uintptr_t)start, size, true))
        memory = memory->next;
    os_unlock(&index_lock);
    return memory != NULL;
}

cl_context driver_memory_find_context(const void *address)
{
    os_lock(&index_lock);
    const struct driver_memory *memory = first_entry;
    while (memory && !(memory->context && tree_contains(memory, (uintptr_t)address, 1, false)))
        memory = memory->next;
    cl_context context = memory ? memory->context : NULL;
    os_unlock(&index_lock);
    return context;
}
