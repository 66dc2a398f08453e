#include "object/store.h"

#include <string.h>

enum { GROWTH = 1024 }; /* slots committed at a time */

struct store_bounds store_bounds;

/* On cache lines of its own, away from the bounds that every call reads. */
static alignas(128) struct {
    struct os_fast_mutex lock;
    size_t used;
    size_t capacity;
    struct dead {
        struct object *oldest, *newest;
        size_t count;
    } dead[KIND_COUNT];
} store;

void store_lock(void)
{
    os_fast_lock(&store.lock);
}

void store_unlock(void)
{
    os_fast_unlock(&store.lock);
}

static struct object *slot_at(size_t index)
{
    return (struct object *)(store_bounds.base + index * SLOT_SIZE);
}

/* Leaves nearly all of a small address space to the program. */
static void reserve(void)
{
    const uint64_t share = os_address_space() / 32 / SLOT_SIZE;
    size_t slots = STORE_LIMIT;
    while (slots > share && slots > GROWTH)
        slots /= 2;
    for (; slots >= GROWTH && !store.capacity; slots /= 2) {
        store_bounds.base = (uintptr_t)os_reserve(slots * SLOT_SIZE);
        store.capacity = store_bounds.base ? slots : 0;
    }
}

static struct object *take_oldest(struct dead *dead)
{
    struct object *object = dead->oldest;
    dead->oldest = object->next;
    dead->count--;
    PREFETCH(dead->oldest);
    return object;
}

static COLD struct object *grow(enum kind kind)
{
    if (!store.capacity)
        reserve();
    if (store.used < store.capacity && os_commit(slot_at(store.used), (size_t)GROWTH * SLOT_SIZE)) {
        store_bounds.slots += GROWTH;
        return slot_at(store.used++);
    }
    /* A working program matters more than the quarantine. */
    struct dead *longest = &store.dead[kind];
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (store.dead[i].count > longest->count)
            longest = &store.dead[i];
    return longest->count ? take_oldest(longest) : NULL;
}

struct object *store_take(enum kind kind)
{
    store_lock();
    struct object *object = NULL;
    if (store.dead[kind].count > QUARANTINE)
        object = take_oldest(&store.dead[kind]);
    else if (store.used < atomic_load_explicit(&store_bounds.slots, memory_order_relaxed))
        object = slot_at(store.used++);
    else
        object = grow(kind);
    store_unlock();
    if (UNLIKELY(!object))
        return NULL;

    object->real = NULL;
    object->context = NULL;
    object->kind = (uint8_t)kind;
    object->type = 0;
    object->flags = 0;
    atomic_store_explicit(&object->site, NULL, memory_order_relaxed);
    memset(object + 1, 0, SLOT_SIZE - sizeof *object);
    return object;
}

void store_give(struct object *object)
{
    struct dead *dead = &store.dead[object->kind];
    store_lock();
    object->next = NULL;
    if (dead->count++)
        dead->newest->next = object;
    else
        dead->oldest = object;
    dead->newest = object;
    store_unlock();
}

size_t store_capacity(void)
{
    store_lock();
    const size_t capacity = store.capacity;
    store_unlock();
    return capacity;
}

struct object *store_at(size_t index)
{
    return index < store_bounds.slots ? slot_at(index) : NULL;
}
