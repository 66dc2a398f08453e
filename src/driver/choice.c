/* Which platforms and devices the program sees. A setting holds filters, separated by commas, of
 * which one must match. A filter holds terms, joined by +, which must all match. */
#include "driver/choice.h"

#include "report/output.h"
#include "report/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A device, or a platform that has none. */
struct candidate {
    struct driver *driver;
    cl_device_id device;
    cl_device_type type;
    char *name, *vendor, *platform_vendor;
    char platform_index[12], index[24];
    bool matches, hidden;
    struct candidate *next;
};

/* Constant once the choice is made. */
static struct candidate *candidates;
static const struct driver *preferred;

static const struct {
    const char *name;
    cl_device_type type;
} types[] = {{"cpu", CL_DEVICE_TYPE_CPU},
             {"gpu", CL_DEVICE_TYPE_GPU},
             {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
             {"custom", CL_DEVICE_TYPE_CUSTOM}};

/* In ASCII, because the program's locale must not change what a setting means. */
static char *lower(char *text)
{
    for (char *c = text; c && *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    return text;
}

static char *trim(char *text)
{
    text += strspn(text, " ");
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

static bool holds(const char *text, const char *part)
{
    char *copy = text ? lower(strdup(text)) : NULL;
    const bool found = copy && strstr(copy, part);
    free(copy);
    return found;
}

static bool has_name(const struct candidate *candidate, const char *value)
{
    return holds(candidate->driver->name, value) || holds(candidate->name, value);
}

static bool has_vendor(const struct candidate *candidate, const char *value)
{
    return holds(candidate->platform_vendor, value) || holds(candidate->vendor, value);
}

static cl_device_type type_named(const char *value)
{
    for (size_t i = 0; i < COUNT(types); i++)
        if (strcmp(value, types[i].name) == 0)
            return types[i].type;
    return 0;
}

/* Longer numbers are parts of names, such as 4090. */
static bool looks_like_index(const char *value)
{
    return isdigit((unsigned char)*value) && strcspn(value, ".") <= 2 &&
           !value[strspn(value, "0123456789.")];
}

static bool term_matches(const struct candidate *candidate, char *term)
{
    char *equals = strchr(term, '=');
    if (equals)
        *equals = '\0';
    const char *value = trim(equals ? equals + 1 : term);
    const char *key = equals                    ? trim(term)
                      : type_named(value)       ? "type"
                      : looks_like_index(value) ? "index"
                                                : NULL;
    if (!*value)
        return false;
    if (!key)
        return has_name(candidate, value) || has_vendor(candidate, value);
    if (strcmp(key, "name") == 0)
        return has_name(candidate, value);
    if (strcmp(key, "vendor") == 0)
        return has_vendor(candidate, value);
    if (strcmp(key, "type") == 0)
        return candidate->type & type_named(value);
    return strcmp(key, "index") == 0 &&
           (strcmp(value, candidate->platform_index) == 0 || strcmp(value, candidate->index) == 0);
}

static bool filter_matches(const struct candidate *candidate, const char *filter)
{
    char *copy = lower(strdup(filter));
    bool matches = copy != NULL;
    for (char *term = copy, *plus; matches && term; term = plus) {
        plus = strchr(term, '+');
        if (plus)
            *plus++ = '\0';
        matches = term_matches(candidate, term);
    }
    free(copy);
    return matches;
}

static void describe(const struct candidate *candidate, struct text *text)
{
    text_add(text, "%s %s", candidate->index, candidate->driver->name);
    if (candidate->name)
        text_add(text, ": %s", candidate->name);
    for (size_t i = 0; i < COUNT(types); i++)
        if (candidate->type & types[i].type)
            text_add(text, " (%s)", types[i].name);
}

static void complain(const char *variable, const char *filter)
{
    struct text there = {};
    for (const struct candidate *candidate = candidates; candidate; candidate = candidate->next) {
        text_add(&there, candidate == candidates ? " among " : "; ");
        describe(candidate, &there);
    }
    notice("%s: `%s` matches nothing%s%s", variable, filter, text_string(&there),
           strchr(filter, '=') ? ". The keys are name, vendor, type and index" : "");
    text_free(&there);
}

static void apply_filter(const char *filter, void *variable)
{
    bool found = false;
    for (struct candidate *candidate = candidates; candidate; candidate = candidate->next)
        if (filter_matches(candidate, filter))
            found = candidate->matches = true;
    if (!found)
        complain(variable, filter);
}

static void match(char *variable, const char *filters)
{
    for (struct candidate *candidate = candidates; candidate; candidate = candidate->next)
        candidate->matches = false;
    text_split(filters, ",", apply_filter, variable);
}

static struct candidate *find(const struct driver *driver, cl_device_id device)
{
    struct candidate *candidate = candidates;
    while (candidate && (candidate->driver != driver || candidate->device != device))
        candidate = candidate->next;
    return candidate;
}

static void add(struct driver *driver, unsigned platform, cl_device_id device, unsigned index)
{
    struct candidate **end = &candidates;
    while (*end)
        end = &(*end)->next;
    struct candidate *candidate = *end = calloc(1, sizeof *candidate);
    if (!candidate)
        return;
    candidate->driver = driver;
    candidate->platform_vendor = driver_platform_text(driver, CL_PLATFORM_VENDOR);
    snprintf(candidate->platform_index, sizeof candidate->platform_index, "%u", platform);
    snprintf(candidate->index, sizeof candidate->index, device ? "%u.%u" : "%u", platform, index);
    if (!device)
        return;
    candidate->device = device;
    candidate->type = driver_device_number(driver, device, CL_DEVICE_TYPE, 0);
    candidate->name = driver_device_text(driver, device, CL_DEVICE_NAME);
    candidate->vendor = driver_device_text(driver, device, CL_DEVICE_VENDOR);
}

static void add_platform(struct driver *driver, unsigned platform)
{
    /* "All" leaves out the custom devices. */
    static const cl_device_type groups[] = {CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CUSTOM};
    unsigned index = 0;
    for (size_t i = 0; i < COUNT(groups); i++) {
        cl_device_id *devices = NULL;
        cl_uint count = 0;
        if (driver_all_devices(driver, groups[i], &devices, &count) != CL_SUCCESS)
            continue;
        for (cl_uint j = 0; j < count; j++)
            if (!find(driver, devices[j]))
                add(driver, platform, devices[j], index++);
        free(devices);
    }
    if (!index)
        add(driver, platform, NULL, 0);
}

/* The platforms that still have something to show, with the preferred one first. */
static struct driver *link_visible(void)
{
    struct driver *list = NULL;
    struct driver *last = NULL;
    const struct driver *seen = NULL;
    for (const struct candidate *candidate = candidates; candidate; candidate = candidate->next) {
        struct driver *driver = candidate->driver;
        driver->hides_devices |= candidate->hidden;
        if (candidate->hidden || driver == seen)
            continue;
        seen = driver;
        /* Listed once, in the order of the links. */
        driver->rank = 0;
        driver->load_indices = 1;
        if (driver == preferred || !list) {
            driver->next = list;
            list = driver;
            last = last ? last : driver;
        } else {
            driver->next = NULL;
            last = last->next = driver;
        }
    }
    return list;
}

struct driver *drivers_choose(struct driver *list)
{
    /* Listing devices starts some drivers' threads, so it is not done for nothing. */
    if (!settings.only && !settings.hide && !settings.platform)
        return list;
    unsigned platform = 0;
    for (struct driver *driver = list; driver; driver = driver->next)
        add_platform(driver, platform++);

    match("CLGUARD_ONLY", settings.only);
    for (struct candidate *candidate = candidates; candidate; candidate = candidate->next)
        candidate->hidden = settings.only && !candidate->matches;
    match("CLGUARD_HIDE", settings.hide);
    for (struct candidate *candidate = candidates; candidate; candidate = candidate->next)
        candidate->hidden |= candidate->matches;
    match("CLGUARD_PLATFORM", settings.platform);
    bool matched = false;
    for (const struct candidate *candidate = candidates; candidate; candidate = candidate->next) {
        matched |= candidate->matches;
        if (candidate->matches && !candidate->hidden && !preferred)
            preferred = candidate->driver;
    }
    if (matched && !preferred)
        notice("CLGUARD_PLATFORM: `%s` matches only what CLGUARD_ONLY or CLGUARD_HIDE hides",
               settings.platform);
    return link_visible();
}

bool driver_is_preferred(const struct driver *driver)
{
    return driver && driver == preferred;
}

cl_uint driver_keep_visible(const struct driver *driver, cl_device_id *devices, cl_uint count)
{
    cl_uint kept = 0;
    for (cl_uint i = 0; i < count; i++) {
        const struct candidate *candidate = driver->hides_devices ? find(driver, devices[i]) : NULL;
        if (!candidate || !candidate->hidden)
            devices[kept++] = devices[i];
    }
    return kept;
}

static cl_int visible_devices(const struct driver *driver, cl_device_type type,
                              cl_device_id **devices, cl_uint *count)
{
    const cl_int status = driver_all_devices(driver, type, devices, count);
    if (status != CL_SUCCESS)
        return status;
    *count = driver_keep_visible(driver, *devices, *count);
    if (*count)
        return CL_SUCCESS;
    free(*devices);
    return CL_DEVICE_NOT_FOUND;
}

cl_int driver_devices(const struct driver *driver, cl_device_type type, cl_device_id **devices,
                      cl_uint *count)
{
    cl_int status = visible_devices(driver, type, devices, count);
    /* When the default device is hidden, the first that is left takes its place. */
    if (status == CL_DEVICE_NOT_FOUND && driver->hides_devices && type & CL_DEVICE_TYPE_DEFAULT) {
        status = visible_devices(driver, CL_DEVICE_TYPE_ALL, devices, count);
        *count = status == CL_SUCCESS;
    }
    return status;
}
