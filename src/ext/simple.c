#include "ext/simple.h"

#include "api/platform.h"
#include "api/pointer.h"
#include "api/properties.h"
#include "api/start.h"
#include "driver/choice.h"
#include "ext/objects.h"

#include <string.h>

/* Far more than any of these functions has to say. */
enum { MOST_DEVICES = 1024, MOST_BYTES = 4096 };

/* A parameter's role has one of these in its low byte. Above it is the kind of a handle, or the
 * size of an item. */
enum {
    AS_IT_IS = 1,
    LENGTH,
    BLOCKING,
    HANDLE,
    HANDLES,
    WAIT_LIST,
    DEVICE_LISTING,
    STRING,
    PROPERTIES,
    IMAGE_DESC,
    HOST_INPUT,
    HOST_OUTPUT,
    ANSWER,
    INPUT,
    OUTPUT,
};

static enum kind kind_in(const char *type)
{
    for (enum kind kind = KIND_PLATFORM; kind < KIND_COUNT; kind++)
        if (list_has_word(type, kind_type(kind)))
            return kind;
    return KIND_NONE;
}

static unsigned item_size(const char *type)
{
    if (strstr(type, "**") || list_has_word(type, "size_t"))
        return sizeof(void *);
    return list_has_word(type, "cl_ulong") || list_has_word(type, "cl_image_format") ? 8 : 4;
}

static unsigned role_of_pointer(const char *type, const char *name)
{
    const bool input = list_has_word(type, "const");
    const enum kind kind = kind_in(type);
    if (kind == KIND_EVENT)
        return input ? WAIT_LIST : AS_IT_IS;
    if (kind != KIND_NONE)
        return input ? HANDLES | (unsigned)kind << 8 : DEVICE_LISTING;
    if (list_has_word(type, "char"))
        return STRING;
    if (list_has_word(type, "intptr_t") || strstr(type, "_properties_khr"))
        return PROPERTIES | sizeof(intptr_t) << 8;
    if (list_has_word(type, "cl_properties"))
        return PROPERTIES | sizeof(cl_properties) << 8;
    if (list_has_word(type, "cl_image_desc"))
        return IMAGE_DESC;
    if (strcmp(name, "ptr") == 0)
        return input ? HOST_INPUT : HOST_OUTPUT;
    if (list_has_word("param_value handle_ptr", name))
        return ANSWER;
    if (list_has_word(type, "void") && !strstr(type, "**"))
        return AS_IT_IS;
    return (input ? INPUT : OUTPUT) | item_size(type) << 8;
}

static unsigned role_of(struct simple_parameter *parameter)
{
    unsigned role = atomic_load_explicit(&parameter->role, memory_order_relaxed);
    if (role)
        return role;
    if (strchr(parameter->type, '*'))
        role = role_of_pointer(parameter->type, parameter->name);
    else if (kind_in(parameter->type) != KIND_NONE)
        role = HANDLE | (unsigned)kind_in(parameter->type) << 8;
    else if (strncmp(parameter->name, "num_", 4) == 0 || strcmp(parameter->name, "work_dim") == 0)
        role = LENGTH;
    else if (strncmp(parameter->name, "blocking", 8) == 0)
        role = BLOCKING;
    else
        role = AS_IT_IS;
    atomic_store_explicit(&parameter->role, role, memory_order_relaxed);
    return role;
}

static void *pointer_at(const struct simple *simple, size_t index)
{
    return slot_get(simple->places[index], 0);
}

static void replace(const struct simple *simple, size_t index, const void *pointer)
{
    memcpy(simple->places[index], &pointer, sizeof pointer);
}

static cl_uint length_at(const struct simple *simple, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (role_of(&simple->parameters[i]) == LENGTH)
            return *(const cl_uint *)simple->places[i];
    if (index + 1 < simple->count && role_of(&simple->parameters[index + 1]) == LENGTH)
        return *(const cl_uint *)simple->places[index + 1];
    return 1;
}

static size_t size_of_transfer(const struct simple *simple)
{
    size_t index = 0;
    while (strcmp(simple->parameters[index].name, "size") != 0)
        index++;
    return *(const size_t *)simple->places[index];
}

