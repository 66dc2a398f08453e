/* Kernel arguments, for kernels made in every way. */
#include "rules/objects.h"

static const char text[] =
    "typedef ulong count_t; typedef sampler_t filter_t; typedef ulong image_id;\n"
    "kernel void k(global float *dst, constant int *table, local int *scratch, int small,\n"
    "              ulong wide, float3 point, count_t count, image_id id, read_only image2d_t in,\n"
    "              write_only image2d_t out, sampler_t sampler, filter_t filter,\n"
    "              read_only pipe int packets, queue_t queue, struct pair pair) {}";
enum {
    DST,
    TABLE,
    SCRATCH,
    SMALL,
    WIDE,
    POINT,
    ALIASED,
    ID,
    IN,
    OUT,
    SAMPLER,
    FILTER,
    PIPE,
    QUEUE,
    PAIR,
    ARGUMENTS
};

static cl_kernel kernel_of(cl_program program)
{
    return made(clCreateKernel(program, "k", ERRCODE));
}

static cl_kernel build(cl_program program)
{
    assert_accepted(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return kernel_of(program);
}

static cl_kernel from_il(void)
{
    const char *il = text_of("\3\2#\7%s", text);
    return build(made(clCreateProgramWithIL(f.context, il, strlen(il), ERRCODE)));
}

static void for_each_origin(void (*check)(cl_kernel kernel))
{
    cl_program built = new_built(text, NULL), object = new_compiled(text);
    cl_kernel listed = NULL;
    assert_accepted(clCreateKernelsInProgram(built, 1, &listed, NULL));
    check(keep(listed, A_KERNEL));
    check(kernel_of(built));
    check(made(clCloneKernel(listed, ERRCODE)));
    check(
        kernel_of(made(clLinkProgram(f.context, 0, NULL, NULL, 1, &object, NULL, NULL, ERRCODE))));
    check(build(new_from_binary(built)));
    check(from_il());
}

static void check_buffers(cl_kernel k)
{
    cl_mem image = new_square(0), pipe = new_pipe(), stale = released(new_buffer(0));
    cl_mem foreign = made(clCreateBuffer(new_context(), 0, 64, NULL, ERRCODE));
    assert_stopped(SET_ARG(k, ARGUMENTS, cl_int, 0), CL_INVALID_ARG_INDEX, "arg-index");
    assert_stopped(SET_ARG(k, CL_UINT_MAX, cl_int, 0), CL_INVALID_ARG_INDEX, "arg-index");
    for (cl_uint i = DST; i <= TABLE; i++) {
        assert_stopped(SET_ARG(k, i, size_t, 1024), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
        assert_stopped(SET_ARG(k, i, void *, host), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
        assert_stopped(SET_ARG(k, i, void *, f.queue), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
        assert_stopped(SET_ARG(k, i, cl_mem, image), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
        assert_stopped(SET_ARG(k, i, cl_mem, pipe), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
        assert_stopped(SET_ARG(k, i, cl_mem, stale), CL_INVALID_MEM_OBJECT, "handle-released");
        assert_stopped(SET_ARG(k, i, cl_mem, foreign), CL_INVALID_CONTEXT, "handle-other-context");
        assert_stopped(clSetKernelArg(k, i, FIXTURE_BYTES, &f.buffer), CL_INVALID_ARG_SIZE,
                       "arg-size");
        assert_stopped(clSetKernelArg(k, i, 64, NULL), CL_INVALID_ARG_SIZE, "arg-size");
        assert_accepted(SET_ARG(k, i, cl_mem, new_sub_buffer(f.buffer, 0, 64)));
        assert_accepted(SET_ARG(k, i, cl_mem, NULL));
        assert_accepted(clSetKernelArg(k, i, sizeof(cl_mem), NULL));
    }
    assert_stopped(clSetKernelArg(k, SCRATCH, 64, host), CL_INVALID_ARG_VALUE, "arg-local-value");
    assert_accepted(clSetKernelArg(k, SCRATCH, 1, NULL));
}

TEST(a_pointer_takes_a_buffer)
{
    for_each_origin(check_buffers);
}

static void note_value(const struct function *function, const void *args, void *value)
{
    const struct args_clSetKernelArg *set = args;
    if (strcmp(function->name, "clSetKernelArg") == 0 && set->arg_value)
        memcpy(value, set->arg_value, sizeof(cl_ulong));
}

static void check_integers_pass_unchanged(cl_kernel k)
{
    const cl_ulong values[] = {(uintptr_t)f.buffer, (uintptr_t)f.queue, 0x1230, 0};
    const cl_uint integers[] = {WIDE, ALIASED, ID};
    for (size_t i = 0; i < COUNT(integers); i++) {
        for (size_t v = 0; v < COUNT(values); v++) {
            cl_ulong received = 1;
            fake_a()->watch(note_value, &received);
            assert_accepted(SET_ARG(k, integers[i], cl_ulong, values[v]));
            fake_a()->watch(NULL, NULL);
            assert_int_equal(received, values[v]);
        }
    }
}

static void check_values(cl_kernel k)
{
    assert_stopped(SET_ARG(k, SMALL, cl_long, 1), CL_INVALID_ARG_SIZE, "arg-size");
    assert_stopped(SET_ARG(k, WIDE, cl_int, 1), CL_INVALID_ARG_SIZE, "arg-size");
    assert_stopped(clSetKernelArg(k, POINT, 12, host), CL_INVALID_ARG_SIZE, "arg-size");
    assert_stopped(clSetKernelArg(k, PAIR, 0, host), CL_INVALID_ARG_SIZE, "arg-size");

    assert_refused(SET_ARG(k, ALIASED, cl_int, 1), CL_INVALID_ARG_SIZE, "arg-size");
    assert_stopped(clSetKernelArg(k, SMALL, 4, NULL), CL_INVALID_ARG_VALUE, "pointer-null");
    assert_stopped(clSetKernelArg(k, PAIR, 24, sys_fenced(16)), CL_INVALID_ARG_VALUE,
                   "pointer-unusable");
    assert_accepted(SET_ARG(k, SMALL, cl_float, 1));
    assert_accepted(clSetKernelArg(k, POINT, sizeof(cl_float3), host));
    assert_accepted(clSetKernelArg(k, PAIR, 24, sys_fenced(24)));
    check_integers_pass_unchanged(k);
}

TEST(a_value_has_the_size_of_its_type)
{
    for_each_origin(check_values);
}

static void check_objects(cl_kernel k)
{
    cl_mem readable = new_square(CL_MEM_READ_ONLY), writable = new_square(CL_MEM_WRITE_ONLY);
    cl_mem line = new_image(0, DESC(1D, .image_width = 4));
    const struct {
        cl_uint index;
        cl_int code;
        void *right, *wrong;
    } rows[] = {
        {IN, CL_INVALID_MEM_OBJECT, readable, line},
        {OUT, CL_INVALID_MEM_OBJECT, writable, line},
        {PIPE, CL_INVALID_MEM_OBJECT, new_pipe(), line},
        {SAMPLER, CL_INVALID_SAMPLER, new_sampler(), readable},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        const cl_uint index = rows[i].index;
        void *const wrong[] = {rows[i].wrong, f.buffer, host, NULL};
        for (size_t w = 0; w < COUNT(wrong); w++)
            assert_stopped(SET_ARG(k, index, void *, wrong[w]), rows[i].code, "arg-wrong-object");
        assert_stopped(clSetKernelArg(k, index, sizeof(void *), NULL), rows[i].code,
                       "arg-wrong-object");
        assert_stopped(clSetKernelArg(k, index, 2, &rows[i].right), CL_INVALID_ARG_SIZE,
                       "arg-size");
        assert_accepted(SET_ARG(k, index, void *, rows[i].right));
    }
    assert_stopped(SET_ARG(k, IN, cl_mem, writable), CL_INVALID_ARG_VALUE, "arg-access");
    assert_stopped(SET_ARG(k, OUT, cl_mem, readable), CL_INVALID_ARG_VALUE, "arg-access");
    assert_accepted(SET_ARG(k, OUT, cl_mem, new_square(CL_MEM_READ_WRITE)));
    assert_accepted(SET_ARG(k, FILTER, cl_sampler, new_sampler()));
    assert_accepted(SET_ARG(k, QUEUE, cl_command_queue, new_device_queue()));
}

TEST(an_object_has_the_kind_of_its_parameter)
{
    for_each_origin(check_objects);
}

TEST(a_typedef_is_seen_through_only_where_its_meaning_is_certain)
{
    static const struct {
        const char *text, *options;
        bool certain;
    } rows[] = {
        {"typedef double t;", "-DX=double", true},
        {"#if 1\n#define A \\\n{\n#endif\ntypedef /* float */ unsigned long t;", NULL, true},
        {"void g() { char c = '}'; typedef double t; }\ntypedef float t;", NULL, false},
        {"#ifdef WIDE\ntypedef double t;\n#else\ntypedef float t;\n#endif", NULL, false},
        {"// typedef double t;\n/* typedef double t; */", NULL, false},
        {"#define DECLARE typedef double t;", NULL, false},
        {"#define double float\ntypedef double t;", NULL, false},
        {"#include \"types.h\"\ntypedef double t;", NULL, false},
        {"typedef double t;", "-Ddouble=float", false},
        {"typedef double t;", "-D double=float", false},
        {"typedef short t __attribute__((ext_vector_type(2)));", NULL, false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        cl_kernel k =
            new_kernel(text_of("%s\nkernel void k(t value) {}", rows[i].text), rows[i].options);
        fake_a()->script("clSetKernelArg=-5@1");
        assert_refused(SET_ARG(k, 0, cl_float, 1), rows[i].certain ? CL_INVALID_ARG_SIZE : -5,
                       rows[i].certain ? "arg-size" : NULL);
        fake_a()->reset();
    }
    cl_kernel k = new_kernel(text, NULL);
    assert_stopped(SET_ARG(k, FILTER, size_t, 1024), CL_INVALID_SAMPLER, "arg-wrong-object");
}

TEST(each_image_type_has_its_parameter)
{
    cl_kernel k = new_kernel("kernel void k(image1d_t a, image1d_buffer_t b, image1d_array_t c,"
                             " image2d_t d, image2d_array_t e, image3d_t g) {}",
                             NULL);
    const cl_mem images[] = {
        new_image(0, DESC(1D, .image_width = 4)),
        new_image(0, DESC(1D_BUFFER, .image_width = 4, .buffer = f.buffer)),
        new_image(0, DESC(1D_ARRAY, .image_width = 4, .image_array_size = 2)),
        new_square(0),
        new_image(0, DESC(2D_ARRAY, .image_width = 4, .image_height = 4, .image_array_size = 2)),
        new_image(0, DESC(3D, .image_width = 4, .image_height = 4, .image_depth = 2))};
    for (cl_uint index = 0; index < COUNT(images); index++)
        for (cl_uint i = 0; i < COUNT(images); i++)
            assert_refused(SET_ARG(k, index, cl_mem, images[i]),
                           i == index ? CL_SUCCESS : CL_INVALID_MEM_OBJECT,
                           i == index ? NULL : "arg-wrong-object");
}

/* The fake aborts if it is given a wrong handle, or one of the guard's. */
static void check_without_signature(cl_kernel k)
{
    assert_refused(SET_ARG(k, DST, size_t, 1024), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
    assert_refused(SET_ARG(k, ARGUMENTS, cl_int, 0), CL_INVALID_ARG_INDEX, "arg-index");
    assert_accepted(SET_ARG(k, DST, cl_mem, f.buffer));
    assert_accepted(SET_ARG(k, TABLE, cl_mem, NULL));
    assert_accepted(clSetKernelArg(k, SCRATCH, sizeof(cl_mem), NULL));
    assert_accepted(SET_ARG(k, SMALL, cl_int, 1));
    assert_accepted(SET_ARG(k, IN, cl_mem, new_square(0)));
    assert_accepted(SET_ARG(k, SAMPLER, cl_sampler, new_sampler()));
}

CHILD_TEST(a_driver_may_keep_signatures_to_itself, "FAKE_A=arg_info=source", "CLGUARD_REHEARSE=1")
{
    check_without_signature(build(new_from_binary(new_built(text, NULL))));
    check_without_signature(from_il());
}

CHILD_TEST(local_memory_has_a_size_before_3_1, "FAKE_A=version=3.0")
{
    cl_kernel k = new_kernel(text, NULL);
    assert_stopped(clSetKernelArg(k, SCRATCH, 0, NULL), CL_INVALID_ARG_SIZE, "arg-size");
}

TEST(local_memory_may_be_empty_since_3_1)
{
    cl_kernel k = new_kernel(text, NULL);
    fake_a()->script("clSetKernelArg=-5");
    assert_driver_fails(clSetKernelArg(k, SCRATCH, 0, NULL), -5);
}

TEST(messages_recognise_the_classic_slips)
{
    cl_kernel k = new_kernel(text, NULL);
    assert_accepted(SET_ARG(k, DST, cl_mem, f.buffer));
    assert_stopped(SET_ARG(k, DST, size_t, 1024), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
    assert_message_has("global float* dst");
    assert_message_has("0x400");
    assert_message_has("repeated");
    assert_stopped(clSetKernelArg(k, POINT, 12, host), CL_INVALID_ARG_SIZE, "arg-size");
    assert_message_has("16");
    assert_message_has("cl_float3");
    assert_int_not_equal(clSetKernelArg(k, TABLE, sizeof(cl_mem), f.buffer), CL_SUCCESS);
    assert_message_has("address");
    assert_stopped(SET_ARG(k, TABLE, void *, &f.buffer), CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RULE_TEST(a_pointer_takes_a_buffer),
        RULE_TEST(a_value_has_the_size_of_its_type),
        RULE_TEST(an_object_has_the_kind_of_its_parameter),
        RULE_TEST(a_typedef_is_seen_through_only_where_its_meaning_is_certain),
        RULE_TEST(each_image_type_has_its_parameter),
        cmocka_unit_test(a_driver_may_keep_signatures_to_itself),
        cmocka_unit_test(local_memory_has_a_size_before_3_1),
        RULE_TEST(local_memory_may_be_empty_since_3_1),
        RULE_TEST(messages_recognise_the_classic_slips),
    };
    return RUN_RULE_TESTS(argc, argv, tests);
}
