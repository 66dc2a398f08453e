/* Images and samplers, and the commands on images. */
#include "rules/objects.h"

#define IMAGE(flags, format, desc, host_ptr)                                                       \
    clCreateImage(f.context, flags, format, desc, host_ptr, ERRCODE)
#define SMALL DESC(2D, .image_width = 4, .image_height = 4)
#define READ(image, ...) clEnqueueReadImage(f.queue, image, CL_TRUE, __VA_ARGS__, NO_EVENTS)
#define WRITE(image, ...) clEnqueueWriteImage(f.queue, image, CL_TRUE, __VA_ARGS__, NO_EVENTS)
#define COPY(...) clEnqueueCopyImage(f.queue, __VA_ARGS__, NO_EVENTS)
#define TO_BUFFER(...) clEnqueueCopyImageToBuffer(f.queue, __VA_ARGS__, NO_EVENTS)
#define FROM_BUFFER(...) clEnqueueCopyBufferToImage(f.queue, __VA_ARGS__, NO_EVENTS)
#define FILL(image, ...) clEnqueueFillImage(f.queue, image, host, __VA_ARGS__, NO_EVENTS)
#define MAP(image, ...) clEnqueueMapImage(f.queue, image, CL_TRUE, __VA_ARGS__, NO_EVENTS, ERRCODE)
#define UNMAP(image, pointer) clEnqueueUnmapMemObject(f.queue, image, pointer, NO_EVENTS)
#define SAMPLER(...)                                                                               \
    clCreateSamplerWithProperties(f.context, (const cl_sampler_properties[]){__VA_ARGS__}, ERRCODE)

static size_t row, slice;

static cl_image_desc shape(cl_mem_object_type type, const size_t extent[3])
{
    return (cl_image_desc){
        .image_type = type,
        .image_width = extent[0],
        .image_height = extent[1],
        .image_depth = extent[2],
        .image_array_size = extent[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2],
    };
}

static const struct kind {
    cl_mem_object_type type;
    size_t extent[3];
    cl_device_info limits[3];
} kinds[] = {
    {CL_MEM_OBJECT_IMAGE1D, {4, 1, 1}, {CL_DEVICE_IMAGE2D_MAX_WIDTH}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY,
     {4, 3, 1},
     {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}},
    {CL_MEM_OBJECT_IMAGE2D, {4, 3, 1}, {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY,
     {4, 3, 2},
     {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}},
    {CL_MEM_OBJECT_IMAGE3D,
     {4, 3, 2},
     {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}},
};

TEST(a_format_is_defined)
{
    static const cl_image_format undefined[] = {{0, 0},
                                                {CL_FLOAT, CL_RGBA},
                                                {CL_RGBA, 0},
                                                {0, CL_FLOAT},
                                                {CL_RGBA, CL_UNORM_SHORT_565},
                                                {CL_R, CL_UNORM_INT_101010},
                                                {CL_RGB, CL_UNORM_INT_101010_2}};
    for (size_t i = 0; i < COUNT(undefined); i++)
        assert_not_made(IMAGE(0, &undefined[i], SMALL, NULL), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                        "image-format");
    assert_not_made(IMAGE(0, NULL, SMALL, NULL), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "pointer-null");
    assert_not_made(IMAGE(0, RGBA8, NULL, NULL), CL_INVALID_IMAGE_DESCRIPTOR, "pointer-null");
    assert_not_created(IMAGE(0, (&(cl_image_format){CL_RGB, CL_UNORM_SHORT_565}), SMALL, NULL),
                       CL_IMAGE_FORMAT_NOT_SUPPORTED, "image-format");
}

TEST(each_dimension_is_from_one_to_the_devices_limit)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
        for (size_t i = 0; i < 3; i++) {
            const size_t limit = kind->limits[i] ? (size_t)device_number(kind->limits[i]) : 0;
            const size_t values[] = {limit, 0, limit + 1, SIZE_MAX};
            for (size_t v = 0; v < COUNT(values); v++) {
                size_t extent[3] = {1, 1, 1};
                extent[i] = values[v];
                const cl_image_desc desc = shape(kind->type, extent);
                if (v == 0 || !limit) /* a dimension that the type lacks is ignored */
                    released(new_image(0, &desc));
                else
                    assert_not_made(IMAGE(0, RGBA8, &desc, NULL), CL_INVALID_IMAGE_SIZE,
                                    "size-invalid");
            }
        }
    }
}

