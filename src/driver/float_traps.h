/* Wrappers in driver->cl that only disable floating-point traps. They call driver->inner. */
#ifndef CLGUARD_DRIVER_FLOAT_TRAPS_H
#define CLGUARD_DRIVER_FLOAT_TRAPS_H

#include "driver/driver.h"

/* Wraps the calls that create queues, programs and kernels, which may start threads or compile. */
void driver_mask_traps_in_setup(struct driver *driver);

/* Wraps the calls that can run a kernel, if a device of `driver` runs kernels on the calling
 * thread. Must be called before the application has a context. */
void driver_mask_traps_in_commands(struct driver *driver);

#endif
