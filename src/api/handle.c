#include "api/handle.h"

#include "api/pointer.h"
#include "report/site.h"

#include <string.h>

static bool was_object(const void *handle)
{
    return object_is_slot(handle) && ((const struct object *)handle)->kind != KIND_NONE;
}

static bool is_alive(const void *handle)
{
    return object_is_slot(handle) && (uint8_t)object_tag(handle) != KIND_NONE;
}

const char *describe(struct call *call, const void *handle)
{
    if (!was_object(handle))
        return handle ? "not an OpenCL object" : "NULL";
    struct text text = {};
    object_describe(handle, &text);
    const char *words =
        call_format(call, "%s%s", text_string(&text), is_alive(handle) ? "" : " that was released");
    text_free(&text);
    return words;
}

/* The address may be of freed memory, which a memory checker would blame us for reading. */
static UNCHECKED bool peek(const void *address, const void **word)
{
    if ((uintptr_t)address % sizeof(void *) || !os_memory_allows(address, sizeof(void *), OS_READ))
        return false;
    *word = *(const void *const volatile *)address;
    return true;
}

void hint_at_handle(struct call *call, const void *handle)
{
    if (was_object(handle)) {
        const void *site = ((struct object *)handle)->site;
        if (!site || object_references(handle) || !site_is_program(site))
            return;
        char text[SITE_TEXT_SIZE];
        os_describe_code(site, text, sizeof text);
        call_hint(call, "it was released at %s", text);
        return;
    }
    const void *inner = NULL;
    if (peek(handle, &inner) && was_object(inner))
        call_hint(call, "it is the address of a handle (%s): pass the handle itself",
                  describe(call, inner));
}

void refuse_handle(struct call *call, const char *name, const void *handle, enum kind kind)
{
    const struct object *object = handle;
    if (!handle)
        call_refuse(call, RULE_HANDLE_NULL, "%s is NULL, where %s belongs", name, kind_noun(kind));
    else if (!was_object(handle))
        call_refuse(call, RULE_HANDLE_INVALID, "%s (%p) is not %s, nor any other OpenCL object",
                    name, handle, kind_noun(kind));
    else if (object->kind != kind)
        call_refuse(call, RULE_HANDLE_WRONG_KIND, "%s (%p) is %s, where %s belongs", name, handle,
                    describe(call, handle), kind_noun(kind));
    else
        call_refuse(call, RULE_HANDLE_RELEASED, "%s (%p) is %s", name, handle,
                    describe(call, handle));
    hint_at_handle(call, handle);
    /* So that its context hears of it. */
    if (!call->context && was_object(handle) && object_is(object->context, KIND_CONTEXT))
        call->context = object->context;
}

void refuse_context(struct call *call, const char *name, const void *handle)
{
    const struct object *object = handle;
    call_refuse(call, RULE_HANDLE_OTHER_CONTEXT,
                "%s (%p) is %s of context %p, but the call is in context %p", name, handle,
                describe(call, handle), (void *)object->context, (void *)call->context);
    if (object->driver != DRIVER(call->context))
        call_hint(call, "the first belongs to %s, and the second to %s", object->driver->name,
                  DRIVER(call->context)->name);
}

cl_int translate_handles(struct call *call, const char *name, cl_uint count, const void *handles,
                         enum kind kind, cl_int code, void *real)
{
    for (cl_uint i = 0; i < count; i++) {
        const struct object *object = NULL;
        memcpy(&object, (const char *)handles + i * sizeof(void *), sizeof(void *));
        if (UNLIKELY(!object_is(object, kind) ||
                     (call->context && object->context && object->context != call->context)))
            return resolve_as(call, call_format(call, "%s[%u]", name, i), object, kind, code);
        if (!call->context)
            call->context = object->context;
        memcpy((char *)real + i * sizeof(void *), &object->real, sizeof(void *));
    }
    return CL_SUCCESS;
}

cl_int resolve_list(struct call *call, const char *name, cl_uint count, const void *handles,
                    enum kind kind, bool required, void *real)
{
    TRY(check_list(call, name, count, handles, sizeof(void *), required, CL_INVALID_VALUE));
    /* A list with a count of 0 stays a list, so that the driver sees the same mistake. */
    void *array = handles ? call_alloc(call, count ? count : 1, sizeof(void *)) : NULL;
    if (handles && !array)
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(real, &array, sizeof array);
    return translate_handles(call, name, count, handles, kind, kind_code(kind), array);
}

cl_int resolve_device(struct call *call, const char *name, cl_device_id device,
                      const struct device_list *among)
{
    TRY(resolve_as(call, name, device, KIND_DEVICE, CL_INVALID_DEVICE));
    REQUIRE(DRIVER(device) == DRIVER(call->context), HANDLE_OTHER_PLATFORM, CL_INVALID_DEVICE,
            "%s (%p) belongs to %s, but the context to %s", name, (void *)device,
            DRIVER(device)->name, DRIVER(call->context)->name);
    CHECK(device_list_covers(among ? among : &call->context->details->devices, device),
          DEVICE_NOT_ASSOCIATED, CL_INVALID_DEVICE, "%s (%p) is not one of the %s's devices", name,
          (void *)device, among ? "program" : "context");
    return CL_SUCCESS;
}

cl_int resolve_devices(struct call *call, const char *name, cl_uint count,
                       const cl_device_id *devices, const struct device_list *among, bool required,
                       const cl_device_id **real)
{
    TRY(resolve_list(call, name, count, devices, KIND_DEVICE, required, real));
    for (cl_uint i = 0; i < count; i++)
        TRY(resolve_device(call, call_format(call, "%s[%u]", name, i), devices[i], among));
    return CL_SUCCESS;
}

cl_int check_feature(struct call *call, const struct limits *limits, enum feature feature)
{
    CHECK_WARNING(limits->features & feature, FEATURE_MISSING, CL_INVALID_OPERATION,
                  "the device does not support %s",
                  feature == FEATURE_IMAGES          ? "images"
                  : feature == FEATURE_SVM           ? "shared virtual memory (OpenCL 2.0)"
                  : feature == FEATURE_SYSTEM_SVM    ? "fine-grained system SVM (OpenCL 2.0)"
                  : feature == FEATURE_IL            ? "intermediate languages"
                  : feature == FEATURE_TIMERS        ? "timers that the host can read"
                  : feature == FEATURE_PIPES         ? "pipes (OpenCL 2.0)"
                  : feature == FEATURE_DEVICE_QUEUES ? "device queues (OpenCL 2.0)"
                                                     : "native kernels");
    return CL_SUCCESS;
}
