/* What happens to a warning by default, and where a rule's warnings end and its errors begin. */
#include "rules/objects.h"

#define assert_error(call, code, rule)                                                             \
    (assert_stopped(call, code, rule), check_severity(CLGUARD_SEVERITY_ERROR, __FILE__, __LINE__))
#define READ(buffer, ptr) clEnqueueReadBuffer(f.queue, buffer, CL_TRUE, 0, 4, ptr, NO_EVENTS)
#define LAUNCH(kernel, ...)                                                                        \
    clEnqueueNDRangeKernel(f.queue, kernel, 2, NULL, SIZES(512, 1), SIZES(__VA_ARGS__), NO_EVENTS)
#define FILL(pattern, offset)                                                                      \
    clEnqueueFillBuffer(f.queue, f.buffer, pattern, 4, offset, 8, NO_EVENTS)

/* The status of clCreateImage. */
static cl_int try_image(const cl_image_desc *desc, void *host_ptr)
{
    cl_int status = CL_SUCCESS;
    cl_mem image = clCreateImage(f.context, host_ptr ? CL_MEM_COPY_HOST_PTR : 0, RGBA8, desc,
                                 host_ptr, &status);
    if (image)
        keep(image, A_MEM);
    return status;
}

TEST(warning_takes_driver_result)
{
    cl_mem buffer = new_buffer(CL_MEM_HOST_NO_ACCESS);
    assert_warned(READ(buffer, host), CL_SUCCESS, "host-access");
    assert_ptr_equal(LAST_CALL(fake_a(), clEnqueueReadBuffer)->ptr, host);
    fake_a()->script("clEnqueueReadBuffer=-5");
    assert_warned(READ(buffer, host), CL_INVALID_OPERATION, "host-access");
}

TEST(warning_does_not_skip_later_checks)
{
    cl_mem buffer = new_buffer(CL_MEM_HOST_NO_ACCESS);
    const unsigned long report_count = reports_so_far();
    assert_stopped(READ(buffer, NULL), CL_INVALID_OPERATION, "pointer-null");
    check_severity(CLGUARD_SEVERITY_FATAL, __FILE__, __LINE__);
    assert_int_equal(reports_so_far(), report_count + 2);
}

TEST(warning_keeps_build_failure_code)
{
    assert_warned(clBuildProgram(new_source("#error"), 0, NULL, NULL, NULL, host),
                  CL_BUILD_PROGRAM_FAILURE, "user-data-without-callback");
}

TEST(list_with_count_zero_reaches_driver_without_its_contents)
{
    cl_event events[] = {new_marker()};
    assert_warned(clEnqueueBarrierWithWaitList(f.queue, 0, events, NULL),
                  CL_INVALID_EVENT_WAIT_LIST, "list-count");
    const cl_event *forwarded = LAST_CALL(fake_a(), clEnqueueBarrierWithWaitList)->event_wait_list;
    assert_true(forwarded && forwarded != events);
    assert_stopped(clWaitForEvents(0, events), CL_INVALID_VALUE, "list-count");
    check_severity(CLGUARD_SEVERITY_FATAL, __FILE__, __LINE__);
}

static void CL_CALLBACK count_notification(const char *, const void *, size_t, void *count)
{
    ++*(int *)count;
}

TEST(accepted_warning_skips_pfn_notify)
{
    int count = 0;
    cl_context context =
        made(clCreateContext(NULL, 1, &f.device, count_notification, &count, ERRCODE));
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, NULL);
    assert_non_null(keep(buffer, A_MEM));
    assert_string_equal(last_report()->rule, "flags-conflict");
    assert_int_equal(count, 0);
    assert_not_created(clCreateBuffer(context, 0, 0, NULL, ERRCODE), CL_INVALID_BUFFER_SIZE,
                       "size-invalid");
    assert_int_equal(count, 1);
}

static void read_twice_without_access(void)
{
    f = fixture_open("Fake A");
    cl_mem buffer = new_buffer(CL_MEM_HOST_NO_ACCESS);
    for (volatile int i = 0; i < 2; i++)
        printf("[%d]", READ(buffer, host));
}

