/* Handles inside property lists, structures, callbacks and answers. */
#include "ext/common.h"

static cl_properties seen[8];

static void watch_properties(const struct function *function, const void *args, void *data)
{
    const struct parameter *parameter = parameter_named(function, data);
    if (parameter && argument_pointer(args, parameter))
        memcpy(seen, argument_pointer(args, parameter), 3 * sizeof *seen);
}

static void a_semaphore_has_our_devices_and_context(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    cl_properties properties[] = {CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, (uintptr_t)f->device, 0, 0};
    fake_a()->watch(watch_properties, "sema_props");
    cl_semaphore_khr semaphore =
        created(ext.clCreateSemaphoreWithPropertiesKHR(f->context, properties, ERRCODE));
    assert_int_equal(seen[1], (uintptr_t)fake_a()->device(0));

    void *handle = NULL;
    cl_uint count = 0;
    assert_accepted(
        ext.clGetSemaphoreInfoKHR(semaphore, SEMAPHORE_CONTEXT, sizeof handle, &handle, NULL));
    assert_ptr_equal(handle, f->context);
    assert_accepted(ext.clGetSemaphoreInfoKHR(semaphore, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR,
                                              sizeof handle, &handle, NULL));
    assert_ptr_equal(handle, f->device);
    assert_accepted(
        ext.clGetSemaphoreInfoKHR(semaphore, SEMAPHORE_PROPERTIES, sizeof seen, seen, NULL));
    assert_memory_equal(seen, properties, sizeof properties);
    assert_accepted(ext.clRetainSemaphoreKHR(semaphore));
    assert_accepted(ext.clGetSemaphoreInfoKHR(semaphore, SEMAPHORE_REFERENCE_COUNT, sizeof count,
                                              &count, NULL));
    assert_int_equal(count, 2);
    assert_accepted(ext.clReleaseSemaphoreKHR(semaphore));
    assert_accepted(ext.clReleaseSemaphoreKHR(semaphore));

    enum { INVALID_SEMAPHORE = -1142 };
    assert_refused(ext.clEnqueueWaitSemaphoresKHR(f->queue, 1, &semaphore, NULL, NO_EVENTS),
                   INVALID_SEMAPHORE, "handle-released");
    assert_refused(ext.clReleaseSemaphoreKHR(semaphore), INVALID_SEMAPHORE, "handle-over-released");
    properties[1] = (uintptr_t)f->queue;
    assert_not_created(ext.clCreateSemaphoreWithPropertiesKHR(f->context, properties, ERRCODE),
                       CL_INVALID_DEVICE, "handle-wrong-kind");
}

static void memory_properties_name_the_drivers_devices(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    enum { MEM_DEVICE_ID_INTEL = 0x4219 };
    const cl_properties for_buffer[] = {MEM_DEVICE_ID_INTEL, (uintptr_t)f->device, 0};
    const cl_properties for_svm[] = {SVM_ALLOC_ASSOCIATED_DEVICE_HANDLE, (uintptr_t)f->device, 0};
    fake_a()->watch(watch_properties, "properties");
    cl_mem buffer = created(
        ext.clCreateBufferWithPropertiesINTEL(f->context, for_buffer, 0, 64, NULL, ERRCODE));
    assert_int_equal(seen[1], (uintptr_t)fake_a()->device(0));
    assert_accepted(clReleaseMemObject(buffer));

    seen[1] = 0;
    cl_device_id device = NULL;
    void *pointer = created(ext.clSVMAllocWithPropertiesKHR(f->context, for_svm, 0, 64, ERRCODE));
    assert_int_equal(seen[1], (uintptr_t)fake_a()->device(0));
    assert_accepted(ext.clGetSVMPointerInfoKHR(f->context, NULL, pointer,
                                               SVM_INFO_ASSOCIATED_DEVICE_HANDLE, sizeof device,
                                               &device, NULL));
    assert_ptr_equal(device, f->device);
    clSVMFree(f->context, pointer);
}

static void intels_property_list_can_hold_the_flags(void **state)
{
    const struct fixture *f = *state;
    const cl_properties flags[] = {CL_MEM_FLAGS, CL_MEM_HOST_NO_ACCESS, 0};
    char byte = 0;
    cl_mem buffer =
        created(extensions_of(f->platform)
                    .clCreateBufferWithPropertiesINTEL(f->context, flags, 0, 64, NULL, ERRCODE));
    assert_warned(clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, 1, &byte, NO_EVENTS),
                  CL_SUCCESS, "host-access");
    assert_accepted(clReleaseMemObject(buffer));
}

static cl_int see_image_desc(void *args)
{
    const struct args_clGetImageRequirementsInfoEXT *a = args;
    seen[0] = (uintptr_t)a->image_desc->mem_object;
    *(size_t *)a->param_value = 64;
    *a->param_value_size_ret = sizeof(size_t);
    return CL_SUCCESS;
}

