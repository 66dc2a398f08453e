/* What every handle is: a slot in the store that begins with struct object. The driver's object
 * keeps a single reference, which lasts as long as ours. */
#ifndef CLGUARD_OBJECT_OBJECT_H
#define CLGUARD_OBJECT_OBJECT_H

#include "driver/driver.h"
#include "report/call.h"

#include <stdatomic.h>

enum kind {
    KIND_NONE,
#define KIND(name, ...) KIND_##name,
#include "object/kinds.def"
#undef KIND
    KIND_COUNT
};

struct object {
    struct driver *driver; /* also the dispatch table that the system's loader expects here */
    union {
        void *real;          /* the driver's handle */
        struct object *next; /* once dead: its successor in the store's queue */
    };
    /* The program's references in the low half. In the high half our holds: one for each child
     * and pending callback. */
    _Atomic uint64_t counts;
    cl_context context;       /* held; NULL for platforms and devices; a context's is itself */
    const void *_Atomic site; /* where the program let go of it, or with CLGUARD_LEAKS made it */
    /* The low byte is the kind while the handle is valid, and otherwise 0. The rest counts the
     * slot's uses, so a tag that was kept tells whether the same object is still there. */
    _Atomic uint32_t tag;
    uint8_t kind;   /* outlives the object, as do the next two */
    uint8_t type;   /* the meaning depends on the kind */
    uint16_t flags; /* so does this */
};

#define OBJECT_HOLD ((uint64_t)1 << 32)

/* For handles that have been checked. */
#define REAL(handle) (((const struct object *)(handle))->real)
#define DRIVER(handle) (((const struct object *)(handle))->driver)

enum { SLOT_BITS = 6, SLOT_SIZE = 1 << SLOT_BITS };

extern HIDDEN struct store_bounds {
    _Atomic uintptr_t base;
    _Atomic uintptr_t slots; /* how many can be read */
} store_bounds;

/* Whether the value is a slot, alive or not. The rotation turns misalignment into a huge index. */
static inline bool object_is_slot(const void *handle)
{
    const uintptr_t slots = atomic_load_explicit(&store_bounds.slots, memory_order_acquire);
    const uintptr_t offset =
        (uintptr_t)handle - atomic_load_explicit(&store_bounds.base, memory_order_relaxed);
    return (offset >> SLOT_BITS | offset << (sizeof offset * 8 - SLOT_BITS)) < slots;
}

static inline uint32_t object_tag(const void *handle)
{
    return atomic_load_explicit(&((struct object *)handle)->tag, memory_order_acquire);
}

/* Whether any value at all is a valid handle of this kind. */
static inline bool object_is(const void *handle, enum kind kind)
{
    return object_is_slot(handle) && (uint8_t)object_tag(handle) == kind;
}

static inline uint32_t object_references(const void *handle)
{
    return (uint32_t)atomic_load(&((struct object *)handle)->counts);
}

static inline cl_int kind_code(enum kind kind)
{
#define KIND(name, noun, type, code) kind == KIND_##name ? code:
    return
#include "object/kinds.def"
        CL_INVALID_VALUE;
#undef KIND
}

/* object.c */

/* Begins an object as call->fresh, so that it is destroyed unless it is published. Its record is
 * zeros. `owner` is its context, or else its platform or parent device; the former is held.
 * Returns NULL, with a refusal that stands for CL_OUT_OF_HOST_MEMORY, if there is no room. */
void *object_new(struct call *call, enum kind kind, const void *owner);

/* Ends a create call, given what the driver returned: on success call->fresh becomes a valid
 * handle with one reference, and is stored at `out`. Returns the call's status. */
cl_int object_publish(struct call *call, void *real, cl_int status, void *out);

/* Keeps a valid object alive on our own account. Both accept NULL; the first returns its handle. */
void *object_hold(void *handle);
void object_drop(void *handle);

/* destroy.c */

/* Releases the driver's object and what ours holds. For an object with no count left, or one
 * that was never published. Returns the driver's status. */
cl_int object_destroy(struct object *object);

/* Brackets the program's callbacks. A driver may deadlock if its own thread destroys a queue or a
 * context, so that is put off until object_reap, which calls that may block anyway make. */
void object_enter_callback(void);
void object_leave_callback(void);
bool object_is_in_callback(void);
void object_reap(void);

/* describe.c */

const char *kind_noun(enum kind kind);
const char *kind_type(enum kind kind);
/* What a slot holds or last held: "a buffer of 64 bytes". */
void object_describe(const struct object *object, struct text *text);

/* leaks.c */

/* Prints the objects that the program still has references to. */
void objects_list_leaks(void);

#endif
