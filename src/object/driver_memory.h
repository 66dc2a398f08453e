/* A process-wide index of the host addresses that drivers have handed out: every context's
 * allocations, and every memory object's mapped regions. It is searched only for a pointer
 * that would otherwise be rejected. */
#ifndef CLGUARD_OBJECT_DRIVER_MEMORY_H
#define CLGUARD_OBJECT_DRIVER_MEMORY_H

#include "object/ranges.h"
#include "os/os.h"
#include "spec/opencl.h"

/* One tree of ranges. It is embedded in the tree's owner, and starts as zeros. */
struct driver_memory {
    struct driver_memory *next, **link; /* `link` is the pointer that points to this entry */
    _Atomic bool is_registered;
    struct os_mutex *lock; /* protects `root` */
    struct range *const *root;
    bool (*is_device_only)(const struct range *range); /* optional */
    cl_context context; /* whose allocations the tree holds; NULL for a tree of mappings */
};

/* Does nothing if `memory` is registered already. The caller must not hold `lock`. */
void driver_memory_register(struct driver_memory *memory, struct os_mutex *lock,
                            struct range *const *root,
                            bool (*is_device_only)(const struct range *range));
/* Must precede freeing the tree. Does nothing if `memory` was never registered. */
void driver_memory_unregister(struct driver_memory *memory);

/* Whether one range that the host may access contains all `size` bytes at `start`. */
bool driver_memory_contains(const void *start, size_t size);
/* The context that has an allocation at `address`, or NULL. */
cl_context driver_memory_find_context(const void *address);

#endif