static void an_image_description_names_the_drivers_buffer(void **state)
{
    const struct fixture *f = *state;
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .mem_object = f->buffer};
    size_t *answer = sys_fenced(sizeof *answer);
    fake_a()->replace("clGetImageRequirementsInfoEXT", see_image_desc);
    /* The size is overstated, as it may be for the core's queries. */
    assert_accepted(extensions_of(f->platform)
                        .clGetImageRequirementsInfoEXT(f->context, NULL, 0, NULL, &desc, 0x1290,
                                                       256, answer, NULL));
    assert_int_equal(seen[0], (uintptr_t)fake_a()->newest(A_MEM));
    assert_int_equal(*answer, 64);
}

static cl_int list_second_device(void *args)
{
    const struct args_clGetDeviceInfo *a = args;
    if (a->param_value)
        *(cl_device_id *)a->param_value = fake_a()->device(1);
    if (a->param_value_size_ret)
        *a->param_value_size_ret = sizeof(cl_device_id);
    return CL_SUCCESS;
}

static void a_devices_peers_are_ours(void **state)
{
    const struct fixture *f = *state;
    static const cl_device_info names[] = {0x12AC, 0x4089};
    cl_device_id cpu = NULL;
    assert_accepted(clGetDeviceIDs(f->platform, CL_DEVICE_TYPE_CPU, 1, &cpu, NULL));
    fake_a()->replace("clGetDeviceInfo", list_second_device);
    for (size_t i = 0; i < COUNT(names); i++) {
        cl_device_id peer = NULL;
        assert_accepted(clGetDeviceInfo(f->device, names[i], sizeof peer, &peer, NULL));
        assert_ptr_equal(peer, cpu);
    }
}

static void CL_CALLBACK note(cl_mem memobj, void *place)
{
    *(cl_mem *)place = memobj;
}

static void a_shared_object_is_checked_like_any_other(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    static char bytes[4097];
    cl_mem destroyed = NULL;
    cl_mem buffer = created(ext.clCreateFromD3D11BufferNV(f->context, 0, bytes, ERRCODE));
    cl_mem image = created(ext.clCreateFromD3D11Texture2DNV(f->context, 0, bytes, 0, ERRCODE));
    assert_accepted(clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, 4096, bytes, NO_EVENTS));
    assert_refused(clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, 4097, bytes, NO_EVENTS),
                   CL_INVALID_VALUE, "out-of-bounds");
    assert_refused(clSetKernelArg(f->kernel, 0, sizeof image, &image), CL_INVALID_MEM_OBJECT,
                   "arg-not-a-buffer");
    assert_accepted(ext.clSetMemObjectDestructorAPPLE(buffer, note, &destroyed));
    assert_accepted(clReleaseMemObject(buffer));
    assert_accepted(clReleaseMemObject(image));
    assert_ptr_equal(destroyed, buffer);
}

static void an_accelerator_is_a_kernels_sampler(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    cl_accelerator_intel accelerator =
        created(ext.clCreateAcceleratorINTEL(f->context, 0, 0, NULL, ERRCODE));
    cl_context context = NULL;
    assert_accepted(ext.clGetAcceleratorInfoINTEL(accelerator, CL_ACCELERATOR_CONTEXT_INTEL,
                                                  sizeof context, &context, NULL));
    assert_ptr_equal(context, f->context);
    cl_kernel kernel = build_kernel(f->context, "kernel void k(sampler_t s) {}", "k");
    fake_a()->script("clSetKernelArg=-5");
    assert_driver_fails(clSetKernelArg(kernel, 0, sizeof accelerator, &accelerator),
                        CL_OUT_OF_RESOURCES);
    assert_ptr_equal(*(void *const *)LAST_CALL(fake_a(), clSetKernelArg)->arg_value,
                     fake_a()->newest(AN_ACCELERATOR));
    assert_accepted(clReleaseKernel(kernel));
    assert_accepted(ext.clReleaseAcceleratorINTEL(accelerator));
}

static void a_peer_copy_may_cross_contexts(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    struct fixture other = fixture_open("Fake A");
    fake_a()->script("clEnqueueCopyBufferP2PAMD=-5");
    assert_driver_fails(
        ext.clEnqueueCopyBufferP2PAMD(f->queue, f->buffer, other.buffer, 0, 0, 4, NO_EVENTS),
        CL_OUT_OF_RESOURCES);
    assert_refused(ext.clEnqueueCopyBufferP2PAMD(f->queue, f->buffer, other.buffer, 0,
                                                 FIXTURE_BYTES, 4, NO_EVENTS),
                   CL_INVALID_VALUE, "out-of-bounds");
    fixture_close(&other);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_semaphore_has_our_devices_and_context),
        FIXTURE_TEST(memory_properties_name_the_drivers_devices),
        FIXTURE_TEST(intels_property_list_can_hold_the_flags),
        FIXTURE_TEST(an_image_description_names_the_drivers_buffer),
        FIXTURE_TEST(a_devices_peers_are_ours),
        FIXTURE_TEST(a_shared_object_is_checked_like_any_other),
        FIXTURE_TEST(an_accelerator_is_a_kernels_sampler),
        FIXTURE_TEST(a_peer_copy_may_cross_contexts),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "CLGUARD_QUIET=1");
}
