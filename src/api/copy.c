/* Copying between memory objects, and filling them. */
#include "api/copy.h"

#include "api/command.h"
#include "api/guards.h"
#include "api/image.h"
#include "api/mem.h"
#include "api/pointer.h"
#include "api/rect.h"

#include <string.h>

/* Gives the whole buffer, and moves the block to its place in that. */
static cl_mem in_whole_buffer(cl_mem buffer, struct rect *rect)
{
    for (; buffer->object.type == MEM_SUB_BUFFER; buffer = mem_details(buffer)->parent)
        rect->start = size_sum(rect->start, mem_details(buffer)->offset);
    return buffer;
}

/* A copy of each byte onto itself has one result, in whatever order it is made. */
static bool is_same_block(const struct rect *a, const struct rect *b)
{
    return a->start == b->start && a->row == b->row && a->slice == b->slice;
}

static cl_int check_apart(struct call *call, cl_mem src_buffer, struct rect *from,
                          cl_mem dst_buffer, struct rect *to)
{
    CHECK_ERROR_IF(
        !is_same_block(from, to),
        in_whole_buffer(src_buffer, from) != in_whole_buffer(dst_buffer, to) ||
            !rects_overlap(from, to),
        COPY_OVERLAP, CL_MEM_COPY_OVERLAP,
        "the source (bytes %zu to %zu) and the destination (bytes %zu to %zu) overlap in one "
        "buffer",
        from->start, rect_end(from), to->start, rect_end(to));
    return CL_SUCCESS;
}

cl_int check_copy_buffer(struct call *call, const struct limits *limits, cl_mem src_buffer,
                         cl_mem dst_buffer, size_t src_offset, size_t dst_offset, size_t size)
{
    TRY(resolve_buffer(call, "src_buffer", src_buffer, limits));
    TRY(resolve_buffer(call, "dst_buffer", dst_buffer, limits));
    TRY(check_range(call, "src_buffer", src_buffer, src_offset, size));
    TRY(check_range(call, "dst_buffer", dst_buffer, dst_offset, size));
    struct rect from = {src_offset, {size, 1, 1}, size, size};
    struct rect to = {dst_offset, {size, 1, 1}, size, size};
    return size ? check_apart(call, src_buffer, &from, dst_buffer, &to) : CL_SUCCESS;
}

cl_int guard_clEnqueueCopyBuffer(struct call *call, cl_command_queue command_queue,
                                 cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                                 size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_copy_buffer(call, cmd.limits, src_buffer, dst_buffer, src_offset, dst_offset, size));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueCopyBuffer(cmd.queue, REAL(src_buffer),
                                                          REAL(dst_buffer), src_offset, dst_offset,
                                                          size, WAITS(cmd)));
}

cl_int check_copy_rect(struct call *call, const struct limits *limits, cl_mem src_buffer,
                       cl_mem dst_buffer, const size_t *src_origin, const size_t *dst_origin,
                       const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                       size_t dst_row_pitch, size_t dst_slice_pitch)
{
    struct rect from;
    struct rect to;
    TRY(resolve_buffer(call, "src_buffer", src_buffer, limits));
    TRY(resolve_buffer(call, "dst_buffer", dst_buffer, limits));
    TRY(check_region(call, region));
    TRY(rect_read(call, "src", src_origin, region, src_row_pitch, src_slice_pitch, &from));
    TRY(rect_read(call, "dst", dst_origin, region, dst_row_pitch, dst_slice_pitch, &to));
    TRY(check_rect_in_buffer(call, "src_buffer", src_buffer, &from));
    TRY(check_rect_in_buffer(call, "dst_buffer", dst_buffer, &to));
    CHECK_WARNING(
        src_buffer != dst_buffer || from.row == to.row || from.slice == to.slice, PITCH_INVALID,
        CL_INVALID_VALUE,
        "within one buffer, the pitches are %zu and %zu for the source, but %zu and %zu for the "
        "destination",
        from.row, from.slice, to.row, to.slice);
    return check_apart(call, src_buffer, &from, dst_buffer, &to);
}

