#include "driver/quirks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define QUIRK(...)
enum {
#define FAMILY(name, ...) FAMILY_INDEX_##name,
#include "driver/quirks.def"
#undef FAMILY
};

enum {
#define FAMILY(name, ...) name = 1 << FAMILY_INDEX_##name,
#include "driver/quirks.def"
#undef FAMILY
};

static const struct family {
    const char *suffix;
    const char *name_substring;
    unsigned first_release, last_release;
} families[] = {
#define FAMILY(name, ...) {__VA_ARGS__},
#include "driver/quirks.def"
#undef FAMILY
};
#undef QUIRK

static const unsigned quirk_families[QUIRK_COUNT] = {
#define FAMILY(...)
#define QUIRK(name, family_mask) family_mask,
#include "driver/quirks.def"
#undef FAMILY
#undef QUIRK
};

/* The fourth word of "OpenCL 3.0 PoCL 7.1". */
static unsigned long parse_release(const char *version_text)
{
    for (int word_index = 0; word_index < 3; word_index++) {
        version_text += strcspn(version_text, " ");
        version_text += strspn(version_text, " ");
    }
    return strtoul(version_text, NULL, 10);
}

void driver_identify(struct driver *driver, const char *version_text)
{
    const unsigned long release = version_text ? parse_release(version_text) : 0;
    for (size_t i = 0; i < COUNT(families); i++) {
        const struct family *family = &families[i];
        if (strcmp(driver->suffix, family->suffix) == 0 &&
            strstr(driver->name, family->name_substring) && release >= family->first_release &&
            release <= family->last_release)
            driver->families |= 1U << i;
    }
}

bool driver_has_quirk(const struct driver *driver, enum quirk quirk)
{
    return (driver->families & quirk_families[quirk]) != 0;
}

/* The size of a driver's thread pool: the value of `variable`, or else one thread for each CPU if
 * there are several. */
static unsigned long get_pool_size(const char *variable)
{
    const char *value = os_getenv(variable);
    if (value)
        return strtoul(value, NULL, 10);
    return os_get_cpu_count() > 1 ? os_get_cpu_count() : 0;
}

static bool match_device_rows(const struct driver *driver, const char *name, enum quirk quirk)
{
#define FAMILY(...)
#define QUIRK(...)
#undef DEVICE
#define DEVICE(row_quirk, family_mask, prefix, has_quirk)                                          \
    if (quirk == QUIRK_##row_quirk && driver->families & (family_mask) &&                          \
        strncmp(name, prefix, strlen(prefix)) == 0)                                                \
        return has_quirk;
#include "driver/quirks.def"
#undef FAMILY
#undef QUIRK
#undef DEVICE
    return false;
}

bool device_has_quirk(const struct driver *driver, cl_device_id device, enum quirk quirk)
{
    char *name =
        driver_has_quirk(driver, quirk) ? driver_device_text(driver, device, CL_DEVICE_NAME) : NULL;
    const bool has_quirk = name && match_device_rows(driver, name, quirk);
    free(name);
    return has_quirk;
}