CHILD_TEST(an_image_fits_the_devices_memory, "FAKE_A=0x101F=65536")
{
    assert_not_made(IMAGE(0, RGBA8, DESC(2D, .image_width = 128, .image_height = 129), NULL),
                    CL_MEM_OBJECT_ALLOCATION_FAILURE, "size-invalid");
    new_image(0, DESC(2D, .image_width = 128, .image_height = 128));
}

TEST(a_description_agrees_with_itself)
{
    const cl_image_desc wrong[] = {
        {.image_type = CL_MEM_OBJECT_BUFFER, .image_width = 4, .image_height = 4},
        *DESC(2D, .image_width = 4, .image_height = 4, .num_samples = 4),
        *DESC(2D, .image_width = 4, .image_height = 4, .num_mip_levels = 0xcccccccc),

        *DESC(1D, .image_width = 4, .buffer = f.buffer),
        *DESC(3D, .image_width = 4, .image_height = 4, .image_depth = 4, .buffer = f.buffer),
    };
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_not_made(IMAGE(0, RGBA8, &wrong[i], NULL), CL_INVALID_IMAGE_DESCRIPTOR,
                        "image-description");
    assert_not_made(IMAGE(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, RGBA8, SMALL, NULL),
                    CL_INVALID_VALUE, "flags-conflict");
    assert_not_made(IMAGE(0, RGBA8, SMALL, host), CL_INVALID_HOST_PTR, "host-ptr-flags");
    assert_not_made(IMAGE(CL_MEM_USE_HOST_PTR, RGBA8, SMALL, NULL), CL_INVALID_HOST_PTR,
                    "host-ptr-flags");
    assert_not_made(clCreateImageWithProperties(f.context, (const cl_mem_properties[]){1, 1, 0}, 0,
                                                RGBA8, SMALL, NULL, ERRCODE),
                    CL_INVALID_PROPERTY, "property-unknown");
}

CHILD_TEST(mipmaps_are_left_to_a_driver_that_has_them, "FAKE_A=extensions=cl_khr_mipmap_image")
{
    cl_mem image = new_image(0, DESC(2D, .image_width = 4, .image_height = 4, .num_mip_levels = 3));
    fake_a()->script("clEnqueueReadImage=-5");
    assert_driver_fails(READ(image, SIZES(0, 0, 2), ONE, 0, 0, host), -5);
}

TEST(pitches_describe_host_memory)
{
    static const struct {
        cl_mem_object_type type;
        size_t row, slice, bytes; /* no bytes: refused */
    } rows[] = {
        {CL_MEM_OBJECT_IMAGE2D, 0, 0, 48},        {CL_MEM_OBJECT_IMAGE2D, 20, 0, 60},
        {CL_MEM_OBJECT_IMAGE2D, 12, 0, 0},        {CL_MEM_OBJECT_IMAGE2D, 18, 0, 0},
        {CL_MEM_OBJECT_IMAGE3D, 16, 64, 128},     {CL_MEM_OBJECT_IMAGE3D, 16, 32, 0},
        {CL_MEM_OBJECT_IMAGE3D, 16, 56, 0},       {CL_MEM_OBJECT_IMAGE2D_ARRAY, 0, 0, 96},
        {CL_MEM_OBJECT_IMAGE1D_ARRAY, 0, 32, 96}, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 32, 16, 0},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        cl_image_desc desc = shape(rows[i].type, SIZES(4, 3, 2));
        desc.image_row_pitch = rows[i].row;
        desc.image_slice_pitch = rows[i].slice;
        if (rows[i].row || rows[i].slice)
            assert_not_made(IMAGE(0, RGBA8, &desc, NULL), CL_INVALID_IMAGE_DESCRIPTOR,
                            "pitch-invalid");
        if (!rows[i].bytes) {
            assert_not_made(IMAGE(CL_MEM_COPY_HOST_PTR, RGBA8, &desc, host),
                            CL_INVALID_IMAGE_DESCRIPTOR, "pitch-invalid");
            continue;
        }
        assert_not_made(IMAGE(CL_MEM_COPY_HOST_PTR, RGBA8, &desc, sys_fenced(rows[i].bytes - 1)),
                        CL_INVALID_HOST_PTR, "host-memory");
        made(IMAGE(CL_MEM_COPY_HOST_PTR, RGBA8, &desc, sys_fenced(rows[i].bytes)));
    }
    assert_not_made(
        IMAGE(CL_MEM_COPY_HOST_PTR, RGBA8,
              DESC(2D, .image_width = 4, .image_height = 5, .image_row_pitch = SIZE_MAX / 4 + 1),
              host),
        CL_INVALID_HOST_PTR, "host-memory");
}

