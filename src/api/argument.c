#include "api/argument.h"

#include "api/guards.h"
#include "api/handle.h"
#include "api/image.h"
#include "api/pointer.h"
#include "api/svm.h"

#include <string.h>

void argument_prepare(struct argument *argument, const struct parameter *parameter)
{
    argument->takes_buffer =
        parameter->kind == PARAMETER_POINTER || parameter->kind == PARAMETER_ANY_POINTER;
    argument->usual_size = argument->takes_buffer ? sizeof(cl_mem) : 0;
}

cl_int check_argument_index(struct call *call, cl_kernel kernel, cl_uint index)
{
    REQUIRE(index < kernel->count, ARG_INDEX, CL_INVALID_ARG_INDEX,
            "arg_index is %u, but kernel %s has %u arguments", index,
            kernel->details->signature->name, kernel->count);
    return CL_SUCCESS;
}

const char *argument_name(struct call *call, cl_kernel kernel, cl_uint index)
{
    const struct signature *signature = kernel->details->signature;
    const char *text = signature->parameters[index].text;
    return call_format(call, "argument %u of kernel %s%s%s%s", index, signature->name,
                       *text ? " (`" : "", text, *text ? "`)" : "");
}

/* One clSetKernelArg that is being checked. */
struct setting_of {
    cl_kernel kernel;
    cl_uint index;
    const struct parameter *parameter;
    size_t size;
    const void *value;
    struct argument *record;
};
#define NAME argument_name(call, set->kernel, set->index)

static cl_int check_readable(struct call *call, const struct setting_of *set, cl_int code)
{
    if (LIKELY(pointer_is_known(set->value, set->size, OS_READ)) ||
        pointer_learn(set->value, set->size, OS_READ))
        return CL_SUCCESS;
    refuse_pointer(call, call_format(call, "arg_value for %s", NAME), set->value, set->size,
                   OS_READ);
    return code;
}

static cl_int read_handle(struct call *call, const struct setting_of *set, enum rule rule,
                          cl_int code, const struct object **handle)
{
    CHECK_ERROR_IF(set->value != NULL, set->size == sizeof(void *), ARG_SIZE, CL_INVALID_ARG_SIZE,
                   "%s takes a handle of %zu bytes, but arg_size is %zu", NAME, sizeof(void *),
                   set->size);
    *handle = NULL;
    if (!set->value || set->size < sizeof(void *))
        return CL_SUCCESS;
    if (UNLIKELY(object_is_slot(set->value))) {
        call_refuse(call, rule, "arg_value for %s is %s, where the address of its handle belongs",
                    NAME, describe(call, set->value));
        return code;
    }
    TRY(check_readable(call, set, code));
    memcpy(handle, set->value, sizeof(void *));
    return CL_SUCCESS;
}

static cl_int use_object(struct call *call, struct setting_of *set, const struct object *object)
{
    if (UNLIKELY(object->context != call->context)) {
        refuse_context(call, NAME, object);
        return CL_INVALID_CONTEXT;
    }
    set->value = &object->real;
    set->record->state = ARGUMENT_OBJECT;
    set->record->object = object;
    set->record->tag = object_tag(object);
    return CL_SUCCESS;
}

static COLD void refuse_object(struct call *call, const struct setting_of *set, enum rule rule,
                               const char *wanted, const struct object *object, enum kind kind)
{
    if (object_is_slot(object) && object->kind == kind && !object_is(object, kind))
        call_refuse(call, RULE_HANDLE_RELEASED, "the value %p for %s is %s", (const void *)object,
                    NAME, describe(call, object));
    else
        call_refuse(call, rule, "%s takes %s, but the value 0x%zx is %s", NAME, wanted,
                    (size_t)(uintptr_t)object, describe(call, object));
    hint_at_handle(call, object);
    if (allocation_room(call->context, object))
        call_hint(call, "it points to shared memory: use clSetKernelArgSVMPointer");
}

static bool is_mem(const struct object *object, enum mem_type first, enum mem_type last)
{
    return object_is(object, KIND_MEM) && object->type >= first && object->type <= last;
}

