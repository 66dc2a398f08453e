/* Mapping buffers and images into the host's memory. */
#include "api/map.h"

#include "api/command.h"
#include "api/guards.h"
#include "api/image.h"
#include "api/mem.h"
#include "api/pointer.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAP_WRITES ((cl_map_flags)(CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))

cl_int check_map_flags(struct call *call, cl_map_flags flags)
{
    /* Bits 32 and 33 belong to a vendor. */
    CHECK_WARNING(!(flags & ~(CL_MAP_READ | MAP_WRITES | UINT64_C(0x300000000))), FLAGS_UNKNOWN,
                  CL_INVALID_VALUE,
                  "the map flags are 0x%" PRIx64 ", which is not made of CL_MAP_ flags",
                  (uint64_t)flags);
    CHECK_WARNING(
        !(flags & CL_MAP_WRITE_INVALIDATE_REGION) || !(flags & (CL_MAP_READ | CL_MAP_WRITE)),
        FLAGS_CONFLICT, CL_INVALID_VALUE,
        "CL_MAP_WRITE_INVALIDATE_REGION is set together with CL_MAP_READ or CL_MAP_WRITE");
    return CL_SUCCESS;
}

static cl_int check_map_access(struct call *call, cl_mem mem, cl_map_flags flags)
{
    TRY(check_map_flags(call, flags));
    if (flags & CL_MAP_READ)
        TRY(check_host_access(call, mem, OS_READ));
    return flags & MAP_WRITES ? check_host_access(call, mem, OS_WRITE) : CL_SUCCESS;
}

static bool any_conflicts(const struct range *node, const struct mapping *wanted)
{
    const struct mapping *mapping = (const struct mapping *)node;
    return node && (((mapping->writes || wanted->writes) &&
                     mapping->offset < wanted->offset + wanted->size &&
                     wanted->offset < mapping->offset + mapping->size) ||
                    any_conflicts(node->child[0], wanted) || any_conflicts(node->child[1], wanted));
}

static bool conflicts(struct mem_details *details, const struct mapping *wanted)
{
    os_lock(&details->lock);
    const bool found = any_conflicts(details->mappings, wanted);
    os_unlock(&details->lock);
    return found;
}

static void add_mapping(cl_mem mem, struct mapping *mapping)
{
    struct mem_details *details = mem->details;
    driver_memory_register(&details->driver_memory, &details->lock, &details->mappings, NULL);
    os_lock(&details->lock);
    ranges_add(&details->mappings, &mapping->range);
    os_unlock(&details->lock);
}

static struct mapping *take_mapping(cl_mem mem, const void *pointer)
{
    struct mem_details *details = mem->details;
    if (!details)
        return NULL;
    os_lock(&details->lock);
    struct range *range = ranges_floor(details->mappings, (uintptr_t)pointer);
    if (range && range->start == (uintptr_t)pointer)
        ranges_remove(&details->mappings, range);
    else
        range = NULL;
    os_unlock(&details->lock);
    return (struct mapping *)range;
}

/* Takes over `mapping`. */
static cl_int finish_map(struct call *call, struct command *cmd, cl_mem mem,
                         struct mapping *mapping, void *pointer, cl_int status, void **out)
{
    if (status == CL_SUCCESS) {
        mapping->range.start = (uintptr_t)pointer;
        add_mapping(mem, mapping);
        if (driver_has_quirk(cmd->driver, QUIRK_MAPPING_RETAINS_MEM_OBJECT))
            object_hold(mem);
        *out = pointer;
    } else {
        free(mapping);
    }
    return command_end(call, cmd, status);
}

