/* What the clEnqueue* calls have in common: a queue, a wait list and an event. */
#ifndef CLGUARD_API_COMMAND_H
#define CLGUARD_API_COMMAND_H

#include "api/handle.h"

struct command {
    const struct driver *driver;
    const struct limits *limits; /* of the queue's device */
    /* The next four are for the driver. */
    cl_command_queue queue;
    cl_uint count;
    const cl_event *waits;
    cl_event *event;

    /* The rest is set only if `event` is not NULL. */
    bool is_watched;
    cl_event *out; /* NULL if only command_watch_at_exit needs the event */
    cl_event made;
    cl_event few[16];
};

/* The last three arguments of the driver's function. */
#define WAITS(command) (command).count, (command).waits, (command).event

/* A queue that the host can put commands on. */
cl_int resolve_host_queue(struct call *call, cl_command_queue command_queue);

/* A `blocking` command is rejected if it waits for a failed user event, on which some drivers
 * hang. */
cl_int command_begin(struct call *call, struct command *command, cl_command_queue command_queue,
                     cl_bool blocking, cl_uint num_events, const cl_event *wait_list,
                     cl_event *event);
/* For a guard whose parameters have the usual names. */
#define COMMAND_BEGIN(command, blocking)                                                           \
    TRY(command_begin(call, command, command_queue, blocking, num_events_in_wait_list,             \
                      event_wait_list, event))

/* Where the driver lacks the function, its event is that of another command, and ours keeps the
 * type in object.flags. */
#define COMMAND_MAY_BE_EMULATED(command, function, type)                                           \
    do {                                                                                           \
        if (UNLIKELY(!(command).driver->native.function) && (command).event)                       \
            call->fresh->flags = type;                                                             \
    } while (0)

/* For a launch that may need new code: see object/drain.h. Directly precedes the driver's call. */
void command_watch_at_exit(struct command *command);

/* Gives the program its event. Returns `status`. */
cl_int command_end(struct call *call, struct command *command, cl_int status);

/* Fills `count` and `waits` from a list that is required or given. A bad event gives `code`, and an
 * unusable list `list_code`. */
cl_int command_wait_for(struct call *call, struct command *command, const char *name, cl_uint count,
                        const cl_event *events, cl_int list_code, cl_int code);

#endif