static void warning_is_printed_and_tallied(void **)
{
    const char *tally = scratch_path("tally");
    FOR_EACH_DOOR(door) {
        const struct child child = RUN_CHILD(read_twice_without_access, door, "CLGUARD_QUIET");
        assert_contains(child.out, "[0][0]");
        assert_int_equal(
            count_text(child.err, "clguard: clEnqueueReadBuffer: warning [host-access]"), 1);
    }
    struct child child = RUN_CHILD(read_twice_without_access, DOOR_LINKED, "CLGUARD_QUIET",
                                   "CLGUARD_JSON=1", text_of("CLGUARD_TALLY=%s", tally));
    assert_contains(child.err, "\"code\":0,\"error\":\"CL_SUCCESS\",\"rule\":\"host-access\","
                               "\"severity\":\"warning\"");
#ifndef _WIN32 /* under Wine every process is elevated, and writes no tally */
    assert_int_equal(count_text(read_file(tally), "host-access"), 2);
#endif

    child = RUN_CHILD(read_twice_without_access, DOOR_LINKED, "CLGUARD_QUIET", "CLGUARD_STRICT=1");
    assert_contains(child.out, "[-59][-59]");
    assert_contains(child.err, "clEnqueueReadBuffer: CL_INVALID_OPERATION [host-access]");

    child = RUN_CHILD(read_twice_without_access, DOOR_LINKED, "CLGUARD_QUIET", "CLGUARD_STRICT=1",
                      "CLGUARD_ALLOW=host-access");
    assert_contains(child.out, "[0][0]");
    assert_lacks(child.err, "clguard");
}

static const char values_source[] =
    "typedef long count_t;\n"
    "kernel void k(int i, float x, float3 v, int2 pair, long wide, count_t count) {}";

TEST(arg_size_is_warning_only_if_value_survives)
{
    const cl_int code = CL_INVALID_ARG_SIZE;
    cl_kernel kernel = new_kernel(values_source, NULL);
    assert_warned(SET_ARG(kernel, 0, cl_long, 7), code, "arg-size");
    assert_warned(SET_ARG(kernel, 0, cl_long, -7), code, "arg-size");
    assert_error(SET_ARG(kernel, 0, cl_long, INT64_C(1) << 40), code, "arg-size");
    assert_error(SET_ARG(kernel, 0, cl_double, 7), code, "arg-size");
    assert_error(clSetKernelArg(kernel, 0, 16, host), code, "arg-size");
    assert_warned(clSetKernelArg(kernel, 2, 12, host), code, "arg-size");
    assert_message_has("cl_float3");
    if (sizeof(cl_mem) > sizeof(cl_int))
        assert_error(SET_ARG(kernel, 0, cl_mem, f.buffer), code, "arg-size");
    assert_error(SET_ARG(kernel, 1, cl_double, 7), code, "arg-size");
    assert_error(clSetKernelArg(kernel, 2, 8, host), code, "arg-size");
    assert_error(clSetKernelArg(kernel, 3, 16, host), code, "arg-size");
    assert_error(SET_ARG(kernel, 4, cl_int, 7), code, "arg-size");
    assert_error(SET_ARG(kernel, 5, cl_int, 7), code, "arg-size");
}

CHILD_TEST(arg_size_warning_repeats, "FAKE_A=profile=intel-gpu")
{
    cl_kernel kernel = new_kernel(values_source, NULL);
    for (int i = 0; i < 2; i++)
        assert_warned(SET_ARG(kernel, 0, cl_long, 7), CL_SUCCESS, "arg-size");
    assert_warned(SET_ARG(kernel, 4, cl_int, 7), CL_INVALID_ARG_SIZE, "arg-size");
    assert_error(SET_ARG(kernel, 1, cl_double, 7), CL_INVALID_ARG_SIZE, "arg-size");
}

TEST(overlap_is_warning_only_for_identical_ranges)
{
    char *svm = new_svm(64);
    assert_warned(clEnqueueCopyBuffer(f.queue, f.buffer, f.buffer, 8, 8, 16, NO_EVENTS), CL_SUCCESS,
                  "copy-overlap");
    assert_error(clEnqueueCopyBuffer(f.queue, f.buffer, f.buffer, 8, 9, 16, NO_EVENTS),
                 CL_MEM_COPY_OVERLAP, "copy-overlap");
    assert_warned(clEnqueueSVMMemcpy(f.queue, CL_TRUE, svm, svm, 16, NO_EVENTS), CL_SUCCESS,
                  "copy-overlap");
    assert_error(clEnqueueSVMMemcpy(f.queue, CL_TRUE, svm + 1, svm, 16, NO_EVENTS),
                 CL_MEM_COPY_OVERLAP, "copy-overlap");
}

static cl_int read_image(cl_mem image, const size_t *origin, const size_t *region, size_t row_pitch,
                         void *ptr)
{
    return clEnqueueReadImage(f.queue, image, CL_TRUE, origin, region, row_pitch, 0, ptr,
                              NO_EVENTS);
}

TEST(short_pitch_is_warning_only_if_unused)
{
    cl_mem image = new_square(0);
    assert_warned(read_image(image, ORIGIN, SIZES(16, 1, 1), 16, host), CL_SUCCESS,
                  "pitch-invalid");
    assert_error(read_image(image, ORIGIN, SIZES(16, 2, 1), 16, host), CL_INVALID_VALUE,
                 "pitch-invalid");
}