/* Devices and their counters have no context that would tie them to the other handles. */
static cl_int check_platform(struct call *call, struct simple *simple, const char *name,
                             const struct object *object)
{
    if (!simple->first) {
        simple->first = object;
        simple->driver = object->driver;
    }
    REQUIRE(object->driver == simple->driver, HANDLE_OTHER_PLATFORM, kind_code(object->kind),
            "%s (%p) belongs to %s, but the call is for %s", name, (const void *)object,
            object->driver->name, simple->driver->name);
    return CL_SUCCESS;
}

static cl_int translate_handle(struct call *call, struct simple *simple, size_t index,
                               enum kind kind)
{
    const char *name = simple->parameters[index].name;
    void *handle = pointer_at(simple, index);
    if (kind == KIND_PLATFORM) {
        cl_platform_id platform = handle;
        TRY(resolve_platform(call, &platform));
        handle = platform;
    } else if (kind == KIND_DEVICE && simple->first) {
        if (!handle)
            return CL_SUCCESS;
        TRY(resolve_device(call, name, handle, NULL));
    } else if (kind == KIND_QUEUE) {
        TRY(resolve_host_queue(call, handle));
    } else if (!object_is(handle, kind) || ((const struct object *)handle)->context) {
        TRY(resolve_as(call, name, handle, kind, kind_code(kind)));
    }
    TRY(check_platform(call, simple, name, handle));
    replace(simple, index, REAL(handle));
    return CL_SUCCESS;
}

static cl_int translate_list(struct call *call, struct simple *simple, size_t index, enum kind kind)
{
    const char *name = simple->parameters[index].name;
    const void *handles = pointer_at(simple, index);
    const cl_uint length = length_at(simple, index);
    TRY(resolve_list(call, name, length, handles, kind, false, simple->places[index]));
    for (cl_uint i = 0; i < length; i++)
        TRY(check_platform(call, simple, name, slot_get(handles, i)));
    return CL_SUCCESS;
}

static cl_bool is_blocking(const struct simple *simple)
{
    for (size_t i = 0; i < simple->count; i++)
        if (role_of(&simple->parameters[i]) == BLOCKING)
            return *(const cl_bool *)simple->places[i];
    return CL_FALSE;
}

static cl_int translate_events(struct call *call, struct simple *simple, size_t index)
{
    struct command *command = &simple->command;
    TRY(command_begin(call, command, (cl_command_queue)simple->first, is_blocking(simple),
                      length_at(simple, index), pointer_at(simple, index),
                      pointer_at(simple, index + 1)));
    replace(simple, index, command->waits);
    replace(simple, index + 1, command->event);
    return CL_SUCCESS;
}

static cl_int translate_properties(struct call *call, struct simple *simple, size_t index,
                                   size_t width)
{
    const struct word_list list = {simple->parameters[index].name, pointer_at(simple, index), width,
                                   CL_INVALID_VALUE};
    struct properties properties;
    TRY(properties_read(call, list, (const cl_uint[]){0}, &properties));
    replace(simple, index, properties.real);
    return CL_SUCCESS;
}

static cl_int translate_image_desc(struct call *call, struct simple *simple, size_t index)
{
    const cl_image_desc *image_desc = pointer_at(simple, index);
    if (!image_desc)
        return CL_SUCCESS;
    CHECK_INPUT(image_desc, 1, CL_INVALID_IMAGE_DESCRIPTOR);
    if (!image_desc->mem_object)
        return CL_SUCCESS;
    TRY(resolve_as(call, "image_desc->mem_object", image_desc->mem_object, KIND_MEM,
                   CL_INVALID_IMAGE_DESCRIPTOR));
    cl_image_desc *real = call_alloc(call, 1, sizeof *real);
    if (!real)
        return CL_OUT_OF_HOST_MEMORY;
    *real = *image_desc;
    real->mem_object = REAL(image_desc->mem_object);
    replace(simple, index, real);
    return CL_SUCCESS;
}