static cl_int check_buffer(struct call *call, struct setting_of *set)
{
    const struct object *object = NULL;
    const bool vague = set->parameter->kind == PARAMETER_ANY_POINTER;
    if (vague && !set->value) /* local memory, for all we know */
        return CL_SUCCESS;
    TRY(read_handle(call, set, RULE_ARG_NOT_A_BUFFER, CL_INVALID_MEM_OBJECT, &object));
    if (!object)
        return CL_SUCCESS;
    if (is_mem(object, MEM_BUFFER, vague ? MEM_PIPE : MEM_SUB_BUFFER) ||
        (vague && object_is(object, KIND_QUEUE)))
        return use_object(call, set, object);
    refuse_object(call, set, RULE_ARG_NOT_A_BUFFER, "a buffer", object, KIND_MEM);
    return CL_INVALID_MEM_OBJECT;
}

static cl_int check_image(struct call *call, const struct setting_of *set, cl_mem image)
{
    const cl_mem_object_type wanted = set->parameter->image_type;
    const cl_mem_object_type type = image_of(image)->type;
    REQUIRE(!wanted || !image_type_is_known(type) || type == wanted, ARG_WRONG_OBJECT,
            CL_INVALID_MEM_OBJECT, "%s takes an image of type 0x%x, but is given one of type 0x%x",
            NAME, wanted, type);
    const cl_kernel_arg_access_qualifier access = set->parameter->access;
    const unsigned forbidding = access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? CL_MEM_WRITE_ONLY
                                : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? CL_MEM_READ_ONLY
                                                                            : 0;
    CHECK_WARNING(!(image->object.flags & forbidding) || image->object.flags & MEM_EXTENDED,
                  ARG_ACCESS, CL_INVALID_ARG_VALUE, "%s is given an image that has CL_MEM_%s_ONLY",
                  NAME, forbidding == CL_MEM_WRITE_ONLY ? "WRITE" : "READ");
    return CL_SUCCESS;
}

static bool is_sampler(const struct object *object)
{
    /* Intel's motion estimation takes its accelerator as a sampler. */
    return object_is(object, KIND_SAMPLER) || object_is(object, KIND_ACCELERATOR);
}

static bool is_device_queue(const struct object *object)
{
    return object_is(object, KIND_QUEUE) && object->type == QUEUE_DEVICE;
}

static cl_int check_special(struct call *call, struct setting_of *set)
{
    static const struct {
        const char *noun;
        enum kind kind;
        cl_int code;
    } kinds[] = {
        [PARAMETER_IMAGE] = {"an image", KIND_MEM, CL_INVALID_MEM_OBJECT},
        [PARAMETER_PIPE] = {"a pipe", KIND_MEM, CL_INVALID_MEM_OBJECT},
        [PARAMETER_SAMPLER] = {"a sampler", KIND_SAMPLER, CL_INVALID_SAMPLER},
        [PARAMETER_QUEUE] = {"a device queue", KIND_QUEUE, CL_INVALID_DEVICE_QUEUE},
    };
    const enum parameter_kind kind = set->parameter->kind;
    const struct object *object = NULL;
    TRY(read_handle(call, set, RULE_ARG_WRONG_OBJECT, kinds[kind].code, &object));
    if (!(kind == PARAMETER_IMAGE     ? is_mem(object, MEM_IMAGE, MEM_IMAGE)
          : kind == PARAMETER_PIPE    ? is_mem(object, MEM_PIPE, MEM_PIPE)
          : kind == PARAMETER_SAMPLER ? is_sampler(object)
                                      : is_device_queue(object))) {
        refuse_object(call, set, RULE_ARG_WRONG_OBJECT, kinds[kind].noun, object, kinds[kind].kind);
        return kinds[kind].code;
    }
    TRY(use_object(call, set, object));
    return kind == PARAMETER_IMAGE ? check_image(call, set, (cl_mem)object) : CL_SUCCESS;
}

static cl_int check_local(struct call *call, const struct setting_of *set)
{
    /* Some drivers copy the value before they fail the call. */
    CHECK_ERROR_IF(!pointer_allows(set->value, set->size, OS_READ), !set->value, ARG_LOCAL_VALUE,
                   CL_INVALID_ARG_VALUE, "%s is local memory, but arg_value is %p instead of NULL",
                   NAME, set->value);
    CHECK_WARNING(set->size || DRIVER(set->kernel)->version >= 31, ARG_SIZE, CL_INVALID_ARG_SIZE,
                  "%s is local memory, but arg_size is 0", NAME);
    /* What merely exceeds the device is refused at the launch, where tuners expect that. */
    CHECK(set->size <= INT32_MAX, ARG_SIZE, CL_INVALID_ARG_SIZE,
          "%s is local memory, but arg_size is %zu: is it negative?", NAME, set->size);
    set->record->state = ARGUMENT_LOCAL;
    set->record->bytes = set->size;
    return CL_SUCCESS;
}

