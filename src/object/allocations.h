/* A context's shared memory: SVM and USM allocations. */
#ifndef CLGUARD_OBJECT_ALLOCATIONS_H
#define CLGUARD_OBJECT_ALLOCATIONS_H

#include "object/records.h"

enum allocation_type {
    ALLOCATION_SVM,
    ALLOCATION_USM,
    ALLOCATION_DEVICE_USM, /* only for allocation_add, which records it as ALLOCATION_USM */
    ALLOCATION_DRIVERS,    /* memory that the driver handed out, and that the program cannot free */
};

struct allocation {
    struct range range;
    cl_context context; /* which outlives the allocation */
    enum allocation_type type;
    bool is_device_only; /* no fault handler makes it accessible to the host */
};

/* False if out of memory. */
bool allocation_add(cl_context context, const void *start, size_t size, enum allocation_type type);

/* The bytes from the address to the end of the allocation that holds it; 0 if none does. */
size_t allocation_room(cl_context context, const void *address);

/* The context whose allocation a call in `context` reaches at `address`. It is another context only
 * on a driver that shares allocations between contexts, where this searches all of them. */
cl_context allocation_find_owner(cl_context context, const void *address);

/* Removes the allocation of this type that starts here, and gives it to the caller to free or to
 * put back; NULL if there is none. Of two threads, one gets it. */
struct allocation *allocation_take(cl_context context, const void *start,
                                   enum allocation_type type);
void allocation_put_back(struct allocation *allocation);

#endif
