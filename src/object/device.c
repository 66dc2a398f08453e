/* The records of devices, and lists of them. */
#include "driver/quirks.h"
#include "object/records.h"

#include <stdlib.h>
#include <string.h>

static struct os_mutex lock;

/* Begins a device as object_new does. */
static cl_device_id device_new(struct call *call, cl_platform_id platform, cl_device_id parent)
{
    cl_device_id device = object_new(call, KIND_DEVICE, platform);
    if (!device)
        return NULL;
    device->parent = object_hold(parent);
    device->details = calloc(1, sizeof *device->details);
    if (!device->details)
        return NULL;
    device->details->platform = platform;
    return device;
}

/* Skips a sub-device that is being destroyed, whose native handle may have been reused. */
static cl_device_id find_listed(cl_platform_id platform, cl_device_id real)
{
    cl_device_id device = platform->devices;
    while (device && (REAL(device) != real || !device->object.counts))
        device = device->details->next;
    return device;
}

/* Adds a reference of the application's, unless the object has died meanwhile. */
static bool try_retain(struct object *object)
{
    uint64_t counts = object->counts;
    while (counts && !atomic_compare_exchange_weak(&object->counts, &counts, counts + 1))
        ;
    return counts != 0;
}

static cl_int add_listed(struct call *call, cl_platform_id platform, cl_device_id parent,
                         cl_device_id real, cl_device_id *out)
{
    cl_device_id device = device_new(call, platform, parent);
    if (!device)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(object_publish(call, real, CL_SUCCESS, out));
    device->details->next = platform->devices;
    platform->devices = device;
    return CL_SUCCESS;
}

cl_int device_wrap_sub_device(struct call *call, cl_device_id parent, cl_device_id real,
                              cl_device_id *out)
{
    cl_platform_id platform = parent->details->platform;
    os_lock(&lock);
    cl_device_id listed = find_listed(platform, real);
    const bool is_known = listed && try_retain(&listed->object);
    const cl_int status = is_known ? CL_SUCCESS : add_listed(call, platform, parent, real, out);
    os_unlock(&lock);
    if (is_known) {
        *out = listed;
        driver_release_device(DRIVER(parent), real); /* the listed record has its own reference */
    } else if (status == CL_SUCCESS &&
               driver_has_quirk(DRIVER(parent), QUIRK_SUB_DEVICES_ARE_PERMANENT)) {
        object_hold(*out);
    }
    return status;
}

void device_unlist(cl_device_id device)
{
    os_lock(&lock);
    cl_device_id *link = &device->details->platform->devices;
    while (*link && *link != device)
        link = &(*link)->details->next;
    if (*link)
        *link = device->details->next;
    os_unlock(&lock);
}

cl_int device_adopt(struct call *call, cl_platform_id platform, cl_device_id real,
                    cl_device_id *out)
{
    /* The call may be in the middle of making something else. */
    struct object *making = call->fresh;
    call->fresh = NULL;
    os_lock(&lock);
    *out = find_listed(platform, real);
    const cl_int status = *out ? CL_SUCCESS : add_listed(call, platform, NULL, real, out);
    os_unlock(&lock);
    if (call->fresh)
        object_destroy(call->fresh);
    call->fresh = making;
    return status;
}

const struct limits *device_limits(cl_device_id device)
{
    struct device_details *details = device->details;
    os_lock(&lock);
    const bool known = details->has_limits;
    os_unlock(&lock);
    if (!known) {
        struct limits limits;
        limits_read(DRIVER(device), REAL(device), &limits);
        os_lock(&lock);
        if (!details->has_limits)
            details->limits = limits;
        details->has_limits = true;
        os_unlock(&lock);
    }
    return &details->limits;
}

void device_remember(struct answer *answer, const void *value, size_t size)
{
    os_lock(&lock);
    if (!answer->size) {
        void *copy = size > sizeof answer->small ? (answer->large = malloc(size)) : &answer->small;
        if (copy) {
            memcpy(copy, value, size);
            answer->size = size;
        }
    }
    os_unlock(&lock);
}

static bool list_has(const struct device_list *list, cl_device_id device)
{
    for (cl_uint i = 0; i < list->count; i++)
        if (list->items[i] == device)
            return true;
    return false;
}

cl_int device_list_keep(struct device_list *list, cl_uint count, const cl_device_id *devices)
{
    list->items = calloc(count, sizeof(cl_device_id));
    if (!list->items)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count; i++)
        if (!list_has(list, devices[i]))
            list->items[list->count++] = object_hold(devices[i]);
    return CL_SUCCESS;
}

void device_list_free(struct device_list *list)
{
    for (cl_uint i = 0; i < list->count; i++)
        object_drop(list->items[i]);
    free(list->items);
}

cl_device_id device_list_find(const struct device_list *list, cl_device_id real)
{
    for (cl_uint i = 0; i < list->count; i++)
        for (cl_device_id device = list->items[i]; device; device = device->parent)
            if (REAL(device) == real)
                return device;
    return NULL;
}

static bool descends_from(cl_device_id device, cl_device_id ancestor)
{
    while (device && device != ancestor)
        device = device->parent;
    return device != NULL;
}

bool device_list_covers(const struct device_list *list, cl_device_id device)
{
    for (cl_uint i = 0; i < list->count; i++)
        if (descends_from(device, list->items[i]) || descends_from(list->items[i], device))
            return true;
    return false;
}
