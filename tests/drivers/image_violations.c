/* Violations in calls on images and samplers. */
#include "drivers/violation.h"

#define CUBE IMAGE_DESC(3D, SQUARE, .image_depth = IMAGE_SIZE)

static cl_mem create_square(cl_mem_flags flags)
{
    return create_image(flags, IMAGE_DESC(2D, SQUARE));
}

static cl_mem try_image(const cl_image_format *format, const cl_image_desc *desc, void *host_ptr)
{
    skip_unless(get_device_number(CL_DEVICE_IMAGE_SUPPORT));
    return clCreateImage(context, host_ptr ? CL_MEM_COPY_HOST_PTR : 0, format, desc, host_ptr,
                         &status);
}

VIOLATION(image_row_pitch_without_host_ptr, CL_INVALID_IMAGE_DESCRIPTOR)
{
    return verify_new_image(
        try_image(RGBA8, IMAGE_DESC(2D, SQUARE, .image_row_pitch = ROW_SIZE), NULL));
}

VIOLATION(image_short_row_pitch_without_host_ptr, CL_INVALID_IMAGE_DESCRIPTOR)
{
    return verify_new_image(try_image(RGBA8, IMAGE_DESC(2D, SQUARE, .image_row_pitch = 4), NULL));
}

VIOLATION(image_slice_pitch_without_host_ptr, CL_INVALID_IMAGE_DESCRIPTOR)
{
    return verify_new_image(try_image(
        RGBA8, IMAGE_DESC(3D, SQUARE, .image_depth = 2, .image_slice_pitch = 1024), NULL));
}

VIOLATION(image_row_pitch_not_multiple, CL_INVALID_IMAGE_DESCRIPTOR)
{
    cl_mem image =
        try_image(RGBA8, IMAGE_DESC(2D, SQUARE, .image_row_pitch = ROW_SIZE + 2), pattern);
    RETURN_IF_ERROR(status);
    RETURN_IF_ERROR(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 3, 0),
                                       SIZES(IMAGE_SIZE, 1, 1), 0, 0, output, NO_EVENTS));
    return verify_bytes(output, pattern + (size_t)3 * (ROW_SIZE + 2), ROW_SIZE);
}

VIOLATION(image_slice_pitch_not_multiple, CL_INVALID_IMAGE_DESCRIPTOR)
{
    cl_mem image = try_image(
        RGBA8, IMAGE_DESC(3D, SQUARE, .image_depth = 2, .image_slice_pitch = 260), pattern);
    RETURN_IF_ERROR(status);
    RETURN_IF_ERROR(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 0, 1),
                                       SIZES(IMAGE_SIZE, 1, 1), 0, 0, output, NO_EVENTS));
    return verify_bytes(output, pattern + 260, ROW_SIZE);
}

VIOLATION(image_from_buffer_with_host_ptr_flag, CL_INVALID_VALUE)
{
    skip_unless(get_device_number(CL_DEVICE_IMAGE_SUPPORT));
    return STATUS_OF(clCreateImage(
        context, CL_MEM_COPY_HOST_PTR, RGBA8,
        IMAGE_DESC(1D_BUFFER, .image_width = 64, .buffer = create_buffer(0)), NULL, &status));
}

VIOLATION(image_3d_above_device_depth, CL_INVALID_IMAGE_SIZE)
{
    const size_t depth = 3 * get_device_number(CL_DEVICE_IMAGE3D_MAX_DEPTH);
    return verify_new_image(try_image(RGBA8, IMAGE_DESC(3D, SQUARE, .image_depth = depth), NULL));
}

VIOLATION(image_one_mip_level, CL_INVALID_IMAGE_DESCRIPTOR)
{
    return verify_new_image(try_image(RGBA8, IMAGE_DESC(2D, SQUARE, .num_mip_levels = 1), NULL));
}

VIOLATION(image_one_sample, CL_INVALID_IMAGE_DESCRIPTOR)
{
    return verify_new_image(try_image(RGBA8, IMAGE_DESC(2D, SQUARE, .num_samples = 1), NULL));
}

VIOLATION(image_above_device_width, CL_INVALID_IMAGE_SIZE)
{
    const size_t width = get_device_number(CL_DEVICE_IMAGE2D_MAX_WIDTH) + 64;
    return verify_new_image(
        try_image(RGBA8, IMAGE_DESC(2D, .image_width = width, .image_height = IMAGE_SIZE), NULL));
}

