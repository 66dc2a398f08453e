/* Turns libraries, or a loader's table, into driver records. */
#include "driver/caller_state.h"
#include "driver/hooks.h"
#include "driver/quirks.h"
#include "driver/table.h"

#include <stdlib.h>
#include <string.h>

typedef cl_int(CL_API_CALL *list_platforms_fn)(cl_uint, cl_platform_id *, cl_uint *);
typedef void *(CL_API_CALL *platform_function_fn)(cl_platform_id, const char *);
typedef cl_int(CL_API_CALL *set_dispatch_data_fn)(cl_platform_id, void *);

/* How every driver's objects begin. Only an ICD 2 driver has the second member. */
struct icd_object {
    const struct dispatch *dispatch;
    const struct dispatch *dispatch_data;
};

/* Where the functions of a library's, or a loader's, platforms come from. */
struct provider {
    const struct source *source;
    void *library;
    void *(CL_API_CALL *lookup)(const char *);
    const struct dispatch *target;
    size_t target_slots;
};

bool library_is_guard(void *library)
{
    const void *own = os_library_symbol(library, "clguard_version");
    /* A library that merely links clguard finds the symbol too, but has a lookup of its own. */
    const void *layer = os_library_symbol(library, "clGetLayerInfo");
    const void *lookup = os_library_symbol(library, "clGetExtensionFunctionAddress");
    return own && os_module_of(layer) == os_module_of(own) &&
           os_module_of(lookup) == os_module_of(own);
}

static void *provided(const struct provider *provider, const char *name)
{
    void *function = provider->lookup(name);
    return function ? function : os_library_symbol(provider->library, name);
}

static bool is_icd2(const struct icd_object *platform)
{
    return (intptr_t)slot_get(platform->dispatch, 0) == CL_ICD2_TAG_KHR;
}

static void *table_slot(const struct dispatch *table, size_t index)
{
    void *function = slot_get(table, index);
    return (intptr_t)function == CL_ICD2_TAG_KHR ? NULL : function;
}

/* The loader calls whatever a driver's table holds, so look there too. */
static void *loader_slot(const struct provider *provider, const struct driver *driver, size_t index)
{
    const struct icd_object *platform = (const struct icd_object *)driver->platform;
    const struct dispatch *table =
        is_icd2(platform) && platform->dispatch_data ? platform->dispatch_data : platform->dispatch;
    return index < provider->target_slots && table_slot(table, index)
               ? slot_get(provider->target, index)
               : NULL;
}

static void *library_slot(const struct provider *provider, struct driver *driver, size_t index)
{
    const struct icd_object *platform = (const struct icd_object *)driver->platform;
    const char *name = dispatch_slots[index].name;
    const platform_function_fn find =
        is_icd2(platform)
            ? (platform_function_fn)provided(provider, "clIcdGetFunctionAddressForPlatformKHR")
            : NULL;
    void *function = find ? find(driver->platform, name) : table_slot(platform->dispatch, index);

    /* A slot that names the driver's own export may have been bound to a loader's, or to ours. */
    void *own = function ? os_library_symbol(provider->library, name) : NULL;
    if (!own || own == function || function != os_global_symbol(name))
        return function;
    if (!driver->interposed)
        driver->interposed = os_module_of(own);
    return own;
}

static void *native_slot(const struct provider *provider, struct driver *driver, size_t index)
{
    return provider->target ? loader_slot(provider, driver, index)
                            : library_slot(provider, driver, index);
}

static bool read_platform(const struct provider *provider, struct driver *driver)
{
    const size_t info = offsetof(struct dispatch, clGetPlatformInfo) / sizeof(void *);
    slot_set(&driver->native, info, native_slot(provider, driver, info));
    if (!driver->native.clGetPlatformInfo)
        return false;
    char *version = driver_platform_text(driver, CL_PLATFORM_VERSION);
    driver->version = version && version_parse(version) ? version_parse(version) : 10;
    driver->name = driver_platform_text(driver, CL_PLATFORM_NAME);
    driver->suffix = driver_platform_text(driver, CL_PLATFORM_ICD_SUFFIX_KHR);
    if (driver->name && driver->suffix)
        driver_identify(driver, version);
    free(version);
    driver->lookup = provider->lookup;
    if (provider->source) {
        driver->path = strdup(provider->source->library);
        driver->is_extra = provider->source->is_extra;
    }
    if (!driver->name || !driver->suffix || (provider->source && !driver->path))
        return false;

    const unsigned newest = driver_table_version(driver);
    for (size_t i = 0; i < DISPATCH_SLOTS; i++)
        if (dispatch_slots[i].since <= newest)
            slot_set(&driver->native, i, native_slot(provider, driver, i));
    driver_complete(driver);
    driver_install_hooks(driver);
    return true;
}

