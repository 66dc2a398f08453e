#include "api/mem.h"

#include "api/command.h"
#include "api/guards.h"
#include "api/image.h"
#include "api/pointer.h"
#include "api/query.h"
#include "object/allocations.h"

#include <inttypes.h>
#include <stdlib.h>

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_FLAGS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define HOST_POINTER (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)
#define CORE_FLAGS                                                                                 \
    ((cl_mem_flags)(KERNEL_ACCESS | HOST_FLAGS | HOST_POINTER | CL_MEM_KERNEL_READ_AND_WRITE))
/* Bit 6, and bits 16 to 40. */
#define EXTENSION_FLAGS UINT64_C(0x1FFFFFF0040)
/* Bits 13 to 15, which neither the core nor any vendor uses. */
#define UNASSIGNED_FLAGS UINT64_C(0xE000)
/* CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL and CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL. */
#define UNRESTRICTED_SIZE_FLAG (UINT64_C(1) << 23)
#define UNRESTRICTED_ACCESS_FLAG (UINT64_C(1) << 25)
/* With one of these, host_ptr points to a description instead of the data. */
#define INDIRECT_FLAGS UINT64_C(0xF0000000)

static bool has_several(cl_mem_flags bits)
{
    return (bits & (bits - 1)) != 0;
}

static bool has_unrestricted_flag(const struct call *call, cl_mem_flags flags, cl_mem_flags flag)
{
    return UNLIKELY(flags & flag) && context_has_quirk(call, QUIRK_HAS_UNRESTRICTED_FLAGS);
}

cl_int check_mem_flags(struct call *call, cl_mem_flags flags)
{
    /* Headers define bit 31 as an int, which sets all higher bits too. */
    const uint64_t sign_extension = flags >> 31 == UINT64_MAX >> 31 ? UINT64_MAX << 32 : 0;
    const uint64_t unknown = flags & ~(CORE_FLAGS | EXTENSION_FLAGS | sign_extension);
    CHECK_ERROR_IF(unknown & ~UNASSIGNED_FLAGS &&
                       context_has_quirk(call, QUIRK_ACTS_ON_UNKNOWN_MEM_FLAGS),
                   !unknown, FLAGS_UNKNOWN, CL_INVALID_VALUE,
                   "flags is 0x%" PRIx64 ", of which 0x%" PRIx64 " means nothing here",
                   (uint64_t)flags, unknown);
    if (has_unrestricted_flag(call, flags, UNRESTRICTED_ACCESS_FLAG))
        return CL_SUCCESS;
    CHECK_WARNING(!has_several(flags & KERNEL_ACCESS), FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "flags (0x%" PRIx64
                  ") has more than one of CL_MEM_READ_WRITE, _WRITE_ONLY and _READ_ONLY",
                  (uint64_t)flags);
    CHECK_WARNING(!has_several(flags & HOST_FLAGS), FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "flags (0x%" PRIx64 ") has more than one of the CL_MEM_HOST_ flags",
                  (uint64_t)flags);
    CHECK_WARNING(!(flags & CL_MEM_USE_HOST_PTR) || !has_several(flags & HOST_POINTER),
                  FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "flags (0x%" PRIx64
                  ") has CL_MEM_USE_HOST_PTR with _ALLOC_HOST_PTR or _COPY_HOST_PTR",
                  (uint64_t)flags);
    return CL_SUCCESS;
}