TEST(the_old_creation_calls_have_their_own_codes)
{
    assert_not_made(clCreateImage2D(f.context, 0, RGBA8, 0, 4, 0, NULL, ERRCODE),
                    CL_INVALID_IMAGE_SIZE, "size-invalid");
    assert_not_made(clCreateImage2D(f.context, CL_MEM_COPY_HOST_PTR, RGBA8, 4, 4, 4, host, ERRCODE),
                    CL_INVALID_IMAGE_SIZE, "pitch-invalid");
    made(clCreateImage2D(f.context, CL_MEM_COPY_HOST_PTR, RGBA8, 4, 4, 16, host, ERRCODE));
    assert_not_made(clCreateImage3D(f.context, 0, RGBA8, 4, 4, 1, 0, 0, NULL, ERRCODE),
                    CL_INVALID_IMAGE_SIZE, "size-invalid");
    made(clCreateImage3D(f.context, 0, RGBA8, 4, 4, 2, 0, 0, NULL, ERRCODE));
}

TEST(an_image_fits_the_object_that_it_is_made_from)
{
    cl_mem square = new_square(0), read_only = new_buffer(CL_MEM_READ_ONLY);
    cl_mem stale = released(new_buffer(0));
    assert_not_made(IMAGE(0, RGBA8, DESC(1D_BUFFER, .image_width = 4), NULL),
                    CL_INVALID_IMAGE_DESCRIPTOR, "handle-null");
    assert_not_made(IMAGE(0, RGBA8, DESC(1D_BUFFER, .image_width = 4, .buffer = stale), NULL),
                    CL_INVALID_IMAGE_DESCRIPTOR, "handle-released");
    assert_not_made(IMAGE(0, RGBA8, DESC(1D_BUFFER, .image_width = 4, .buffer = square), NULL),
                    CL_INVALID_IMAGE_DESCRIPTOR, "image-description");
    assert_not_made(IMAGE(0, RGBA8, DESC(1D_BUFFER, .image_width = 1025, .buffer = f.buffer), NULL),
                    CL_INVALID_IMAGE_SIZE, "size-invalid");
    new_image(0, DESC(1D_BUFFER, .image_width = 1024, .buffer = f.buffer));

    cl_image_desc flat = *DESC(2D, .image_width = 16, .image_height = 32, .image_row_pitch = 128,
                               .buffer = read_only);
    assert_not_made(IMAGE(CL_MEM_READ_WRITE, RGBA8, &flat, NULL), CL_INVALID_VALUE,
                    "flags-conflict");
    new_image(0, &flat);
    flat.image_height++;
    assert_not_made(IMAGE(0, RGBA8, &flat, NULL), CL_INVALID_IMAGE_SIZE, "size-invalid");

    cl_image_desc view = *DESC(2D, .image_width = 16, .image_height = 16, .buffer = square);
    assert_not_made(IMAGE(0, (&(cl_image_format){CL_RGBA, CL_FLOAT}), &view, NULL),
                    CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image-format");
    new_image(0, &view);
    view.image_width++;
    assert_not_made(IMAGE(0, RGBA8, &view, NULL), CL_INVALID_IMAGE_DESCRIPTOR, "image-description");
}

TEST(the_list_of_formats_is_for_an_image_type)
{
    cl_image_format format;
    cl_uint count;
    assert_stopped(clGetSupportedImageFormats(f.context, 0, CL_MEM_OBJECT_BUFFER, 0, NULL, &count),
                   CL_INVALID_VALUE, "value-unknown");
    assert_stopped(
        clGetSupportedImageFormats(f.context, 0, CL_MEM_OBJECT_IMAGE2D, 0, &format, NULL),
        CL_INVALID_VALUE, "list-count");
    assert_accepted(clGetSupportedImageFormats(f.context, CL_MEM_KERNEL_READ_AND_WRITE,
                                               CL_MEM_OBJECT_IMAGE2D, 1, &format, NULL));
    assert_accepted(clGetSupportedImageFormats(f.context,
                                               CL_MEM_READ_WRITE | CL_MEM_KERNEL_READ_AND_WRITE,
                                               CL_MEM_OBJECT_IMAGE3D, 0, NULL, &count));
}

/* `twin` has the shape of `image`. */
static void try_every_command(cl_mem image, cl_mem twin, const size_t *origin, const size_t *region,
                              cl_int code, const char *rule)
{
    assert_refused(READ(image, origin, region, 0, 0, host), code, rule);
    assert_refused(WRITE(image, origin, region, 0, 0, host), code, rule);
    assert_refused(FILL(image, origin, region), code, rule);
    assert_refused(COPY(image, twin, origin, ORIGIN, region), code, rule);
    assert_refused(COPY(twin, image, ORIGIN, origin, region), code, rule);
    assert_refused(TO_BUFFER(image, f.buffer, origin, region, 0), code, rule);
    assert_refused(FROM_BUFFER(f.buffer, image, 0, origin, region), code, rule);
    if (rule)
        assert_not_made(MAP(image, CL_MAP_READ, origin, region, &row, &slice), code, rule);
    else
        assert_accepted(
            UNMAP(image, created(MAP(image, CL_MAP_READ, origin, region, &row, &slice))));
}

TEST(a_region_stays_inside_its_image)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
        const cl_image_desc desc = shape(kind->type, kind->extent);
        cl_mem image = new_image(0, &desc), twin = new_image(0, &desc);
        try_every_command(image, twin, ORIGIN, kind->extent, CL_SUCCESS, NULL);
        try_every_command(image, twin, NULL, ONE, CL_INVALID_VALUE, "pointer-null");
        try_every_command(image, twin, ORIGIN, NULL, CL_INVALID_VALUE, "pointer-null");
        for (size_t i = 0; i < 3; i++) {
            size_t origin[3] = {}, region[3] = {1, 1, 1};
            origin[i] = kind->extent[i] - 1;
            try_every_command(image, twin, origin, region, CL_SUCCESS, NULL);
            region[i] = 2;
            try_every_command(image, twin, origin, region, CL_INVALID_VALUE, "out-of-bounds");
            origin[i] = SIZE_MAX;
            try_every_command(image, twin, origin, region, CL_INVALID_VALUE, "out-of-bounds");
            region[i] = 0;
            try_every_command(image, twin, ORIGIN, region, CL_INVALID_VALUE, "region-empty");
        }
    }
}

