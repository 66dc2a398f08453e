/* Identifies a driver, and looks up its rows of quirks.def. */
#ifndef CLGUARD_DRIVER_QUIRKS_H
#define CLGUARD_DRIVER_QUIRKS_H

#include "driver/driver.h"

enum quirk {
#define FAMILY(...)
#define QUIRK(name, families) QUIRK_##name,
#include "driver/quirks.def"
#undef FAMILY
#undef QUIRK
    QUIRK_COUNT
};

/* Sets driver->families from driver->name, driver->suffix and `version_text`, which is the value
 * of CL_PLATFORM_VERSION and may be NULL. */
void driver_identify(struct driver *driver, const char *version_text);

bool driver_has_quirk(const struct driver *driver, enum quirk quirk);

/* The value of the first DEVICE row of `quirk` that matches `device`, a handle of `driver`; false
 * if no row matches. */
bool device_has_quirk(const struct driver *driver, cl_device_id device, enum quirk quirk);

#endif
