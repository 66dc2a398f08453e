/* What Intel's real GPU driver allows by design. Each scenario passes without clguard, and through
 * every load mode with no report. */
#include "drivers/intel_gpu.h"

#include "support/support.h"

#define NO_EVENTS 0, NULL, NULL
#define LOAD_FUNCTION(name)                                                                        \
    const name##_fn name = (name##_fn)clGetExtensionFunctionAddressForPlatform(f.platform, #name)
#define ON_DISCRETE_GPU "ProductFamilyOverride=dg1"

static void assert_transparent(void (*scenario)(void), const char *setting)
{
    for (enum door door = DOOR_LINKED; door <= DOOR_NONE; door++)
        assert_child_passed(RUN_CHILD(scenario, door, "CLGUARD_STRICT=1", setting));
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, cl_channel_order order,
                           cl_image_desc desc)
{
    desc.image_type = CL_MEM_OBJECT_IMAGE2D;
    return created(clCreateImage(context, flags, &(cl_image_format){order, CL_UNORM_INT8}, &desc,
                                 NULL, ERRCODE));
}

static void write_planes(void)
{
    static const char pixels[32 * 32];
    const struct fixture f = fixture_open("Graphics");
    const cl_mem_flags required = CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
    for (size_t plane_index = 0; plane_index < 2; plane_index++) {
        const size_t size = plane_index ? 16 : 32;
        cl_mem nv12 = create_image(
            f.context, required | (plane_index ? CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL : 0),
            CL_NV12_INTEL, (cl_image_desc){.image_width = 32, .image_height = 32});
        cl_mem plane =
            create_image(f.context, plane_index ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY,
                         plane_index ? CL_RG : CL_R,
                         (cl_image_desc){.image_depth = plane_index, .mem_object = nv12});
        assert_accepted(clEnqueueWriteImage(f.queue, plane, CL_FALSE, (size_t[3]){},
                                            (size_t[]){size, size, 1}, 0, 0, pixels, NO_EVENTS));
    }
}

static void nv12_planes_are_writable(void **)
{
    assert_transparent(write_planes, NULL);
}

static void use_tiles(void)
{
    static const cl_device_partition_property by_tile[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                                           CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0};
    const struct fixture f = fixture_open("Graphics");
    LOAD_FUNCTION(clDeviceMemAllocINTEL);
    LOAD_FUNCTION(clGetMemAllocInfoINTEL);
    cl_device_id first[2], second[2], owner = NULL;
    assert_accepted(clCreateSubDevices(f.device, by_tile, 2, first, NULL));
    assert_accepted(clCreateSubDevices(f.device, by_tile, 2, second, NULL));
    assert_memory_equal(first, second, sizeof first);

    void *pointer = created(clDeviceMemAllocINTEL(f.context, first[1], NULL, 64, 0, ERRCODE));
    assert_accepted(clReleaseDevice(first[1]));
    assert_accepted(clReleaseDevice(second[1]));
    assert_accepted(clGetMemAllocInfoINTEL(f.context, pointer, CL_MEM_ALLOC_DEVICE_INTEL,
                                           sizeof(cl_device_id), &owner, NULL));
    assert_ptr_equal(owner, first[1]);
}

static void sub_devices_keep_identity(void **)
{
    assert_transparent(use_tiles, "CreateMultipleSubDevices=2");
}

static void launch_on(const struct fixture *f, void *shared)
{
    assert_accepted(clSetKernelArgSVMPointer(f->kernel, 0, shared));
    assert_accepted(
        clEnqueueNDRangeKernel(f->queue, f->kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    assert_accepted(clFinish(f->queue));
}

/* A launch migrates the allocation, and the driver protects its host pages until they fault. */
static void use_migrated_memory(void)
{
    const struct fixture f = fixture_open("Graphics");
    LOAD_FUNCTION(clSharedMemAllocINTEL);
    cl_context other = created(clCreateContext(NULL, 1, &f.device, NULL, NULL, ERRCODE));
    cl_int *shared = created(clSharedMemAllocINTEL(f.context, f.device, NULL, 8192, 0, ERRCODE));
    shared[0] = 1;
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    launch_on(&f, shared);
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), shared));
    launch_on(&f, shared);
    assert_accepted(clEnqueueFillBuffer(f.queue, f.buffer, shared + 1024, 4, 0, 64, NO_EVENTS));
    launch_on(&f, shared);
    created(clCreateBuffer(other, CL_MEM_COPY_HOST_PTR, 8192, shared, ERRCODE));
}

static void shared_usm_is_usable_after_launch(void **)
{
    assert_transparent(use_migrated_memory, ON_DISCRETE_GPU);
}

static void use_allocations_freely(void)
{
    const struct fixture f = fixture_open("Graphics");
    LOAD_FUNCTION(clDeviceMemAllocINTEL);
    LOAD_FUNCTION(clEnqueueMemcpyINTEL);
    LOAD_FUNCTION(clMemFreeINTEL);
    cl_context other = created(clCreateContext(NULL, 1, &f.device, NULL, NULL, ERRCODE));
    void *foreign = created(clDeviceMemAllocINTEL(other, f.device, NULL, 64, 0, ERRCODE));
    void *svm = created(clSVMAlloc(f.context, CL_MEM_READ_WRITE, 64, 0));
    assert_accepted(clEnqueueMemcpyINTEL(f.queue, CL_TRUE, foreign, svm, 64, NO_EVENTS));
    assert_accepted(clMemFreeINTEL(f.context, svm));
    created(clCreateSubBuffer(f.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){4, 64},
                              ERRCODE));
}

static void allocations_have_few_restrictions(void **)
{
    assert_transparent(use_allocations_freely, NULL);
}

static void set_policy_without_value(void)
{
    enum { THREAD_ARBITRATION_POLICY = 0x10025 };
    const struct fixture f = fixture_open("Graphics");
    assert_refused(clSetKernelExecInfo(f.kernel, THREAD_ARBITRATION_POLICY, 0, NULL),
                   CL_INVALID_VALUE, "pointer-null");
}

static void exec_info_needs_value(void **)
{
    assert_child_crashed(RUN_CHILD(set_policy_without_value, DOOR_NONE, NULL));
    assert_child_passed(RUN_CHILD(set_policy_without_value, DOOR_LINKED, NULL));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nv12_planes_are_writable),
        cmocka_unit_test(sub_devices_keep_identity),
        cmocka_unit_test(shared_usm_is_usable_after_launch),
        cmocka_unit_test(allocations_have_few_restrictions),
        cmocka_unit_test(exec_info_needs_value),
    };
    return RUN_TESTS(argc, argv, tests, ON_INTEL_GPU, "CLGUARD_QUIET=1");
}
