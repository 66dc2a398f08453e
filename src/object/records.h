/* What is kept for each kind of object. OpenCL's handle types point to these structures, so a
 * handle that has been checked needs no cast. What does not fit in the slot is in `details`. */
#ifndef CLGUARD_OBJECT_RECORDS_H
#define CLGUARD_OBJECT_RECORDS_H

#include "object/driver_memory.h"
#include "object/limits.h"
#include "object/object.h"
#include "object/ranges.h"

#include <string.h>

/* Platforms and root devices are never destroyed. */

struct _cl_platform_id {
    struct object object;
    cl_platform_id next;
    cl_device_id devices; /* the root devices seen so far, and the live sub-devices */
};

enum { DEVICE_QUERY_FIRST = CL_DEVICE_TYPE, DEVICE_QUERY_COUNT = 0x80 };

struct device_details {
    /* The answers to constant queries. `size` is 0 until the rest is ready. */
    struct answer {
        _Atomic size_t size;
        union {
            uint64_t small;
            void *large;
        };
    } answers[DEVICE_QUERY_COUNT];
    cl_platform_id platform;
    cl_device_id next;
    atomic_uint volunteered; /* the argument queries answered without -cl-kernel-arg-info */
    bool has_limits;
    struct limits limits; /* ready for every device that a context or a queue has */
};

struct _cl_device_id {
    struct object object;
    cl_device_id parent; /* held; NULL for a root device */
    struct device_details *details;
};

/* device.c */

/* Our handle for a device that the driver has named. One that is new counts as a root device. */
cl_int device_adopt(struct call *call, cl_platform_id platform, cl_device_id real,
                    cl_device_id *out);
/* Our handle for a result of partitioning `parent`: the same one each time that the driver returns
 * the same device. On success it takes over the driver's reference to `real`. */
cl_int device_wrap_sub_device(struct call *call, cl_device_id parent, cl_device_id real,
                              cl_device_id *out);
/* Removes a device that is being destroyed from its platform's list. */
void device_unlist(cl_device_id device);
const struct limits *device_limits(cl_device_id device);
/* Keeps an answer, unless one is there already. */
void device_remember(struct answer *answer, const void *value, size_t size);

struct device_list {
    cl_uint count;
    cl_device_id *items; /* held */
};

/* Copies the devices, each once. */
cl_int device_list_keep(struct device_list *list, cl_uint count, const cl_device_id *devices);
void device_list_free(struct device_list *list);
/* Ours for a driver's device that is in the list, or an ancestor of one; NULL if there is none. */
cl_device_id device_list_find(const struct device_list *list, cl_device_id real);
/* Whether the list has the device, or one that it was partitioned from or into. */
bool device_list_covers(const struct device_list *list, cl_device_id device);

/* A property list as the program gave it. */
struct property_copy {
    size_t size; /* in bytes */
    unsigned char bytes[];
};

struct queue_link {
    cl_command_queue queue;
    struct queue_link *next;
};

struct context_details {
    struct limits limits; /* what at least one device allows */
    struct device_list devices;
    struct property_copy *properties;
    context_notify_fn notify;
    void *notify_data;

    struct os_mutex lock;
    struct range *allocations; /* see allocations.h */
    _Atomic uint32_t frees;    /* how many allocations have gone */
    struct driver_memory driver_memory;
    _Atomic uint64_t blocked_queue_mask; /* see user_events.h */
    struct queue_link *device_queues;
};

struct _cl_context {
    struct object object;
    struct context_details *details;
    atomic_bool awaited; /* it has a destructor callback, so its end is never put off */
    atomic_uint unset_user_event_count;
};

enum queue_type { QUEUE_HOST, QUEUE_DEVICE };

/* In object.flags. A forked child lacks the driver's threads: see api/fork.h. */
enum {
    QUEUE_STOPPED = 1 << 0,         /* no command runs in this process */
    QUEUE_KERNELS_STOPPED = 1 << 1, /* commands run until the first kernel */
    QUEUE_STOPPED_MASK = QUEUE_STOPPED | QUEUE_KERNELS_STOPPED,
    QUEUE_AFTER_FORK_SHIFT = 2, /* the next two bits hold the values of those after a fork */
    QUEUE_HAS_COMMAND = 1 << 4, /* one was enqueued while a bit of QUEUE_STOPPED_MASK was set */
};

struct _cl_command_queue {
    struct object object;
    cl_device_id device; /* held */
    struct property_copy *properties;
};

/* Whether the type is QUEUE_HOST and no bit of QUEUE_STOPPED_MASK is set, in one instruction. */
static inline bool queue_is_running_host_queue(cl_command_queue queue)
{
    static const struct object mask = {.type = UINT8_MAX, .flags = QUEUE_STOPPED_MASK};
    uint32_t word = 0, mask_word = 0;
    memcpy(&word, (const char *)queue + offsetof(struct object, kind), sizeof word);
    memcpy(&mask_word, (const char *)&mask + offsetof(struct object, kind), sizeof mask_word);
    return !(word & mask_word);
}

/* Whether a command that is enqueued now can never complete. */
static inline bool queue_is_stopped(cl_command_queue queue)
{
    const unsigned flags = queue->object.flags;
    return flags & QUEUE_STOPPED ||
           (flags & QUEUE_KERNELS_STOPPED && DRIVER(queue)->has_launched_after_fork);
}

