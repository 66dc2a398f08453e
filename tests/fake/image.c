/* Images and the commands on them. An array's layers count as its last dimension. */
#include "fake/internal.h"

static const struct {
    cl_uint name;
    size_t size;
} orders[] = {{CL_R, 1}, {CL_RG, 2}, {CL_RGBA, 4}, {CL_BGRA, 4}},
  types[] = {{CL_UNORM_INT8, 1},   {CL_UNSIGNED_INT8, 1},  {CL_SIGNED_INT8, 1},
             {CL_UNORM_INT16, 2},  {CL_UNSIGNED_INT16, 2}, {CL_HALF_FLOAT, 2},
             {CL_SIGNED_INT32, 4}, {CL_UNSIGNED_INT32, 4}, {CL_FLOAT, 4}};

BEHAVIOUR(clGetSupportedImageFormats)
{
    cl_uint count = 0;
    for (size_t o = 0; has_feature("images") && o < COUNT(orders); o++)
        for (size_t t = 0; t < COUNT(types); t++, count++)
            if (a->image_formats && count < a->num_entries)
                a->image_formats[count] = (cl_image_format){orders[o].name, types[t].name};
    if (a->num_image_formats)
        *a->num_image_formats = count;
    return CL_SUCCESS;
}

enum { ORDER_NV12_INTEL = 0x410E };

static size_t element_size(cl_image_format format)
{
    if (script.profile == PROFILE_INTEL_GPU && format.image_channel_order == ORDER_NV12_INTEL)
        return 2; /* 1.5 in the real layout */
    if (script.profile == PROFILE_AMD && format.image_channel_order == CL_RGBA &&
        format.image_channel_data_type == CL_UNORM_INT_101010)
        return 4;
    for (size_t o = 0; o < COUNT(orders); o++)
        for (size_t t = 0; t < COUNT(types); t++)
            if (orders[o].name == format.image_channel_order &&
                types[t].name == format.image_channel_data_type)
                return orders[o].size * types[t].size;
    return 0;
}

bool mem_is_image(cl_mem mem)
{
    return mem->type != CL_MEM_OBJECT_BUFFER && mem->type != CL_MEM_OBJECT_PIPE;
}

/* The steps between rows and between slices, given what the caller gave for each. */
static void set_pitches(size_t pitch[2], cl_mem_object_type type, const size_t bytes[3], size_t row,
                        size_t slice)
{
    pitch[0] = row ? row : bytes[0];
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice)
        pitch[0] = slice;
    pitch[1] = slice ? slice : pitch[0] * bytes[1];
}