TEST(image_commands_take_images_only)
{
    cl_mem image = new_square(0),
           view = new_image(0, DESC(1D_BUFFER, .image_width = 4, .buffer = f.buffer));
    try_every_command(new_buffer(0), image, ORIGIN, ONE, CL_INVALID_MEM_OBJECT, "mem-wrong-type");
    try_every_command(new_pipe(), image, ORIGIN, ONE, CL_INVALID_MEM_OBJECT, "mem-wrong-type");
    assert_stopped(clGetImageInfo(f.buffer, CL_IMAGE_WIDTH, sizeof row, &row, NULL),
                   CL_INVALID_MEM_OBJECT, "mem-wrong-type");
    assert_stopped(TO_BUFFER(image, view, ORIGIN, ONE, 0), CL_INVALID_MEM_OBJECT, "mem-wrong-type");
    assert_stopped(TO_BUFFER(view, f.buffer, ORIGIN, ONE, 64), CL_INVALID_MEM_OBJECT,
                   "copy-overlap");
    assert_stopped(FROM_BUFFER(f.buffer, view, 64, ORIGIN, ONE), CL_INVALID_MEM_OBJECT,
                   "copy-overlap");
    assert_accepted(TO_BUFFER(view, new_buffer(0), ORIGIN, ONE, 64));
}

