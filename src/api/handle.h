/* Turns the values that a program passes as handles into objects that can be trusted. */
#ifndef CLGUARD_API_HANDLE_H
#define CLGUARD_API_HANDLE_H

#include "driver/quirks.h"
#include "object/records.h"

/* Records why the value is not a valid handle of this kind. */
COLD void refuse_handle(struct call *call, const char *name, const void *handle, enum kind kind);
COLD void refuse_context(struct call *call, const char *name, const void *handle);

/* Any value in words, for a message: "a buffer of 64 bytes", "not an OpenCL object". */
COLD const char *describe(struct call *call, const void *handle);
/* Adds where a dead object was released, or that the value is the address of a handle. */
COLD void hint_at_handle(struct call *call, const void *handle);

/* The first handle gives the call its context, which the later ones must share. */
static inline cl_int resolve_as(struct call *call, const char *name, const void *handle,
                                enum kind kind, cl_int code)
{
    if (UNLIKELY(!object_is(handle, kind))) {
        refuse_handle(call, name, handle, kind);
        return code;
    }
    cl_context context = ((const struct object *)handle)->context;
    if (kind == KIND_PLATFORM || kind == KIND_DEVICE)
        return CL_SUCCESS;
    if (UNLIKELY(call->context && call->context != context)) {
        refuse_context(call, name, handle);
        return CL_INVALID_CONTEXT;
    }
    call->context = context;
    return CL_SUCCESS;
}

/* Returns from the guard unless the parameter is a valid handle. */
#define RESOLVE(kind, handle)                                                                      \
    TRY(resolve_as(call, #handle, handle, KIND_##kind, kind_code(KIND_##kind)))

/* Checks an array of handles that is known to be readable, and writes the driver's to `real`. */
cl_int translate_handles(struct call *call, const char *name, cl_uint count, const void *handles,
                         enum kind kind, cl_int code, void *real);

/* The same for an array that may be left out, unless `required`. A wrong count or address is
 * CL_INVALID_VALUE. `real` is the address of an array pointer, which lasts as long as the call. */
cl_int resolve_list(struct call *call, const char *name, cl_uint count, const void *handles,
                    enum kind kind, bool required, void *real);

/* A device of the call's context, or of a narrower list if one is given. */
cl_int resolve_device(struct call *call, const char *name, cl_device_id device,
                      const struct device_list *among);
cl_int resolve_devices(struct call *call, const char *name, cl_uint count,
                       const cl_device_id *devices, const struct device_list *among, bool required,
                       const cl_device_id **real);

/* clRetain* and clRelease* for any kind. */
cl_int retain_handle(struct call *call, const char *name, void *handle, enum kind kind);
cl_int release_handle(struct call *call, const char *name, void *handle, enum kind kind);

static inline const struct limits *context_limits(cl_context context)
{
    return &context->details->limits;
}

/* For a call whose context is resolved. */
static inline bool context_has_quirk(const struct call *call, enum quirk quirk)
{
    return driver_has_quirk(DRIVER(call->context), quirk);
}

/* Warns, with CL_INVALID_OPERATION, unless the limits have the feature. */
cl_int check_feature(struct call *call, const struct limits *limits, enum feature feature);

#endif
