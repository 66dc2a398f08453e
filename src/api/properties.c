#include "api/properties.h"

#include "api/handle.h"
#include "api/pointer.h"
#include "spec/extensions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MEM_DEVICE_ID_INTEL = 0x4219, MEM_DEVICE_ID_INTEL_EARLY = 0x10011 };

static uint64_t word_at(const struct word_list *list, size_t index)
{
    const char *place = (const char *)list->start + index * list->width;
    uint32_t narrow = 0;
    uint64_t wide = 0;
    memcpy(list->width == sizeof wide ? (void *)&wide : (void *)&narrow, place, list->width);
    return wide | narrow;
}

cl_int word_list_read(struct call *call, const struct word_list *list, size_t index, uint64_t *word)
{
    REQUIRE(index < PROPERTY_LIMIT, PROPERTY_UNTERMINATED, list->code,
            "%s has no final 0 in its first %d entries", list->name, PROPERTY_LIMIT);
    if (index == 0)
        TRY(check_pointer(call, list->name, list->start, list->width, OS_READ, list->code));
    const char *place = (const char *)list->start + index * list->width;
    if (index && (((uintptr_t)place + list->width - 1) & PAGE_MASK) < list->width)
        REQUIRE(pointer_allows(place, list->width, OS_READ), POINTER_UNUSABLE, list->code,
                "%s (%p) has no final 0 in the %zu entries that can be read", list->name,
                list->start, index);
    *word = word_at(list, index);
    return CL_SUCCESS;
}

static bool has_devices(uint64_t name)
{
    return name == CL_MEM_DEVICE_HANDLE_LIST_KHR || name == CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR ||
           name == MEM_DEVICE_ID_INTEL || name == MEM_DEVICE_ID_INTEL_EARLY ||
           name == SVM_ALLOC_ASSOCIATED_DEVICE_HANDLE;
}

/* Such a name is followed by any number of values, and a 0 of their own. */
static bool has_list(uint64_t name)
{
    return name == CL_MEM_DEVICE_HANDLE_LIST_KHR || name == CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR ||
           name == CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR;
}

/* The index of the name after this one, in a part of the list that has been checked. */
static size_t next_name(const struct word_list *list, size_t index)
{
    if (!has_list(word_at(list, index++)))
        return index + 1;
    while (word_at(list, index++))
        ;
    return index;
}

static cl_int check_name(struct call *call, const struct word_list *list, size_t index,
                         const cl_uint *core)
{
    const uint64_t name = word_at(list, index);
    while (*core && *core != name)
        core++;
    CHECK_WARNING(*core || enum_is_extension(name), PROPERTY_UNKNOWN, list->code,
                  "%s[%zu] is 0x%" PRIx64 ", which is not a property of this call", list->name,
                  index, name);
    for (size_t i = 0; i < index; i = next_name(list, i))
        CHECK_WARNING(word_at(list, i) != name, PROPERTY_REPEATED, list->code,
                      "%s[%zu] and %s[%zu] are both 0x%" PRIx64, list->name, i, list->name, index,
                      name);
    return CL_SUCCESS;
}

static cl_int translate_devices(struct call *call, struct properties *properties)
{
    const struct word_list *list = &properties->list;
    uint64_t *real = call_alloc(call, properties->length, sizeof *real);
    if (!real)
        return CL_OUT_OF_HOST_MEMORY;
    properties->real = memcpy(real, list->start, properties->length * sizeof *real);
    for (size_t i = 0; real[i]; i = next_name(list, i)) {
        for (size_t j = i + 1; has_devices(real[i]) && j < next_name(list, i) && real[j]; j++) {
            cl_device_id device = (cl_device_id)(uintptr_t)real[j];
            TRY(resolve_device(call, call_format(call, "%s[%zu]", list->name, j), device, NULL));
            real[j] = (uintptr_t)REAL(device);
        }
    }
    return CL_SUCCESS;
}

cl_int properties_read(struct call *call, struct word_list list, const cl_uint *core,
                       struct properties *properties)
{
    *properties = (struct properties){.list = list, .real = list.start};
    if (!list.start)
        return CL_SUCCESS;
    bool devices = false;
    for (;;) {
        uint64_t name = 0;
        TRY(word_list_read(call, &list, properties->length++, &name));
        if (!name)
            break;
        TRY(check_name(call, &list, properties->length - 1, core));
        properties->extended |= enum_is_extension(name);
        devices |= has_devices(name);
        uint64_t value = 0;
        do
            TRY(word_list_read(call, &list, properties->length++, &value));
        while (value && has_list(name));
    }
    return devices && call->context && list.width == sizeof(uint64_t)
               ? translate_devices(call, properties)
               : CL_SUCCESS;
}

uint64_t properties_get(const struct properties *properties, uint64_t name, uint64_t otherwise)
{
    const struct word_list *list = &properties->list;
    for (size_t i = 0; i + 1 < properties->length; i = next_name(list, i))
        if (word_at(list, i) == name)
            return word_at(list, i + 1);
    return otherwise;
}

uint64_t properties_get_flags(const struct properties *properties, uint64_t name)
{
    const struct word_list *list = &properties->list;
    uint64_t flags = 0;
    for (size_t i = 0; i + 1 < properties->length; i = next_name(list, i))
        if (word_at(list, i) == name)
            flags |= word_at(list, i + 1);
    return flags;
}

cl_int properties_keep(const struct properties *properties, struct property_copy **copy)
{
    const size_t size = properties->length * properties->list.width;
    if (!size)
        return CL_SUCCESS;
    *copy = malloc(sizeof **copy + size);
    if (!*copy)
        return CL_OUT_OF_HOST_MEMORY;
    (*copy)->size = size;
    memcpy((*copy)->bytes, properties->list.start, size);
    return CL_SUCCESS;
}
