/* USM and the other extensions for shared memory get the checks of SVM. */
#include "ext/common.h"

static void copies_and_fills_stay_inside_an_allocation(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    char *usm = created(ext.clDeviceMemAllocINTEL(f->context, f->device, NULL, 64, 0, ERRCODE));
    char *host = sys_fenced(32);
    assert_accepted(ext.clEnqueueMemFillINTEL(f->queue, usm, "abcd", 4, 64, NO_EVENTS));
    assert_accepted(ext.clEnqueueMemcpyINTEL(f->queue, CL_TRUE, host, usm + 32, 32, NO_EVENTS));
    assert_memory_equal(host + 28, "abcd", 4);
    assert_refused(ext.clEnqueueMemcpyINTEL(f->queue, CL_TRUE, host, usm + 33, 32, NO_EVENTS),
                   CL_INVALID_VALUE, "out-of-bounds");
    assert_refused(ext.clEnqueueMemcpyINTEL(f->queue, CL_TRUE, host, usm, 33, NO_EVENTS),
                   CL_INVALID_VALUE, "host-memory");
    assert_refused(ext.clEnqueueMemcpyINTEL(f->queue, CL_TRUE, usm + 8, usm, 9, NO_EVENTS),
                   CL_MEM_COPY_OVERLAP, "copy-overlap");
    assert_refused(ext.clEnqueueMemFillINTEL(f->queue, usm, "abcd", 4, 68, NO_EVENTS),
                   CL_INVALID_VALUE, "out-of-bounds");
    assert_refused(ext.clEnqueueMemFillINTEL(f->queue, usm + 1, "abcd", 4, 4, NO_EVENTS),
                   CL_INVALID_VALUE, "misaligned");
    assert_refused(ext.clEnqueueMemsetINTEL(f->queue, usm, 0, 65, NO_EVENTS), CL_INVALID_VALUE,
                   "out-of-bounds");
    assert_refused(ext.clEnqueueMigrateMemINTEL(f->queue, usm, 65, 0, NO_EVENTS), CL_INVALID_VALUE,
                   "out-of-bounds");
    assert_refused(ext.clEnqueueMemAdviseINTEL(f->queue, usm, 65, 0, NO_EVENTS), CL_INVALID_VALUE,
                   "out-of-bounds");

    const size_t origin[3] = {};
    assert_accepted(ext.clEnqueueSVMMemFillRectPOCL(f->queue, usm, origin, (size_t[]){8, 8, 1}, 0,
                                                    0, "x", 1, 64, NO_EVENTS));
    assert_refused(ext.clEnqueueSVMMemFillRectPOCL(f->queue, usm, origin, (size_t[]){8, 8, 1}, 9, 0,
                                                   "x", 1, 64, NO_EVENTS),
                   CL_INVALID_VALUE, "out-of-bounds");
    assert_accepted(ext.clMemFreeINTEL(f->context, usm));
}

static void blocking_commands_reject_failed_user_event(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    const cl_int code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    const size_t origin[3] = {}, region[3] = {4, 1, 1};
    char host[8] = {};
    cl_event failed = created(clCreateUserEvent(f->context, ERRCODE));
    assert_accepted(clSetUserEventStatus(failed, -1));
#define AFTER_FAILURE 1, &failed, NULL
    assert_refused(ext.clEnqueueMemcpyINTEL(f->queue, CL_TRUE, host, host + 4, 4, AFTER_FAILURE),
                   code, "event-failed");
    assert_refused(ext.clEnqueueSVMMemcpyARM(f->queue, CL_TRUE, host, host + 4, 4, AFTER_FAILURE),
                   code, "event-failed");
    assert_refused(ext.clEnqueueSVMMapARM(f->queue, CL_TRUE, CL_MAP_READ, host, 4, AFTER_FAILURE),
                   code, "event-failed");
    assert_refused(ext.clEnqueueSVMMemcpyRectPOCL(f->queue, CL_TRUE, host, host + 4, origin, origin,
                                                  region, 0, 0, 0, 0, AFTER_FAILURE),
                   code, "event-failed");
    assert_refused(ext.clEnqueueReadHostPipeINTEL(f->queue, f->program, "pipe", CL_TRUE, host, 4,
                                                  AFTER_FAILURE),
                   code, "event-failed");
    assert_accepted(ext.clEnqueueMemcpyINTEL(f->queue, CL_FALSE, host, host + 4, 4, AFTER_FAILURE));
    assert_accepted(clReleaseEvent(failed));
}

