/* Commands on buffers. Each moves its data at once, whatever it waits for. */
#include "fake/internal.h"

bool fits(size_t offset, size_t size, size_t limit)
{
    return offset <= limit && size <= limit - offset;
}

void touch(const void *start, size_t size)
{
    const volatile char *bytes = start;
    for (size_t i = 0; i < size; i += 4096)
        (void)bytes[i];
    if (size)
        (void)bytes[size - 1];
}

void copy_box(char *to, const size_t to_pitch[2], const char *from, const size_t from_pitch[2],
              const size_t region[3])
{
    for (size_t z = 0; z < region[2]; z++)
        for (size_t y = 0; y < region[1]; y++)
            memmove(to + y * to_pitch[0] + z * to_pitch[1],
                    from + y * from_pitch[0] + z * from_pitch[1], region[0]);
}

cl_int fill(char *start, size_t size, const void *pattern, size_t pattern_size)
{
    REQUIRE(pattern && pattern_size, CL_INVALID_VALUE);
    VALIDATE(size % pattern_size == 0, CL_INVALID_VALUE);
    for (size_t done = 0; done < size; done += pattern_size)
        memmove(start + done, pattern, pattern_size);
    return CL_SUCCESS;
}

cl_int buffer_range(cl_mem buffer, size_t offset, size_t size, char **start)
{
    REQUIRE(buffer->type == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
    REQUIRE(fits(offset, size, buffer->size), CL_INVALID_VALUE);
    *start = mem_bytes(buffer) + offset;
    return CL_SUCCESS;
}

cl_int move(void *to, const void *from, size_t size)
{
    if (size)
        memmove(to, from, size);
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueReadBuffer)
{
    char *from = NULL;
    TRY(buffer_range(a->buffer, a->offset, a->size, &from));
    return move(a->ptr, from, a->size);
}

BEHAVIOUR(clEnqueueWriteBuffer)
{
    char *to = NULL;
    TRY(buffer_range(a->buffer, a->offset, a->size, &to));
    return move(to, a->ptr, a->size);
}

BEHAVIOUR(clEnqueueCopyBuffer)
{
    char *from = NULL, *to = NULL;
    TRY(buffer_range(a->src_buffer, a->src_offset, a->size, &from));
    TRY(buffer_range(a->dst_buffer, a->dst_offset, a->size, &to));
    return move(to, from, a->size);
}

BEHAVIOUR(clEnqueueFillBuffer)
{
    char *to = NULL;
    TRY(buffer_range(a->buffer, a->offset, a->size, &to));
    return fill(to, a->size, a->pattern, a->pattern_size);
}

BEHAVIOUR(clEnqueueMapBuffer)
{
    char *start = NULL;
    TRY(buffer_range(a->buffer, a->offset, a->size, &start));
    a->buffer->maps++;
    a->made = start;
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueUnmapMemObject)
{
    REQUIRE(a->memobj->maps > 0 &&
                (uintptr_t)a->mapped_ptr - (uintptr_t)mem_bytes(a->memobj) <= a->memobj->size,
            CL_INVALID_VALUE);
    a->memobj->maps--;
    return CL_SUCCESS;
}

/* One side of a rectangular copy: in the buffer if there is one, or else at `host`. */
struct side {
    cl_mem buffer;
    const void *host;
    const size_t *origin;
    size_t pitch[2];
};

static cl_int locate(struct side *side, const size_t *region, char **start)
{
    const size_t *origin = side->origin;
    size_t *pitch = side->pitch;
    REQUIRE(origin && region, CL_INVALID_VALUE);
    VALIDATE(region[0] && region[1] && region[2], CL_INVALID_VALUE);
    if (!pitch[0])
        pitch[0] = region[0];
    if (!pitch[1])
        pitch[1] = region[1] * pitch[0];
    /* In floating point, where a sum that wraps around stays large. */
    double end = (double)origin[0] + (double)region[0] +
                 ((double)origin[1] + (double)region[1] - 1) * (double)pitch[0] +
                 ((double)origin[2] + (double)region[2] - 1) * (double)pitch[1];
    REQUIRE(end <= (double)(side->buffer ? side->buffer->size : SIZE_MAX), CL_INVALID_VALUE);
    size_t offset = origin[0] + origin[1] * pitch[0] + origin[2] * pitch[1];
    if (side->buffer)
        return buffer_range(side->buffer, offset, 0, start);
    *start = (char *)side->host + offset;
    return CL_SUCCESS;
}

static cl_int copy_rectangle(struct side to, struct side from, const size_t *region)
{
    char *to_start = NULL, *from_start = NULL;
    TRY(locate(&to, region, &to_start));
    TRY(locate(&from, region, &from_start));
    copy_box(to_start, to.pitch, from_start, from.pitch, region);
    return CL_SUCCESS;
}

#define BUFFER_SIDE                                                                                \
    ((struct side){a->buffer, NULL, a->buffer_origin, {a->buffer_row_pitch, a->buffer_slice_pitch}})
#define HOST_SIDE                                                                                  \
    ((struct side){NULL, a->ptr, a->host_origin, {a->host_row_pitch, a->host_slice_pitch}})

BEHAVIOUR(clEnqueueReadBufferRect)
{
    return copy_rectangle(HOST_SIDE, BUFFER_SIDE, a->region);
}

BEHAVIOUR(clEnqueueWriteBufferRect)
{
    return copy_rectangle(BUFFER_SIDE, HOST_SIDE, a->region);
}

BEHAVIOUR(clEnqueueCopyBufferRect)
{
    struct side to = {a->dst_buffer, NULL, a->dst_origin, {a->dst_row_pitch, a->dst_slice_pitch}};
    struct side from = {a->src_buffer, NULL, a->src_origin, {a->src_row_pitch, a->src_slice_pitch}};
    return copy_rectangle(to, from, a->region);
}
