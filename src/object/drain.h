/* Some drivers crash if exit destroys their compiler while one of their threads generates code for
 * a launch. On those, exit waits until each launch that may need new code has started.
 *
 * It does not wait for other commands, nor for completion: a transfer that is still pending may
 * name memory that the application has freed on its way out. */
#ifndef CLGUARD_OBJECT_DRAIN_H
#define CLGUARD_OBJECT_DRAIN_H

#include "object/records.h"

/* Makes exit wait for the launch of `native_event`, and takes over one reference to that event.
 * `is_deferred` says that the launch may wait for a user event. */
void drain_watch_launch(cl_context context, cl_event native_event, bool is_deferred);

/* Releases the events of the launches that have started, which keep their queues and contexts
 * alive in the driver. Also releases all those of `abandoned_context`, which may be NULL. */
void drain_release_events(cl_context abandoned_context);

/* Runs in a forked child, where the parent's launches are not in flight. */
void drain_enter_child(void);

/* The exit handler. Returns when every watched launch has started, or after a timeout. */
void drain_launches(void);

#endif