/* Whether a wider value is its low bytes, extended with zeros or with its sign. A double is
 * not, and a handle does not count even where its address is that small. */
static bool has_integer_in_low_bytes(const struct setting_of *set)
{
    uint64_t bits = 0;
    if (set->size > sizeof bits)
        return false;
    if (!pointer_allows(set->value, set->size, OS_READ))
        return true; /* the next check names that */
    memcpy(&bits, set->value, set->size);
    if (set->size == sizeof(cl_mem) && object_is_slot((const void *)(uintptr_t)bits))
        return false;
    const uint64_t upper_bits = bits >> (8 * set->parameter->size);
    const uint64_t all_ones = UINT64_MAX >> (64 - 8 * (set->size - set->parameter->size));
    return upper_bits == 0 || upper_bits == all_ones;
}

/* Whether a driver that accepts a value of the wrong size gives the kernel the same number. */
static bool keeps_value(const struct call *call, const struct setting_of *set)
{
    const size_t size = set->parameter->size;
    switch (set->parameter->layout) {
    case LAYOUT_VECTOR_OF_3:
        return set->size == size / 4 * 3;
    case LAYOUT_INTEGER:
        if (set->size > size)
            return has_integer_in_low_bytes(set);
        return set->size && context_has_quirk(call, QUIRK_ZERO_EXTENDS_NARROW_INTEGERS);
    default:
        return false;
    }
}

static cl_int check_value_size(struct call *call, const struct setting_of *set)
{
    CHECK_ERROR_IF(!keeps_value(call, set), set->size == set->parameter->size, ARG_SIZE,
                   CL_INVALID_ARG_SIZE, "%s has %u bytes, but arg_size is %zu", NAME,
                   set->parameter->size, set->size);
    return CL_SUCCESS;
}

static cl_int check_value(struct call *call, const struct setting_of *set)
{
    const cl_int status = check_value_size(call, set);
    if (UNLIKELY(set->size * 4 == (size_t)set->parameter->size * 3))
        call_hint(call, "a vector of 3 takes the space of 4: use the cl_ type, such as cl_float3");
    return status ? status : check_readable(call, set, CL_INVALID_ARG_VALUE);
}

/* The type is not known, so a value counts as a handle if it is one that the parameter could take.
 * Anything else may be a number, and is passed on as it is. */
static cl_int check_opaque(struct call *call, struct setting_of *set)
{
    const enum parameter_kind kind = set->parameter->kind;
    if (!set->value && kind == PARAMETER_UNKNOWN)
        return CL_SUCCESS;
    CHECK(set->size, ARG_SIZE, CL_INVALID_ARG_SIZE, "%s takes a value, but arg_size is 0", NAME);
    TRY(check_readable(call, set,
                       set->size > INT32_MAX ? CL_INVALID_ARG_SIZE : CL_INVALID_ARG_VALUE));
    const struct object *object = NULL;
    if (set->size != sizeof(void *))
        return CL_SUCCESS;
    memcpy(&object, set->value, sizeof(void *));
    if (LIKELY(!object_is_slot(object)))
        return CL_SUCCESS;
    const enum mem_type first = kind == PARAMETER_UNKNOWN ? MEM_BUFFER : MEM_IMAGE;
    const bool could_be_mem = kind != PARAMETER_ALIAS && object->type >= first;
    if (is_sampler(object) || is_device_queue(object) ||
        (could_be_mem && object_is(object, KIND_MEM)))
        return use_object(call, set, object);
    if (object->kind != KIND_SAMPLER && !(could_be_mem && object->kind == KIND_MEM))
        return CL_SUCCESS;
    refuse_object(call, set, RULE_ARG_WRONG_OBJECT, "a handle", object, object->kind);
    return kind_code(object->kind);
}

