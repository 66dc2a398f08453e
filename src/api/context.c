/* Contexts. */
#include "api/context.h"

#include "api/building.h"
#include "api/guards.h"
#include "api/handle.h"
#include "api/platform.h"
#include "api/pointer.h"
#include "api/query.h"

#include <inttypes.h>
#include <stdlib.h>

cl_int context_properties_read(struct call *call, const cl_context_properties *list,
                               struct properties *properties, cl_platform_id *platform)
{
    static const cl_uint names[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0};
    TRY(properties_read(call,
                        (struct word_list){"properties", list, sizeof *list, CL_INVALID_PROPERTY},
                        names, properties));
    const uint64_t user_sync = properties_get(properties, CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE);
    CHECK_WARNING(user_sync <= CL_TRUE, VALUE_UNKNOWN, CL_INVALID_PROPERTY,
                  "CL_CONTEXT_INTEROP_USER_SYNC is %" PRIu64
                  ", which is neither CL_TRUE nor CL_FALSE",
                  user_sync);
    *platform = NULL;
    for (size_t i = 0; i + 2 < properties->length; i += 2) {
        if (list[i] != CL_CONTEXT_PLATFORM)
            continue;
        cl_platform_id named = (cl_platform_id)list[i + 1];
        TRY(resolve_as(call, "the value of CL_CONTEXT_PLATFORM", named, KIND_PLATFORM,
                       CL_INVALID_PLATFORM));
        REQUIRE(!*platform || named == *platform, HANDLE_OTHER_PLATFORM, CL_INVALID_PROPERTY,
                "properties names both %s and %s", DRIVER(*platform)->name, DRIVER(named)->name);
        *platform = named;
    }
    return CL_SUCCESS;
}

const cl_context_properties *context_properties_real(struct call *call,
                                                     const struct properties *properties,
                                                     cl_platform_id platform)
{
    const cl_context_properties *given = properties->list.start;
    cl_context_properties *real = call_alloc(call, properties->length + 3, sizeof *real);
    if (!real)
        return NULL;
    size_t length = 0;
    bool named = false;
    for (; length + 2 < properties->length; length += 2) {
        const bool is_platform = given[length] == CL_CONTEXT_PLATFORM;
        real[length] = given[length];
        real[length + 1] = is_platform ? (cl_context_properties)REAL(platform) : given[length + 1];
        named |= is_platform;
    }
    if (!named) {
        real[length] = CL_CONTEXT_PLATFORM;
        real[length + 1] = (cl_context_properties)REAL(platform);
    }
    return real;
}

/* One of the two ways to make a context, with the driver's handles. */
struct order {
    cl_platform_id platform; /* ours */
    struct properties properties;
    cl_uint count; /* 0 to make it from the type */
    const cl_device_id *devices;
    cl_device_type type;
    uint64_t mask; /* the devices, as rehearsals name them */
    context_notify_fn notify;
    void *user_data;
};

static cl_int make_real(struct call *call, const struct order *order,
                        const cl_context_properties *properties, cl_context *real)
{
    const struct driver *driver = DRIVER(order->platform);
    struct stage *stage = stage_of(driver);
    struct rehearsal rehearsal = {};
    cl_int status = CL_SUCCESS;
    if (!rehearse_context(&rehearsal, stage, order->mask, order->count ? 0 : order->type))
        status = REFUSE(DRIVER_DIED, CL_DEVICE_NOT_AVAILABLE,
                        "%s %s when a helper process tried to make this context", driver->name,
                        text_string(&rehearsal.cause));
    else if (order->count)
        *real = driver->cl.clCreateContext(properties, order->count, order->devices, order->notify,
                                           order->user_data, &status);
    else
        *real = driver->cl.clCreateContextFromType(properties, order->type, order->notify,
                                                   order->user_data, &status);
    hint_last_words(call, &rehearsal);
    rehearsal_end(&rehearsal);
    if (stage && *real)
        stage->opened |= order->mask;
    return status;
}