TEST(unneeded_pointer_is_warning_only_if_readable)
{
    cl_kernel kernel = new_kernel("kernel void k(local int *scratch) {}", NULL);
    assert_warned(clSetKernelArg(kernel, 0, 64, host), CL_INVALID_ARG_VALUE, "arg-local-value");
    assert_error(clSetKernelArg(kernel, 0, 64, sys_fenced(8)), CL_INVALID_ARG_VALUE,
                 "arg-local-value");
    assert_not_made(clCreateBuffer(f.context, 0, 64, sys_fenced(8), ERRCODE), CL_INVALID_HOST_PTR,
                    "host-ptr-flags");
    check_severity(CLGUARD_SEVERITY_ERROR, __FILE__, __LINE__);
}

TEST(image_with_one_row_needs_no_pitch)
{
    const cl_image_desc *row = DESC(2D, .image_width = 4, .image_height = 1, .image_row_pitch = 4);
    assert_warned(try_image(row, host), CL_SUCCESS, "pitch-invalid");
    assert_int_not_equal(try_image(row, sys_fenced(8)), CL_SUCCESS);
    assert_string_equal(last_report()->rule, "host-memory");
}

TEST(image_with_one_mip_level_keeps_range_checks)
{
    cl_mem image = clCreateImage(f.context, 0, RGBA8,
                                 DESC(2D, .image_width = 4, .image_height = 4, .num_mip_levels = 1),
                                 NULL, NULL);
    assert_non_null(keep(image, A_MEM));
    assert_error(read_image(image, ORIGIN, SIZES(4, 5, 1), 0, host), CL_INVALID_VALUE,
                 "out-of-bounds");
}

TEST(copy_to_own_buffer_is_warning_unless_it_overlaps)
{
    cl_mem image = new_image(0, DESC(1D_BUFFER, .image_width = 4, .mem_object = f.buffer));
    const size_t *region = SIZES(4, 1, 1);
    assert_warned(
        clEnqueueCopyImageToBuffer(f.queue, image, f.buffer, ORIGIN, region, 16, NO_EVENTS),
        CL_SUCCESS, "copy-overlap");
    assert_error(
        clEnqueueCopyImageToBuffer(f.queue, image, f.buffer, ORIGIN, region, 12, NO_EVENTS),
        CL_INVALID_MEM_OBJECT, "copy-overlap");
}

TEST(empty_dimension_is_checked_as_one)
{
    cl_mem image = new_square(0);
    const size_t *region = SIZES(16, 16, 0);
    assert_warned(read_image(image, ORIGIN, region, 0, host), CL_INVALID_VALUE, "region-empty");
    assert_error(read_image(image, ORIGIN, region, 0, sys_fenced(64)), CL_INVALID_VALUE,
                 "host-memory");
    assert_error(read_image(image, SIZES(0, 0, 1), region, 0, host), CL_INVALID_VALUE,
                 "out-of-bounds");
}

TEST(size_above_device_is_warning_unless_negative)
{
    const size_t memory_size = (size_t)device_number(CL_DEVICE_GLOBAL_MEM_SIZE);
    assert_not_created(clCreateBuffer(f.context, 0, memory_size + 1, NULL, ERRCODE),
                       CL_INVALID_BUFFER_SIZE, "size-invalid");
    check_severity(CLGUARD_SEVERITY_WARNING, __FILE__, __LINE__);
    assert_not_made(clCreateBuffer(f.context, 0, (size_t)-4, NULL, ERRCODE), CL_INVALID_BUFFER_SIZE,
                    "size-invalid");
}

TEST(repeated_platform_is_still_validated)
{
    cl_context_properties list[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)f.platform,
                                    CL_CONTEXT_PLATFORM, 0x1230, 0};
    assert_not_made(clCreateContext(list, 1, &f.device, NULL, NULL, ERRCODE), CL_INVALID_PROPERTY,
                    "handle-invalid");
    list[3] = (cl_context_properties)platform_named("Fake B");
    assert_not_made(clCreateContext(list, 1, &f.device, NULL, NULL, ERRCODE), CL_INVALID_PROPERTY,
                    "handle-other-platform");
}

/* The violations whose severity depends on the driver. */

static cl_int launch_with_local_memory(size_t excess)
{
    cl_kernel kernel = new_kernel("kernel void k(local int *scratch) {}", NULL);
    assert_accepted(
        clSetKernelArg(kernel, 0, (size_t)device_number(CL_DEVICE_LOCAL_MEM_SIZE) + excess, NULL));
    return LAUNCH(kernel, 1, 1);
}