TEST(a_transfer_has_room_on_the_host)
{
    static const struct {
        size_t kind, row, slice, bytes; /* no bytes: refused */
    } rows[] = {{2, 0, 0, 48},   {2, 17, 0, 50}, {2, 15, 0, 0}, {4, 0, 49, 97},
                {4, 20, 0, 116}, {4, 0, 47, 0},  {1, 0, 0, 48}, {1, 0, 32, 80}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        const size_t *region = kinds[rows[i].kind].extent, bytes = rows[i].bytes;
        const cl_image_desc desc = shape(kinds[rows[i].kind].type, region);
        cl_mem image = new_image(0, &desc);
        void *room = bytes ? sys_fenced(bytes - 1) : host;
        const char *rule = bytes ? "host-memory" : "pitch-invalid";
        assert_stopped(READ(image, ORIGIN, region, rows[i].row, rows[i].slice, room),
                       CL_INVALID_VALUE, rule);
        assert_stopped(WRITE(image, ORIGIN, region, rows[i].row, rows[i].slice, room),
                       CL_INVALID_VALUE, rule);
        if (bytes)
            assert_accepted(
                READ(image, ORIGIN, region, rows[i].row, rows[i].slice, sys_fenced(bytes)));
    }
}

TEST(host_access_follows_the_flags)
{
    cl_mem readable = new_square(CL_MEM_HOST_READ_ONLY),
           writable = new_square(CL_MEM_HOST_WRITE_ONLY);
    assert_stopped(READ(writable, ORIGIN, ONE, 0, 0, host), CL_INVALID_OPERATION, "host-access");
    assert_stopped(WRITE(readable, ORIGIN, ONE, 0, 0, host), CL_INVALID_OPERATION, "host-access");
    assert_not_made(MAP(writable, CL_MAP_READ, ORIGIN, ONE, &row, NULL), CL_INVALID_OPERATION,
                    "host-access");
    assert_not_made(MAP(readable, CL_MAP_WRITE, ORIGIN, ONE, &row, NULL), CL_INVALID_OPERATION,
                    "host-access");
    assert_accepted(READ(readable, ORIGIN, ONE, 0, 0, host));
    assert_accepted(WRITE(writable, ORIGIN, ONE, 0, 0, host));
}

TEST(a_copy_has_one_format_and_no_overlap)
{
    cl_mem image = new_square(0);
    cl_mem swapped = made(IMAGE(0, (&(cl_image_format){CL_BGRA, CL_UNORM_INT8}), SMALL, NULL));
    const size_t region[] = {4, 4, 1};
    assert_stopped(COPY(image, swapped, ORIGIN, ORIGIN, ONE), CL_IMAGE_FORMAT_MISMATCH,
                   "image-format");
    assert_stopped(COPY(image, image, ORIGIN, SIZES(3, 3, 0), region), CL_MEM_COPY_OVERLAP,
                   "copy-overlap");
    assert_accepted(COPY(image, image, ORIGIN, SIZES(4, 3, 0), region));
    assert_accepted(COPY(image, image, SIZES(3, 4, 0), ORIGIN, region));
    assert_stopped(TO_BUFFER(image, f.buffer, ORIGIN, region, FIXTURE_BYTES - 60), CL_INVALID_VALUE,
                   "out-of-bounds");
    assert_stopped(FROM_BUFFER(f.buffer, image, SIZE_MAX - 15, ORIGIN, region), CL_INVALID_VALUE,
                   "out-of-bounds");
    assert_accepted(TO_BUFFER(image, f.buffer, ORIGIN, region, FIXTURE_BYTES - 64));
}