cl_int inherit_mem_flags(struct call *call, cl_mem parent, const void *host_ptr,
                         cl_mem_flags *flags)
{
    CHECK_WARNING(!(*flags & HOST_POINTER), FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "flags (0x%" PRIx64 ") has a _HOST_PTR flag, but those come from the parent",
                  (uint64_t)*flags);
    if (!host_ptr)
        *flags &= ~(cl_mem_flags)HOST_POINTER;
    /* An extension that defines an image's layout also defines access to its planes: NV12 must
     * have CL_MEM_HOST_NO_ACCESS, and is read through them. */
    if (has_unrestricted_flag(call, *flags, UNRESTRICTED_ACCESS_FLAG) ||
        parent->object.flags & MEM_UNRESTRICTED ||
        (parent->object.type == MEM_IMAGE && !image_of(parent)->pixel))
        return CL_SUCCESS;
    const cl_mem_flags kernel = parent->object.flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    const cl_mem_flags host = parent->object.flags & HOST_FLAGS;
    CHECK_WARNING((!kernel || !(*flags & KERNEL_ACCESS & ~kernel)) &&
                      (!host || !(*flags & HOST_FLAGS & ~(host | CL_MEM_HOST_NO_ACCESS))),
                  FLAGS_CONFLICT, CL_INVALID_VALUE,
                  "flags (0x%" PRIx64 ") allows access that the parent's flags (0x%" PRIx64
                  ") forbid",
                  (uint64_t)*flags, (uint64_t)(kernel | host));
    *flags |= (*flags & KERNEL_ACCESS ? 0 : kernel) | (*flags & HOST_FLAGS ? 0 : host);
    return CL_SUCCESS;
}

cl_int read_mem_properties(struct call *call, const cl_mem_properties *properties,
                           bool may_hold_flags, struct properties *list)
{
    const bool has_flags_property =
        may_hold_flags || context_has_quirk(call, QUIRK_TAKES_MEM_FLAGS_AS_PROPERTY);
    PROPERTIES_READ(properties, CL_INVALID_PROPERTY,
                    ((const cl_uint[]){has_flags_property ? CL_MEM_FLAGS : 0, 0}), list);
    return CL_SUCCESS;
}

cl_mem_flags combine_mem_flags(cl_mem_flags flags, const struct properties *properties)
{
    return properties ? flags | properties_get_flags(properties, CL_MEM_FLAGS) : flags;
}

static bool is_extended(cl_mem_flags flags, const struct properties *properties)
{
    return flags & EXTENSION_FLAGS || (properties && properties->extended);
}

cl_int check_host_ptr(struct call *call, cl_mem_flags flags, const struct properties *properties,
                      const void *host_ptr, size_t size)
{
    const bool wanted = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
    CHECK(host_ptr || !wanted, HOST_PTR_FLAGS, CL_INVALID_HOST_PTR,
          "host_ptr is NULL, but flags has CL_MEM_%s_HOST_PTR",
          flags & CL_MEM_USE_HOST_PTR ? "USE" : "COPY");
    if (!host_ptr)
        return CL_SUCCESS;
    CHECK_ERROR_IF(
        !host_memory_allows(call, host_ptr, size, OS_READ, OS_TOUCH_NONE),
        wanted || is_extended(flags, properties), HOST_PTR_FLAGS, CL_INVALID_HOST_PTR,
        "host_ptr is %p, but flags has neither CL_MEM_USE_HOST_PTR nor CL_MEM_COPY_HOST_PTR",
        host_ptr);
    if (!wanted || flags & INDIRECT_FLAGS)
        return CL_SUCCESS;
    const size_t room = allocation_room(call->context, host_ptr);
    CHECK(!room || size <= room, SIZE_INVALID, CL_INVALID_BUFFER_SIZE,
          "%zu bytes are needed, but the shared memory at host_ptr (%p) has %zu", size, host_ptr,
          room);
    return check_host_range(call, "host_ptr", host_ptr, size, OS_READ,
                            flags & CL_MEM_COPY_HOST_PTR ? OS_TOUCH_ALL : OS_TOUCH_NONE,
                            CL_INVALID_HOST_PTR);
}

bool is_unsafe_allocation(const struct call *call, size_t size)
{
    return size > PTRDIFF_MAX ||
           ((uint64_t)size >> 32 && context_has_quirk(call, QUIRK_COMMITS_ANY_ALLOCATION));
}

