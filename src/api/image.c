/* Making images, and questions about them. */
#include "api/image.h"

#include "api/guards.h"
#include "api/mem.h"
#include "api/pointer.h"
#include "api/query.h"

#include <inttypes.h>

static cl_int check_extent(struct call *call, const struct image *image)
{
    static const enum limit limits[][3] = {
        {LIMIT_IMAGE2D_WIDTH, LIMIT_IMAGE2D_HEIGHT, LIMIT_IMAGE2D_HEIGHT}, /* 2D */
        {LIMIT_IMAGE3D_WIDTH, LIMIT_IMAGE3D_HEIGHT, LIMIT_IMAGE3D_DEPTH},  /* 3D */
        {LIMIT_IMAGE2D_WIDTH, LIMIT_IMAGE2D_HEIGHT, LIMIT_IMAGE_ARRAY},    /* 2D array */
        {LIMIT_IMAGE2D_WIDTH, LIMIT_IMAGE2D_WIDTH, LIMIT_IMAGE2D_WIDTH},   /* 1D */
        {LIMIT_IMAGE2D_WIDTH, LIMIT_IMAGE_ARRAY, LIMIT_IMAGE2D_WIDTH},     /* 1D array */
        {LIMIT_IMAGE_BUFFER, LIMIT_IMAGE_BUFFER, LIMIT_IMAGE_BUFFER},      /* 1D buffer */
    };
    static const char *const names[] = {"width", "height", "depth"};
    for (size_t i = 0; i < 3; i++) {
        const enum limit limit = limits[image->type - CL_MEM_OBJECT_IMAGE2D][i];
        const uint64_t most = context_limits(call->context)->most[limit];
        CHECK_ERROR_IF(!image->extent[i] || image->extent[i] > INT32_MAX ||
                           context_has_quirk(call, QUIRK_CRASHES_ABOVE_IMAGE_LIMITS),
                       image->extent[i] && image->extent[i] <= most, SIZE_INVALID,
                       CL_INVALID_IMAGE_SIZE, "image_%s is %zu, but must be from 1 to %" PRIu64,
                       limit == LIMIT_IMAGE_ARRAY ? "array_size" : names[i], image->extent[i],
                       most);
    }
    return CL_SUCCESS;
}

/* Whether an invalid pitch could give wrong data. */
static bool is_misread(const struct call *call, bool is_needed, bool too_small)
{
    if (!is_needed)
        return too_small && context_has_quirk(call, QUIRK_USES_UNNEEDED_PITCH);
    return too_small || context_has_quirk(call, QUIRK_IGNORES_IMAGE_PITCH);
}

/* Gives the bytes that the image's source must have. Drivers copy the padding after the last pixel
 * from the host too, but need none in a buffer. */
static cl_int check_pitches(struct call *call, const struct image *image, const cl_image_desc *desc,
                            bool has_source, cl_int code, size_t *bytes)
{
    const bool of_rows = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const size_t slice_pitch = image_type_has_slices(image->type) ? desc->image_slice_pitch : 0;
    CHECK_WARNING(has_source || (!desc->image_row_pitch && !slice_pitch), PITCH_INVALID, code,
                  "the pitches are %zu and %zu, but must be 0 without host_ptr",
                  desc->image_row_pitch, slice_pitch);
    const size_t width = array_size(image->extent[0], image->pixel);
    const size_t row = desc->image_row_pitch ? desc->image_row_pitch : width;
    const size_t rows = of_rows ? 1 : image->extent[1];
    const size_t slices = image->extent[of_rows ? 1 : 2];
    if (!width || !rows || !slices)
        return CL_SUCCESS;
    CHECK_ERROR_IF(is_misread(call, has_source && (rows > 1 || slices > 1), row < width),
                   row >= width && row % image->pixel == 0, PITCH_INVALID, code,
                   "image_row_pitch is %zu, but must be at least %zu and a multiple of %zu", row,
                   width, image->pixel);
    const size_t packed = array_size(row, rows);
    CHECK_ERROR_IF(is_misread(call, has_source, slice_pitch < packed),
                   !slice_pitch || (slice_pitch >= packed && slice_pitch % row == 0), PITCH_INVALID,
                   code, "image_slice_pitch is %zu, but must be at least %zu and a multiple of %zu",
                   slice_pitch, packed, row);
    const struct rect rect = {0, {width, rows, slices}, row, slice_pitch ? slice_pitch : packed};
    *bytes = desc->buffer ? rect_end(&rect) : array_size(rect.slice, slices);
    if (*bytes < width)
        *bytes = width;
    return CL_SUCCESS;
}

