/* Completes a driver's tables, so that a guard may call any slot. */
#include "driver/table.h"

#include "driver/emulate.h"
#include "driver/quirks.h"

#include <stdatomic.h>

#define UNUSED_P(type, name) (void)name;
#define UNUSED_NONE
#define MISSING_STATUS return STATUS_MISSING;
#define MISSING_CREATE return not_made(STATUS_MISSING, errcode_ret);
#define MISSING_VALUE return NULL;
#define MISSING_VOID
#define ENTRY(form, result, name, since, symbol, ...)                                              \
    static result CL_API_CALL missing_##name(ROW_PARAMS(form, __VA_ARGS__))                        \
    {                                                                                              \
        ROW_EACH(UNUSED_, __VA_ARGS__) MISSING_##form                                              \
    }
#include "spec/entry_points.def"
#include "spec/extensions.def"
#undef ENTRY

#define ENTRY(form, result, name, ...) missing_##name,
static const struct dispatch missing = {
#include "spec/entry_points.def"
};
static const struct extensions missing_extensions = {
#include "spec/extensions.def"
};
#undef ENTRY

/* Every driver, hidden ones too. */
static struct driver *_Atomic newest_driver;

void driver_complete(struct driver *driver)
{
    driver->cl = missing;
    driver->ext = missing_extensions;
    for (size_t i = 0; i < DISPATCH_SLOTS; i++)
        if (slot_get(&driver->native, i))
            slot_set(&driver->cl, i, slot_get(&driver->native, i));

    driver->older = newest_driver;
    newest_driver = driver;
    emulate_objects(driver);
    emulate_images(driver);
    emulate_commands(driver);
}

/* An object begins with its dispatch table, and an ICD 2 object goes on with its dispatch data. */
static bool shares_table(const void *real, cl_platform_id platform)
{
    const void *table = slot_get(platform, 0);
    return slot_get(real, 0) == table && ((intptr_t)slot_get(table, 0) != CL_ICD2_TAG_KHR ||
                                          slot_get(real, 1) == slot_get(platform, 1));
}

static bool shares_module(const void *real, cl_platform_id platform)
{
    return os_module_of(slot_get(real, 0)) == os_module_of(slot_get(platform, 0));
}

/* Platforms that cannot be told apart have the same functions, and the newest has them all. */
static struct driver *newest_that(bool (*matches)(const void *, cl_platform_id), const void *real)
{
    struct driver *found = NULL;
    for (struct driver *known = newest_driver; known; known = known->older) {
        if (known->platform == real)
            return known;
        if ((!matches || matches(real, known->platform)) &&
            (!found || known->version > found->version))
            found = known;
    }
    return found;
}

/* A driver may have a table for each kind of object. A layer beneath us may have handles that show
 * nothing, but then all our drivers call the same loader. */
struct driver *driver_of(const void *real)
{
    struct driver *driver = newest_that(shares_table, real);
    if (!driver)
        driver = newest_that(shares_module, real);
    return driver ? driver : newest_that(NULL, real);
}

unsigned driver_table_version(const struct driver *driver)
{
    if (driver_has_quirk(driver, QUIRK_TABLE_HAS_3_0_SLOTS))
        return 30;
    return driver_has_quirk(driver, QUIRK_TABLE_HAS_1_2_SLOTS) ? 12 : driver->version;
}

void *driver_lookup(const struct driver *driver, const char *name)
{
    if (driver->native.clGetExtensionFunctionAddressForPlatform)
        return driver->native.clGetExtensionFunctionAddressForPlatform(driver->platform, name);
    /* A loader beneath us would pass on only the names that end in the vendor's suffix. */
    if (!driver->path && driver->version < 12 && driver->native.clGetExtensionFunctionAddress) {
        const struct dispatch *own = slot_get(driver->platform, 0);
        if (own->clGetExtensionFunctionAddress)
            return own->clGetExtensionFunctionAddress(name);
    }
    return driver->lookup(name);
}
