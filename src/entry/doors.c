/* How each door opens: our exports, the ICD entry and the layer. */
#include "api/pointer.h"
#include "api/query.h"
#include "api/start.h"
#include "entry/entry.h"
#include "entry/icd.h"
#include "os/displaced.h"
#include "report/site.h"

#include <string.h>

atomic_bool doors_direct;

/* What the exports lead to: the outermost layer, if there are any. */
static const struct dispatch *_Atomic outermost;
static atomic_bool interposed;

static const struct dispatch *open_exports(const void *caller)
{
    static thread_local bool opening;
    static struct os_mutex lock;
    start_prepare(entry_dispatch);
    /* A driver or a layer may call us while it loads. */
    if (opening)
        return entry_dispatch();
    opening = true;
    struct call call = {.name = "clGetPlatformIDs", .caller = caller};
    cl_platform_id platforms = start_platforms(&call);
    if (start_is_done()) {
        for (cl_platform_id platform = platforms; platform; platform = platform->next)
            interposed = interposed || DRIVER(platform)->interposed;
        os_lock(&lock);
        if (!outermost)
            outermost = layers_load(entry_dispatch());
        os_unlock(&lock);
        if (outermost == &guarded_dispatch && !interposed)
            doors_direct = true;
        else
            site_expect_loaders();
    }
    opening = false;
    return outermost ? outermost : entry_dispatch();
}

const struct dispatch *doors_route(const void *caller)
{
    const struct driver *driver = interposed ? start_interposed_driver(caller) : NULL;
    if (driver)
        return &driver->cl;
    return outermost ? outermost : open_exports(caller);
}

/* The ICD door. */

EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    /* A loader asks for these while it looks for drivers, and that must start nothing. */
    struct call call = {};
    const bool readable = check_string(&call, "", func_name, CL_INVALID_VALUE, NULL) == CL_SUCCESS;
    call_free_extra(&call);
    if (readable && (get_icd_function(func_name) || strncmp(func_name, "clIcd", 5) == 0))
        return get_icd_function(func_name);
    return doors_route(RETURN_ADDRESS())->clGetExtensionFunctionAddress(func_name);
}

/* The layer door. */

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint param_name, size_t param_value_size,
                                         void *param_value, size_t *param_value_size_ret)
{
    static const char name[] = "clguard " CLGUARD_VERSION;
    struct call call = {};
    cl_int status = CL_INVALID_VALUE;
    if (param_name == LAYER_INFO_API_VERSION)
        status = query_answer(&call, THIS_QUERY, &(cl_uint){LAYER_API_VERSION}, sizeof(cl_uint));
    else if (param_name == LAYER_INFO_NAME)
        status = query_answer(&call, THIS_QUERY, name, sizeof name);
    call_free_extra(&call);
    return status;
}

/* Whether the loader has a platform that is not clguard's already, by way of an ICD entry. */
static bool has_raw_platform(const struct dispatch *target)
{
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (target->clGetPlatformIDs(COUNT(platforms), platforms, &count) != CL_SUCCESS)
        return false;
    for (cl_uint i = 0; i < count && i < COUNT(platforms); i++) {
        const struct dispatch *table = *(const struct dispatch *const *)platforms[i];
        if (!os_module_exports(slot_get(table, 1), "clguard_version"))
            return true;
    }
    return false;
}

EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                    const struct dispatch *target_dispatch,
                                                    cl_uint *num_entries_ret,
                                                    const struct dispatch **layer_dispatch_ret,
                                                    const cl_properties *properties)
{
    const size_t needed = offsetof(struct dispatch, clCreateFromGLBuffer) / sizeof(void *);
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || num_entries < needed)
        return CL_INVALID_VALUE;
    if (properties && *properties)
        return CL_INVALID_PROPERTY;
    if (!has_raw_platform(target_dispatch))
        return CL_INVALID_OPERATION;
    os_set_calling_loader(RETURN_ADDRESS());
    start_prepare(entry_dispatch);
    site_expect_loaders();
    /* If we have loaded the drivers ourselves by now, the loader's calls go to those. */
    start_behind(target_dispatch, num_entries);
    *num_entries_ret = num_entries < DISPATCH_SLOTS ? num_entries : DISPATCH_SLOTS;
    *layer_dispatch_ret = entry_dispatch();
    return CL_SUCCESS;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const struct dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const struct dispatch **layer_dispatch_ret)
{
    os_set_calling_loader(RETURN_ADDRESS());
    return clInitLayerWithProperties(num_entries, target_dispatch, num_entries_ret,
                                     layer_dispatch_ret, NULL);
}
