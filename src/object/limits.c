#include "object/limits.h"

#include "driver/quirks.h"

#include <stdlib.h>

enum {
    DEVICE_MAX_WORK_GROUP_SIZE_AMD = 0x4031,
    DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL = 0x4194
};

static const struct {
    cl_device_info name;
    unsigned since;
} queries[LIMIT_COUNT] = {
    [LIMIT_ALLOCATION] = {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 10},
    [LIMIT_GLOBAL_MEMORY] = {CL_DEVICE_GLOBAL_MEM_SIZE, 10},
    [LIMIT_LOCAL_MEMORY] = {CL_DEVICE_LOCAL_MEM_SIZE, 10},
    [LIMIT_COMPUTE_UNITS] = {CL_DEVICE_MAX_COMPUTE_UNITS, 10},
    [LIMIT_GROUP_SIZE] = {CL_DEVICE_MAX_WORK_GROUP_SIZE, 10},
    [LIMIT_DIMENSIONS] = {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 10},
    [LIMIT_IMAGE2D_WIDTH] = {CL_DEVICE_IMAGE2D_MAX_WIDTH, 10},
    [LIMIT_IMAGE2D_HEIGHT] = {CL_DEVICE_IMAGE2D_MAX_HEIGHT, 10},
    [LIMIT_IMAGE3D_WIDTH] = {CL_DEVICE_IMAGE3D_MAX_WIDTH, 10},
    [LIMIT_IMAGE3D_HEIGHT] = {CL_DEVICE_IMAGE3D_MAX_HEIGHT, 10},
    [LIMIT_IMAGE3D_DEPTH] = {CL_DEVICE_IMAGE3D_MAX_DEPTH, 10},
    [LIMIT_IMAGE_BUFFER] = {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 12},
    [LIMIT_IMAGE_ARRAY] = {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 12},
    [LIMIT_PIPE_PACKET] = {CL_DEVICE_PIPE_MAX_PACKET_SIZE, 20},
};

/* A feature is present if the answer has a bit of the mask. Before `since` the query does not
 * exist, and the feature is present from `required` on. */
static const struct {
    enum feature feature;
    cl_device_info name;
    uint64_t mask;
    unsigned since, required;
} features[] = {
    {FEATURE_IMAGES, CL_DEVICE_IMAGE_SUPPORT, UINT64_MAX, 10, 10},
    {FEATURE_NATIVE_KERNELS, CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL, 10, 10},
    {FEATURE_SVM, CL_DEVICE_SVM_CAPABILITIES, UINT64_MAX, 20, 20},
    {FEATURE_SYSTEM_SVM, CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, 20, 20},
    {FEATURE_PIPES, CL_DEVICE_PIPE_SUPPORT, UINT64_MAX, 30, 20},
    {FEATURE_NON_UNIFORM_GROUPS, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, UINT64_MAX, 30, 20},
    {FEATURE_DEVICE_QUEUES, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, UINT64_MAX, 30, 20},
};

static const struct {
    enum feature feature;
    const char *name;
} extension_features[] = {
    {FEATURE_NON_UNIFORM_GROUPS, "cl_arm_non_uniform_work_group_size"},
    {FEATURE_MIPMAPS, "cl_khr_mipmap_image"},
    {FEATURE_IMAGES_FROM_BUFFERS, "cl_ext_image_from_buffer"},
};

static void read_features(const struct driver *driver, cl_device_id real, struct limits *limits)
{
    for (size_t i = 0; i < COUNT(features); i++) {
        const bool present =
            driver->version < features[i].since
                ? driver->version >= features[i].required
                : (driver_device_number(driver, real, features[i].name, UINT64_MAX) &
                   features[i].mask) != 0;
        limits->features |= present ? features[i].feature : 0U;
    }
    char *extensions = driver_device_text(driver, real, CL_DEVICE_EXTENSIONS);
    for (size_t i = 0; i < COUNT(extension_features); i++)
        if (!extensions || list_has_word(extensions, extension_features[i].name))
            limits->features |= extension_features[i].feature;
    if (extensions && list_has_word(extensions, "cl_intel_unified_shared_memory") &&
        driver_device_number(driver, real, DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, 0))
        limits->features |= FEATURE_SYSTEM_SVM;
    free(extensions);

    char *languages =
        driver->version >= 30 ? driver_device_text(driver, real, CL_DEVICE_IL_VERSION) : NULL;
    limits->features |= !languages || *languages ? FEATURE_IL : 0U;
    free(languages);
    cl_ulong resolution = 1;
    if (driver->version >= 30)
        driver->cl.clGetPlatformInfo(driver->platform, CL_PLATFORM_HOST_TIMER_RESOLUTION,
                                     sizeof resolution, &resolution, NULL);
    limits->features |= resolution ? FEATURE_TIMERS : 0U;
}

void limits_read(const struct driver *driver, cl_device_id real, struct limits *limits)
{
    char *version = driver_device_text(driver, real, CL_DEVICE_VERSION);
    *limits = (struct limits){.version = version ? version_parse(version) : 0};
    free(version);
    if (!limits->version)
        limits->version = driver->version;
    read_features(driver, real, limits);

    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        const uint64_t most = driver->version >= queries[i].since
                                  ? driver_device_number(driver, real, queries[i].name, 0)
                                  : 0;
        limits->most[i] = most ? most : UINT64_MAX;
    }
    if (limits->most[LIMIT_DIMENSIONS] > MAX_DIMENSIONS)
        limits->most[LIMIT_DIMENSIONS] = MAX_DIMENSIONS;
    driver->cl.clGetDeviceInfo(real, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof limits->group_extent,
                               limits->group_extent, NULL);
    for (size_t i = 0; i < MAX_DIMENSIONS; i++)
        if (!limits->group_extent[i])
            limits->group_extent[i] = SIZE_MAX;

    const uint64_t bits = driver_device_number(driver, real, CL_DEVICE_ADDRESS_BITS, 64);
    limits->size_max = bits == 32 ? UINT32_MAX : SIZE_MAX;
    const uint64_t alignment = driver_device_number(driver, real, CL_DEVICE_MEM_BASE_ADDR_ALIGN, 8);
    limits->alignment = alignment >= 8 ? (size_t)(alignment / 8) : 1;

    if (driver_has_quirk(driver, QUIRK_ALIGNS_SUB_BUFFERS_TO_4_BYTES))
        limits->alignment = 4;
    if (driver_has_quirk(driver, QUIRK_REPORTS_PREFERRED_GROUP_SIZE))
        limits->most[LIMIT_GROUP_SIZE] =
            driver_device_number(driver, real, DEVICE_MAX_WORK_GROUP_SIZE_AMD, UINT64_MAX);
}

void limits_merge(struct limits *all, const struct limits *one)
{
    if (one->version > all->version)
        all->version = one->version;
    all->features |= one->features;
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        if (one->most[i] > all->most[i])
            all->most[i] = one->most[i];
    if (!all->alignment || one->alignment < all->alignment)
        all->alignment = one->alignment;
}