TEST(a_mapping_returns_the_pitches_that_the_image_has)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
        const cl_image_desc desc = shape(kind->type, kind->extent);
        cl_mem image = new_image(0, &desc);
        assert_not_made(MAP(image, CL_MAP_READ, ORIGIN, ONE, NULL, &slice), CL_INVALID_VALUE,
                        "no-output");
        if (kind->type == CL_MEM_OBJECT_IMAGE1D || kind->type == CL_MEM_OBJECT_IMAGE2D)
            assert_accepted(
                UNMAP(image, created(MAP(image, CL_MAP_READ, ORIGIN, ONE, &row, NULL))));
        else
            assert_not_made(MAP(image, CL_MAP_READ, ORIGIN, ONE, &row, NULL), CL_INVALID_VALUE,
                            "no-output");
        assert_stopped(UNMAP(image, host), CL_INVALID_VALUE, "unmap-not-mapped");
    }
}

TEST(a_sampler_has_defined_modes)
{
    assert_not_made(
        clCreateSampler(f.context, CL_TRUE, CL_FILTER_NEAREST, CL_FILTER_NEAREST, ERRCODE),
        CL_INVALID_VALUE, "value-unknown");
    assert_not_made(
        clCreateSampler(f.context, CL_TRUE, CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP, ERRCODE),
        CL_INVALID_VALUE, "value-unknown");
    made(
        clCreateSampler(f.context, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR, ERRCODE));
    assert_not_made(SAMPLER(CL_SAMPLER_FILTER_MODE, 0, 0), CL_INVALID_VALUE, "value-unknown");
    assert_not_made(SAMPLER(CL_SAMPLER_CONTEXT, 0, 0), CL_INVALID_VALUE, "property-unknown");
    assert_not_made(SAMPLER(CL_SAMPLER_NORMALIZED_COORDS, 0, CL_SAMPLER_NORMALIZED_COORDS, 0, 0),
                    CL_INVALID_VALUE, "property-repeated");
    made(SAMPLER(CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR,
                 0));
    made(SAMPLER(CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR, 0));
    made(clCreateSamplerWithProperties(f.context, NULL, ERRCODE));
}

CHILD_TEST(images_need_the_devices_support, "FAKE_A=without=images")
{
    assert_not_made(IMAGE(0, RGBA8, SMALL, NULL), CL_INVALID_OPERATION, "feature-missing");
    assert_not_made(clCreateImage2D(f.context, 0, RGBA8, 4, 4, 0, NULL, ERRCODE),
                    CL_INVALID_OPERATION, "feature-missing");
    assert_not_made(SAMPLER(0), CL_INVALID_OPERATION, "feature-missing");
    assert_not_made(clCreateSampler(f.context, CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_LINEAR, ERRCODE),
                    CL_INVALID_OPERATION, "feature-missing");
    cl_uint count;
    assert_accepted(
        clGetSupportedImageFormats(f.context, 0, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RULE_TEST(a_format_is_defined),
        RULE_TEST(each_dimension_is_from_one_to_the_devices_limit),
        cmocka_unit_test(an_image_fits_the_devices_memory),
        RULE_TEST(a_description_agrees_with_itself),
        cmocka_unit_test(mipmaps_are_left_to_a_driver_that_has_them),
        RULE_TEST(pitches_describe_host_memory),
        RULE_TEST(the_old_creation_calls_have_their_own_codes),
        RULE_TEST(an_image_fits_the_object_that_it_is_made_from),
        RULE_TEST(the_list_of_formats_is_for_an_image_type),
        RULE_TEST(a_region_stays_inside_its_image),
        RULE_TEST(image_commands_take_images_only),
        RULE_TEST(a_transfer_has_room_on_the_host),
        RULE_TEST(host_access_follows_the_flags),
        RULE_TEST(a_copy_has_one_format_and_no_overlap),
        RULE_TEST(a_mapping_returns_the_pitches_that_the_image_has),
        RULE_TEST(a_sampler_has_defined_modes),
        cmocka_unit_test(images_need_the_devices_support),
    };
    return RUN_RULE_TESTS(argc, argv, tests);
}
