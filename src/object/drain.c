#include "object/drain.h"

#include "driver/quirks.h"
#include "os/process.h"
#include "os/process_hooks.h"

#include <stdlib.h>

/* For all launches together. A launch that is queued waits for other commands, and is unlikely to
 * start in the moments that exit takes. */
enum { CODE_GENERATION_TIMEOUT_MS = 5000, QUEUED_TIMEOUT_MS = 100 };

struct watched_launch {
    const struct driver *driver;
    cl_context native_context;
    cl_event native_event;
    bool is_deferred;
    struct watched_launch *next;
};

/* A FIFO. The driver is called only for an entry that has been removed, and without the lock. */
static struct os_mutex lock;
static struct watched_launch *oldest, *newest;
static atomic_size_t launch_count;

static void push_launch(struct watched_launch *launch)
{
    launch->next = NULL;
    os_lock(&lock);
    *(oldest ? &newest->next : &oldest) = launch;
    newest = launch;
    launch_count++;
    os_unlock(&lock);
}

static struct watched_launch *pop_launch(void)
{
    os_lock(&lock);
    struct watched_launch *launch = oldest;
    if (launch) {
        oldest = launch->next;
        launch_count--;
    }
    os_unlock(&lock);
    return launch;
}

static cl_int get_execution_status(const struct watched_launch *launch)
{
    return driver_get_event_status(launch->driver, launch->native_event);
}

/* Examines the `count` oldest launches. */
static void release_started_launches(size_t count, cl_context abandoned_native_context)
{
    for (struct watched_launch *launch; count-- > 0 && (launch = pop_launch());) {
        if (launch->native_context != abandoned_native_context &&
            get_execution_status(launch) > CL_RUNNING) {
            push_launch(launch);
            continue;
        }
        launch->driver->cl.clReleaseEvent(launch->native_event);
        free(launch);
    }
}

void drain_watch_launch(cl_context context, cl_event native_event, bool is_deferred)
{
    /* Two for each new one keeps the list short at a constant cost. */
    release_started_launches(2, NULL);
    struct watched_launch *launch = malloc(sizeof *launch);
    if (!launch) {
        DRIVER(context)->cl.clReleaseEvent(native_event);
        return;
    }
    *launch =
        (struct watched_launch){DRIVER(context), REAL(context), native_event, is_deferred, NULL};
    push_launch(launch);
}

void drain_release_events(cl_context abandoned_context)
{
    release_started_launches(launch_count, abandoned_context ? REAL(abandoned_context) : NULL);
}

void drain_enter_child(void)
{
    oldest = NULL;
    launch_count = 0;
}

/* Whether the launch can be generating code although its status is CL_QUEUED. Such a driver reports
 * progress only after the commands that were flushed with it, so those must be safe to run. */
static bool flush_for_wait(const struct watched_launch *launch)
{
    const struct driver *driver = launch->driver;
    cl_command_queue native_queue = NULL;
    return driver_has_quirk(driver, QUIRK_STAYS_QUEUED_WHILE_RUNNING) && !launch->is_deferred &&
           !driver->has_asynchronous_transfers && !object_is_in_callback() &&
           get_execution_status(launch) > CL_RUNNING &&
           driver->cl.clGetEventInfo(launch->native_event, CL_EVENT_COMMAND_QUEUE,
                                     sizeof(cl_command_queue), &native_queue, NULL) == CL_SUCCESS &&
           driver->cl.clFlush(native_queue) == CL_SUCCESS;
}

void drain_launches(void)
{
    static atomic_uint generating_ms, queued_ms;
    for (size_t count = os_process_is_terminating() ? 0 : launch_count; count > 0; count--) {
        struct watched_launch *launch = pop_launch();
        if (!launch)
            return;
        const bool is_flushed = flush_for_wait(launch);
        for (cl_int status; (status = get_execution_status(launch)) > CL_RUNNING; os_sleep(1))
            if (status == CL_SUBMITTED || is_flushed ? generating_ms++ >= CODE_GENERATION_TIMEOUT_MS
                                                     : queued_ms++ >= QUEUED_TIMEOUT_MS)
                break;
        /* The event is not released: a later exit handler finds the driver partly destroyed. */
        free(launch);
    }
}