/* A loader in the same process may have given the platform its data already, and relies on it. */
static void give_dispatch_data(const struct provider *provider, struct driver *driver)
{
    const struct icd_object *platform = (const struct icd_object *)driver->platform;
    if (provider->target || !is_icd2(platform) || platform->dispatch_data)
        return;
    const set_dispatch_data_fn set =
        (set_dispatch_data_fn)provided(provider, "clIcdSetPlatformDispatchDataKHR");
    if (set)
        set(driver->platform, &driver->cl);
}

/* For `load_indices`. All platforms from the 64th on share the last bit. */
static uint64_t get_next_index_bit(const struct driver *list)
{
    uint64_t used = 0;
    for (; list; list = list->next)
        used |= list->load_indices;
    return used == UINT64_MAX ? (uint64_t)1 << 63 : used + 1;
}

static bool add_platform(struct driver **list, const struct provider *provider,
                         cl_platform_id platform)
{
    const uint64_t index_bit = get_next_index_bit(*list);
    for (; *list; list = &(*list)->next) {
        if ((*list)->platform != platform)
            continue;
        if (!provider->source || provider->source->lists_duplicate)
            (*list)->load_indices |= index_bit;
        return true;
    }
    if (!platform || !((const struct icd_object *)platform)->dispatch)
        return false;
    struct driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return false;
    driver->platform = platform;
    driver->load_indices = index_bit;
    if (!read_platform(provider, driver)) {
        free(driver->name);
        free(driver->suffix);
        free(driver->path);
        free(driver);
        return false;
    }
    give_dispatch_data(provider, driver);
    *list = driver;
    return true;
}

static void add_platforms(struct driver **list, const struct provider *provider,
                          list_platforms_fn list_platforms, struct text *problem)
{
    cl_uint count = 0;
    cl_int status = list_platforms(0, NULL, &count);
    cl_platform_id *platforms = status || !count ? NULL : calloc(count, sizeof(cl_platform_id));
    if (platforms)
        status = list_platforms(count, platforms, NULL);
    if (!platforms || status) {
        text_add(problem, "it lists no platform (%s)", status_name(status));
        count = 0;
    }
    for (cl_uint i = 0; i < count; i++)
        if (!add_platform(list, provider, platforms[i]) && !problem->length)
            text_add(problem, "its platform does not answer queries");
    free(platforms);
}

static void add_library(struct driver **list, const struct source *source, struct text *problem)
{
    if (!source->library) {
        text_add(problem, "the file is unreadable or names no library");
        return;
    }
    struct provider provider = {.source = source, .library = os_library_open(source->library)};
    if (!provider.library) {
        text_add(problem, "%s", os_library_error());
        return;
    }
    if (library_is_guard(provider.library))
        return;
    provider.lookup = (void *(CL_API_CALL *)(const char *))os_library_symbol(
        provider.library, "clGetExtensionFunctionAddress");
    const list_platforms_fn list_platforms =
        provider.lookup ? (list_platforms_fn)provided(&provider, "clIcdGetPlatformIDsKHR") : NULL;
    if (list_platforms)
        add_platforms(list, &provider, list_platforms, problem);
    else
        text_add(problem, "it is not an OpenCL driver");
}

void drivers_add(struct driver **list, const struct source *source, struct text *problem)
{
    struct caller_state state;
    caller_state_save_all(&state);
    add_library(list, source, problem);
    caller_state_restore(&state);
}

struct driver *drivers_behind(const struct dispatch *target, size_t slots)
{
    const struct provider provider = {
        .lookup = target->clGetExtensionFunctionAddress, .target = target, .target_slots = slots};
    struct driver *list = NULL;
    struct text problem = {};
    add_platforms(&list, &provider, target->clGetPlatformIDs, &problem);
    text_free(&problem);
    return list;
}