static cl_int check_description(struct call *call, const cl_image_desc *desc)
{
    const cl_int code = CL_INVALID_IMAGE_DESCRIPTOR;
    const unsigned features = context_limits(call->context)->features;
    CHECK(image_type_is_known(desc->image_type), IMAGE_DESCRIPTION, code,
          "image_type is 0x%x, which is not a type of image", desc->image_type);
    CHECK_ERROR_IF(context_has_quirk(call, QUIRK_EXITS_ON_UNIMPLEMENTED_FEATURE),
                   !desc->num_samples && (!desc->num_mip_levels || features & FEATURE_MIPMAPS),
                   IMAGE_DESCRIPTION, code,
                   "num_mip_levels is %u and num_samples is %u, but must be 0",
                   desc->num_mip_levels, desc->num_samples);
    cl_mem parent = desc->buffer;
    if (parent || desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        if (resolve_as(call, "image_desc->mem_object", parent, KIND_MEM, code) != CL_SUCCESS)
            return code;
    if (!parent)
        return CL_SUCCESS;
    const bool from_buffer = parent->object.type <= MEM_SUB_BUFFER;
    CHECK(desc->image_type == CL_MEM_OBJECT_IMAGE2D
              ? parent->object.type != MEM_PIPE
              : from_buffer && (desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ||
                                features & FEATURE_IMAGES_FROM_BUFFERS),
          IMAGE_DESCRIPTION, code, "an image of type 0x%x cannot be made from %s", desc->image_type,
          describe(call, parent));
    return CL_SUCCESS;
}

/* A view of another image differs in its channel order only. Extensions make other views, of
 * images whose layout they define. */
static cl_int check_view(struct call *call, const struct image *view, cl_mem parent)
{
    const struct image *whole = image_of(parent);
    if (!whole->pixel || parent->object.flags & MEM_EXTENDED)
        return CL_SUCCESS;
    CHECK(view->type == whole->type && view->extent[0] == whole->extent[0] &&
              view->extent[1] == whole->extent[1],
          IMAGE_DESCRIPTION, CL_INVALID_IMAGE_DESCRIPTOR,
          "the image is %zu x %zu pixels, but the one that it is made from is %zu x %zu, of type "
          "0x%x",
          view->extent[0], view->extent[1], whole->extent[0], whole->extent[1], whole->type);
    CHECK(!view->pixel || view->pixel == whole->pixel, IMAGE_FORMAT,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "a pixel has %zu bytes, but in the image that it is made from %zu", view->pixel,
          whole->pixel);
    return CL_SUCCESS;
}

/* The old calls have another code for a wrong pitch. */
static cl_int begin(struct call *call, const struct properties *properties, cl_mem_flags flags,
                    const cl_image_format *format, const cl_image_desc *desc, const void *host_ptr,
                    cl_int pitch_code)
{
    struct image image = {};
    size_t bytes = 1;
    flags = combine_mem_flags(flags, properties);
    TRY(check_feature(call, context_limits(call->context), FEATURE_IMAGES));
    TRY(check_mem_flags(call, flags));
    TRY(check_image_format(call, format, &image.pixel));
    TRY(check_description(call, desc));
    cl_mem parent = desc->buffer;
    if (parent)
        TRY(inherit_mem_flags(call, parent, host_ptr, &flags));
    image.format = *format;
    image_set_shape(&image, desc);

    if (parent && parent->object.type == MEM_IMAGE)
        TRY(check_view(call, &image, parent));

    /* A plane of another image, and imported memory, bring their own geometry. */
    const bool foreign = (parent && parent->object.type == MEM_IMAGE) ||
                         (properties && properties->extended) || !image_type_is_known(image.type);
    if (!foreign) {
        TRY(check_extent(call, &image));
        TRY(check_pitches(call, &image, desc, host_ptr || parent || flags >> 16, pitch_code,
                          &bytes));
        CHECK(!parent || bytes <= parent->size, SIZE_INVALID, CL_INVALID_IMAGE_SIZE,
              "the image needs %zu bytes, but its buffer has %zu", bytes, parent->size);
    }
    TRY(check_host_ptr(call, flags, properties, host_ptr, bytes));
    const uint64_t memory = context_limits(call->context)->most[LIMIT_GLOBAL_MEMORY];
    CHECK_ERROR_IF(is_unsafe_allocation(call, bytes), bytes <= memory || host_ptr || flags >> 16,
                   SIZE_INVALID, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                   "the image needs %zu bytes, but the device has %" PRIu64 " in all", bytes,
                   memory);
    cl_mem mem = mem_new(call, MEM_IMAGE, flags, parent, properties);
    if (!mem)
        return CL_OUT_OF_HOST_MEMORY;
    if (desc->num_mip_levels > 1 && context_limits(call->context)->features & FEATURE_MIPMAPS)
        image.pixel = 0;
    if (!foreign)
        *image_of(mem) = image;
    return CL_SUCCESS;
}

cl_int image_begin(struct call *call, const struct properties *properties, cl_mem_flags flags,
                   const cl_image_format *image_format, const cl_image_desc *image_desc,
                   const void *host_ptr, const cl_image_desc **real)
{
    CHECK_INPUT(image_desc, 1, CL_INVALID_IMAGE_DESCRIPTOR);
    TRY(begin(call, properties, flags, image_format, image_desc, host_ptr,
              CL_INVALID_IMAGE_DESCRIPTOR));
    *real = image_desc;
    if (!image_desc->buffer)
        return CL_SUCCESS;
    cl_image_desc *copy = call_alloc(call, 1, sizeof *copy);
    if (!copy)
        return CL_OUT_OF_HOST_MEMORY;
    *copy = *image_desc;
    copy->buffer = REAL(image_desc->buffer);
    *real = copy;
    return CL_SUCCESS;
}

cl_int image_publish(struct call *call, cl_mem real, cl_int status, cl_mem *out)
{
    const struct image *image = image_of((cl_mem)call->fresh);
    if (!image->type)
        return mem_publish_foreign(call, real, status, out);
    EXPLAIN(status == CL_IMAGE_FORMAT_NOT_SUPPORTED, IMAGE_FORMAT,
            "the driver does not support the format {0x%x, 0x%x} for this type of image and these "
            "flags",
            image->format.image_channel_order, image->format.image_channel_data_type);
    return object_publish(call, real, status, out);
}

cl_int guard_clCreateImage(struct call *call, cl_context context, cl_mem_flags flags,
                           const cl_image_format *image_format, const cl_image_desc *image_desc,
                           void *host_ptr, cl_mem *out)
{
    RESOLVE(CONTEXT, context);
    TRY(image_begin(call, NULL, flags, image_format, image_desc, host_ptr, &image_desc));
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->cl.clCreateImage(REAL(context), flags, image_format, image_desc,
                                                    host_ptr, &status);
    return image_publish(call, real, status, out);
}

cl_int guard_clCreateImageWithProperties(struct call *call, cl_context context,
                                         const cl_mem_properties *properties, cl_mem_flags flags,
                                         const cl_image_format *image_format,
                                         const cl_image_desc *image_desc, void *host_ptr,
                                         cl_mem *out)
{
    struct properties list;
    RESOLVE(CONTEXT, context);
    TRY(read_mem_properties(call, properties, false, &list));
    TRY(image_begin(call, &list, flags, image_format, image_desc, host_ptr, &image_desc));
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->cl.clCreateImageWithProperties(
        REAL(context), list.real, flags, image_format, image_desc, host_ptr, &status);
    return image_publish(call, real, status, out);
}

cl_int guard_clCreateImage2D(struct call *call, cl_context context, cl_mem_flags flags,
                             const cl_image_format *image_format, size_t image_width,
                             size_t image_height, size_t image_row_pitch, void *host_ptr,
                             cl_mem *out)
{
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                .image_width = image_width,
                                .image_height = image_height,
                                .image_row_pitch = image_row_pitch};
    RESOLVE(CONTEXT, context);
    TRY(begin(call, NULL, flags, image_format, &desc, host_ptr, CL_INVALID_IMAGE_SIZE));
    cl_int status = CL_SUCCESS;
    cl_mem real =
        DRIVER(context)->cl.clCreateImage2D(REAL(context), flags, image_format, image_width,
                                            image_height, image_row_pitch, host_ptr, &status);
    return image_publish(call, real, status, out);
}

