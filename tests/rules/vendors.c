/* What a vendor allows by design gets no report, not even in strict mode. */
#include "rules/objects.h"

#define ON_AMD "FAKE_A=profile=amd"
#define ON_INTEL_GPU "FAKE_A=profile=intel-gpu"
#define LAUNCH(kernel, ...)                                                                        \
    clEnqueueNDRangeKernel(f.queue, kernel, 2, NULL, SIZES(__VA_ARGS__), SIZES(__VA_ARGS__),       \
                           NO_EVENTS)

CHILD_TEST(amd_work_group_exceeds_reported_size, ON_AMD)
{
    cl_kernel kernel = new_kernel("kernel void k() {}", NULL);
    assert_int_equal(device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE), 256);
    assert_accepted(LAUNCH(kernel, 32, 32));
    assert_stopped(LAUNCH(kernel, 32, 33), CL_INVALID_WORK_GROUP_SIZE, "work-group-size");
}

CHILD_TEST(amd_host_buffer_exceeds_device_memory, ON_AMD " 0x101F=8192 0x1010=8192")
{
    made(clCreateBuffer(f.context, CL_MEM_ALLOC_HOST_PTR, 16384, NULL, ERRCODE));
    assert_not_made(clCreateBuffer(f.context, 0, 16384, NULL, ERRCODE), CL_INVALID_BUFFER_SIZE,
                    "size-invalid");
}

CHILD_TEST(amd_answers_queries_outside_registry, ON_AMD)
{
    enum { MAX_SEMAPHORE_SIZE = 0xF051 };
    cl_uint size = 0;
    assert_accepted(clGetDeviceInfo(f.device, MAX_SEMAPHORE_SIZE, sizeof size, &size, NULL));
    assert_int_equal(size, 4);
    assert_warned(clGetDeviceInfo(f.device, MAX_SEMAPHORE_SIZE + 8, sizeof size, &size, NULL),
                  CL_INVALID_VALUE, "query-unknown");
}

CHILD_TEST(amd_bus_memory_has_own_flags_and_size, ON_AMD)
{
    const cl_mem_flags bus_addressable = 1 << 30, external_physical = (cl_mem_flags)INT32_MIN;
    made(clCreateBuffer(f.context, external_physical | CL_MEM_WRITE_ONLY, 4096, NULL, ERRCODE));
    cl_mem buffer = made(clCreateBuffer(f.context, bus_addressable, 100, NULL, ERRCODE));
    assert_accepted(clEnqueueReadBuffer(f.queue, buffer, CL_TRUE, 0, 4096, host, NO_EVENTS));
}

CHILD_TEST(amd_has_rgba_101010_and_nested_sub_buffers, ON_AMD)
{
    made(clCreateImage(f.context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT_101010},
                       DESC(2D, .image_width = 4, .image_height = 4), NULL, ERRCODE));
    cl_mem inner = new_sub_buffer(new_sub_buffer(f.buffer, 1024, 2048), 1024, 64);
    assert_accepted(clEnqueueCopyBuffer(f.queue, f.buffer, inner, 1024, 0, 64, NO_EVENTS));
    assert_stopped(clEnqueueCopyBuffer(f.queue, f.buffer, inner, 2040, 0, 64, NO_EVENTS),
                   CL_MEM_COPY_OVERLAP, "copy-overlap");
}

CHILD_TEST(intel_planes_do_not_inherit_access_flags, ON_INTEL_GPU)
{
    enum { NV12 = 0x410E };
    cl_mem nv12 =
        made(clCreateImage(f.context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
                           &(cl_image_format){NV12, CL_UNORM_INT8},
                           DESC(2D, .image_width = 16, .image_height = 16), NULL, ERRCODE));
    cl_mem chroma =
        made(clCreateImage(f.context, CL_MEM_READ_WRITE, &(cl_image_format){CL_RG, CL_UNORM_INT8},
                           DESC(2D, .image_depth = 1, .mem_object = nv12), NULL, ERRCODE));
    assert_accepted(clEnqueueReadImage(f.queue, chroma, CL_TRUE, ORIGIN, SIZES(8, 8, 1), 0, 0, host,
                                       NO_EVENTS));
    assert_stopped(
        clEnqueueReadImage(f.queue, chroma, CL_TRUE, ORIGIN, SIZES(9, 8, 1), 0, 0, host, NO_EVENTS),
        CL_INVALID_VALUE, "out-of-bounds");
}

CHILD_TEST(intel_flags_lift_restrictions, ON_INTEL_GPU " 0x101F=8192 0x1010=8192")
{
    const cl_mem_flags unrestricted_size = 1 << 23, unrestricted_access = 1 << 25;
    made(clCreateBuffer(f.context, unrestricted_size, 16384, NULL, ERRCODE));
    keep(created(clSVMAlloc(f.context, unrestricted_size, 16384, 0)), NOT_A_HANDLE);
    cl_mem parent = new_square(CL_MEM_READ_ONLY | unrestricted_access);
    new_image(CL_MEM_WRITE_ONLY,
              DESC(2D, .image_width = 16, .image_height = 16, .mem_object = parent));
}