#define SQUARE .image_width = 4, .image_height = 4
#define DEEP_IMAGE DESC(3D, SQUARE, .image_depth = 4096)
#define assert_severity(call, code, rule, severity)                                                \
    (assert_refused(call, code, rule), check_severity(severity, __FILE__, __LINE__))

TEST(driver_without_quirks_decides)
{
    assert_warned(launch_with_local_memory(1 << 20), CL_SUCCESS, "local-memory");
    assert_warned(LAUNCH(new_kernel("kernel void k() {}", NULL), 4, 0), CL_INVALID_WORK_GROUP_SIZE,
                  "work-group-size");
    assert_warned(try_image(DEEP_IMAGE, NULL), CL_SUCCESS, "size-invalid");
    assert_warned(try_image(DESC(2D, SQUARE, .num_samples = 1), NULL), CL_SUCCESS,
                  "image-description");
    assert_warned(FILL("abcd", 2), CL_SUCCESS, "misaligned");
}

CHILD_TEST(pocl_3_rejects_what_crashes_it, "FAKE_A=profile=pocl3")
{
    cl_kernel kernel = new_kernel("kernel void k() {}", NULL);
    assert_warned(launch_with_local_memory(128), CL_SUCCESS, "local-memory");
    assert_severity(launch_with_local_memory(1 << 20), CL_OUT_OF_RESOURCES, "local-memory",
                    CLGUARD_SEVERITY_ERROR);
    assert_error(LAUNCH(kernel, 4, 0), CL_INVALID_WORK_GROUP_SIZE, "work-group-size");
    assert_error(try_image(DESC(2D, SQUARE, .num_samples = 1), NULL), CL_INVALID_IMAGE_DESCRIPTOR,
                 "image-description");
}

CHILD_TEST(pocl_7_decides_what_crashed_pocl_3, "FAKE_A=profile=pocl7")
{
    assert_warned(LAUNCH(new_kernel("kernel void k() {}", NULL), 4, 0), CL_INVALID_WORK_GROUP_SIZE,
                  "work-group-size");
}

CHILD_TEST(intel_gpu_rejects_what_crashes_it, "FAKE_A=profile=intel-gpu")
{
    assert_error(try_image(DEEP_IMAGE, NULL), CL_INVALID_IMAGE_SIZE, "size-invalid");
    assert_error(FILL("abcd", 2), CL_INVALID_VALUE, "misaligned");
    assert_warned(FILL("aaaa", 2), CL_SUCCESS, "misaligned");
}

CHILD_TEST(amd_rejects_what_crashes_it, "FAKE_A=profile=amd")
{
    assert_not_made(clCreateBuffer(f.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, NULL, ERRCODE),
                    CL_INVALID_VALUE, "flags-unknown");
    assert_error(clEnqueueReadBufferRect(f.queue, f.buffer, CL_TRUE, ORIGIN, ORIGIN, SIZES(0, 1, 1),
                                         0, 0, 0, 0, host, NO_EVENTS),
                 CL_INVALID_VALUE, "region-empty");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RULE_TEST(warning_takes_driver_result),
        RULE_TEST(warning_does_not_skip_later_checks),
        RULE_TEST(warning_keeps_build_failure_code),
        RULE_TEST(list_with_count_zero_reaches_driver_without_its_contents),
        RULE_TEST(accepted_warning_skips_pfn_notify),
        cmocka_unit_test(warning_is_printed_and_tallied),
        RULE_TEST(arg_size_is_warning_only_if_value_survives),
        cmocka_unit_test(arg_size_warning_repeats),
        RULE_TEST(overlap_is_warning_only_for_identical_ranges),
        RULE_TEST(short_pitch_is_warning_only_if_unused),
        RULE_TEST(unneeded_pointer_is_warning_only_if_readable),
        RULE_TEST(image_with_one_row_needs_no_pitch),
        RULE_TEST(image_with_one_mip_level_keeps_range_checks),
        RULE_TEST(copy_to_own_buffer_is_warning_unless_it_overlaps),
        RULE_TEST(empty_dimension_is_checked_as_one),
        RULE_TEST(size_above_device_is_warning_unless_negative),
        RULE_TEST(repeated_platform_is_still_validated),
        RULE_TEST(driver_without_quirks_decides),
        cmocka_unit_test(pocl_3_rejects_what_crashes_it),
        cmocka_unit_test(pocl_7_decides_what_crashed_pocl_3),
        cmocka_unit_test(intel_gpu_rejects_what_crashes_it),
        cmocka_unit_test(amd_rejects_what_crashes_it),
    };
    return RUN_RULE_TESTS_WITHOUT_STRICT(argc, argv, tests);
}