static void an_allocation_is_freed_once_by_its_start(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    char *usm = created(ext.clHostMemAllocINTEL(f->context, NULL, 64, 0, ERRCODE));
    void *svm = ext.clSVMAllocARM(f->context, 0, 64, 0);
    assert_refused(ext.clMemFreeINTEL(f->context, usm + 1), CL_INVALID_VALUE, "svm-not-allocated");
    assert_refused(ext.clMemFreeINTEL(f->context, svm), CL_INVALID_VALUE, "svm-not-allocated");
    fake_a()->script("clMemBlockingFreeINTEL=-5@1");
    assert_driver_fails(ext.clMemBlockingFreeINTEL(f->context, usm), CL_OUT_OF_RESOURCES);
    assert_accepted(ext.clMemBlockingFreeINTEL(f->context, usm));
    assert_refused(ext.clMemFreeINTEL(f->context, usm), CL_INVALID_VALUE, "svm-not-allocated");
    assert_accepted(ext.clMemFreeINTEL(f->context, NULL));
    assert_accepted(ext.clEnqueueSVMFreeARM(f->queue, 1, &svm, NULL, NULL, NO_EVENTS));
    assert_refused(ext.clSVMFreeWithPropertiesKHR(f->context, NULL, 0, svm), CL_INVALID_VALUE,
                   "svm-not-allocated");
    assert_not_created(ext.clHostMemAllocINTEL(f->context, NULL, 0, 0, ERRCODE),
                       CL_INVALID_BUFFER_SIZE, "size-invalid");
    assert_not_created(ext.clSharedMemAllocINTEL(f->context, NULL, NULL, 64, 3, ERRCODE),
                       CL_INVALID_VALUE, "misaligned");
}

static cl_int launch(const struct fixture *f)
{
    return clEnqueueNDRangeKernel(f->queue, f->kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS);
}

static void a_launch_needs_its_memory_to_be_there(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    void *usm = created(ext.clSharedMemAllocINTEL(f->context, f->device, NULL, 64, 0, ERRCODE));
    assert_refused(ext.clSetKernelArgMemPointerINTEL(f->kernel, 1, usm), CL_INVALID_ARG_VALUE,
                   "arg-not-a-pointer");
    assert_refused(ext.clSetKernelArgMemPointerINTEL(f->kernel, 2, usm), CL_INVALID_ARG_INDEX,
                   "arg-index");
    assert_refused(ext.clSetKernelArgMemPointerINTEL(f->kernel, 0, f->buffer), CL_INVALID_ARG_VALUE,
                   "arg-wrong-object");
    assert_accepted(ext.clSetKernelArgMemPointerINTEL(f->kernel, 0, usm));
    assert_accepted(clSetKernelArg(f->kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(launch(f));
    assert_accepted(ext.clMemFreeINTEL(f->context, usm));
    assert_refused(launch(f), CL_INVALID_KERNEL_ARGS, "arg-released");

    /* SYCL passes every pointer that a lambda has captured, used or not. */
    assert_accepted(ext.clSetKernelArgMemPointerINTEL(f->kernel, 0, &usm));
    assert_accepted(launch(f));
}

static void an_allocation_has_our_device(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    void *usm = created(ext.clDeviceMemAllocINTEL(f->context, f->device, NULL, 64, 0, ERRCODE));
    cl_device_id device = NULL;
    assert_accepted(ext.clGetMemAllocInfoINTEL(f->context, usm, CL_MEM_ALLOC_DEVICE_INTEL,
                                               sizeof device, &device, NULL));
    assert_ptr_equal(device, f->device);
    assert_accepted(ext.clMemFreeINTEL(f->context, usm));
}

static char *device_only;

static cl_int give_variable(void *args)
{
    const struct args_clGetDeviceGlobalVariablePointerINTEL *a = args;
    *a->size_ret = 16;
    *a->pointer_ret = device_only;
    return CL_SUCCESS;
}

static void a_programs_variable_can_be_copied_to(void **state)
{
    const struct fixture *f = *state;
    const struct extensions ext = extensions_of(f->platform);
    void *variable = NULL;
    device_only = (char *)sys_fenced(1) + 1;
    fake_a()->replace("clGetDeviceGlobalVariablePointerINTEL", give_variable);
    assert_refused(ext.clEnqueueMemsetINTEL(f->queue, device_only, 0, 16, NO_EVENTS),
                   CL_INVALID_VALUE, "host-memory");
    assert_accepted(
        ext.clGetDeviceGlobalVariablePointerINTEL(f->device, f->program, "v", NULL, &variable));
    assert_accepted(ext.clEnqueueMemsetINTEL(f->queue, variable, 0, 16, NO_EVENTS));
    assert_refused(ext.clEnqueueMemsetINTEL(f->queue, variable, 0, 17, NO_EVENTS), CL_INVALID_VALUE,
                   "out-of-bounds");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(copies_and_fills_stay_inside_an_allocation),
        FIXTURE_TEST(blocking_commands_reject_failed_user_event),
        FIXTURE_TEST(an_allocation_is_freed_once_by_its_start),
        FIXTURE_TEST(a_launch_needs_its_memory_to_be_there),
        FIXTURE_TEST(an_allocation_has_our_device),
        FIXTURE_TEST(a_programs_variable_can_be_copied_to),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "CLGUARD_QUIET=1", "CLGUARD_STRICT=1");
}
