/* Three-dimensional blocks of bytes. The arithmetic stops at SIZE_MAX, which nothing can hold. */
#ifndef CLGUARD_API_RECT_H
#define CLGUARD_API_RECT_H

#include "object/records.h"

struct rect {
    size_t start;     /* the first byte */
    size_t region[3]; /* bytes, rows and slices; none is 0 */
    size_t row, slice;
};

static inline size_t size_sum(size_t a, size_t b)
{
    return b > SIZE_MAX - a ? SIZE_MAX : a + b;
}

/* Some drivers accept a size of 0 in a region, and may read it as 1. Ranges are checked so. */
static inline size_t at_least_one(size_t size)
{
    return size ? size : 1;
}

/* One past the last byte. */
size_t rect_end(const struct rect *rect);
bool rects_overlap(const struct rect *a, const struct rect *b);

/* An origin or a region: three readable numbers. A size of 0 in a region is a warning. */
cl_int check_origin(struct call *call, const char *name, const size_t *origin);
cl_int check_region(struct call *call, const size_t *region);

/* One side of a rectangular transfer. `side` begins the names of its parameters. */
cl_int rect_read(struct call *call, const char *side, const size_t *origin, const size_t *region,
                 size_t row_pitch, size_t slice_pitch, struct rect *rect);
cl_int check_rect_in_buffer(struct call *call, const char *name, cl_mem buffer,
                            const struct rect *rect);
cl_int check_rect_on_host(struct call *call, const void *ptr, const struct rect *rect,
                          enum os_access access);

#endif
