/* The platform and its devices. */
#include "fake/internal.h"

struct _cl_platform_id the_platform;
struct _cl_device_id root_devices[MOST_DEVICES];
static char name[32], suffix[16], version[64], extensions[2 * MOST_WORDS];

static const struct identity {
    const char *suffix, *name_ending, *product;
} identities[] = {
    [PROFILE_NONE] = {NULL, "", "fake"},
    [PROFILE_NVIDIA] = {"NV", "", "CUDA 13.0"},
    [PROFILE_AMD] = {"AMD", "", "AMD-APP (3649.0)"},
    [PROFILE_INTEL_GPU] = {"INTEL", " Graphics", ""},
    [PROFILE_INTEL_CPU] = {"INTEL", "", "LINUX"},
    [PROFILE_POCL_3] = {"POCL", "", "PoCL 3.1"},
    [PROFILE_POCL_7] = {"POCL", "", "PoCL 7.1"},
    [PROFILE_RUSTICL] = {"MESA", " rusticl", ""},
    [PROFILE_OCLGRIND] = {"oclg", "", "(Oclgrind 21.10)"},
};

void platform_start(const void *dispatch)
{
    the_platform.object.dispatch = dispatch;
    the_platform.object.kind = A_PLATFORM;
    for (unsigned i = 0; i < script.device_count; i++) {
        root_devices[i].object.dispatch = dispatch;
        root_devices[i].object.kind = A_DEVICE;
        root_devices[i].type = script.devices[i];
        root_devices[i].index = i;
        root_devices[i].units = UNITS;
    }
    const struct identity *identity = &identities[script.profile];
    snprintf(name, sizeof name, "Fake %s%s", vendor_letter, identity->name_ending);
    if (identity->suffix)
        snprintf(suffix, sizeof suffix, "%s", identity->suffix);
    else
        snprintf(suffix, sizeof suffix, "FAKE%s", vendor_letter);
    snprintf(version, sizeof version, "OpenCL %u.%u %s", script.version / 10, script.version % 10,
             identity->product);
    snprintf(extensions, sizeof extensions, "cl_khr_icd%s%s", script.extensions[0] ? " " : "",
             script.extensions);
}

/* AMD's driver reports only its preferred size as CL_DEVICE_MAX_WORK_GROUP_SIZE. */
size_t get_max_group_size(void)
{
    return script.profile == PROFILE_AMD ? 4 * MOST_GROUP : MOST_GROUP;
}

cl_uint devices_of_type(cl_device_type type, cl_device_id found[MOST_DEVICES])
{
    cl_uint count = 0;
    for (unsigned i = 0; i < MOST_DEVICES && root_devices[i].type; i++)
        if ((root_devices[i].type & type) || (i == 0 && (type & CL_DEVICE_TYPE_DEFAULT)))
            found[count++] = &root_devices[i];
    return count;
}

static cl_version numeric_version(void)
{
    return CL_MAKE_VERSION(script.version / 10, script.version % 10, 0);
}

static cl_int answer_versioned_extensions(struct query query)
{
    cl_name_version list[64] = {};
    size_t count = 0;
    int used = 0;
    for (const char *rest = extensions;
         count < COUNT(list) && sscanf(rest, "%63s%n", list[count].name, &used) == 1; rest += used)
        list[count++].version = script.early ? CL_MAKE_VERSION(0, 9, 0) : CL_MAKE_VERSION(1, 0, 0);
    return script.version < 30 ? CL_INVALID_VALUE : answer(query, list, count * sizeof *list);
}

BEHAVIOUR(clGetPlatformInfo)
{
    switch (a->param_name) {
    case CL_PLATFORM_PROFILE:
        return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return ANSWER_TEXT(version);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return ANSWER_TEXT(name);
    case CL_PLATFORM_EXTENSIONS:
        return ANSWER_TEXT(extensions);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer_versioned_extensions(QUERY);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return ANSWER_TEXT(suffix);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return script.version < 21 ? CL_INVALID_VALUE : ANSWER(cl_ulong, has_feature("timers"));
    case CL_PLATFORM_NUMERIC_VERSION:
        return script.version < 30 ? CL_INVALID_VALUE : ANSWER(cl_version, numeric_version());
    default:
        return CL_INVALID_VALUE;
    }
}

