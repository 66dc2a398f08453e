/* Tracks which of a driver's static destructors have run. A driver initialises in stages, each of
 * which registers more destructors, and exit runs them in reverse order. */
#ifndef CLGUARD_DRIVER_EXIT_H
#define CLGUARD_DRIVER_EXIT_H

#include "driver/driver.h"

/* Records that a call has completed `stage`. Also calls driver_watch_thread_exit. */
void driver_begin_stage(struct driver *driver, enum driver_stage stage);

static inline bool driver_has_begun(const struct driver *driver, enum driver_stage stage)
{
    return driver->stages[stage].has_begun;
}

/* Whether exit has reached the destructors that `stage` registered. */
static inline bool driver_has_ended(const struct driver *driver, enum driver_stage stage)
{
    return driver->stages[stage].has_ended;
}

/* A driver's thread can register destructors after the last stage has begun. If that matters for
 * `driver`, this makes an exit from the calling thread run the exit handler before those too. */
void driver_watch_thread_exit(const struct driver *driver);

/* Sets the function that runs at exit, before the destructors of every stage. It may run again. */
void drivers_set_exit_handler(void (*handler)(void));

#endif
