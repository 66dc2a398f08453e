/* The formats and shapes of images. */
#include "api/image.h"

#include "api/handle.h"
#include "api/pointer.h"

/* The last values of the blocks that the registry has for channel orders and data types. */
enum { LAST_ORDER = 0x10CF, LAST_DATA_TYPE = 0x10EF };

/* 0 where padding or an extension leaves it open. */
static size_t channel_count(cl_channel_order order)
{
    switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
        return 1;
    case CL_RG:
    case CL_RA:
        return 2;
    case CL_RGB:
    case CL_sRGB:
        return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_sRGBA:
    case CL_sBGRA:
        return 4;
    default:
        return 0;
    }
}

static size_t pixel_size(const cl_image_format *format)
{
    const size_t channels = channel_count(format->image_channel_order);
    switch (format->image_channel_data_type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
        return channels;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
        return channels * 2;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
        return channels * 4;
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
        return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
        return 4;
    default:
        return 0;
    }
}

cl_int check_image_format(struct call *call, const cl_image_format *image_format, size_t *pixel)
{
    const cl_int code = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    CHECK_INPUT(image_format, 1, code);
    const cl_channel_order order = image_format->image_channel_order;
    const cl_channel_type type = image_format->image_channel_data_type;
    CHECK_WARNING((order >= CL_R && order <= LAST_ORDER) || enum_is_extension(order), IMAGE_FORMAT,
                  code, "image_channel_order is 0x%x, which is not a channel order", order);
    CHECK_WARNING((type >= CL_SNORM_INT8 && type <= LAST_DATA_TYPE) || enum_is_extension(type),
                  IMAGE_FORMAT, code, "image_channel_data_type is 0x%x, which is not a data type",
                  type);
    const bool packed = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
    const bool is_rgba10 = order == CL_RGBA && type == CL_UNORM_INT_101010;
    CHECK_WARNING(!packed || (is_rgba10 && context_has_quirk(call, QUIRK_HAS_RGBA_101010)) ||
                      order == CL_RGB || order == CL_RGBx || order > CL_ABGR,
                  IMAGE_FORMAT, code,
                  "the packed data type 0x%x needs the order CL_RGB or CL_RGBx, not 0x%x", type,
                  order);
    CHECK_WARNING(type != CL_UNORM_INT_101010_2 || !channel_count(order) ||
                      channel_count(order) == 4,
                  IMAGE_FORMAT, code,
                  "CL_UNORM_INT_101010_2 needs four channels, but the order is 0x%x", order);
    *pixel = pixel_size(image_format);
    return CL_SUCCESS;
}

bool image_type_is_known(cl_mem_object_type type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool image_type_has_slices(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
}

void image_set_shape(struct image *image, const cl_image_desc *desc)
{
    const cl_mem_object_type type = desc->image_type;
    image->type = type;
    image->extent[0] = desc->image_width;
    image->extent[1] = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? desc->image_array_size
                       : type < CL_MEM_OBJECT_IMAGE1D      ? desc->image_height
                                                           : 1;
    image->extent[2] = type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? desc->image_array_size
                       : type == CL_MEM_OBJECT_IMAGE3D     ? desc->image_depth
                                                           : 1;
}

static size_t ask_size(cl_mem image, cl_image_info name)
{
    size_t value = 0;
    return DRIVER(image)->cl.clGetImageInfo(REAL(image), name, sizeof value, &value, NULL) ? 0
                                                                                           : value;
}

void image_ask_geometry(cl_mem image, cl_mem_object_type type)
{
    const struct dispatch *cl = &DRIVER(image)->cl;
    struct image *record = image_of(image);
    cl_uint levels = 0;
    cl->clGetImageInfo(REAL(image), CL_IMAGE_FORMAT, sizeof record->format, &record->format, NULL);
    cl->clGetImageInfo(REAL(image), CL_IMAGE_NUM_MIP_LEVELS, sizeof levels, &levels, NULL);
    image_set_shape(record,
                    &(cl_image_desc){.image_type = type,
                                     .image_width = ask_size(image, CL_IMAGE_WIDTH),
                                     .image_height = ask_size(image, CL_IMAGE_HEIGHT),
                                     .image_depth = ask_size(image, CL_IMAGE_DEPTH),
                                     .image_array_size = ask_size(image, CL_IMAGE_ARRAY_SIZE)});
    const bool plain = image_type_is_known(type) && levels <= 1 && record->extent[0] &&
                       record->extent[1] && record->extent[2];
    record->pixel = plain ? pixel_size(&record->format) : 0;
}

cl_int check_image_region(struct call *call, const char *origin_name, cl_mem image,
                          const size_t *origin, const size_t *region)
{
    TRY(check_origin(call, origin_name, origin));
    TRY(check_region(call, region));
    const size_t *extent = image_of(image)->extent;
    for (size_t i = 0; i < 3 && image_of(image)->pixel; i++)
        CHECK(size_sum(origin[i], i ? at_least_one(region[i]) : region[i]) <= extent[i],
              OUT_OF_BOUNDS, CL_INVALID_VALUE,
              "%s[%zu] is %zu and region[%zu] is %zu, but the image is %zu x %zu x %zu pixels",
              origin_name, i, origin[i], i, region[i], extent[0], extent[1], extent[2]);
    return CL_SUCCESS;
}

cl_int image_host_rect(struct call *call, cl_mem image, const size_t *region, size_t row_pitch,
                       size_t slice_pitch, struct rect *rect)
{
    const struct image *record = image_of(image);
    *rect = (struct rect){0, {1, 1, 1}, 1, 1};
    if (!record->pixel || !region[0])
        return CL_SUCCESS;
    /* In an array of 1D images, each row is a slice. */
    const bool of_rows = record->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const size_t rows = of_rows ? 1 : at_least_one(region[1]);
    const size_t slices = at_least_one(region[of_rows ? 1 : 2]);
    const size_t bytes = array_size(region[0], record->pixel);
    const size_t row = row_pitch ? row_pitch : bytes;
    CHECK_ERROR_IF(rows > 1 || slices > 1, row >= bytes, PITCH_INVALID, CL_INVALID_VALUE,
                   "the row pitch is %zu, but a row has %zu bytes", row_pitch, bytes);
    const bool flat =
        record->type == CL_MEM_OBJECT_IMAGE1D || record->type == CL_MEM_OBJECT_IMAGE2D;
    CHECK_WARNING(!flat || !slice_pitch, PITCH_INVALID, CL_INVALID_VALUE,
                  "the slice pitch is %zu, but must be 0 for a 1D or 2D image", slice_pitch);
    const size_t packed = array_size(row, rows);
    CHECK_ERROR_IF(slices > 1, !slice_pitch || slice_pitch >= packed, PITCH_INVALID,
                   CL_INVALID_VALUE, "the slice pitch is %zu, but a slice has %zu bytes",
                   slice_pitch, packed);
    *rect = (struct rect){0, {bytes, rows, slices}, row, slice_pitch ? slice_pitch : packed};
    return CL_SUCCESS;
}