cl_int check_allocation_size(struct call *call, cl_mem_flags flags, size_t size, cl_int code)
{
    const uint64_t *most = context_limits(call->context)->most;
    CHECK_WARNING(size, SIZE_INVALID, code, "size is 0");
    if (LIKELY(size <= most[LIMIT_ALLOCATION]))
        return CL_SUCCESS;
    const bool is_on_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    if (size <= PTRDIFF_MAX &&
        (has_unrestricted_flag(call, flags, UNRESTRICTED_SIZE_FLAG) ||
         (is_on_host && context_has_quirk(call, QUIRK_HOST_BUFFERS_HAVE_NO_SIZE_LIMIT))))
        return CL_SUCCESS;
    CHECK_ERROR_IF(is_unsafe_allocation(call, size), size <= most[LIMIT_GLOBAL_MEMORY],
                   SIZE_INVALID, code,
                   "size is %zu, but the device has %" PRIu64 " bytes in all, and allows %" PRIu64
                   " in one allocation",
                   size, most[LIMIT_GLOBAL_MEMORY], most[LIMIT_ALLOCATION]);
    CHECK_TOLERATED(false, SIZE_OVER_LIMIT, code,
                    "size is %zu, but CL_DEVICE_MAX_MEM_ALLOC_SIZE is %" PRIu64, size,
                    most[LIMIT_ALLOCATION]);
    return CL_SUCCESS;
}

struct mem_details *mem_details(cl_mem mem)
{
    struct mem_details *details = mem->details;
    if (details)
        return details;
    struct mem_details *made = calloc(1, sizeof *made);
    if (!made || atomic_compare_exchange_strong(&mem->details, &details, made))
        return made;
    free(made);
    return details;
}

cl_mem mem_new(struct call *call, enum mem_type type, cl_mem_flags flags, cl_mem parent,
               const struct properties *properties)
{
    cl_mem mem = object_new(call, KIND_MEM, call->context);
    if (!mem)
        return NULL;
    mem->object.type = (uint8_t)type;
    mem->object.flags =
        (uint16_t)((flags & CORE_FLAGS) | (is_extended(flags, properties) ? MEM_EXTENDED : 0) |
                   (has_unrestricted_flag(call, flags, UNRESTRICTED_ACCESS_FLAG) ? MEM_UNRESTRICTED
                                                                                 : 0));
    if (type == MEM_BUFFER && !(properties && properties->length))
        return mem;
    struct mem_details *details = mem_details(mem);
    if (!details)
        return NULL;
    details->parent = object_hold(parent);
    return properties && properties_keep(properties, &details->properties) ? NULL : mem;
}

cl_int mem_publish_foreign(struct call *call, cl_mem real, cl_int status, cl_mem *out)
{
    if (status != CL_SUCCESS || !real)
        return object_publish(call, real, status, out);
    cl_mem mem = (cl_mem)call->fresh;
    const struct dispatch *cl = &DRIVER(mem)->cl;
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    mem->object.real = real;
    cl->clGetMemObjectInfo(real, CL_MEM_TYPE, sizeof type, &type, NULL);
    mem->object.type = type == CL_MEM_OBJECT_BUFFER ? MEM_BUFFER : MEM_IMAGE;
    if (type != CL_MEM_OBJECT_BUFFER) {
        if (!mem_details(mem))
            return CL_OUT_OF_HOST_MEMORY;
        image_ask_geometry(mem, type);
    } else if (cl->clGetMemObjectInfo(real, CL_MEM_SIZE, sizeof mem->size, &mem->size, NULL)) {
        mem->size = PTRDIFF_MAX;
    }
    return object_publish(call, real, status, out);
}

cl_int publish_buffer(struct call *call, cl_mem_flags flags, cl_mem real, cl_int status,
                      cl_mem *out)
{
    /* Imported memory brings its own size, and memory on a bus is rounded up to pages. */
    return !((cl_mem)call->fresh)->size || flags & INDIRECT_FLAGS
               ? mem_publish_foreign(call, real, status, out)
               : object_publish(call, real, status, out);
}

cl_int resolve_buffer(struct call *call, const char *name, cl_mem mem, const struct limits *limits)
{
    TRY(resolve_as(call, name, mem, KIND_MEM, CL_INVALID_MEM_OBJECT));
    if (LIKELY(mem->object.type == MEM_BUFFER))
        return CL_SUCCESS;
    REQUIRE(mem->object.type == MEM_SUB_BUFFER, MEM_WRONG_TYPE, CL_INVALID_MEM_OBJECT,
            "%s (%p) is %s, where a buffer belongs", name, (void *)mem, describe(call, mem));
    const size_t offset = mem_details(mem)->offset;
    CHECK_WARNING(offset % limits->alignment == 0, MISALIGNED, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                  "%s starts at byte %zu of its parent, but the device needs a multiple of %zu",
                  name, offset, limits->alignment);
    return CL_SUCCESS;
}

