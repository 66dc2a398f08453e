#include "entry/icd.h"

#include "api/platform.h"
#include "api/pointer.h"
#include "api/start.h"
#include "entry/entry.h"
#include "os/displaced.h"
#include "report/settings.h"
#include "report/site.h"
#include "shim/shim.h"

#include <stdlib.h>
#include <string.h>

typedef bool (*driver_filter_fn)(const struct driver *driver, const void *data);

static bool is_duplicate(struct call *call, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (get_listed_platform(call, i) == get_listed_platform(call, index))
            return true;
    return false;
}

/* clIcdGetPlatformIDsKHR for the drivers that pass `filter`. */
static cl_int list_platforms(driver_filter_fn filter, const void *data, bool with_duplicates,
                             cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    site_expect_loaders();
    struct call call = {.name = "clGetPlatformIDs"};
    cl_uint count = 0;
    const cl_int status = check_listing(&call, "platforms", num_entries, platforms, num_platforms);
    cl_platform_id platform = NULL;
    for (size_t i = 0; status == CL_SUCCESS && (platform = get_listed_platform(&call, i)); i++) {
        if (!filter(DRIVER(platform), data) || (!with_duplicates && is_duplicate(&call, i)))
            continue;
        if (platforms && count < num_entries)
            platforms[count] = platform;
        count++;
    }
    call_free_extra(&call);
    if (status != CL_SUCCESS)
        return status;
    if (num_platforms)
        *num_platforms = count;
    return count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static bool is_hidden_from_loader(const struct driver *driver, [[maybe_unused]] const void *data)
{
    return settings.vendors || !driver->path || !os_is_listed_by_loader(driver->path);
}

static cl_int CL_API_CALL get_platform_ids(cl_uint num_entries, cl_platform_id *platforms,
                                           cl_uint *num_platforms)
{
    os_set_calling_loader(RETURN_ADDRESS());
    start_prepare(entry_dispatch);
    return list_platforms(is_hidden_from_loader, NULL, true, num_entries, platforms, num_platforms);
}

/* Shims. */

struct shim_query {
    const char *entry_path;
    struct source *sources;
};

static bool is_source_of_shim(const struct source *source, const char *entry_path)
{
    return source->shim_entry && strcmp(source->shim_entry, entry_path) == 0;
}

static bool is_source_of_driver(const struct source *source, const struct driver *driver)
{
    return source->library &&
           os_get_loaded_symbol(source->library, "clGetExtensionFunctionAddress") ==
               (void *)driver->lookup;
}

static bool is_first_shim(const char *entry_path)
{
    static char *_Atomic first_path;
    char *expected = NULL, *copy = first_path ? NULL : strdup(entry_path);
    if (!atomic_compare_exchange_strong(&first_path, &expected, copy))
        free(copy);
    return first_path && strcmp(first_path, entry_path) == 0;
}

/* Each shim lists its own entry's platforms, so that the loader orders them as without clguard.
 * If a setting replaces or reorders the drivers, the first shim lists them all. */
static bool is_listed_by_shim(const struct driver *driver, const void *data)
{
    const struct shim_query *query = data;
    if (settings.vendors)
        return is_first_shim(query->entry_path);
    const struct source *first_redirected = NULL;
    bool has_own_entry = false, has_direct_entry = false;
    for (const struct source *source = query->sources; source; source = source->next) {
        if (!is_source_of_driver(source, driver))
            continue;
        if (source->shim_entry && !first_redirected)
            first_redirected = source;
        has_own_entry |= is_source_of_shim(source, query->entry_path);
        has_direct_entry |= !source->shim_entry;
    }
    if (settings.platform)
        return first_redirected && is_first_shim(query->entry_path);
    if (!has_own_entry || os_displaced_loader()->lists_duplicates)
        return has_own_entry;
    return !has_direct_entry && is_source_of_shim(first_redirected, query->entry_path);
}

static bool attach_shim(const void *loader, const char *entry_path)
{
    os_set_calling_loader(loader);
    start_prepare(entry_dispatch);
    bool is_served = settings.vendors != NULL;
    struct source *sources = sources_of_drivers();
    for (const struct source *source = sources; source; source = source->next)
        is_served |= is_source_of_shim(source, entry_path);
    sources_free(sources);
    return is_served;
}

static int get_shim_platform_ids(const char *entry_path, unsigned num_entries, void *platforms,
                                 unsigned *num_platforms)
{
    const struct shim_query query = {entry_path, sources_of_drivers()};
    const cl_int status =
        list_platforms(is_listed_by_shim, &query, false, num_entries, platforms, num_platforms);
    sources_free(query.sources);
    return status;
}

void *get_icd_function(const char *name)
{
    static const struct shim_interface shim_functions = {attach_shim, get_shim_platform_ids};
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platform_ids;
    if (strcmp(name, SHIM_INTERFACE_NAME) == 0)
        return (void *)&shim_functions;
    /* ocl-icd would take the export, which loads the layers that the loader loads as well. */
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)guarded_dispatch.clGetPlatformInfo;
    return NULL;
}