CHILD_TEST(intel_takes_flags_as_property, ON_INTEL_GPU)
{
    cl_mem_properties list[] = {CL_MEM_FLAGS, CL_MEM_READ_ONLY, 0};
    made(clCreateBufferWithProperties(f.context, list, 0, 64, NULL, ERRCODE));
    list[1] = CL_MEM_COPY_HOST_PTR;
    assert_not_made(clCreateBufferWithProperties(f.context, list, 0, 64, sys_fenced(8), ERRCODE),
                    CL_INVALID_HOST_PTR, "host-memory");
}

CHILD_TEST(intel_sub_buffer_needs_four_byte_alignment, ON_INTEL_GPU)
{
    cl_mem part = new_sub_buffer(f.buffer, 4, 64);
    assert_accepted(clEnqueueReadBuffer(f.queue, part, CL_TRUE, 0, 64, host, NO_EVENTS));
}

CHILD_TEST(intel_allocations_span_contexts, ON_INTEL_GPU)
{
    cl_context other = new_context();
    char *svm = created(clSVMAlloc(other, CL_MEM_READ_WRITE, 64, 0));
    assert_accepted(clSetKernelArgSVMPointer(f.kernel, 0, svm + 8));
    assert_accepted(clEnqueueSVMMap(f.queue, CL_TRUE, CL_MAP_READ, svm, 64, NO_EVENTS));
    assert_stopped(clEnqueueSVMMap(f.queue, CL_TRUE, CL_MAP_READ, svm, 65, NO_EVENTS),
                   CL_INVALID_VALUE, "out-of-bounds");
    assert_accepted(SET_ARG(f.kernel, 1, cl_int, 1));
    assert_accepted(LAUNCH(f.kernel, 1, 1));
    clSVMFree(other, svm);
    assert_stopped(LAUNCH(f.kernel, 1, 1), CL_INVALID_KERNEL_ARGS, "arg-released");
    assert_stopped(clSetKernelArgSVMPointer(f.kernel, 0, svm), CL_INVALID_ARG_VALUE,
                   "svm-not-allocated");
}

static void partition_twice(void)
{
    static const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 4, 0};
    cl_device_id first[2], second[2];
    f = fixture_open("Fake A");
    assert_accepted(clCreateSubDevices(f.device, halves, 2, first, NULL));
    assert_accepted(clCreateSubDevices(f.device, halves, 2, second, NULL));
    assert_memory_equal(first, second, sizeof first);
    assert_accepted(clReleaseDevice(first[0]));
    assert_accepted(clReleaseDevice(first[0]));
    assert_refused(clReleaseDevice(first[0]), CL_INVALID_DEVICE, "handle-over-released");
    cl_context context = created(clCreateContext(NULL, 1, first, NULL, NULL, ERRCODE));
    created(clCreateCommandQueue(context, second[0], 0, ERRCODE));
}

static void intel_sub_devices_keep_identity(void **)
{
    assert_child_passed(RUN_CHILD(partition_twice, DOOR_LINKED, ON_INTEL_GPU));
}

static void CL_CALLBACK count_destruction(cl_mem, void *count)
{
    ++*(int *)count;
}

static cl_mem release_while_mapped(int *destruction_count, void **mapped_ptr)
{
    cl_mem buffer = new_buffer(0);
    assert_accepted(clSetMemObjectDestructorCallback(buffer, count_destruction, destruction_count));
    *mapped_ptr = created(
        clEnqueueMapBuffer(f.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS, ERRCODE));
    return released(buffer);
}

TEST(mapped_buffer_is_freed_by_last_release)
{
    int destruction_count = 0;
    void *mapped_ptr = NULL;
    cl_mem buffer = release_while_mapped(&destruction_count, &mapped_ptr);
    assert_int_equal(destruction_count, 1);
    assert_stopped(clEnqueueUnmapMemObject(f.queue, buffer, mapped_ptr, NO_EVENTS),
                   CL_INVALID_MEM_OBJECT, "handle-released");
}

CHILD_TEST(pocl_mapped_buffer_is_freed_by_unmap, "FAKE_A=profile=pocl7")
{
    int destruction_count = 0;
    void *mapped_ptr = NULL;
    cl_mem buffer = release_while_mapped(&destruction_count, &mapped_ptr);
    assert_int_equal(destruction_count, 0);
    assert_accepted(clEnqueueUnmapMemObject(f.queue, buffer, mapped_ptr, NO_EVENTS));
    assert_int_equal(destruction_count, 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amd_work_group_exceeds_reported_size),
        cmocka_unit_test(amd_host_buffer_exceeds_device_memory),
        cmocka_unit_test(amd_answers_queries_outside_registry),
        cmocka_unit_test(amd_bus_memory_has_own_flags_and_size),
        cmocka_unit_test(amd_has_rgba_101010_and_nested_sub_buffers),
        cmocka_unit_test(intel_planes_do_not_inherit_access_flags),
        cmocka_unit_test(intel_flags_lift_restrictions),
        cmocka_unit_test(intel_takes_flags_as_property),
        cmocka_unit_test(intel_sub_buffer_needs_four_byte_alignment),
        cmocka_unit_test(intel_allocations_span_contexts),
        cmocka_unit_test(intel_sub_devices_keep_identity),
        RULE_TEST(mapped_buffer_is_freed_by_last_release),
        cmocka_unit_test(pocl_mapped_buffer_is_freed_by_unmap),
    };
    return RUN_RULE_TESTS(argc, argv, tests);
}