static cl_int check_by_kind(struct call *call, struct setting_of *set)
{
    switch (set->parameter->kind) {
    case PARAMETER_VALUE:
        return check_value(call, set);
    case PARAMETER_POINTER:
    case PARAMETER_ANY_POINTER:
        return check_buffer(call, set);
    case PARAMETER_LOCAL:
        return check_local(call, set);
    case PARAMETER_IMAGE:
    case PARAMETER_PIPE:
    case PARAMETER_SAMPLER:
    case PARAMETER_QUEUE:
        return check_special(call, set);
    default:
        return check_opaque(call, set);
    }
}

static COLD void hint_at_index(struct call *call, cl_kernel kernel, cl_uint index)
{
    if (kernel->last_set != index + 1)
        return;
    for (cl_uint i = 1; i < kernel->count; i++) {
        const cl_uint other = (index + i) % kernel->count;
        if (kernel->details->arguments[other].state == ARGUMENT_UNSET) {
            call_hint(call,
                      "argument %u was set just before and argument %u never: is the index "
                      "repeated by mistake?",
                      index, other);
            return;
        }
    }
    call_hint(call, "argument %u was set just before: is the index repeated by mistake?", index);
}

cl_int argument_check(struct call *call, cl_kernel kernel, cl_uint index, size_t size,
                      const void **value, struct argument *record)
{
    TRY(check_argument_index(call, kernel, index));
    struct setting_of set = {kernel, index,  &kernel->details->signature->parameters[index],
                             size,   *value, record};
    *record = kernel->details->arguments[index];
    record->state = ARGUMENT_PLAIN;
    const cl_int status = check_by_kind(call, &set);
    if (UNLIKELY(status != CL_SUCCESS))
        hint_at_index(call, kernel, index);
    *value = set.value;
    return status;
}

static void keep(cl_kernel kernel, cl_uint index, const struct argument *record)
{
    kernel->details->arguments[index] = *record;
    kernel->last_set = index + 1;
}

cl_int guard_clSetKernelArg(struct call *call, cl_kernel kernel, cl_uint arg_index, size_t arg_size,
                            const void *arg_value)
{
    struct argument record;
    RESOLVE(KERNEL, kernel);
    TRY(argument_check(call, kernel, arg_index, arg_size, &arg_value, &record));
    const cl_int status =
        DRIVER(kernel)->cl.clSetKernelArg(REAL(kernel), arg_index, arg_size, arg_value);
    if (UNLIKELY(status != CL_SUCCESS)) {
        EXPLAIN(status == CL_INVALID_ARG_SIZE, ARG_SIZE,
                "the driver says that %s does not have %zu bytes",
                argument_name(call, kernel, arg_index), arg_size);
        hint_at_index(call, kernel, arg_index);
        return status;
    }
    /* From now on this size needs no thought, unless a handle could hide in it. */
    const struct parameter *parameter = &kernel->details->signature->parameters[arg_index];
    const bool plain = parameter->kind == PARAMETER_VALUE ? arg_size == parameter->size
                                                          : arg_value && arg_size != sizeof(void *);
    if (!record.takes_buffer)
        record.usual_size =
            (uint16_t)(plain && record.state == ARGUMENT_PLAIN && arg_size <= PAGE_MASK ? arg_size
                                                                                        : 0);
    keep(kernel, arg_index, &record);
    return CL_SUCCESS;
}

cl_int argument_check_shared(struct call *call, cl_kernel kernel, cl_uint index,
                             const void *pointer, struct argument *record)
{
    TRY(check_argument_index(call, kernel, index));
    const enum parameter_kind kind = kernel->details->signature->parameters[index].kind;
    *record = kernel->details->arguments[index];
    CHECK(record->takes_buffer || kind == PARAMETER_UNKNOWN, ARG_NOT_A_POINTER,
          CL_INVALID_ARG_VALUE, "%s is not a global or constant pointer",
          argument_name(call, kernel, index));
    const uint32_t frees = call->context->details->frees;
    if (record->state == ARGUMENT_SHARED && record->pointer == pointer && record->tag == frees)
        return CL_SUCCESS;
    REQUIRE(!object_is_slot(pointer), ARG_WRONG_OBJECT, CL_INVALID_ARG_VALUE,
            "arg_value for %s is %s, where a pointer belongs: use clSetKernelArg",
            argument_name(call, kernel, index), describe(call, pointer));
    const bool allocated = allocation_room(call->context, pointer) != 0;
    if (pointer && !allocated)
        TRY(check_shared(call, context_limits(call->context), "arg_value", pointer, 0,
                         CL_INVALID_ARG_VALUE));
    record->usual_size = record->takes_buffer ? sizeof(cl_mem) : 0;
    record->state = allocated ? ARGUMENT_SHARED : ARGUMENT_PLAIN;
    if (pointer && !allocated && allocation_find_owner(call->context, pointer) != call->context)
        record->state = ARGUMENT_FOREIGN_SHARED;
    record->pointer = pointer;
    record->tag = frees;
    return CL_SUCCESS;
}