cl_int guard_clCreateImage3D(struct call *call, cl_context context, cl_mem_flags flags,
                             const cl_image_format *image_format, size_t image_width,
                             size_t image_height, size_t image_depth, size_t image_row_pitch,
                             size_t image_slice_pitch, void *host_ptr, cl_mem *out)
{
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                .image_width = image_width,
                                .image_height = image_height,
                                .image_depth = image_depth,
                                .image_row_pitch = image_row_pitch,
                                .image_slice_pitch = image_slice_pitch};
    RESOLVE(CONTEXT, context);
    TRY(begin(call, NULL, flags, image_format, &desc, host_ptr, CL_INVALID_IMAGE_SIZE));
    CHECK_WARNING(image_depth > 1, SIZE_INVALID, CL_INVALID_IMAGE_SIZE,
                  "image_depth is 1, but this call needs at least 2");
    cl_int status = CL_SUCCESS;
    cl_mem real = DRIVER(context)->cl.clCreateImage3D(
        REAL(context), flags, image_format, image_width, image_height, image_depth, image_row_pitch,
        image_slice_pitch, host_ptr, &status);
    return image_publish(call, real, status, out);
}

cl_int guard_clGetSupportedImageFormats(struct call *call, cl_context context, cl_mem_flags flags,
                                        cl_mem_object_type image_type, cl_uint num_entries,
                                        cl_image_format *image_formats, cl_uint *num_image_formats)
{
    RESOLVE(CONTEXT, context);
    TRY(check_mem_flags(call, flags));
    CHECK_WARNING(image_type_is_known(image_type), VALUE_UNKNOWN, CL_INVALID_VALUE,
                  "image_type is 0x%x, which is not a type of image", image_type);
    CHECK_WARNING(num_entries || !image_formats, LIST_COUNT, CL_INVALID_VALUE,
                  "image_formats is given, but num_entries is 0");
    CHECK_OPTIONAL_OUTPUT(num_image_formats, 1, CL_INVALID_VALUE);
    const struct dispatch *cl = &DRIVER(context)->cl;
    cl_uint count = 0;
    if (image_formats)
        TRY(cl->clGetSupportedImageFormats(REAL(context), flags, image_type, 0, NULL, &count));
    /* An array without entries may be any value, and some drivers fill it regardless. */
    if (image_formats && !num_entries) {
        cl_image_format *scratch = call_alloc(call, count + (size_t)1, sizeof *scratch);
        return scratch ? cl->clGetSupportedImageFormats(REAL(context), flags, image_type, 0,
                                                        scratch, num_image_formats)
                       : CL_OUT_OF_HOST_MEMORY;
    }
    CHECK_OPTIONAL_OUTPUT(image_formats, count < num_entries ? count : num_entries,
                          CL_INVALID_VALUE);
    return cl->clGetSupportedImageFormats(REAL(context), flags, image_type, num_entries,
                                          image_formats, num_image_formats);
}

cl_int guard_clGetImageInfo(struct call *call, cl_mem image, cl_image_info param_name,
                            size_t param_value_size, void *param_value,
                            size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(MEM, image);
    TRY(resolve_image(call, "image", image, context_limits(call->context)));
    query_check_name(call, query, CL_IMAGE_FORMAT, CL_IMAGE_NUM_SAMPLES);
    if (param_name == CL_IMAGE_BUFFER)
        return query_answer_handle(call, query, mem_details(image)->parent);
    QUERY_FORWARD(query, DRIVER(image)->cl.clGetImageInfo, REAL(image));
    return CL_SUCCESS;
}
