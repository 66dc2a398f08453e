/* Parameter kinds, where the driver's argument information is incomplete or misleading. */
#include "support/support.h"

static struct {
    const char *type;
    cl_uint address, access;
} reported;

static cl_int report_arg_info(void *arguments)
{
    const struct args_clGetKernelArgInfo *query = arguments;
    if (query->param_name == CL_KERNEL_ARG_ADDRESS_QUALIFIER)
        memcpy(query->param_value, &reported.address, sizeof reported.address);
    else if (query->param_name == CL_KERNEL_ARG_ACCESS_QUALIFIER)
        memcpy(query->param_value, &reported.access, sizeof reported.access);
    else if (query->param_name == CL_KERNEL_ARG_TYPE_NAME)
        snprintf(query->param_value, query->param_value_size, "%s", reported.type);
    else
        memset(query->param_value, 0, query->param_value_size);
    return CL_SUCCESS;
}

static cl_kernel create_reported_kernel(const struct fixture *f, const char *parameter,
                                        const char *type, cl_uint address, cl_uint access)
{
    reported.type = type;
    reported.address = address;
    reported.access = access;
    fake_a()->replace("clGetKernelArgInfo", report_arg_info);
    return build_kernel(f->context, text_of("kernel void k(%s) {}", parameter), "k");
}

static void pointer_without_pointer_type_name_takes_buffer(void **state)
{
    const struct fixture *f = *state;
    const char *const types[] = {"__opaque_ptr;8", "", "image_ptr", "sampler_ptr"};
    const cl_uint accesses[] = {CL_KERNEL_ARG_ACCESS_READ_WRITE, CL_KERNEL_ARG_ACCESS_READ_ONLY, 0};
    for (size_t i = 0; i < COUNT(types) * COUNT(accesses); i++) {
        cl_kernel kernel =
            create_reported_kernel(f, "global int *data", types[i % COUNT(types)],
                                   CL_KERNEL_ARG_ADDRESS_GLOBAL, accesses[i / COUNT(types)]);
        assert_accepted(clSetKernelArg(kernel, 0, sizeof(cl_mem), &f->buffer));
        assert_accepted(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
        assert_accepted(clSetKernelArgSVMPointer(kernel, 0, NULL));
        assert_refused(clSetKernelArg(kernel, 0, sizeof(size_t), &(size_t){1024}),
                       CL_INVALID_MEM_OBJECT, "arg-not-a-buffer");
        assert_accepted(clReleaseKernel(kernel));
    }
}

static void default_address_qualifier_does_not_decide_kind(void **state)
{
    const struct fixture *f = *state;
    cl_kernel pointer =
        create_reported_kernel(f, "global int *data", "", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
    assert_accepted(clSetKernelArg(pointer, 0, sizeof(cl_mem), &f->buffer));
    assert_accepted(clReleaseKernel(pointer));
    const char *const types[] = {"", "__opaque;4", "__opaque_var;4", "int", "struct image_size"};
    for (size_t i = 0; i < 2 * COUNT(types); i++) {
        cl_kernel value = create_reported_kernel(
            f, "int count", types[i / 2],
            i % 2 ? CL_KERNEL_ARG_ADDRESS_GLOBAL : CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
        assert_accepted(clSetKernelArg(value, 0, sizeof(cl_int), &(cl_int){7}));
        assert_accepted(clReleaseKernel(value));
    }
}

static void queue_type_is_builtin_from_opencl_c_2(void **state)
{
    const struct fixture *f = *state;
    cl_kernel value =
        create_reported_kernel(f, "int count", "queue_t", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
    assert_accepted(clSetKernelArg(value, 0, sizeof(cl_int), &(cl_int){7}));
    assert_accepted(clReleaseKernel(value));

    cl_program program = build_program(f->context, "kernel void k(queue_t q) {}", "-cl-std=CL2.0");
    cl_kernel queue = created(clCreateKernel(program, "k", ERRCODE));
    const void *const invalid[] = {f->queue, f->buffer, f, NULL};
    for (size_t i = 0; i < COUNT(invalid); i++)
        assert_refused(clSetKernelArg(queue, 0, sizeof invalid[i], &invalid[i]),
                       CL_INVALID_DEVICE_QUEUE, "arg-wrong-object");
    assert_accepted(clReleaseKernel(queue));
    assert_accepted(clReleaseProgram(program));
}

static void source_is_read_once_for_all_typedefs(void **state)
{
    enum { KERNEL_COUNT = 40 };
    const struct fixture *f = *state;
    const char *source = "typedef image2d_t picture;\n";
    for (int i = 0; i < KERNEL_COUNT; i++)
        source =
            text_of("%stypedef long t%d;\nkernel void k%d(t%d a, picture b) {}\n", source, i, i, i);
    cl_program program = build_program(f->context, source, NULL);
    const unsigned long source_queries = fake_a()->calls("clGetProgramInfo");
    unsigned long argument_queries[2];
    for (size_t pass = 0; pass < COUNT(argument_queries); pass++) {
        for (int i = 0; i < KERNEL_COUNT; i++) {
            cl_kernel kernel = created(clCreateKernel(program, text_of("k%d", i), ERRCODE));
            assert_refused(clSetKernelArg(kernel, 0, sizeof(cl_int), &i), CL_INVALID_ARG_SIZE,
                           "arg-size");
            assert_message_has("has 8 bytes");
            assert_refused(clSetKernelArg(kernel, 1, sizeof(cl_mem), &f->buffer),
                           CL_INVALID_MEM_OBJECT, "arg-wrong-object");
            assert_accepted(clReleaseKernel(kernel));
        }
        argument_queries[pass] = fake_a()->calls("clGetKernelArgInfo");
    }
    /* One query for the size, and one for the text. */
    assert_int_equal(fake_a()->calls("clGetProgramInfo"), source_queries + 2);
    assert_int_equal(argument_queries[1], argument_queries[0]);
    assert_accepted(clReleaseProgram(program));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(pointer_without_pointer_type_name_takes_buffer),
        FIXTURE_TEST(default_address_qualifier_does_not_decide_kind),
        FIXTURE_TEST(queue_type_is_builtin_from_opencl_c_2),
        FIXTURE_TEST(source_is_read_once_for_all_typedefs),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "CLGUARD_QUIET=1");
}