cl_int guard_clEnqueueCopyBufferRect(struct call *call, cl_command_queue command_queue,
                                     cl_mem src_buffer, cl_mem dst_buffer, const size_t *src_origin,
                                     const size_t *dst_origin, const size_t *region,
                                     size_t src_row_pitch, size_t src_slice_pitch,
                                     size_t dst_row_pitch, size_t dst_slice_pitch,
                                     cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_copy_rect(call, cmd.limits, src_buffer, dst_buffer, src_origin, dst_origin, region,
                        src_row_pitch, src_slice_pitch, dst_row_pitch, dst_slice_pitch));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueCopyBufferRect(
                           cmd.queue, REAL(src_buffer), REAL(dst_buffer), src_origin, dst_origin,
                           region, src_row_pitch, src_slice_pitch, dst_row_pitch, dst_slice_pitch,
                           WAITS(cmd)));
}

cl_int check_copy_image(struct call *call, const struct limits *limits, cl_mem src_image,
                        cl_mem dst_image, const size_t *src_origin, const size_t *dst_origin,
                        const size_t *region)
{
    TRY(resolve_image(call, "src_image", src_image, limits));
    TRY(resolve_image(call, "dst_image", dst_image, limits));
    const struct image *from = image_of(src_image);
    const cl_image_format to = image_of(dst_image)->format;
    CHECK_ERROR_IF(!from->pixel || from->pixel != image_of(dst_image)->pixel,
                   from->format.image_channel_order == to.image_channel_order &&
                       from->format.image_channel_data_type == to.image_channel_data_type,
                   IMAGE_FORMAT, CL_IMAGE_FORMAT_MISMATCH,
                   "src_image has the format {0x%x, 0x%x}, but dst_image has {0x%x, 0x%x}",
                   from->format.image_channel_order, from->format.image_channel_data_type,
                   to.image_channel_order, to.image_channel_data_type);
    TRY(check_image_region(call, "src_origin", src_image, src_origin, region));
    TRY(check_image_region(call, "dst_origin", dst_image, dst_origin, region));
    bool overlap = src_image == dst_image && from->pixel;
    for (size_t i = 0; i < 3; i++)
        overlap &=
            src_origin[i] < dst_origin[i] + region[i] && dst_origin[i] < src_origin[i] + region[i];
    CHECK_ERROR_IF(memcmp(src_origin, dst_origin, 3 * sizeof *src_origin) != 0, !overlap,
                   COPY_OVERLAP, CL_MEM_COPY_OVERLAP,
                   "the regions at {%zu, %zu, %zu} and {%zu, %zu, %zu} overlap in one image",
                   src_origin[0], src_origin[1], src_origin[2], dst_origin[0], dst_origin[1],
                   dst_origin[2]);
    return CL_SUCCESS;
}

cl_int guard_clEnqueueCopyImage(struct call *call, cl_command_queue command_queue, cl_mem src_image,
                                cl_mem dst_image, const size_t *src_origin,
                                const size_t *dst_origin, const size_t *region,
                                cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_copy_image(call, cmd.limits, src_image, dst_image, src_origin, dst_origin, region));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueCopyImage(cmd.queue, REAL(src_image),
                                                         REAL(dst_image), src_origin, dst_origin,
                                                         region, WAITS(cmd)));
}

cl_int check_copy_mixed(struct call *call, const struct limits *limits, bool to_image, cl_mem image,
                        cl_mem buffer, const size_t *origin, const size_t *region, size_t offset)
{
    const char *buffer_name = to_image ? "src_buffer" : "dst_buffer";
    TRY(resolve_image(call, to_image ? "dst_image" : "src_image", image, limits));
    TRY(resolve_buffer(call, buffer_name, buffer, limits));
    TRY(check_image_region(call, to_image ? "dst_origin" : "src_origin", image, origin, region));
    const size_t pixel_size = image_of(image)->pixel;
    const size_t pixels = array_size(array_size(at_least_one(region[0]), at_least_one(region[1])),
                                     at_least_one(region[2]));
    const size_t size = array_size(pixels, pixel_size);
    const size_t start = array_size(origin[0], pixel_size);
    CHECK_ERROR_IF(!size || (offset < size_sum(start, size) && start < size_sum(offset, size)) ||
                       context_has_quirk(call, QUIRK_CRASHES_COPYING_IMAGE_TO_ITS_BUFFER),
                   image_of(image)->type != CL_MEM_OBJECT_IMAGE1D_BUFFER ||
                       mem_details(image)->parent != buffer,
                   COPY_OVERLAP, CL_INVALID_MEM_OBJECT, "the image was made from %s", buffer_name);
    return check_range(call, buffer_name, buffer, offset, size);
}