VIOLATION(image_above_global_memory, CL_MEM_OBJECT_ALLOCATION_FAILURE)
{
    const size_t size = get_device_number(CL_DEVICE_IMAGE3D_MAX_DEPTH);
    skip_unless(size * size * size * 16 > get_device_number(CL_DEVICE_GLOBAL_MEM_SIZE));
    return STATUS_OF(try_image(
        &(cl_image_format){CL_RGBA, CL_FLOAT},
        IMAGE_DESC(3D, .image_width = size, .image_height = size, .image_depth = size), NULL));
}

VIOLATION(image_height_zero, CL_INVALID_IMAGE_SIZE)
{
    return STATUS_OF(try_image(RGBA8, IMAGE_DESC(2D, .image_width = IMAGE_SIZE), NULL));
}

VIOLATION(image_3d_of_depth_one, CL_INVALID_IMAGE_SIZE)
{
    create_square(0);
    return verify_new_image(
        clCreateImage3D(context, 0, RGBA8, IMAGE_SIZE, IMAGE_SIZE, 1, 0, 0, NULL, &status));
}

VIOLATION(image_unknown_format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
{
    return STATUS_OF(try_image(&(cl_image_format){0x77, 0x77}, IMAGE_DESC(2D, SQUARE), NULL));
}

VIOLATION(image_packed_type_with_rgba, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
{
    return STATUS_OF(
        try_image(&(cl_image_format){CL_RGBA, CL_UNORM_INT_101010}, IMAGE_DESC(2D, SQUARE), NULL));
}

VIOLATION(formats_of_unknown_type, CL_INVALID_VALUE)
{
    return clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_BUFFER, 0, NULL, &(cl_uint){0});
}

VIOLATION(formats_with_capacity_zero, CL_INVALID_VALUE)
{
    RETURN_IF_ERROR(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 0, (void *)output,
                                               &(cl_uint){0}));
    return output[0] ? WRONG_RESULT : CL_SUCCESS;
}

VIOLATION(formats_with_conflicting_flags, CL_INVALID_VALUE)
{
    return clGetSupportedImageFormats(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
                                      CL_MEM_OBJECT_IMAGE2D, 0, NULL, &(cl_uint){0});
}

static cl_int read_image(cl_mem image, const size_t *region, size_t row_pitch, size_t slice_pitch)
{
    RETURN_IF_ERROR(clEnqueueReadImage(queue, image, CL_TRUE, ORIGIN, region, row_pitch,
                                       slice_pitch, output, NO_EVENTS));
    return verify_bytes(output, pattern, region[0] * region[1] * region[2] * 4);
}

VIOLATION(image_read_2d_with_slice_pitch, CL_INVALID_VALUE)
{
    return read_image(create_square(0), SIZES(IMAGE_SIZE, IMAGE_SIZE, 1), 0, 1024);
}

VIOLATION(image_read_2d_with_short_slice_pitch, CL_INVALID_VALUE)
{
    return read_image(create_square(0), SIZES(IMAGE_SIZE, IMAGE_SIZE, 1), 0, 1);
}

VIOLATION(image_read_unused_row_pitch, CL_INVALID_VALUE)
{
    return read_image(create_square(0), SIZES(IMAGE_SIZE, 1, 1), IMAGE_SIZE, 0);
}

VIOLATION(image_read_unused_slice_pitch, CL_INVALID_VALUE)
{
    return read_image(create_image(0, CUBE), SIZES(IMAGE_SIZE, IMAGE_SIZE, 1), 0, ROW_SIZE);
}

VIOLATION(image_read_depth_zero, CL_INVALID_VALUE)
{
    return read_image(create_square(0), SIZES(IMAGE_SIZE, IMAGE_SIZE, 0), 0, 0);
}

VIOLATION(image_read_width_zero, CL_INVALID_VALUE)
{
    return read_image(create_square(0), SIZES(0, IMAGE_SIZE, 1), 0, 0);
}

VIOLATION(image_fill_height_zero, CL_INVALID_VALUE)
{
    return clEnqueueFillImage(queue, create_square(0), pattern, ORIGIN, SIZES(4, 0, 1), NO_EVENTS);
}

VIOLATION(image_copy_depth_zero, CL_INVALID_VALUE)
{
    return clEnqueueCopyImage(queue, create_square(0), create_square(0), ORIGIN, ORIGIN,
                              SIZES(4, 4, 0), NO_EVENTS);
}

VIOLATION(image_map_depth_zero, CL_INVALID_VALUE)
{
    return STATUS_OF(clEnqueueMapImage(queue, create_square(0), CL_TRUE, CL_MAP_READ, ORIGIN,
                                       SIZES(4, 4, 0), &(size_t){0}, NULL, NO_EVENTS, &status));
}

