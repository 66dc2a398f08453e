#include "api/rect.h"

#include "api/handle.h"
#include "api/pointer.h"

static size_t offset_of(const struct rect *rect, size_t x, size_t y, size_t z)
{
    return size_sum(x, size_sum(array_size(y, rect->row), array_size(z, rect->slice)));
}

/* Rows are numbered through all slices, and so lie in rising order. */
static size_t row_start(const struct rect *rect, size_t index)
{
    return size_sum(rect->start,
                    offset_of(rect, 0, index % rect->region[1], index / rect->region[1]));
}

static size_t row_count(const struct rect *rect)
{
    return array_size(rect->region[1], rect->region[2]);
}

size_t rect_end(const struct rect *rect)
{
    return size_sum(rect->start,
                    offset_of(rect, rect->region[0], rect->region[1] - 1, rect->region[2] - 1));
}

static bool has_overlapping_rows(const struct rect *rect)
{
    return (rect->region[1] > 1 && rect->row < rect->region[0]) ||
           (rect->region[2] > 1 &&
            rect->slice < offset_of(rect, rect->region[0], rect->region[1] - 1, 0));
}

bool rects_overlap(const struct rect *a, const struct rect *b)
{
    if (rect_end(a) <= b->start || rect_end(b) <= a->start)
        return false;
    if (has_overlapping_rows(a) || has_overlapping_rows(b))
        return true;
    for (size_t i = 0, j = 0; i < row_count(a) && j < row_count(b);) {
        if (size_sum(row_start(a, i), a->region[0]) <= row_start(b, j))
            i++;
        else if (size_sum(row_start(b, j), b->region[0]) <= row_start(a, i))
            j++;
        else
            return true;
    }
    return false;
}

cl_int check_origin(struct call *call, const char *name, const size_t *origin)
{
    return check_pointer(call, name, origin, 3 * sizeof *origin, OS_READ, CL_INVALID_VALUE);
}

cl_int check_region(struct call *call, const size_t *region)
{
    TRY(check_origin(call, "region", region));
    CHECK_ERROR_IF(context_has_quirk(call, QUIRK_DIVIDES_BY_REGION_SIZE),
                   region[0] && region[1] && region[2], REGION_EMPTY, CL_INVALID_VALUE,
                   "region is {%zu, %zu, %zu}, but no size may be 0", region[0], region[1],
                   region[2]);
    return CL_SUCCESS;
}

cl_int rect_read(struct call *call, const char *side, const size_t *origin, const size_t *region,
                 size_t row_pitch, size_t slice_pitch, struct rect *rect)
{
    if (!pointer_allows(origin, 3 * sizeof *origin, OS_READ))
        TRY(check_origin(call, call_format(call, "%s_origin", side), origin));
    for (size_t i = 0; i < 3; i++)
        rect->region[i] = at_least_one(region[i]);
    rect->row = row_pitch ? row_pitch : rect->region[0];
    CHECK_WARNING(rect->row >= region[0], PITCH_INVALID, CL_INVALID_VALUE,
                  "%s_row_pitch is %zu, but a row has %zu bytes", side, row_pitch, region[0]);
    const size_t packed = array_size(rect->region[1], rect->row);
    rect->slice = slice_pitch ? slice_pitch : packed;
    CHECK_WARNING(
        !slice_pitch || (slice_pitch >= packed && slice_pitch % rect->row == 0), PITCH_INVALID,
        CL_INVALID_VALUE,
        "%s_slice_pitch is %zu, but must be at least %zu and a multiple of the row pitch, %zu",
        side, slice_pitch, packed, rect->row);
    rect->start = offset_of(rect, origin[0], origin[1], origin[2]);
    return CL_SUCCESS;
}

cl_int check_rect_in_buffer(struct call *call, const char *name, cl_mem buffer,
                            const struct rect *rect)
{
    CHECK(rect_end(rect) <= buffer->size, OUT_OF_BOUNDS, CL_INVALID_VALUE,
          "region {%zu, %zu, %zu} spans bytes %zu to %zu, but %s has %zu", rect->region[0],
          rect->region[1], rect->region[2], rect->start, rect_end(rect), name, buffer->size);
    return CL_SUCCESS;
}

/* Whether a gap between two rows or two slices can contain a whole page. */
static bool has_page_gaps(const struct rect *rect)
{
    const size_t slice_size = offset_of(rect, rect->region[0], rect->region[1] - 1, 0);
    if (has_overlapping_rows(rect))
        return false;
    return (rect->region[1] > 1 && rect->row > size_sum(rect->region[0], PAGE_MASK)) ||
           (rect->region[2] > 1 && rect->slice > size_sum(slice_size, PAGE_MASK));
}

/* Drivers do not access the gaps between rows, so those may be unmapped or protected. */
static bool rows_allow(const struct call *call, uintptr_t base, const struct rect *rect,
                       enum os_access access)
{
    if (rect_end(rect) > UINTPTR_MAX - base)
        return false;
    for (size_t i = row_count(rect); i-- > 0;)
        if (!host_memory_allows(call, (const void *)(base + row_start(rect, i)), rect->region[0],
                                access, OS_TOUCH_ALL))
            return false;
    return true;
}

cl_int check_rect_on_host(struct call *call, const void *ptr, const struct rect *rect,
                          enum os_access access)
{
    REQUIRE(ptr, POINTER_NULL, CL_INVALID_VALUE, "ptr is NULL");
    const void *first = (const void *)size_sum((uintptr_t)ptr, rect->start);
    const size_t size = rect_end(rect) == SIZE_MAX ? SIZE_MAX : rect_end(rect) - rect->start;
    const enum os_touch touch = has_page_gaps(rect) ? OS_TOUCH_ENDS : OS_TOUCH_ALL;
    if (touch == OS_TOUCH_ENDS && (host_memory_allows(call, first, size, access, touch) ||
                                   rows_allow(call, (uintptr_t)ptr, rect, access)))
        return CL_SUCCESS;
    return check_host_range(call, rect->start ? "ptr plus host_origin" : "ptr", first, size, access,
                            touch, CL_INVALID_VALUE);
}
