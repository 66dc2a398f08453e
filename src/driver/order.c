/* The order of platforms and the default one, as the application's loader has them. ocl-icd sorts
 * by devices; the Khronos loader keeps the loading order. */
#include "driver/choice.h"

#include <stdlib.h>
#include <string.h>

/* More GPUs first, then more CPUs, then more devices. */
static uint64_t compute_rank(const struct driver *driver)
{
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU,
                                           CL_DEVICE_TYPE_ALL};
    if (driver->is_extra)
        return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < COUNT(types); i++) {
        cl_uint count = 0;
        if (driver->cl.clGetDeviceIDs(driver->platform, types[i], 0, NULL, &count) != CL_SUCCESS)
            count = 0;
        value = value << 16 | (count & 0xFFFF);
    }
    return value;
}

struct driver *drivers_sort(struct driver *list)
{
    const char *order = os_getenv("OCL_ICD_PLATFORM_SORT");
    /* Extra drivers come last, and the loader starts no driver to sort a single platform. */
    if (!os_displaced_loader()->has[LOADER_PLATFORM_SORT] || !list || !list->next ||
        list->next->is_extra || (order && strcmp(order, "none") == 0))
        return list;
    struct driver *sorted = NULL;
    while (list) {
        struct driver *driver = list;
        list = driver->next;
        driver->rank = compute_rank(driver);
        struct driver **place = &sorted;
        while (*place && (*place)->rank >= driver->rank)
            place = &(*place)->next;
        driver->next = *place;
        *place = driver;
    }
    return sorted;
}

struct driver *drivers_get_listed(struct driver *list, size_t index)
{
    /* Platforms of equal rank are adjacent, and are listed in loading order. */
    while (list) {
        struct driver *end = list;
        uint64_t group_indices = 0;
        for (; end && end->rank == list->rank; end = end->next)
            group_indices |= end->load_indices;
        for (uint64_t bit = 1; bit && bit <= group_indices; bit <<= 1)
            for (struct driver *driver = list; driver != end; driver = driver->next)
                if (driver->load_indices & bit && index-- == 0)
                    return driver;
        list = end;
    }
    return NULL;
}

struct driver *drivers_default(struct driver *list)
{
    const char *text = get_loader_variable(LOADER_DEFAULT_PLATFORM);
    if (!text || driver_is_preferred(list))
        return list;
    char *end = NULL;
    long index = strtol(text, &end, 10);
    return *end || index < 0 ? NULL : drivers_get_listed(list, (size_t)index);
}