VIOLATION(image_read_without_host_access, CL_INVALID_OPERATION)
{
    return read_image(create_square(CL_MEM_HOST_NO_ACCESS), SIZES(IMAGE_SIZE, 1, 1), 0, 0);
}

VIOLATION(image_map_without_row_pitch, CL_INVALID_VALUE)
{
    const void *pixels = clEnqueueMapImage(queue, create_square(0), CL_TRUE, CL_MAP_READ, ORIGIN,
                                           SIZES(4, 1, 1), NULL, NULL, NO_EVENTS, &status);
    return status ? status : verify_bytes(pixels, pattern, 16);
}

VIOLATION(image_map_3d_without_slice_pitch, CL_INVALID_VALUE)
{
    const void *pixels =
        clEnqueueMapImage(queue, create_image(0, CUBE), CL_TRUE, CL_MAP_READ, ORIGIN,
                          SIZES(4, 1, 1), &(size_t){0}, NULL, NO_EVENTS, &status);
    return status ? status : verify_bytes(pixels, pattern, 16);
}

VIOLATION(image_copy_between_formats_of_one_size, CL_IMAGE_FORMAT_MISMATCH)
{
    const size_t *region = SIZES(IMAGE_SIZE, IMAGE_SIZE, 1);
    cl_mem copy =
        try_image(&(cl_image_format){CL_RGBA, CL_UNORM_INT8}, IMAGE_DESC(2D, SQUARE), NULL);
    RETURN_IF_ERROR(
        clEnqueueCopyImage(queue, create_square(0), copy, ORIGIN, ORIGIN, region, NO_EVENTS));
    return read_image(copy, region, 0, 0);
}

static cl_int sample_image(cl_mem image, cl_sampler sampler)
{
    RETURN_IF_ERROR(status);
    cl_kernel kernel = create_kernel("kernel void k(global int *p, read_only image2d_t image, "
                                     "sampler_t sampler)\n"
                                     "{ *p = read_imageui(image, sampler, (float2)(0)).x; }");
    RETURN_IF_ERROR(clSetKernelArg(kernel, 1, sizeof(cl_mem), &image));
    RETURN_IF_ERROR(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &sampler));
    return verify_launch(kernel, 1, NULL, pattern[0]);
}

static cl_int sample_with_modes(cl_mem image, cl_bool normalized, cl_addressing_mode addressing,
                                cl_filter_mode filter)
{
    return sample_image(image, clCreateSampler(context, normalized, addressing, filter, &status));
}

VIOLATION(arg_write_only_image_for_reading, CL_INVALID_ARG_VALUE)
{
    return sample_with_modes(create_square(CL_MEM_WRITE_ONLY), CL_FALSE, CL_ADDRESS_CLAMP,
                             CL_FILTER_NEAREST);
}

VIOLATION(arg_read_only_image_for_writing, CL_INVALID_ARG_VALUE)
{
    cl_mem image = create_square(CL_MEM_READ_ONLY);
    cl_kernel kernel = create_kernel("kernel void k(global int *p, write_only image2d_t image)\n"
                                     "{ write_imageui(image, (int2)(0), (uint4)(9)); *p = 7; }");
    RETURN_IF_ERROR(clSetKernelArg(kernel, 1, sizeof(cl_mem), &image));
    RETURN_IF_ERROR(verify_launch(kernel, 1, NULL, 7));
    RETURN_IF_ERROR(
        clEnqueueReadImage(queue, image, CL_TRUE, ORIGIN, SIZES(1, 1, 1), 0, 0, output, NO_EVENTS));
    return verify_bytes(output, "\x09", 1);
}

VIOLATION(sampler_normalized_is_two, CL_INVALID_VALUE)
{
    return sample_with_modes(create_square(0), 2, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
}

VIOLATION(sampler_unknown_addressing, CL_INVALID_VALUE)
{
    return sample_with_modes(create_square(0), CL_FALSE, 0, CL_FILTER_NEAREST);
}

VIOLATION(sampler_unknown_filter, CL_INVALID_VALUE)
{
    return sample_with_modes(create_square(0), CL_FALSE, CL_ADDRESS_CLAMP, 0);
}

static cl_int sample_with_property(cl_sampler_properties name, cl_sampler_properties value)
{
    cl_mem image = create_square(0);
    const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, name, value,
                                                0};
    skip_unless(has_opencl_3());
    return sample_image(image, clCreateSamplerWithProperties(context, properties, &status));
}

VIOLATION(sampler_repeated_property, CL_INVALID_VALUE)
{
    return sample_with_property(CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE);
}

VIOLATION(sampler_unknown_property, CL_INVALID_VALUE)
{
    return sample_with_property(0x77, 1);
}
