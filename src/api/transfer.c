/* Reading and writing buffers and images from the host. */
#include "api/transfer.h"

#include "api/command.h"
#include "api/guards.h"
#include "api/image.h"
#include "api/mem.h"
#include "api/pointer.h"
#include "api/rect.h"

static enum os_access opposite(enum os_access access)
{
    return access == OS_READ ? OS_WRITE : OS_READ;
}

cl_int check_linear(struct call *call, const struct limits *limits, enum os_access access,
                    cl_mem buffer, size_t offset, size_t size, const void *ptr)
{
    TRY(resolve_buffer(call, "buffer", buffer, limits));
    TRY(check_range(call, "buffer", buffer, offset, size));
    TRY(check_host_access(call, buffer, access));
    /* A transfer of nothing is the driver's to judge. */
    return size ? check_host_memory(call, "ptr", ptr, size, opposite(access), CL_INVALID_VALUE)
                : CL_SUCCESS;
}

cl_int guard_clEnqueueReadBuffer(struct call *call, cl_command_queue command_queue, cl_mem buffer,
                                 cl_bool blocking_read, size_t offset, size_t size, void *ptr,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                 cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_read);
    TRY(check_linear(call, cmd.limits, OS_READ, buffer, offset, size, ptr));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueReadBuffer(cmd.queue, REAL(buffer), blocking_read,
                                                          offset, size, ptr, WAITS(cmd)));
}

cl_int guard_clEnqueueWriteBuffer(struct call *call, cl_command_queue command_queue, cl_mem buffer,
                                  cl_bool blocking_write, size_t offset, size_t size,
                                  const void *ptr, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_write);
    TRY(check_linear(call, cmd.limits, OS_WRITE, buffer, offset, size, ptr));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueWriteBuffer(cmd.queue, REAL(buffer), blocking_write,
                                                           offset, size, ptr, WAITS(cmd)));
}

cl_int check_rects(struct call *call, const struct limits *limits, enum os_access access,
                   cl_mem buffer, struct side inner, struct side host, const size_t *region,
                   const void *ptr)
{
    struct rect rect;
    TRY(resolve_buffer(call, "buffer", buffer, limits));
    TRY(check_region(call, region));
    TRY(rect_read(call, "buffer", inner.origin, region, inner.row_pitch, inner.slice_pitch, &rect));
    TRY(check_rect_in_buffer(call, "buffer", buffer, &rect));
    TRY(rect_read(call, "host", host.origin, region, host.row_pitch, host.slice_pitch, &rect));
    TRY(check_host_access(call, buffer, access));
    return check_rect_on_host(call, ptr, &rect, opposite(access));
}

cl_int guard_clEnqueueReadBufferRect(struct call *call, cl_command_queue command_queue,
                                     cl_mem buffer, cl_bool blocking_read,
                                     const size_t *buffer_origin, const size_t *host_origin,
                                     const size_t *region, size_t buffer_row_pitch,
                                     size_t buffer_slice_pitch, size_t host_row_pitch,
                                     size_t host_slice_pitch, void *ptr,
                                     cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_read);
    TRY(check_rects(call, cmd.limits, OS_READ, buffer,
                    (struct side){buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                    (struct side){host_origin, host_row_pitch, host_slice_pitch}, region, ptr));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueReadBufferRect(
                           cmd.queue, REAL(buffer), blocking_read, buffer_origin, host_origin,
                           region, buffer_row_pitch, buffer_slice_pitch, host_row_pitch,
                           host_slice_pitch, ptr, WAITS(cmd)));
}

cl_int guard_clEnqueueWriteBufferRect(struct call *call, cl_command_queue command_queue,
                                      cl_mem buffer, cl_bool blocking_write,
                                      const size_t *buffer_origin, const size_t *host_origin,
                                      const size_t *region, size_t buffer_row_pitch,
                                      size_t buffer_slice_pitch, size_t host_row_pitch,
                                      size_t host_slice_pitch, const void *ptr,
                                      cl_uint num_events_in_wait_list,
                                      const cl_event *event_wait_list, cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_write);
    TRY(check_rects(call, cmd.limits, OS_WRITE, buffer,
                    (struct side){buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                    (struct side){host_origin, host_row_pitch, host_slice_pitch}, region, ptr));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueWriteBufferRect(
                           cmd.queue, REAL(buffer), blocking_write, buffer_origin, host_origin,
                           region, buffer_row_pitch, buffer_slice_pitch, host_row_pitch,
                           host_slice_pitch, ptr, WAITS(cmd)));
}

cl_int check_pixels(struct call *call, const struct limits *limits, enum os_access access,
                    cl_mem image, struct side side, const size_t *region, const void *ptr)
{
    struct rect rect;
    TRY(resolve_image(call, "image", image, limits));
    TRY(check_image_region(call, "origin", image, side.origin, region));
    TRY(image_host_rect(call, image, region, side.row_pitch, side.slice_pitch, &rect));
    TRY(check_host_access(call, image, access));
    return check_rect_on_host(call, ptr, &rect, opposite(access));
}

cl_int guard_clEnqueueReadImage(struct call *call, cl_command_queue command_queue, cl_mem image,
                                cl_bool blocking_read, const size_t *origin, const size_t *region,
                                size_t row_pitch, size_t slice_pitch, void *ptr,
                                cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_read);
    TRY(check_pixels(call, cmd.limits, OS_READ, image,
                     (struct side){origin, row_pitch, slice_pitch}, region, ptr));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueReadImage(cmd.queue, REAL(image), blocking_read,
                                                         origin, region, row_pitch, slice_pitch,
                                                         ptr, WAITS(cmd)));
}

cl_int guard_clEnqueueWriteImage(struct call *call, cl_command_queue command_queue, cl_mem image,
                                 cl_bool blocking_write, const size_t *origin, const size_t *region,
                                 size_t input_row_pitch, size_t input_slice_pitch, const void *ptr,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                 cl_event *event)
{
    struct command cmd;
    COMMAND_BEGIN(&cmd, blocking_write);
    TRY(check_pixels(call, cmd.limits, OS_WRITE, image,
                     (struct side){origin, input_row_pitch, input_slice_pitch}, region, ptr));
    return command_end(call, &cmd,
                       cmd.driver->cl.clEnqueueWriteImage(cmd.queue, REAL(image), blocking_write,
                                                          origin, region, input_row_pitch,
                                                          input_slice_pitch, ptr, WAITS(cmd)));
}
