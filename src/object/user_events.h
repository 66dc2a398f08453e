/* Tracks which commands cannot start until the application sets a user event.
 *
 * A queue is blocked once one of its commands waits for an unset user event, or for an event of a
 * blocked queue. It stays blocked until its context has no unset user event. That includes every
 * command that really waits, and costs one load in a context without unset user events. */
#ifndef CLGUARD_OBJECT_USER_EVENTS_H
#define CLGUARD_OBJECT_USER_EVENTS_H

#include "object/records.h"

void user_event_add(cl_context context);
/* For a user event that has been set, or that is destroyed while unset. */
void user_event_remove(cl_context context);

bool queue_update_blocked(cl_command_queue queue, cl_uint event_count, const cl_event *wait_list);

/* Records a command of `queue`, whose `wait_list` has been validated. Returns whether the command
 * may have to wait for a user event. */
static inline bool queue_track_command(cl_command_queue queue, cl_uint event_count,
                                       const cl_event *wait_list)
{
    return UNLIKELY(queue->object.context->unset_user_event_count) &&
           queue_update_blocked(queue, event_count, wait_list);
}

#endif