static cl_int ask_driver(struct call *call, const struct order *order)
{
    const cl_context_properties *properties =
        context_properties_real(call, &order->properties, order->platform);
    cl_context context = properties ? object_new(call, KIND_CONTEXT, order->platform) : NULL;
    if (!context || !(context->details = calloc(1, sizeof *context->details)))
        return CL_OUT_OF_HOST_MEMORY;
    TRY(properties_keep(&order->properties, &context->details->properties));
    context->details->driver_memory.context = context;
    context->details->notify = order->notify;
    context->details->notify_data = order->user_data;

    object_reap();
    os_save_fault_handler();
    cl_context real = NULL;
    TRY(make_real(call, order, properties, &real));
    context->object.real = real;
    return real ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

static cl_int publish(struct call *call, cl_uint count, const cl_device_id *devices,
                      cl_context *out)
{
    cl_context context = (cl_context)call->fresh;
    TRY(device_list_keep(&context->details->devices, count, devices));
    for (cl_uint i = 0; i < count; i++)
        limits_merge(&context->details->limits, device_limits(devices[i]));
    return object_publish(call, REAL(context), CL_SUCCESS, out);
}

cl_int guard_clCreateContext(struct call *call, const cl_context_properties *properties,
                             cl_uint num_devices, const cl_device_id *devices,
                             context_notify_fn pfn_notify, void *user_data, cl_context *out)
{
    struct order order = {.count = num_devices, .notify = pfn_notify, .user_data = user_data};
    TRY(context_properties_read(call, properties, &order.properties, &order.platform));
    CHECK_OPTIONAL_CALLBACK(pfn_notify, user_data);
    TRY(resolve_list(call, "devices", num_devices, devices, KIND_DEVICE, true, &order.devices));
    if (!order.platform)
        order.platform = devices[0]->details->platform;
    for (cl_uint i = 0; i < num_devices; i++)
        REQUIRE(devices[i]->details->platform == order.platform, HANDLE_OTHER_PLATFORM,
                CL_INVALID_DEVICE, "devices[%u] belongs to %s, but the context to %s", i,
                DRIVER(devices[i])->name, DRIVER(order.platform)->name);
    order.mask = devices_mask(num_devices, devices);
    TRY(ask_driver(call, &order));
    return publish(call, num_devices, devices, out);
}

/* The driver would put the hidden devices in too. */
static cl_int ask_for_visible_devices(struct call *call, struct order *order)
{
    cl_device_id *devices = NULL;
    TRY(driver_devices(DRIVER(order->platform), order->type, &devices, &order->count));
    order->devices = devices;
    const cl_int status = ask_driver(call, order);
    free(devices);
    return status;
}

cl_int guard_clCreateContextFromType(struct call *call, const cl_context_properties *properties,
                                     cl_device_type device_type, context_notify_fn pfn_notify,
                                     void *user_data, cl_context *out)
{
    struct order order = {.type = device_type, .notify = pfn_notify, .user_data = user_data};
    TRY(context_properties_read(call, properties, &order.properties, &order.platform));
    CHECK_OPTIONAL_CALLBACK(pfn_notify, user_data);
    TRY(resolve_platform_for(call, device_type, &order.platform));
    const struct driver *driver = DRIVER(order.platform);
    order.mask = stage_devices_of_type(stage_of(driver), device_type);
    TRY(driver->hides_devices ? ask_for_visible_devices(call, &order) : ask_driver(call, &order));

    cl_context real = call->fresh->real;
    size_t size = 0;
    TRY(driver->cl.clGetContextInfo(real, CL_CONTEXT_DEVICES, 0, NULL, &size));
    const cl_uint count = (cl_uint)(size / sizeof(cl_device_id));
    cl_device_id *devices = call_alloc(call, size, 1);
    if (!count || !devices)
        return count ? CL_OUT_OF_HOST_MEMORY : CL_DEVICE_NOT_FOUND;
    TRY(driver->cl.clGetContextInfo(real, CL_CONTEXT_DEVICES, size, devices, NULL));
    TRY(adopt_devices(call, order.platform, count, devices));
    return publish(call, count, devices, out);
}

cl_int guard_clGetContextInfo(struct call *call, cl_context context, cl_context_info param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(CONTEXT, context);
    query_check_name(call, query, CL_CONTEXT_REFERENCE_COUNT, CL_CONTEXT_NUM_DEVICES);
    const struct context_details *details = context->details;
    const struct dispatch *cl = &DRIVER(context)->cl;
    switch (param_name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        RETURN_REFERENCES(query, cl->clGetContextInfo, context);
    case CL_CONTEXT_DEVICES:
        return query_answer_devices(call, query, &details->devices);
    case CL_CONTEXT_NUM_DEVICES:
        return query_answer(call, query, &details->devices.count, sizeof(cl_uint));
    case CL_CONTEXT_PROPERTIES:
        return query_answer_properties(call, query, details->properties);
    default:
        QUERY_FORWARD(query, cl->clGetContextInfo, REAL(context));
        return CL_SUCCESS;
    }
}