BEHAVIOUR(clGetExtensionFunctionAddress)
{
    a->made = extension_address(a->func_name);
    return CL_SUCCESS;
}

BEHAVIOUR(clGetExtensionFunctionAddressForPlatform)
{
    a->made = extension_address(a->func_name);
    return CL_SUCCESS;
}

cl_int list_devices(cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *total)
{
    cl_device_id found[MOST_DEVICES];
    cl_uint count = devices_of_type(type, found);
    VALIDATE(devices ? room > 0 : total != NULL, CL_INVALID_VALUE);
    for (cl_uint i = 0; devices && i < count && i < room; i++)
        devices[i] = found[i];
    if (total)
        *total = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

BEHAVIOUR(clGetDeviceIDs)
{
    return list_devices(a->device_type, a->num_entries, a->devices, a->num_devices);
}

#define NUMBER(query, type, since, feature, value) {query, since, sizeof(type), feature, value}
static const struct {
    cl_device_info name;
    unsigned since;
    size_t size;
    const char *feature; /* without which the answer is 0 */
    cl_ulong value;
} numbers[] = {
    NUMBER(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, 10, NULL, MOST_GROUP),
    NUMBER(CL_DEVICE_VENDOR_ID, cl_uint, 10, NULL, 0xFA4E),
    NUMBER(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint, 10, NULL, 3),
    NUMBER(CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint, 10, NULL, 1000),
    NUMBER(CL_DEVICE_ADDRESS_BITS, cl_uint, 10, NULL, 8 * sizeof(void *)),
    NUMBER(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, 10, NULL, MOST_ALLOCATION),
    NUMBER(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, 10, NULL, 4ULL * MOST_ALLOCATION),
    NUMBER(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, 10, NULL, 65536),
    NUMBER(CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint, 10, NULL, 8),
    NUMBER(CL_DEVICE_MAX_PARAMETER_SIZE, size_t, 10, NULL, 1024),
    NUMBER(CL_DEVICE_LOCAL_MEM_TYPE, cl_uint, 10, NULL, CL_LOCAL),
    NUMBER(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, 10, NULL, LOCAL_MEMORY),
    NUMBER(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 10, NULL, 8ULL * BASE_ALIGNMENT),
    NUMBER(CL_DEVICE_ENDIAN_LITTLE, cl_bool, 10, NULL, CL_TRUE),
    NUMBER(CL_DEVICE_AVAILABLE, cl_bool, 10, NULL, CL_TRUE),
    NUMBER(CL_DEVICE_COMPILER_AVAILABLE, cl_bool, 10, "compiler", CL_TRUE),
    NUMBER(CL_DEVICE_LINKER_AVAILABLE, cl_bool, 12, "compiler", CL_TRUE),
    NUMBER(CL_DEVICE_EXECUTION_CAPABILITIES, cl_bitfield, 10, NULL,
           CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
    NUMBER(CL_DEVICE_QUEUE_PROPERTIES, cl_bitfield, 10, NULL,
           CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    NUMBER(CL_DEVICE_IMAGE_SUPPORT, cl_bool, 10, "images", CL_TRUE),
    NUMBER(CL_DEVICE_MAX_READ_IMAGE_ARGS, cl_uint, 10, "images", 128),
    NUMBER(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, cl_uint, 10, "images", 64),
    NUMBER(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, cl_uint, 20, "images", 64),
    NUMBER(CL_DEVICE_MAX_SAMPLERS, cl_uint, 10, "images", 16),
    NUMBER(CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t, 10, "images", MOST_IMAGE_2D),
    NUMBER(CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t, 10, "images", MOST_IMAGE_2D),
    NUMBER(CL_DEVICE_IMAGE3D_MAX_WIDTH, size_t, 10, "images", MOST_IMAGE_3D),
    NUMBER(CL_DEVICE_IMAGE3D_MAX_HEIGHT, size_t, 10, "images", MOST_IMAGE_3D),
    NUMBER(CL_DEVICE_IMAGE3D_MAX_DEPTH, size_t, 10, "images", MOST_IMAGE_3D),
    NUMBER(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_t, 12, "images", 65536),
    NUMBER(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, size_t, 12, "images", MOST_IMAGE_3D),
    NUMBER(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, cl_uint, 20, "images", 1),
    NUMBER(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint, 20, "images", 1),
    NUMBER(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint, 12, "partitions", UNITS),
    NUMBER(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_bitfield, 12, NULL, 0),
    NUMBER(CL_DEVICE_SVM_CAPABILITIES, cl_bitfield, 20, "svm",
           CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
               CL_DEVICE_SVM_ATOMICS),
    NUMBER(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl_bitfield, 20, "device_queues",
           CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    NUMBER(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint, 20, "device_queues", 16384),
    NUMBER(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint, 20, "device_queues", 262144),
    NUMBER(CL_DEVICE_MAX_ON_DEVICE_QUEUES, cl_uint, 20, "device_queues", 4),
    NUMBER(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, cl_bitfield, 30, "device_queues",
           CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT),
    NUMBER(CL_DEVICE_MAX_PIPE_ARGS, cl_uint, 20, "pipes", 16),
    NUMBER(CL_DEVICE_PIPE_MAX_PACKET_SIZE, cl_uint, 20, "pipes", 1024),
    NUMBER(CL_DEVICE_PIPE_SUPPORT, cl_bool, 30, "pipes", CL_TRUE),
    NUMBER(CL_DEVICE_MAX_NUM_SUB_GROUPS, cl_uint, 21, "sub_groups", 8),
    NUMBER(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, cl_bool, 30, "non_uniform", CL_TRUE),
    NUMBER(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, size_t, 20, NULL, 65536),
};

static cl_int answer_number(const struct args_clGetDeviceInfo *a)
{
    for (size_t i = 0; i < COUNT(numbers); i++) {
        if (numbers[i].name != a->param_name || numbers[i].since > script.version)
            continue;
        cl_ulong value =
            !numbers[i].feature || has_feature(numbers[i].feature) ? numbers[i].value : 0;
        for (size_t o = 0; o < script.override_count; o++)
            if (script.overrides[o].name == a->param_name)
                value = script.overrides[o].value;
        return numbers[i].size == sizeof value ? ANSWER(cl_ulong, value)
                                               : ANSWER(cl_uint, (cl_uint)value);
    }
    return CL_INVALID_VALUE;
}

static cl_int answer_since_1_2(const struct args_clGetDeviceInfo *a)
{
    const struct object *device = &a->device->object;
    switch (a->param_name) {
    case CL_DEVICE_PARENT_DEVICE:
        return ANSWER(void *, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return ANSWER(cl_uint, device->parent ? device->references : 1);
    case CL_DEVICE_PARTITION_TYPE:
        return answer(QUERY, device->properties, device->properties_size);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return has_feature("partitions")
                   ? ANSWER(intptr_t, CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS)
                   : ANSWER(intptr_t, 0);
    case CL_DEVICE_BUILT_IN_KERNELS:
        return ANSWER_TEXT("built_in");
    case CL_DEVICE_IL_VERSION:
        return ANSWER_TEXT(has_feature("il") ? "SPIR-V_1.0" : "");
    case CL_DEVICE_NUMERIC_VERSION:
        return script.version < 30 ? CL_INVALID_VALUE : ANSWER(cl_version, numeric_version());
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_versioned_extensions(QUERY);
    default:
        return answer_number(a);
    }
}

BEHAVIOUR(clGetDeviceInfo)
{
    enum { MAX_WORK_GROUP_SIZE_AMD = 0x4031, MAX_SEMAPHORE_SIZE_AMD = 0xF051 };
    if (script.profile == PROFILE_AMD && a->param_name == MAX_WORK_GROUP_SIZE_AMD)
        return ANSWER(size_t, get_max_group_size());
    if (script.profile == PROFILE_AMD && a->param_name == MAX_SEMAPHORE_SIZE_AMD)
        return ANSWER(cl_uint, 4);
    char text[64];
    switch (a->param_name) {
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, a->device->type);
    case CL_DEVICE_PLATFORM:
        return ANSWER(void *, &the_platform);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, a->device->units);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(size_t, get_max_group_size(), get_max_group_size(), 64);
    case CL_DEVICE_NAME:
        snprintf(text, sizeof text, "%s device %u", name, a->device->index);
        return ANSWER_TEXT(*script.device_name ? script.device_name : text);
    case CL_DEVICE_VENDOR:
        return ANSWER_TEXT(name);
    case CL_DEVICE_VERSION:
        return ANSWER_TEXT(version);
    case CL_DRIVER_VERSION:
        return ANSWER_TEXT("1.0");
    case CL_DEVICE_OPENCL_C_VERSION:
        return ANSWER_TEXT("OpenCL C 1.2 fake");
    case CL_DEVICE_PROFILE:
        return ANSWER_TEXT("FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT(extensions);
    default:
        return script.version < 12 ? answer_number(a) : answer_since_1_2(a);
    }
}

static cl_int partition(cl_device_id parent, const unsigned *units, cl_uint count, cl_uint room,
                        cl_device_id *devices, cl_uint *total)
{
    if (!has_feature("partitions") || (devices && room < count))
        return CL_INVALID_VALUE;
    if (count == 0)
        return CL_DEVICE_PARTITION_FAILED;
    for (cl_uint i = 0; devices && i < count; i++) {
        if (parent->tiles[i]) {
            devices[i] = object_retain(parent->tiles[i]);
            continue;
        }
        devices[i] = object_new(A_DEVICE, sizeof **devices, parent);
        if (script.profile == PROFILE_INTEL_GPU)
            parent->tiles[i] = object_retain(devices[i]);
        devices[i]->type = parent->type;
        devices[i]->index = parent->index;
        devices[i]->units = units[i];
    }
    if (total)
        *total = count;
    return CL_SUCCESS;
}

BEHAVIOUR(clCreateSubDevices)
{
    const intptr_t *list = a->properties;
    unsigned units[UNITS];
    cl_uint count = 0;
    REQUIRE(list != NULL, CL_INVALID_VALUE);
    if (list[0] == CL_DEVICE_PARTITION_EQUALLY && list[1] > 0)
        while (count < a->in_device->units / (uintptr_t)list[1])
            units[count++] = (unsigned)list[1];
    else if (list[0] == CL_DEVICE_PARTITION_BY_COUNTS)
        for (; count < UNITS && list[count + 1]; count++)
            units[count] = (unsigned)list[count + 1];
    else
        return CL_INVALID_VALUE;
    TRY(partition(a->in_device, units, count, a->num_devices, a->out_devices, a->num_devices_ret));
    size_t size = (list[0] == CL_DEVICE_PARTITION_EQUALLY ? 3 : count + 3) * sizeof *list;
    for (cl_uint i = 0; a->out_devices && i < count; i++) {
        free(a->out_devices[i]->object.properties);
        a->out_devices[i]->object.properties = duplicate(list, size);
        a->out_devices[i]->object.properties_size = size;
    }
    return CL_SUCCESS;
}

BEHAVIOUR(clCreateSubDevicesEXT)
{
    REQUIRE(a->properties != NULL, CL_INVALID_VALUE);
    touch(a->properties, sizeof *a->properties);
    return partition(a->in_device, (const unsigned[]){1, 1}, 2, a->num_entries, a->out_devices,
                     a->num_devices);
}

BEHAVIOUR(clGetDeviceAndHostTimer)
{
    *a->device_timestamp = 1000;
    *a->host_timestamp = 2000;
    return CL_SUCCESS;
}

BEHAVIOUR(clGetHostTimer)
{
    *a->host_timestamp = 2000;
    return CL_SUCCESS;
}
