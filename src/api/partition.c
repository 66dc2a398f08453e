/* Sub-devices. */
#include "api/guards.h"
#include "api/handle.h"
#include "api/pointer.h"
#include "api/properties.h"

#include <inttypes.h>

enum { PARTITION_BY_NAMES = 0x4052 }; /* ends with -1, because 0 is a name */

static cl_int check_counts(struct call *call, const struct word_list *list, uint64_t units,
                           size_t *index)
{
    uint64_t total = 0;
    for (;;) {
        uint64_t count = 0;
        TRY(word_list_read(call, list, (*index)++, &count));
        if (!count)
            return CL_SUCCESS;
        CHECK_ERROR_IF(count > INT32_MAX, count <= units - total, PARTITION_INVALID,
                       CL_INVALID_DEVICE_PARTITION_COUNT,
                       "properties[%zu] asks for %" PRId64 " compute units, but %" PRIu64
                       " of the device's %" PRIu64 " are left",
                       *index - 1, (int64_t)count, units - total, units);
        total += count < units - total ? count : units - total;
    }
}

static cl_int check_scheme(struct call *call, cl_device_id device, const struct word_list *list)
{
    const uint64_t units = device_limits(device)->most[LIMIT_COMPUTE_UNITS];
    const uint64_t last_name = list->width == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX;
    size_t index = 0;
    uint64_t scheme = 0;
    uint64_t value = 0;
    TRY(word_list_read(call, list, index++, &scheme));
    CHECK_WARNING(enum_is_extension(scheme) || (scheme >= CL_DEVICE_PARTITION_EQUALLY &&
                                                scheme <= CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN),
                  PROPERTY_UNKNOWN, CL_INVALID_VALUE,
                  "properties[0] is 0x%" PRIx64 ", which is not a way to partition", scheme);
    if (scheme == CL_DEVICE_PARTITION_BY_COUNTS || scheme == CL_DEVICE_PARTITION_BY_COUNTS_EXT) {
        TRY(check_counts(call, list, units, &index));
    } else {
        do
            TRY(word_list_read(call, list, index++, &value));
        while (scheme == PARTITION_BY_NAMES && value != last_name);
    }
    CHECK_ERROR_IF(
        value > INT32_MAX, scheme != CL_DEVICE_PARTITION_EQUALLY || (value && value <= INT32_MAX),
        PARTITION_INVALID, CL_INVALID_VALUE,
        "properties[1] asks for sub-devices of %" PRId64 " compute units", (int64_t)value);
    CHECK_WARNING(scheme != CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ||
                      (value && value <= CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE &&
                       !(value & (value - 1))),
                  PARTITION_INVALID, CL_INVALID_VALUE,
                  "properties[1] is 0x%" PRIx64
                  ", which is not one CL_DEVICE_AFFINITY_DOMAIN_ constant",
                  value);
    return word_list_read(call, list, index, &value);
}

/* Makes our handles for the driver's new devices, all or none. */
static cl_int wrap(struct call *call, cl_device_id parent, cl_uint count, cl_device_id *devices)
{
    cl_uint done = 0;
    while (done < count &&
           device_wrap_sub_device(call, parent, devices[done], &devices[done]) == CL_SUCCESS)
        done++;
    if (done == count)
        return CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        if (i < done)
            release_handle(call, "device", devices[i], KIND_DEVICE);
        else if (devices[i])
            driver_release_device(DRIVER(parent), devices[i]);
    }
    return CL_OUT_OF_HOST_MEMORY;
}

static cl_int ask_driver(cl_device_id device, bool extension, const void *properties, cl_uint count,
                         cl_device_id *devices, cl_uint *count_ret)
{
    const struct dispatch *cl = &DRIVER(device)->cl;
    return extension
               ? cl->clCreateSubDevicesEXT(REAL(device), properties, count, devices, count_ret)
               : cl->clCreateSubDevices(REAL(device), properties, count, devices, count_ret);
}

static cl_int partition(struct call *call, cl_device_id in_device, bool extension,
                        const void *properties, cl_uint num_devices, cl_device_id *out_devices,
                        cl_uint *num_devices_ret)
{
    RESOLVE(DEVICE, in_device);
    const size_t width = extension ? sizeof(cl_ulong) : sizeof(cl_device_partition_property);
    TRY(check_scheme(call, in_device,
                     &(struct word_list){"properties", properties, width, CL_INVALID_VALUE}));
    CHECK_OPTIONAL_OUTPUT(num_devices_ret, 1, CL_INVALID_VALUE);
    cl_uint count = 0;
    TRY(ask_driver(in_device, extension, properties, 0, NULL, &count));
    if (!out_devices)
        return answer_listing(call, "out_devices", 0, NULL, num_devices_ret, NULL, count, 0);

    REQUIRE(count <= num_devices, OUTPUT_TOO_SMALL, CL_INVALID_VALUE,
            "out_devices has room for %u devices, but the partition makes %u", num_devices, count);
    TRY(check_pointer(call, "out_devices", out_devices, count * sizeof(cl_device_id), OS_WRITE,
                      CL_INVALID_VALUE));
    cl_device_id *made = call_alloc(call, count, sizeof(cl_device_id));
    if (!made)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(ask_driver(in_device, extension, properties, count, made, NULL));
    TRY(wrap(call, in_device, count, made));
    return answer_listing(call, "out_devices", num_devices, out_devices, num_devices_ret, made,
                          count, sizeof(cl_device_id));
}

cl_int guard_clCreateSubDevices(struct call *call, cl_device_id in_device,
                                const cl_device_partition_property *properties, cl_uint num_devices,
                                cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    return partition(call, in_device, false, properties, num_devices, out_devices, num_devices_ret);
}

cl_int guard_clCreateSubDevicesEXT(struct call *call, cl_device_id in_device,
                                   const cl_device_partition_property_ext *properties,
                                   cl_uint num_entries, cl_device_id *out_devices,
                                   cl_uint *num_devices)
{
    return partition(call, in_device, true, properties, num_entries, out_devices, num_devices);
}
