/* What is kept for a command buffer, and how a command is recorded into one. */
#ifndef CLGUARD_EXT_COMMAND_BUFFER_H
#define CLGUARD_EXT_COMMAND_BUFFER_H

#include "api/handle.h"
#include "api/launch.h"
#include "api/pointer.h"

/* A launch as it stands in the command buffer. `kernel` is no handle: it is a private copy that
 * has the arguments as they were recorded, so that the checks of a direct launch apply to it. */
struct launch {
    struct _cl_kernel kernel;
    cl_uint dimensions;
    bool given[3];
    size_t sizes[3][MAX_DIMENSIONS]; /* the offset, the global and the local size */
};

/* A launch, or another command that has a mutable handle or protected host memory. */
struct recorded {
    struct recorded *next;
    cl_command_buffer_khr buffer;
    cl_uint queue;                   /* its place among the command buffer's */
    struct extension_object *handle; /* held; NULL if the program asked for none */
    cl_kernel kernel;                /* held; NULL unless this is a launch */
    struct launch *launch;
    struct launch *staged; /* during an update: what the launch becomes if the driver agrees */
    struct protected_ranges protected_ranges;
};

struct command_buffer {
    bool records_early, updates_early;
    bool is_mutable;
    atomic_bool finalized;
    atomic_bool was_enqueued;
    struct os_mutex lock; /* of the commands */
    struct recorded *commands;
    cl_uint queue_count;
    cl_command_queue queues[]; /* held */
};

/* For handles that have been checked. */
#define COMMAND_BUFFER(handle)                                                                     \
    ((struct command_buffer *)((struct extension_object *)(handle))->data)
#define RECORDED(handle) ((struct recorded *)((struct extension_object *)(handle))->data)

/* command_buffer.c */

cl_int check_finalized(struct call *call, cl_command_buffer_khr command_buffer, bool wanted);
/* Replaces one of the command buffer's queues, as the driver knows it, with ours; else with NULL.
 */
cl_command_queue command_buffer_queue(cl_command_buffer_khr command_buffer, cl_command_queue real);

/* recorded.c */

/* A launch with the arguments of this kernel, and with these sizes unless they are NULL. It is to
 * be freed; NULL if out of memory. */
struct launch *launch_copy(const struct _cl_kernel *kernel, const struct launch *sizes);
/* Keeps those of the sizes that are given. */
void launch_set_work(struct launch *launch, const struct work *work);
struct work launch_work(const struct launch *launch);

/* A command that is in no list yet. Its handle is not valid
 * until recorded_publish. NULL if there is no room. */
struct recorded *recorded_new(struct call *call, cl_command_buffer_khr buffer, bool with_handle);
/* Makes the handle valid, given the driver's, and gives it; NULL if the driver gave none. */
cl_mutable_command_khr recorded_publish(struct call *call, struct recorded *recorded,
                                        cl_mutable_command_khr real);
/* Those of its queue's device. */
const struct limits *recorded_limits(const struct recorded *recorded);
void recorded_add(struct recorded *recorded);
void recorded_free(struct recorded *recorded);

/* Checks that a handle is one of this command buffer's. `code` is for one that is not. */
cl_int resolve_recorded(struct call *call, const char *name, cl_command_buffer_khr buffer,
                        cl_mutable_command_khr command, cl_int code);

#endif