static cl_int divert_listing(struct call *call, struct simple *simple, size_t index)
{
    cl_uint *capacity = simple->places[index - 1];
    simple->answer = SIMPLE_DEVICES;
    simple->query = (struct query){.size = *capacity, .value = pointer_at(simple, index)};
    simple->count_ret = pointer_at(simple, index + 1);
    TRY(check_listing(call, "devices", *capacity, simple->query.value, simple->count_ret));
    simple->space = call_alloc(call, MOST_DEVICES, sizeof(cl_device_id));
    *capacity = MOST_DEVICES;
    replace(simple, index, simple->space);
    replace(simple, index + 1, &simple->devices_found);
    return simple->space ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* The driver is asked only once, because some answers are handles that it opens for the caller. */
static cl_int divert_answer(struct call *call, struct simple *simple, size_t index)
{
    size_t *size = simple->places[index - 1];
    simple->query = (struct query){*(const cl_uint *)simple->places[index - 2], *size,
                                   pointer_at(simple, index), pointer_at(simple, index + 1)};
    TRY(query_check(call, &(struct query){.size_ret = simple->query.size_ret}, 0));
    if (!simple->query.value)
        return CL_SUCCESS;
    simple->answer = SIMPLE_BYTES;
    simple->space = call_alloc(call, MOST_BYTES, 1);
    simple->bytes_found = *size = *size < MOST_BYTES ? *size : MOST_BYTES;
    replace(simple, index, simple->space);
    replace(simple, index + 1, &simple->bytes_found);
    return simple->space ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int prepare(struct call *call, struct simple *simple, size_t index)
{
    const unsigned role = role_of(&simple->parameters[index]);
    const unsigned detail = role >> 8;
    if (role == AS_IT_IS || role == LENGTH || role == BLOCKING)
        return CL_SUCCESS;
    const char *name = simple->parameters[index].name;
    const void *pointer = pointer_at(simple, index);
    switch (role & 0xFF) {
    case HANDLE:
        return translate_handle(call, simple, index, (enum kind)detail);
    case HANDLES:
        return translate_list(call, simple, index, (enum kind)detail);
    case WAIT_LIST:
        return translate_events(call, simple, index);
    case DEVICE_LISTING:
        return divert_listing(call, simple, index);
    case STRING:
        return check_string(call, name, pointer, CL_INVALID_VALUE, NULL);
    case PROPERTIES:
        return translate_properties(call, simple, index, detail);
    case IMAGE_DESC:
        return translate_image_desc(call, simple, index);
    case HOST_INPUT:
    case HOST_OUTPUT:
        return check_host_memory(call, name, pointer, size_of_transfer(simple),
                                 role == HOST_INPUT ? OS_READ : OS_WRITE, CL_INVALID_VALUE);
    case ANSWER:
        return divert_answer(call, simple, index);
    case INPUT:
        return pointer ? check_pointer(call, name, pointer,
                                       array_size(length_at(simple, index), detail), OS_READ,
                                       CL_INVALID_VALUE)
                       : CL_SUCCESS;
    default:
        return pointer ? check_pointer(call, name, pointer, detail, OS_WRITE, CL_INVALID_VALUE)
                       : CL_SUCCESS;
    }
}

cl_int simple_begin(struct call *call, struct simple *simple)
{
    for (size_t i = 0; i < simple->count; i++)
        TRY(prepare(call, simple, i));
    for (cl_platform_id platform = simple->driver ? NULL : start_platforms(call);
         platform && !simple->driver; platform = platform->next)
        if (driver_lookup(DRIVER(platform), call->name))
            simple->driver = DRIVER(platform);
    if (!simple->driver)
        return STATUS_MISSING;
    const enum kind kind = strcmp(simple->result, "cl_int") ? kind_in(simple->result) : KIND_NONE;
    return kind == KIND_NONE ? CL_SUCCESS : foreign_begin(call, kind, simple->first);
}

static cl_int answer_devices(struct call *call, struct simple *simple, cl_int status)
{
    cl_uint count = simple->devices_found < MOST_DEVICES ? simple->devices_found : MOST_DEVICES;
    count = status ? 0 : driver_keep_visible(simple->driver, simple->space, count);
    if (simple->count_ret)
        *simple->count_ret = 0;
    TRY(status);
    if (simple->devices_found && !count)
        return CL_DEVICE_NOT_FOUND;
    TRY(adopt_devices(call, (cl_platform_id)simple->first, count, simple->space));
    return answer_listing(call, "devices", (cl_uint)simple->query.size, simple->query.value,
                          simple->count_ret, simple->space, count, sizeof(cl_device_id));
}

cl_int simple_end(struct call *call, struct simple *simple, cl_int status, void *made, void *out)
{
    if (simple->answer == SIMPLE_DEVICES)
        return answer_devices(call, simple, status);
    if (simple->answer == SIMPLE_BYTES && status == CL_SUCCESS)
        return query_answer(call, &simple->query, simple->space,
                            simple->bytes_found < MOST_BYTES ? simple->bytes_found : MOST_BYTES);
    return out ? foreign_end(call, made, status, out) : command_end(call, &simple->command, status);
}