cl_int guard_clEnqueueMapBuffer(struct call *call, cl_command_queue command_queue, cl_mem buffer,
                                cl_bool blocking_map, cl_map_flags map_flags, size_t offset,
                                size_t size, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event, void **out)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_map);
    TRY(resolve_buffer(call, "buffer", buffer, cmd.limits));
    TRY(check_range(call, "buffer", buffer, offset, size));
    CHECK_WARNING(size, REGION_EMPTY, CL_INVALID_VALUE, "size is 0");
    TRY(check_map_access(call, buffer, map_flags));
    struct mem_details *details = mem_details(buffer);
    const struct mapping wanted = {
        .range.size = size, .offset = offset, .size = size, .writes = map_flags & MAP_WRITES};
    if (details && rule_enforced(RULE_MAP_OVERLAP))
        CHECK_TOLERATED(
            !conflicts(details, &wanted), MAP_OVERLAP, CL_INVALID_OPERATION,
            "bytes %zu to %zu overlap a current mapping, and one of the two is for writing", offset,
            offset + size);
    struct mapping *mapping = details ? malloc(sizeof *mapping) : NULL;
    if (!mapping)
        return CL_OUT_OF_HOST_MEMORY;
    *mapping = wanted;
    cl_int status = CL_SUCCESS;
    void *pointer = cmd.driver->cl.clEnqueueMapBuffer(cmd.queue, REAL(buffer), blocking_map,
                                                      map_flags, offset, size, WAITS(cmd), &status);
    return finish_map(call, &cmd, buffer, mapping, pointer, status, out);
}

static size_t get_mapped_size(const struct image *image, const size_t *region, size_t row_pitch,
                              size_t slice_pitch)
{
    const size_t y_pitch = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice_pitch : row_pitch;
    return region[0] * image->pixel + (at_least_one(region[1]) - 1) * y_pitch +
           (at_least_one(region[2]) - 1) * slice_pitch;
}

cl_int guard_clEnqueueMapImage(struct call *call, cl_command_queue command_queue, cl_mem image,
                               cl_bool blocking_map, cl_map_flags map_flags, const size_t *origin,
                               const size_t *region, size_t *image_row_pitch,
                               size_t *image_slice_pitch, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event, void **out)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_map);
    TRY(resolve_image(call, "image", image, cmd.limits));
    TRY(check_image_region(call, "origin", image, origin, region));
    TRY(check_map_access(call, image, map_flags));
    CHECK_WARNING(image_row_pitch, NO_OUTPUT, CL_INVALID_VALUE, "image_row_pitch is NULL");
    CHECK_WARNING(image_slice_pitch || !image_type_has_slices(image_of(image)->type), NO_OUTPUT,
                  CL_INVALID_VALUE, "image_slice_pitch is NULL, but the image has slices");
    CHECK_OPTIONAL_OUTPUT(image_row_pitch, 1, CL_INVALID_VALUE);
    CHECK_OPTIONAL_OUTPUT(image_slice_pitch, 1, CL_INVALID_VALUE);
    struct mapping *mapping = calloc(1, sizeof *mapping);
    if (!mapping)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    void *pointer = cmd.driver->cl.clEnqueueMapImage(cmd.queue, REAL(image), blocking_map,
                                                     map_flags, origin, region, image_row_pitch,
                                                     image_slice_pitch, WAITS(cmd), &status);
    if (status == CL_SUCCESS)
        mapping->range.size =
            get_mapped_size(image_of(image), region, image_row_pitch ? *image_row_pitch : 0,
                            image_slice_pitch ? *image_slice_pitch : 0);
    return finish_map(call, &cmd, image, mapping, pointer, status, out);
}

cl_int guard_clEnqueueUnmapMemObject(struct call *call, cl_command_queue command_queue,
                                     cl_mem memobj, void *mapped_ptr,
                                     cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    RESOLVE(MEM, memobj);
    REQUIRE(memobj->object.type != MEM_PIPE, MEM_WRONG_TYPE, CL_INVALID_MEM_OBJECT,
            "memobj (%p) is a pipe, which cannot be mapped", (void *)memobj);
    struct mapping *mapping = take_mapping(memobj, mapped_ptr);
    CHECK(mapping, UNMAP_NOT_MAPPED, CL_INVALID_VALUE,
          "mapped_ptr (%p) is not a current mapping of memobj, %s", mapped_ptr,
          describe(call, memobj));
    const cl_int status =
        cmd.driver->cl.clEnqueueUnmapMemObject(cmd.queue, REAL(memobj), mapped_ptr, WAITS(cmd));
    if (mapping && status != CL_SUCCESS) {
        add_mapping(memobj, mapping);
    } else if (mapping) {
        free(mapping);
        if (driver_has_quirk(cmd.driver, QUIRK_MAPPING_RETAINS_MEM_OBJECT))
            object_drop(memobj);
    }
    return command_end(call, &cmd, status);
}