cl_int guard_clEnqueueCopyImageToBuffer(struct call *call, cl_command_queue command_queue,
                                        cl_mem src_image, cl_mem dst_buffer,
                                        const size_t *src_origin, const size_t *region,
                                        size_t dst_offset, cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_copy_mixed(call, cmd.limits, false, src_image, dst_buffer, src_origin, region,
                         dst_offset));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueCopyImageToBuffer(cmd.queue, REAL(src_image),
                                                                 REAL(dst_buffer), src_origin,
                                                                 region, dst_offset, WAITS(cmd)));
}

cl_int guard_clEnqueueCopyBufferToImage(struct call *call, cl_command_queue command_queue,
                                        cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
                                        const size_t *dst_origin, const size_t *region,
                                        cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_copy_mixed(call, cmd.limits, true, dst_image, src_buffer, dst_origin, region,
                         src_offset));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueCopyBufferToImage(cmd.queue, REAL(src_buffer),
                                                                 REAL(dst_image), src_offset,
                                                                 dst_origin, region, WAITS(cmd)));
}

/* A pattern of equal bytes gives the same result however a driver positions it. */
static bool could_misfill(const struct call *call, const char *pattern, size_t pattern_size)
{
    return context_has_quirk(call, QUIRK_MISPLACES_INVALID_PATTERNS) &&
           memcmp(pattern, pattern + 1, pattern_size - 1) != 0;
}

cl_int check_pattern(struct call *call, const void *pattern, size_t pattern_size, uintptr_t start,
                     size_t size)
{
    CHECK_ERROR_IF(!pattern_size || !pointer_allows(pattern, pattern_size, OS_READ) ||
                       could_misfill(call, pattern, pattern_size),
                   pattern_size && pattern_size <= 128 && !(pattern_size & (pattern_size - 1)),
                   PATTERN_SIZE, CL_INVALID_VALUE,
                   "pattern_size is %zu, but must be a power of two from 1 to 128", pattern_size);
    TRY(check_pointer(call, "pattern", pattern, pattern_size, OS_READ, CL_INVALID_VALUE));
    CHECK_ERROR_IF(could_misfill(call, pattern, pattern_size),
                   !pattern_size || (start % pattern_size == 0 && size % pattern_size == 0),
                   MISALIGNED, CL_INVALID_VALUE,
                   "the start (0x%zx) and size (%zu) must be multiples of pattern_size (%zu)",
                   (size_t)start, size, pattern_size);
    return CL_SUCCESS;
}

cl_int check_fill_buffer(struct call *call, const struct limits *limits, cl_mem buffer,
                         const void *pattern, size_t pattern_size, size_t offset, size_t size)
{
    TRY(resolve_buffer(call, "buffer", buffer, limits));
    TRY(check_range(call, "buffer", buffer, offset, size));
    return check_pattern(call, pattern, pattern_size, offset, size);
}

cl_int guard_clEnqueueFillBuffer(struct call *call, cl_command_queue command_queue, cl_mem buffer,
                                 const void *pattern, size_t pattern_size, size_t offset,
                                 size_t size, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_fill_buffer(call, cmd.limits, buffer, pattern, pattern_size, offset, size));
    COMMAND_MAY_BE_EMULATED(cmd, clEnqueueFillBuffer, CL_COMMAND_FILL_BUFFER);
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueFillBuffer(cmd.queue, REAL(buffer), pattern,
                                                          pattern_size, offset, size, WAITS(cmd)));
}

cl_int check_fill_image(struct call *call, const struct limits *limits, cl_mem image,
                        const void *fill_color, const size_t *origin, const size_t *region)
{
    TRY(resolve_image(call, "image", image, limits));
    const size_t channels = image_of(image)->format.image_channel_order == CL_DEPTH ? 1 : 4;
    TRY(check_pointer(call, "fill_color", fill_color, channels * sizeof(cl_float), OS_READ,
                      CL_INVALID_VALUE));
    return check_image_region(call, "origin", image, origin, region);
}

cl_int guard_clEnqueueFillImage(struct call *call, cl_command_queue command_queue, cl_mem image,
                                const void *fill_color, const size_t *origin, const size_t *region,
                                cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, CL_FALSE);
    TRY(check_fill_image(call, cmd.limits, image, fill_color, origin, region));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueFillImage(cmd.queue, REAL(image), fill_color, origin,
                                                         region, WAITS(cmd)));
}