cl_int argument_set_shared(struct call *call, set_pointer_fn set, cl_kernel kernel, cl_uint index,
                           const void *pointer)
{
    struct argument record;
    TRY(argument_check_shared(call, kernel, index, pointer, &record));
    TRY(set(REAL(kernel), index, pointer));
    keep(kernel, index, &record);
    return CL_SUCCESS;
}

cl_int guard_clSetKernelArgSVMPointer(struct call *call, cl_kernel kernel, cl_uint arg_index,
                                      const void *arg_value)
{
    RESOLVE(KERNEL, kernel);
    TRY(check_feature(call, context_limits(call->context), FEATURE_SVM));
    return argument_set_shared(call, DRIVER(kernel)->cl.clSetKernelArgSVMPointer, kernel, arg_index,
                               arg_value);
}

cl_int check_exec_info(struct call *call, cl_uint param_name, size_t param_value_size,
                       const void *param_value)
{
    enum {
        SVM_INDIRECT_ACCESS = 0x11BB,
        INDIRECT_HOST_ACCESS_INTEL = 0x4200,
        INDIRECT_SHARED_ACCESS_INTEL = 0x4202,
        THREAD_ARBITRATION_POLICY_INTEL = 0x10025,
    };
    const struct limits *limits = context_limits(call->context);
    const bool pointers = param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS;
    const bool system = param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM;
    CHECK_WARNING(pointers || system || param_name == SVM_INDIRECT_ACCESS ||
                      enum_is_extension(param_name),
                  VALUE_UNKNOWN, CL_INVALID_VALUE,
                  "param_name is 0x%x, which is not a CL_KERNEL_EXEC_INFO_ constant", param_name);
    if (pointers)
        TRY(check_feature(call, limits, FEATURE_SVM));
    REQUIRE(!pointers || param_value_size % sizeof(void *) == 0, LIST_COUNT, CL_INVALID_VALUE,
            "param_value_size is %zu, which is not the size of an array of pointers",
            param_value_size);
    CHECK_WARNING(!system || param_value_size == sizeof(cl_bool), LIST_COUNT, CL_INVALID_VALUE,
                  "param_value_size is %zu, which is not the size of a cl_bool", param_value_size);
    /* Drivers read these values without looking at their size. */
    const bool is_number =
        system || param_name == THREAD_ARBITRATION_POLICY_INTEL ||
        (param_name >= INDIRECT_HOST_ACCESS_INTEL && param_name <= INDIRECT_SHARED_ACCESS_INTEL);
    const size_t size =
        is_number && param_value_size < sizeof(cl_uint) ? sizeof(cl_uint) : param_value_size;
    if (size)
        TRY(check_pointer(call, "param_value", param_value, size, OS_READ, CL_INVALID_VALUE));
    if (system && param_value_size == sizeof(cl_bool) && *(const cl_bool *)param_value)
        TRY(check_feature(call, limits, FEATURE_SYSTEM_SVM));
    const void *const *list = param_value;
    for (size_t i = 0; pointers && i < param_value_size / sizeof(void *); i++)
        if (list[i])
            TRY(check_shared(call, limits, "a pointer in param_value", list[i], 0,
                             CL_INVALID_VALUE));
    return CL_SUCCESS;
}

cl_int guard_clSetKernelExecInfo(struct call *call, cl_kernel kernel,
                                 cl_kernel_exec_info param_name, size_t param_value_size,
                                 const void *param_value)
{
    RESOLVE(KERNEL, kernel);
    TRY(check_exec_info(call, param_name, param_value_size, param_value));
    return DRIVER(kernel)->cl.clSetKernelExecInfo(REAL(kernel), param_name, param_value_size,
                                                  param_value);
}
