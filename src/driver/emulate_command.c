/* Fills, markers, barriers and tasks. */
#include "driver/emulate.h"

#include "driver/quirks.h"
#include "report/call.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STAGED = 256 << 10 };

/* Copies bytes of the host's into a buffer, without making the host wait or keep them. With no
 * buffer, the copy changes nothing that the program can see. */
static cl_int copy_staged(cl_command_queue queue, void *bytes, size_t size, cl_mem buffer,
                          size_t offset, cl_uint count, const cl_event *list, cl_event *event)
{
    const struct dispatch *cl = &driver_of(queue)->cl;
    cl_context context = NULL;
    TRY(cl->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
    cl_int status = CL_SUCCESS;
    cl_mem staging =
        cl->clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, bytes, &status);
    TRY(status);
    status = buffer ? cl->clEnqueueCopyBuffer(queue, staging, buffer, 0, offset, size, count, list,
                                              event)
                    : cl->clEnqueueCopyBuffer(queue, staging, staging, 0, size / 2, size / 2, count,
                                              list, event);
    cl->clReleaseMemObject(staging);
    return status;
}

static cl_int CL_API_CALL emulated_clEnqueueMarkerWithWaitList(cl_command_queue queue,
                                                               cl_uint count, const cl_event *list,
                                                               cl_event *event)
{
    /* clEnqueueWaitForEvents would hold up the later commands of an out-of-order queue too, and
     * the list may depend on them. Any other command has a wait list of its own. */
    if (count)
        return copy_staged(queue, (cl_uint[2]){0}, sizeof(cl_uint[2]), NULL, 0, count, list, event);
    return event ? driver_of(queue)->cl.clEnqueueMarker(queue, event) : CL_SUCCESS;
}

static cl_int CL_API_CALL emulated_clEnqueueBarrierWithWaitList(cl_command_queue queue,
                                                                cl_uint count, const cl_event *list,
                                                                cl_event *event)
{
    const struct dispatch *cl = &driver_of(queue)->cl;
    TRY(count ? cl->clEnqueueWaitForEvents(queue, count, list) : cl->clEnqueueBarrier(queue));
    return event ? cl->clEnqueueMarkerWithWaitList(queue, count, list, event) : CL_SUCCESS;
}

/* The start of the range comes from the host. Each further copy doubles what is filled. */
static cl_int CL_API_CALL emulated_clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer,
                                                       const void *pattern, size_t pattern_size,
                                                       size_t offset, size_t size, cl_uint count,
                                                       const cl_event *list, cl_event *event)
{
    const struct dispatch *cl = &driver_of(queue)->cl;
    /* The rules for these can be switched off, and then the driver is the judge. */
    if (!pattern_size || MOST_STAGED % pattern_size || size % pattern_size)
        return CL_INVALID_VALUE;
    if (!size)
        return cl->clEnqueueMarkerWithWaitList(queue, count, list, event);

    size_t filled = size < MOST_STAGED ? size : MOST_STAGED;
    char *start = malloc(filled);
    if (!start)
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(start, pattern, pattern_size);
    for (size_t done = pattern_size; done < filled; done *= 2)
        memcpy(start + done, start, filled - done < done ? filled - done : done);
    cl_event last = NULL;
    cl_int status = copy_staged(queue, start, filled, buffer, offset, count, list, &last);
    free(start);

    while (status == CL_SUCCESS && filled < size) {
        const size_t more = size - filled < filled ? size - filled : filled;
        cl_event before = last;
        status = cl->clEnqueueCopyBuffer(queue, buffer, buffer, offset, offset + filled, more, 1,
                                         &before, &last);
        cl->clReleaseEvent(before);
        filled += more;
    }
    TRY(status);
    if (event)
        *event = last;
    else
        cl->clReleaseEvent(last);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL emulated_clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    return driver_of(queue)->cl.clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
}

static cl_int CL_API_CALL emulated_clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count,
                                                          const cl_event *list)
{
    return driver_of(queue)->cl.clEnqueueBarrierWithWaitList(queue, count, list, NULL);
}

static cl_int CL_API_CALL emulated_clEnqueueBarrier(cl_command_queue queue)
{
    return emulated_clEnqueueWaitForEvents(queue, 0, NULL);
}

static cl_int CL_API_CALL emulated_clEnqueueTask(cl_command_queue queue, cl_kernel kernel,
                                                 cl_uint count, const cl_event *list,
                                                 cl_event *event)
{
    const size_t one = 1;
    return driver_of(queue)->cl.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, count,
                                                       list, event);
}

void emulate_commands(struct driver *driver)
{
    const struct dispatch *has = &driver->native;
    EMULATE(clEnqueueMarkerWithWaitList, has->clEnqueueMarker);
    EMULATE(clEnqueueBarrierWithWaitList, has->clEnqueueBarrier && has->clEnqueueWaitForEvents);
    EMULATE(clEnqueueFillBuffer, true);
    EMULATE(clEnqueueMarker, has->clEnqueueMarkerWithWaitList);
    EMULATE(clEnqueueBarrier, has->clEnqueueBarrierWithWaitList);
    EMULATE(clEnqueueTask, true);
    EMULATE(clEnqueueWaitForEvents, has->clEnqueueBarrierWithWaitList);
    if (has->clEnqueueBarrierWithWaitList && driver_has_quirk(driver, QUIRK_EXITS_IN_ENQUEUED_WAIT))
        driver->cl.clEnqueueWaitForEvents = emulated_clEnqueueWaitForEvents;
}