cl_int resolve_image(struct call *call, const char *name, cl_mem mem, const struct limits *limits)
{
    TRY(resolve_as(call, name, mem, KIND_MEM, CL_INVALID_MEM_OBJECT));
    REQUIRE(mem->object.type == MEM_IMAGE, MEM_WRONG_TYPE, CL_INVALID_MEM_OBJECT,
            "%s (%p) is %s, where an image belongs", name, (void *)mem, describe(call, mem));
    return check_feature(call, limits, FEATURE_IMAGES);
}

cl_int check_host_access(struct call *call, cl_mem mem, enum os_access access)
{
    const unsigned forbidding =
        mem->object.flags & (CL_MEM_HOST_NO_ACCESS |
                             (access == OS_READ ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY));
    CHECK_WARNING(!forbidding, HOST_ACCESS, CL_INVALID_OPERATION,
                  "the host may not %s %s that has CL_MEM_HOST_%s",
                  access == OS_READ ? "read" : "write", describe(call, mem),
                  forbidding == CL_MEM_HOST_NO_ACCESS ? "NO_ACCESS"
                  : access == OS_READ                 ? "WRITE_ONLY"
                                                      : "READ_ONLY");
    return CL_SUCCESS;
}

cl_int check_range(struct call *call, const char *name, cl_mem buffer, size_t offset, size_t size)
{
    CHECK(offset <= buffer->size && size <= buffer->size - offset, OUT_OF_BOUNDS, CL_INVALID_VALUE,
          "offset %zu and size %zu reach past the end of %s, which has %zu bytes", offset, size,
          name, buffer->size);
    return CL_SUCCESS;
}

cl_int check_migration_flags(struct call *call, cl_mem_migration_flags flags)
{
    CHECK_WARNING(flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
                  FLAGS_UNKNOWN, CL_INVALID_VALUE,
                  "flags is 0x%" PRIx64 ", which is not made of CL_MIGRATE_MEM_OBJECT_ flags",
                  (uint64_t)flags);
    return CL_SUCCESS;
}

cl_int guard_clEnqueueMigrateMemObjects(struct call *call, cl_command_queue command_queue,
                                        cl_uint num_mem_objects, const cl_mem *mem_objects,
                                        cl_mem_migration_flags flags,
                                        cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    const cl_mem *real = NULL;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    CHECK_WARNING(num_mem_objects || mem_objects, LIST_COUNT, CL_INVALID_VALUE,
                  "mem_objects is NULL, and its count is 0");
    TRY(resolve_list(call, "mem_objects", num_mem_objects, mem_objects, KIND_MEM, false, &real));
    TRY(check_migration_flags(call, flags));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueMigrateMemObjects(cmd.queue, num_mem_objects, real,
                                                                 flags, WAITS(cmd)));
}

cl_int guard_clGetMemObjectInfo(struct call *call, cl_mem memobj, cl_mem_info param_name,
                                size_t param_value_size, void *param_value,
                                size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(MEM, memobj);
    query_check_name(call, query, CL_MEM_TYPE, CL_MEM_PROPERTIES);
    const struct dispatch *cl = &DRIVER(memobj)->cl;
    const struct mem_details *details = memobj->details;
    switch (param_name) {
    case CL_MEM_REFERENCE_COUNT:
        RETURN_REFERENCES(query, cl->clGetMemObjectInfo, memobj);
    case CL_MEM_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return query_answer_handle(call, query, details ? details->parent : NULL);
    case CL_MEM_PROPERTIES:
        return query_answer_properties(call, query, details ? details->properties : NULL);
    default:
        QUERY_FORWARD(query, cl->clGetMemObjectInfo, REAL(memobj));
        return CL_SUCCESS;
    }
}