enum mem_type { MEM_BUFFER, MEM_SUB_BUFFER, MEM_IMAGE, MEM_PIPE };
/* In object.flags, beside the core's flags. */
enum {
    MEM_UNRESTRICTED = 1 << 14, /* its access flags do not bind the objects made from it */
    MEM_EXTENDED = 1 << 15,     /* an extension's flags or properties were given */
};

struct image {
    cl_mem_object_type type;
    cl_image_format format;
    size_t pixel;     /* bytes; 0 where an extension defines the layout */
    size_t extent[3]; /* as a region counts it */
};

struct mapping {
    struct range range; /* of host addresses */
    size_t offset, size;
    bool writes;
};

struct mem_details {
    cl_mem parent; /* held */
    size_t offset; /* of a sub-buffer */
    struct image image;
    struct property_copy *properties;
    struct os_mutex lock;
    struct range *mappings; /* each holds the object only where the driver's do */
    struct driver_memory driver_memory;
};

struct _cl_mem {
    struct object object;
    size_t size;                         /* of a buffer */
    struct mem_details *_Atomic details; /* a plain buffer has none until it is mapped */
};

struct _cl_sampler {
    struct object object;
    struct property_copy *properties;
};

enum program_type { PROGRAM_SOURCE, PROGRAM_IL, PROGRAM_BINARY, PROGRAM_BUILT_IN, PROGRAM_LINKED };

/* The head of a block of memory that is freed with its program. */
struct attachment {
    struct attachment *next;
};

struct program_details {
    struct device_list devices;
    atomic_uint kernels;
    atomic_bool may_run;             /* false while it certainly has no executable */
    atomic_bool added_option;        /* the last build's options begin with ours */
    atomic_bool has_arg_info_option; /* the application's own options have it */
    atomic_int query_verdict;        /* see signature_may_query; 0 until it is known */
    atomic_bool tried_own;           /* whether a build with own_options has been tried since */
    const char *own_options;         /* what the program gave before we added ours */
    struct os_mutex lock;
    struct attachment *attachments;
    struct building *building; /* what rehearsal keeps */
    void (*free_building)(struct building *);
    struct signature *signatures;        /* those of the last build; they are attachments */
    struct alias_table *_Atomic aliases; /* likewise; NULL until a parameter needs it */
};

struct _cl_program {
    struct object object;
    struct program_details *details;
};

enum parameter_kind {
    PARAMETER_VALUE,   /* a scalar or vector, whose size is known */
    PARAMETER_POINTER, /* global or constant */
    PARAMETER_LOCAL,
    PARAMETER_IMAGE,
    PARAMETER_PIPE,
    PARAMETER_SAMPLER,
    PARAMETER_QUEUE,
    PARAMETER_ALIAS, /* a structure, or a typedef, which may hide a sampler */
    /* What is left where the driver gives no signature. */
    PARAMETER_ANY_POINTER,
    PARAMETER_NO_POINTER,
    PARAMETER_UNKNOWN,
};

/* Decides whether a PARAMETER_VALUE survives a wrong arg_size. */
enum value_layout { LAYOUT_OTHER, LAYOUT_INTEGER, LAYOUT_VECTOR_OF_3 };

struct parameter {
    enum parameter_kind kind;
    uint32_t size;
    enum value_layout layout;
    cl_kernel_arg_access_qualifier access;
    cl_mem_object_type image_type; /* 0 if unknown */
    char text[80];                 /* "global float* dst"; empty if unknown */
};

struct signature {
    struct attachment attachment;
    struct signature *children[2]; /* a search tree over the hashes of the names */
    const char *name;
    size_t required_group[3]; /* zeros if there is none */
    uint64_t local_memory;    /* what the kernel itself declares */
    cl_uint count;
    struct parameter parameters[];
};

enum argument_state {
    ARGUMENT_UNSET,
    ARGUMENT_PLAIN,
    ARGUMENT_OBJECT,
    ARGUMENT_SHARED,
    ARGUMENT_FOREIGN_SHARED, /* an allocation of another context */
    ARGUMENT_LOCAL
};

struct argument {
    union {
        const struct object *object; /* not held */
        const void *pointer;
        size_t bytes;
    };
    uint32_t tag; /* the object's tag, or the context's `frees` when the pointer was last found */
    uint16_t usual_size; /* an arg_size that needs no further thought, or 0 */
    bool takes_buffer;
    uint8_t state;
};

struct kernel_details {
    cl_program program; /* held */
    const struct signature *signature;
    _Atomic uintptr_t last_launch_key; /* a hash of what the last launch's code depends on */
    struct argument arguments[];
};

struct _cl_kernel {
    struct object object;
    struct kernel_details *details;
    cl_uint count;
    cl_uint last_set; /* the index, plus one */
};

enum event_type { EVENT_OF_COMMAND, EVENT_OF_USER };

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* held; NULL if it has none */
    atomic_bool status_set;
    atomic_bool failed; /* the program has set it to an error */
};

/* The kinds that extensions add. */
struct extension_object {
    struct object object;
    /* Releases the driver's object, unless that is NULL, and whatever `data` holds. */
    cl_int (*release)(struct extension_object *self);
    void *data;
};

#endif
