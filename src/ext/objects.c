#include "ext/objects.h"

#include "api/guards.h"
#include "api/mem.h"
#include "api/platform.h"
#include "api/pointer.h"
#include "api/query.h"

#include <stdlib.h>

/* In a semaphore's object.type. Only a function that the program has looked up is in the table. */
enum { RELEASED_BY_OLD_NAME = 1 };

static cl_int release(struct extension_object *self)
{
    const struct extensions *ext = &DRIVER(self)->ext;
    void *real = REAL(self);
    free(self->data);
    if (!real)
        return CL_SUCCESS;
    switch (self->object.kind) {
    case KIND_SEMAPHORE:
        return self->object.type == RELEASED_BY_OLD_NAME ? ext->clReleaseSemaphoreObjectKHR(real)
                                                         : ext->clReleaseSemaphoreKHR(real);
    case KIND_ACCELERATOR:
        return ext->clReleaseAcceleratorINTEL(real);
    case KIND_PERF_COUNTER:
        return ext->clReleasePerfCounterAMD(real);
    default:
        return ext->clReleaseThreadTraceAMD(real);
    }
}

cl_int foreign_begin(struct call *call, enum kind kind, const void *owner)
{
    void *object =
        kind == KIND_MEM ? mem_new(call, MEM_BUFFER, 0, NULL, NULL) : object_new(call, kind, owner);
    if (object && kind > KIND_EVENT)
        ((struct extension_object *)object)->release = release;
    return object ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int foreign_end(struct call *call, void *real, cl_int status, void *out)
{
    /* clCreatePipeINTEL makes nothing when it is only asked for a size. */
    if (!real)
        return status;
    return call->fresh->kind == KIND_MEM ? mem_publish_foreign(call, real, status, out)
                                         : object_publish(call, real, status, out);
}

COUNTED(SemaphoreKHR, SEMAPHORE, cl_semaphore_khr, sema_object)
COUNTED(AcceleratorINTEL, ACCELERATOR, cl_accelerator_intel, accelerator)
COUNTED(PerfCounterAMD, PERF_COUNTER, cl_perfcounter_amd, perf_counter)
COUNTED(ThreadTraceAMD, THREAD_TRACE, cl_threadtrace_amd, thread_trace)

cl_int guard_clReleaseSemaphoreObjectKHR(struct call *call, cl_semaphore_khr sema_object)
{
    if (object_is(sema_object, KIND_SEMAPHORE) && object_references(sema_object) == 1)
        ((struct object *)sema_object)->type = RELEASED_BY_OLD_NAME;
    return guard_clReleaseSemaphoreKHR(call, sema_object);
}

cl_int context_device_adopt(struct call *call, cl_device_id *device)
{
    cl_platform_id platform = call->context->details->devices.items[0]->details->platform;
    return *device ? device_adopt(call, platform, *device, device) : CL_SUCCESS;
}

cl_int guard_clCreateSemaphoreWithPropertiesKHR(struct call *call, cl_context context,
                                                const cl_properties *sema_props,
                                                cl_semaphore_khr *out)
{
    struct properties list;
    struct property_copy *copy = NULL;
    RESOLVE(CONTEXT, context);
    REQUIRE(sema_props, POINTER_NULL, CL_INVALID_VALUE, "sema_props is NULL");
    PROPERTIES_READ(sema_props, CL_INVALID_PROPERTY, &(cl_uint){0}, &list);
    TRY(foreign_begin(call, KIND_SEMAPHORE, context));
    TRY(properties_keep(&list, &copy));
    ((struct extension_object *)call->fresh)->data = copy;
    cl_int status = CL_SUCCESS;
    cl_semaphore_khr real =
        DRIVER(context)->ext.clCreateSemaphoreWithPropertiesKHR(REAL(context), list.real, &status);
    return object_publish(call, real, status, out);
}

static cl_int answer_semaphore_devices(struct call *call, struct query *query,
                                       cl_semaphore_khr semaphore)
{
    const struct extensions *ext = &DRIVER(semaphore)->ext;
    size_t size = 0;
    TRY(ext->clGetSemaphoreInfoKHR(REAL(semaphore), query->name, 0, NULL, &size));
    cl_device_id *devices = call_alloc(call, size, 1);
    if (!devices)
        return CL_OUT_OF_HOST_MEMORY;
    if (size)
        TRY(ext->clGetSemaphoreInfoKHR(REAL(semaphore), query->name, size, devices, NULL));
    for (size_t i = 0; i < size / sizeof(cl_device_id); i++)
        TRY(context_device_adopt(call, &devices[i]));
    return query_answer(call, query, devices, size);
}

cl_int guard_clGetSemaphoreInfoKHR(struct call *call, cl_semaphore_khr sema_object,
                                   cl_uint param_name, size_t param_value_size, void *param_value,
                                   size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(SEMAPHORE, sema_object);
    const struct extensions *ext = &DRIVER(sema_object)->ext;
    switch (param_name) {
    case SEMAPHORE_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case SEMAPHORE_REFERENCE_COUNT:
        RETURN_REFERENCES(query, ext->clGetSemaphoreInfoKHR, sema_object);
    case SEMAPHORE_PROPERTIES:
        return query_answer_properties(call, query, ((struct extension_object *)sema_object)->data);
    case CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR:
    case CL_MEM_DEVICE_HANDLE_LIST_KHR: /* which the provisional extension used for both */
        return answer_semaphore_devices(call, query, sema_object);
    default:
        QUERY_FORWARD(query, ext->clGetSemaphoreInfoKHR, REAL(sema_object));
        return CL_SUCCESS;
    }
}

cl_int guard_clCreateAcceleratorINTEL(struct call *call, cl_context context,
                                      cl_uint accelerator_type, size_t descriptor_size,
                                      const void *descriptor, cl_accelerator_intel *out)
{
    RESOLVE(CONTEXT, context);
    if (descriptor)
        TRY(check_pointer(call, "descriptor", descriptor, descriptor_size, OS_READ,
                          CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL));
    TRY(foreign_begin(call, KIND_ACCELERATOR, context));
    cl_int status = CL_SUCCESS;
    cl_accelerator_intel real = DRIVER(context)->ext.clCreateAcceleratorINTEL(
        REAL(context), accelerator_type, descriptor_size, descriptor, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clGetAcceleratorInfoINTEL(struct call *call, cl_accelerator_intel accelerator,
                                       cl_uint param_name, size_t param_value_size,
                                       void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(ACCELERATOR, accelerator);
    const struct extensions *ext = &DRIVER(accelerator)->ext;
    if (param_name == CL_ACCELERATOR_CONTEXT_INTEL)
        return query_answer_handle(call, query, call->context);
    if (param_name == CL_ACCELERATOR_REFERENCE_COUNT_INTEL)
        RETURN_REFERENCES(query, ext->clGetAcceleratorInfoINTEL, accelerator);
    QUERY_FORWARD(query, ext->clGetAcceleratorInfoINTEL, REAL(accelerator));
    return CL_SUCCESS;
}
