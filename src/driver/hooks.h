/* Wrappers in driver->cl around the calls in which a driver initialises or compiles.
 * They call driver->inner. */
#ifndef CLGUARD_DRIVER_HOOKS_H
#define CLGUARD_DRIVER_HOOKS_H

#include "driver/driver.h"

/* Must be called once, after driver_complete and before any other thread can use `driver`. */
void driver_install_hooks(struct driver *driver);

/* Locks `mutex`, which another thread may hold while a driver initialises. Returns false after a
 * timeout, because the driver may be waiting for the calling thread. */
bool lock_for_initialization(struct os_mutex *mutex);

#endif