static cl_int make_image(const struct args_clCreateImageWithProperties *a, void **made)
{
    const cl_image_desc *desc = a->image_desc;
    REQUIRE(a->image_format != NULL, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    REQUIRE(desc != NULL, CL_INVALID_IMAGE_DESCRIPTOR);
    TRY(check_host_ptr(a->flags, a->host_ptr));
    size_t element = element_size(*a->image_format);
    if (!element)
        return CL_IMAGE_FORMAT_NOT_SUPPORTED;

    size_t extent[3] = {desc->image_width, desc->image_height, 1};
    if (desc->image_type == CL_MEM_OBJECT_IMAGE3D)
        extent[2] = desc->image_depth;
    else if (desc->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        extent[2] = desc->image_array_size;
    else if (desc->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        extent[1] = desc->image_array_size;
    else if (desc->image_type == CL_MEM_OBJECT_IMAGE1D ||
             desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        extent[1] = 1;
    else if (desc->image_type != CL_MEM_OBJECT_IMAGE2D)
        return CL_INVALID_IMAGE_DESCRIPTOR;
    /* A plane takes its size from its parent, and image_depth selects the full or the half one. */
    cl_mem parent = desc->buffer;
    REQUIRE(!parent || (object_is(parent, A_MEM) && parent->object.context == a->context),
            CL_INVALID_IMAGE_DESCRIPTOR);
    for (size_t i = 0; parent && parent->format.image_channel_order == ORDER_NV12_INTEL && i < 2;
         i++)
        extent[i] = parent->extent[i] / (desc->image_depth ? 2 : 1);
    REQUIRE(extent[0] && extent[1] && extent[2], CL_INVALID_IMAGE_SIZE);

    size_t pitch[2], bytes[3] = {extent[0] * element, extent[1], extent[2]};
    set_pitches(pitch, desc->image_type, bytes, desc->image_row_pitch, desc->image_slice_pitch);
    double size = (double)extent[0] * (double)element + (double)(extent[1] - 1) * (double)pitch[0] +
                  (double)(extent[2] - 1) * (double)pitch[1];
    if (size > (double)MOST_ALLOCATION)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (parent && size > (double)parent->size)
        return CL_INVALID_IMAGE_SIZE;

    cl_mem image = *made = buffer_new(parent ? (void *)parent : a->context, a->flags, (size_t)size);
    image->type = desc->image_type;
    image->format = *a->image_format;
    image->element = element;
    memcpy(image->extent, extent, sizeof extent);
    memcpy(image->pitch, pitch, sizeof pitch);
    mem_attach(image, a->host_ptr, image->size);
    object_keep_properties(&image->object, a->properties, sizeof *a->properties);
    return CL_SUCCESS;
}

#define MAKE_IMAGE(...)                                                                            \
    make_image(&(struct args_clCreateImageWithProperties){NULL, a->context, NULL, a->flags,        \
                                                          a->image_format, __VA_ARGS__,            \
                                                          a->host_ptr},                            \
               &a->made)

BEHAVIOUR(clCreateImageWithProperties)
{
    return make_image(a, &a->made);
}

BEHAVIOUR(clCreateImage)
{
    return MAKE_IMAGE(a->image_desc);
}

BEHAVIOUR(clCreateImage2D)
{
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                          .image_width = a->image_width,
                          .image_height = a->image_height,
                          .image_row_pitch = a->image_row_pitch};
    return MAKE_IMAGE(&desc);
}

BEHAVIOUR(clCreateImage3D)
{
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                          .image_width = a->image_width,
                          .image_height = a->image_height,
                          .image_depth = a->image_depth,
                          .image_row_pitch = a->image_row_pitch,
                          .image_slice_pitch = a->image_slice_pitch};
    return MAKE_IMAGE(&desc);
}

cl_mem image_new_shared(cl_context context, cl_mem_flags flags, cl_mem_object_type type)
{
    cl_image_desc desc = {
        .image_type = type, .image_width = 16, .image_height = 16, .image_depth = 16};
    void *made = NULL;
    flags &= ~(cl_mem_flags)(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    make_image(
        &(struct args_clCreateImageWithProperties){
            NULL, context, NULL, flags, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &desc, NULL},
        &made);
    return made;
}

static size_t slice_pitch(cl_mem image)
{
    if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return image->pitch[0];
    bool deep = image->type == CL_MEM_OBJECT_IMAGE3D || image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    return deep ? image->pitch[1] : 0;
}

BEHAVIOUR(clGetImageInfo)
{
    cl_mem image = a->image;
    REQUIRE(mem_is_image(image), CL_INVALID_MEM_OBJECT);
    bool flat = image->type >= CL_MEM_OBJECT_IMAGE1D;
    switch (a->param_name) {
    case CL_IMAGE_FORMAT:
        return ANSWER(cl_image_format, image->format);
    case CL_IMAGE_ELEMENT_SIZE:
        return ANSWER(size_t, image->element);
    case CL_IMAGE_ROW_PITCH:
        return ANSWER(size_t, image->pitch[0]);
    case CL_IMAGE_SLICE_PITCH:
        return ANSWER(size_t, slice_pitch(image));
    case CL_IMAGE_WIDTH:
        return ANSWER(size_t, image->extent[0]);
    case CL_IMAGE_HEIGHT:
        return ANSWER(size_t, flat ? 0 : image->extent[1]);
    case CL_IMAGE_DEPTH:
        return ANSWER(size_t, image->type == CL_MEM_OBJECT_IMAGE3D ? image->extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
        if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
            return ANSWER(size_t, image->extent[1]);
        return ANSWER(size_t, image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? image->extent[2] : 0);
    case CL_IMAGE_BUFFER:
        return ANSWER(void *, image->object.parent->kind == A_MEM ? image->object.parent : NULL);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return ANSWER(cl_uint, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

struct box {
    char *start;
    size_t bytes[3], packed[2];
};

static cl_int locate(cl_mem image, const size_t *origin, const size_t *region, struct box *box)
{
    REQUIRE(mem_is_image(image), CL_INVALID_MEM_OBJECT);
    REQUIRE(origin && region, CL_INVALID_VALUE);
    VALIDATE(region[0] && region[1] && region[2], CL_INVALID_VALUE);
    for (size_t i = 0; i < 3; i++)
        REQUIRE(fits(origin[i], region[i], image->extent[i]), CL_INVALID_VALUE);
    size_t row = region[0] * image->element;
    *box = (struct box){mem_bytes(image) + origin[0] * image->element +
                            origin[1] * image->pitch[0] + origin[2] * image->pitch[1],
                        {row, region[1], region[2]},
                        {row, row * region[1]}};
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueReadImage)
{
    struct box box = {};
    TRY(locate(a->image, a->origin, a->region, &box));
    set_pitches(box.packed, a->image->type, box.bytes, a->row_pitch, a->slice_pitch);
    copy_box(a->ptr, box.packed, box.start, a->image->pitch, box.bytes);
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueWriteImage)
{
    struct box box = {};
    TRY(locate(a->image, a->origin, a->region, &box));
    set_pitches(box.packed, a->image->type, box.bytes, a->input_row_pitch, a->input_slice_pitch);
    copy_box(box.start, a->image->pitch, a->ptr, box.packed, box.bytes);
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueCopyImage)
{
    struct box from = {}, to = {};
    TRY(locate(a->src_image, a->src_origin, a->region, &from));
    TRY(locate(a->dst_image, a->dst_origin, a->region, &to));
    REQUIRE(a->src_image->element == a->dst_image->element, CL_IMAGE_FORMAT_MISMATCH);
    copy_box(to.start, a->dst_image->pitch, from.start, a->src_image->pitch, from.bytes);
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueCopyImageToBuffer)
{
    struct box box = {};
    char *to = NULL;
    TRY(locate(a->src_image, a->src_origin, a->region, &box));
    TRY(buffer_range(a->dst_buffer, a->dst_offset, box.packed[1] * box.bytes[2], &to));
    copy_box(to, box.packed, box.start, a->src_image->pitch, box.bytes);
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueCopyBufferToImage)
{
    struct box box = {};
    char *from = NULL;
    TRY(locate(a->dst_image, a->dst_origin, a->region, &box));
    TRY(buffer_range(a->src_buffer, a->src_offset, box.packed[1] * box.bytes[2], &from));
    copy_box(box.start, a->dst_image->pitch, from, box.packed, box.bytes);
    return CL_SUCCESS;
}

/* The colour is read but not converted, so the image stays as it is. */
BEHAVIOUR(clEnqueueFillImage)
{
    struct box box = {};
    TRY(locate(a->image, a->origin, a->region, &box));
    touch(a->fill_color, sizeof(cl_float4));
    return CL_SUCCESS;
}

BEHAVIOUR(clEnqueueMapImage)
{
    struct box box = {};
    TRY(locate(a->image, a->origin, a->region, &box));
    VALIDATE(a->image_row_pitch && (a->image_slice_pitch || !slice_pitch(a->image)),
             CL_INVALID_VALUE);
    *a->image_row_pitch = a->image->pitch[0];
    if (a->image_slice_pitch)
        move(a->image_slice_pitch, &(size_t){slice_pitch(a->image)}, sizeof(size_t));
    a->image->maps++;
    a->made = box.start;
    return CL_SUCCESS;
}
