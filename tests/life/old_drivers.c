/* Calls that a driver is too old, or too new, to have. */
#include "support/support.h"

#include <signal.h>

static const cl_image_format rgba = {CL_RGBA, CL_UNSIGNED_INT8};

#define assert_answer(function, object, name, type, expected)                                      \
    do {                                                                                           \
        type answer;                                                                               \
        size_t answer_size = 0;                                                                    \
        memset(&answer, 0xFF, sizeof(type));                                                       \
        assert_accepted(function(object, name, sizeof(type), &answer, &answer_size));              \
        assert_int_equal(answer_size, sizeof(type));                                               \
        assert_true(answer == (expected));                                                         \
    } while (0)

#define assert_properties(function, object, name, list, size)                                      \
    do {                                                                                           \
        cl_properties answer[8];                                                                   \
        size_t answer_size = 1;                                                                    \
        assert_accepted(function(object, name, sizeof answer, answer, &answer_size));              \
        assert_int_equal(answer_size, size);                                                       \
        assert_memory_equal(answer, list, size);                                                   \
    } while (0)

static struct fixture f;

static void devices(void)
{
    assert_accepted(clRetainDevice(f.device));
    assert_accepted(clReleaseDevice(f.device));
    assert_accepted(clReleaseDevice(f.device));
    assert_accepted(clUnloadPlatformCompiler(f.platform));
    assert_null(clGetExtensionFunctionAddressForPlatform(f.platform, "clNobodyHasThis"));
}

static void queues(void)
{
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue queue =
        created(clCreateCommandQueueWithProperties(f.context, f.device, list, ERRCODE));
    assert_answer(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, cl_bitfield,
                  CL_QUEUE_PROFILING_ENABLE);
    assert_properties(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY, list, sizeof list);
    assert_accepted(clReleaseCommandQueue(queue));

    queue = created(clCreateCommandQueueWithProperties(f.context, f.device, NULL, ERRCODE));
    assert_answer(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, cl_bitfield, 0);
    assert_properties(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY, list, 0);
    assert_accepted(clReleaseCommandQueue(queue));
}

static void samplers(void)
{
    const cl_sampler_properties list[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    cl_sampler sampler = created(clCreateSamplerWithProperties(f.context, list, ERRCODE));
    assert_answer(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, cl_uint, CL_FILTER_LINEAR);
    assert_answer(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE, cl_uint, CL_ADDRESS_CLAMP);
    assert_answer(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS, cl_bool, CL_TRUE);
    assert_properties(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES, list, sizeof list);
    assert_accepted(clReleaseSampler(sampler));
}

static void buffers(void)
{
    const cl_mem_properties list[] = {0};
    cl_mem buffer =
        created(clCreateBufferWithProperties(f.context, list, CL_MEM_READ_ONLY, 24, NULL, ERRCODE));
    assert_answer(clGetMemObjectInfo, buffer, CL_MEM_SIZE, size_t, 24);
    assert_answer(clGetMemObjectInfo, buffer, CL_MEM_FLAGS, cl_mem_flags, CL_MEM_READ_ONLY);
    assert_answer(clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER, cl_bool, CL_FALSE);
    assert_properties(clGetMemObjectInfo, buffer, CL_MEM_PROPERTIES, list, sizeof list);
    assert_accepted(clReleaseMemObject(buffer));
}

/* Three by two by two pixels, from rows of four and slices of three rows. */
static const unsigned pixels[24] = {1, 2, 3, 0, 4, 5, 6, 0, 0, 0, 0, 0, 7, 8, 9, 0, 10, 11, 12};
enum { ROW = 16, SLICE = 48, COPIED = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR };

static void check_image(cl_mem image, size_t depth)
{
    unsigned read[12] = {};
    const size_t origin[3] = {}, region[3] = {3, 2, depth};
    assert_accepted(
        clEnqueueReadImage(f.queue, image, CL_TRUE, origin, region, 0, 0, read, 0, NULL, NULL));
    for (unsigned i = 0; i < 6 * depth; i++)
        assert_int_equal(read[i], i + 1);
    assert_answer(clGetImageInfo, image, CL_IMAGE_ARRAY_SIZE, size_t, 0);
    assert_answer(clGetImageInfo, image, CL_IMAGE_BUFFER, cl_mem, NULL);
    assert_answer(clGetImageInfo, image, CL_IMAGE_NUM_SAMPLES, cl_uint, 0);
    assert_accepted(clReleaseMemObject(image));
}

static const cl_image_desc flat = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                   .image_width = 3,
                                   .image_height = 2,
                                   .image_row_pitch = ROW};
static const cl_image_desc solid = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                    .image_width = 3,
                                    .image_height = 2,
                                    .image_depth = 2,
                                    .image_row_pitch = ROW,
                                    .image_slice_pitch = SLICE};

static void images(void)
{
    check_image(created(clCreateImage(f.context, COPIED, &rgba, &flat, (void *)pixels, ERRCODE)),
                1);
    check_image(created(clCreateImage(f.context, COPIED, &rgba, &solid, (void *)pixels, ERRCODE)),
                2);
}

static void images_with_properties(void)
{
    check_image(created(clCreateImageWithProperties(f.context, NULL, COPIED, &rgba, &solid,
                                                    (void *)pixels, ERRCODE)),
                2);
}

static void textures(void)
{
    enum { TEXTURE_2D = 0x0DE1, TEXTURE_3D = 0x806F };
    cl_mem flat_one = created(clCreateFromGLTexture(f.context, 0, TEXTURE_2D, 0, 1, ERRCODE));
    cl_mem solid_one = created(clCreateFromGLTexture(f.context, 0, TEXTURE_3D, 0, 1, ERRCODE));
    assert_int_equal(fake_a()->calls("clCreateFromGLTexture2D"),
                     fake_a()->calls("clCreateFromGLTexture3D"));
    assert_accepted(clReleaseMemObject(flat_one));
    assert_accepted(clReleaseMemObject(solid_one));
}

/* The fake driver calls each of its own events a marker. */
static void check_event(cl_event event, const char *function, cl_command_type type)
{
    assert_accepted(clWaitForEvents(1, &event));
    if (!fake_a()->calls(function))
        assert_answer(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE, cl_command_type, type);
    assert_answer(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, cl_command_queue, f.queue);
    assert_accepted(clReleaseEvent(event));
}

static void markers(void)
{
    cl_event events[4];
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 0, NULL, NULL));
    assert_accepted(clEnqueueBarrierWithWaitList(f.queue, 0, NULL, NULL));
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 0, NULL, &events[0]));
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 1, events, &events[1]));
    assert_accepted(clEnqueueBarrierWithWaitList(f.queue, 0, NULL, &events[2]));
    assert_accepted(clEnqueueBarrierWithWaitList(f.queue, 3, events, &events[3]));
    for (size_t i = 0; i < COUNT(events); i++)
        check_event(events[i], "clEnqueueBarrierWithWaitList",
                    i < 2 ? CL_COMMAND_MARKER : CL_COMMAND_BARRIER);
}

static void fills(void)
{
    enum { EDGE = 128, BYTES = (5 << 18) + 5 * EDGE };
    static const size_t sizes[] = {EDGE, (size_t)3 * EDGE, BYTES - 2 * EDGE};
    static unsigned char bytes[BYTES], expected[BYTES];
    for (size_t width = 1; width <= EDGE; width *= 2) {
        const size_t size = sizes[width % 7 / 2];
        unsigned char pattern[EDGE];
        for (size_t i = 0; i < width; i++)
            pattern[i] = (unsigned char)(i + 1);
        memset(expected, 0, BYTES);
        cl_mem buffer = created(clCreateBuffer(f.context, COPIED, BYTES, expected, ERRCODE));
        for (size_t i = 0; i < size; i += width)
            memcpy(expected + EDGE + i, pattern, width);

        cl_event event = NULL;
        assert_accepted(
            clEnqueueFillBuffer(f.queue, buffer, pattern, width, EDGE, size, 0, NULL, &event));
        memset(pattern, 0, sizeof pattern);
        check_event(event, "clEnqueueFillBuffer", CL_COMMAND_FILL_BUFFER);
        assert_accepted(
            clEnqueueReadBuffer(f.queue, buffer, CL_TRUE, 0, BYTES, bytes, 0, NULL, NULL));
        assert_int_equal(memcmp(bytes, expected, BYTES), 0);
        assert_accepted(clReleaseMemObject(buffer));
    }
}

static void wait_lists(void)
{
    cl_event gate = created(clCreateUserEvent(f.context, ERRCODE)), events[3];
    assert_accepted(clEnqueueFillBuffer(f.queue, f.buffer, "x", 1, 0, 8, 1, &gate, &events[0]));
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 1, &gate, &events[1]));
    assert_accepted(clEnqueueBarrierWithWaitList(f.queue, 1, &gate, &events[2]));
    for (size_t i = 0; i < COUNT(events); i++) {
        cl_int status = CL_COMPLETE;
        assert_accepted(clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                       &status, NULL));
        assert_true(status > CL_COMPLETE);
    }
    assert_accepted(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_accepted(clWaitForEvents(COUNT(events), events));
    for (size_t i = 0; i < COUNT(events); i++) {
        assert_answer(clGetEventInfo, events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int,
                      CL_COMPLETE);
        assert_accepted(clReleaseEvent(events[i]));
    }
    assert_accepted(clReleaseEvent(gate));
}

static void il(void)
{
    static const char text[] = "\x03\x02\x23\x07kernel void from_il(int x) {}";
    cl_program program = created(clCreateProgramWithIL(f.context, text, sizeof text, ERRCODE));
    assert_accepted(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_accepted(clReleaseKernel(created(clCreateKernel(program, "from_il", ERRCODE))));
    assert_accepted(clReleaseProgram(program));
}

#define assert_needs(call, version)                                                                \
    do {                                                                                           \
        assert_int_equal(call, CL_INVALID_OPERATION);                                              \
        assert_message_has("OpenCL " version);                                                     \
    } while (0)
#define assert_creation_needs(call, version)                                                       \
    assert_needs((call) ? CL_SUCCESS : last_report()->code, version)

static void the_rest_names_its_version(void)
{
    const char *source = fixture_source;
    cl_program program = created(clCreateProgramWithSource(f.context, 1, &source, NULL, ERRCODE));
    const cl_image_desc line = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 3};
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 4, 0};
    cl_ulong word = 0;
    void *pointer = &word;
    assert_refused(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL),
                   CL_INVALID_OPERATION, "call-missing");
    assert_message_has("OpenCL 1.2");
    assert_creation_needs(clLinkProgram(f.context, 0, NULL, NULL, 1, &program, NULL, NULL, ERRCODE),
                          "1.2");
    assert_creation_needs(clCreateProgramWithBuiltInKernels(f.context, 1, &f.device, "a", ERRCODE),
                          "1.2");
    assert_needs(clCreateSubDevices(f.device, halves, 0, NULL, &(cl_uint){0}), "1.2");
    assert_needs(clGetKernelArgInfo(f.kernel, 0, CL_KERNEL_ARG_NAME, 8, &word, NULL), "1.2");
    assert_needs(clEnqueueMigrateMemObjects(f.queue, 1, &f.buffer, 0, 0, NULL, NULL), "1.2");
    assert_creation_needs(clCreateImage(f.context, 0, &rgba, &line, NULL, ERRCODE), "1.2");
    assert_creation_needs(clCreatePipe(f.context, 0, 4, 4, NULL, ERRCODE), "2.0");
    assert_creation_needs(clSVMAlloc(f.context, 0, 64, 0), "2.0");
    assert_needs(clEnqueueSVMMemcpy(f.queue, CL_TRUE, &word, "abc", 4, 0, NULL, NULL), "2.0");
    assert_needs(clSetKernelArgSVMPointer(f.kernel, 0, NULL), "2.0");
    assert_needs(
        clSetKernelExecInfo(f.kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointer, &pointer),
        "2.0");
    assert_creation_needs(clCloneKernel(f.kernel, ERRCODE), "2.1");
    assert_needs(clGetHostTimer(f.device, &word), "2.1");
    assert_needs(clSetDefaultDeviceCommandQueue(f.context, f.device, f.queue), "2.1");
    assert_needs(clGetKernelSubGroupInfo(f.kernel, f.device, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL,
                                         sizeof(size_t), &word, NULL),
                 "2.1");
    assert_accepted(clReleaseProgram(program));
}

static void arguments_stay_protected(void)
{
    const cl_ulong number = 0x400;
    assert_int_equal(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &number), CL_INVALID_MEM_OBJECT);
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
}

static void deprecated_objects(void)
{
    cl_command_queue queue =
        created(clCreateCommandQueue(f.context, f.device, CL_QUEUE_PROFILING_ENABLE, ERRCODE));
    assert_answer(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, cl_bitfield,
                  CL_QUEUE_PROFILING_ENABLE);
    assert_properties(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY, "", 0);
    assert_accepted(clReleaseCommandQueue(queue));

    cl_sampler sampler =
        created(clCreateSampler(f.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR, ERRCODE));
    assert_answer(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS, cl_bool, CL_FALSE);
    assert_answer(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE, cl_uint, CL_ADDRESS_NONE);
    assert_answer(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, cl_uint, CL_FILTER_LINEAR);
    assert_properties(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES, "", 0);
    assert_accepted(clReleaseSampler(sampler));

    check_image(
        created(clCreateImage2D(f.context, COPIED, &rgba, 3, 2, ROW, (void *)pixels, ERRCODE)), 1);
    check_image(created(clCreateImage3D(f.context, COPIED, &rgba, 3, 2, 2, ROW, SLICE,
                                        (void *)pixels, ERRCODE)),
                2);
}

static void deprecated_commands(void)
{
    cl_event marker = NULL, task = NULL;
    assert_accepted(clEnqueueMarker(f.queue, &marker));
    assert_accepted(clEnqueueWaitForEvents(f.queue, 1, &marker));
    assert_accepted(clEnqueueBarrier(f.queue));
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(clEnqueueTask(f.queue, f.kernel, 1, &marker, &task));
    check_event(marker, "clEnqueueMarker", CL_COMMAND_MARKER);
    check_event(task, "clEnqueueTask", CL_COMMAND_TASK);
    assert_accepted(clUnloadCompiler());
}

static const struct part {
    void (*run)(void);
    const char *newest_without; /* the script of a driver on which it dies bare */
} parts[] = {
    {devices, "version=1.1"},
    {queues, "version=1.2"},
    {samplers, "version=1.2"},
    {buffers, "version=2.2"},
    {images, "version=1.1"},
    {images_with_properties, "version=2.2"},
    {textures, "version=1.1"},
    {markers, "version=1.1"},
    {fills, "version=1.1"},
    {il, "version=2.0"},
    {deprecated_objects, "null=clCreateSampler"},
    {deprecated_commands, "null=clEnqueueTask"},
};

static void one_part(void)
{
    const char *index = getenv("PART");
    f = fixture_open("");
    parts[index ? strtoul(index, NULL, 10) : 0].run();
}

static void all_parts(void)
{
    const size_t alive = fake_a()->alive();
    f = fixture_open("");
    for (size_t i = 0; i < COUNT(parts); i++)
        parts[i].run();
    fixture_close(&f);
    assert_int_equal(fake_a()->alive(), alive);
}

static void on_version_1_1(void)
{
    f = fixture_open("");
    the_rest_names_its_version();
    wait_lists();
    arguments_stay_protected();
}

static void each_call_dies_without_the_guard(void **)
{
    for (size_t i = 0; i < COUNT(parts); i++)
        assert_child_crashed(RUN_CHILD(one_part, DOOR_NONE, text_of("PART=%d", (int)i),
                                       text_of("FAKE_A=%s", parts[i].newest_without)));
    assert_child_crashed(RUN_CHILD(on_version_1_1, DOOR_NONE, "FAKE_A=version=1.1"));
}

static void new_calls_work_on_every_version(void **)
{
    static const char *const versions[] = {"1.0", "1.1", "1.2", "2.0", "2.2"};
    FOR_EACH_DOOR(door)
        for (size_t i = 0; i < COUNT(versions); i++)
            assert_child_passed(
                RUN_CHILD(all_parts, door,
                          text_of("FAKE_A=version=%s extensions=cl_khr_il_program", versions[i])));
}

static void version_1_1_keeps_order_and_refuses_the_rest(void **)
{
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(on_version_1_1, door, "FAKE_A=version=1.1"));
}

static void deprecated_calls_work_where_they_are_left_out(void **)
{
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(
            all_parts, door,
            "FAKE_A=null=clCreateCommandQueue,clCreateSampler,clCreateImage2D,clCreateImage3D,"
            "clEnqueueMarker,clEnqueueBarrier,clEnqueueWaitForEvents,clEnqueueTask,"
            "clUnloadCompiler"));
}

static void on_both(void)
{
    f = fixture_open("Fake A");
    fills();
    f = fixture_open("Fake B");
    fills();
    assert_int_equal(fake_a()->calls("clEnqueueCopyBuffer"),
                     fake_b()->calls("clEnqueueCopyBuffer"));
}

static void two_old_drivers_are_told_apart(void **)
{
    FOR_EACH_DOOR(door)
        assert_child_passed(
            RUN_CHILD(on_both, door, ON_BOTH_FAKES, "FAKE_A=version=1.0", "FAKE_B=version=1.1"));
}

static void failing_fill(void)
{
    f = fixture_open("");
    cl_mem buffer = created(clCreateBuffer(f.context, 0, 1 << 20, NULL, ERRCODE));
    const size_t alive = fake_a()->alive();
    static const char *const faults[] = {"clCreateBuffer=-4@1", "clEnqueueCopyBuffer=-4@1",
                                         "clEnqueueCopyBuffer=-4@3"};
    for (size_t i = 0; i < COUNT(faults); i++) {
        cl_event event = NULL;
        fake_a()->script(faults[i]);
        assert_driver_fails(
            clEnqueueFillBuffer(f.queue, buffer, "x", 1, 0, 1 << 20, 0, NULL, &event),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
        assert_null(event);
        assert_int_equal(fake_a()->alive(), alive);
    }
}

static void a_fill_that_fails_leaves_nothing(void **)
{
    assert_child_passed(RUN_CHILD(failing_fill, DOOR_LINKED, "FAKE_A=version=1.1"));
}

static void wait_for_events(void)
{
    cl_event marker = NULL;
    f = fixture_open("");
    assert_accepted(clEnqueueMarker(f.queue, &marker));
    assert_accepted(clEnqueueWaitForEvents(f.queue, 1, &marker));
    assert_int_equal(LAST_CALL(fake_a(), clEnqueueBarrierWithWaitList)->num_events_in_wait_list, 1);
}

static void a_slot_that_only_exits_is_replaced(void **)
{
    const struct child bare =
        RUN_CHILD(wait_for_events, DOOR_NONE, "FAKE_A=profile=pocl3 clEnqueueWaitForEvents=exit");
    /* To Windows, the fake driver's exit status means abort. */
    assert_true(bare.ending.status == 3 || bare.ending.signal == SIGABRT);
    FOR_EACH_DOOR(door)
        assert_child_passed(
            RUN_CHILD(wait_for_events, door, "FAKE_A=profile=pocl3 clEnqueueWaitForEvents=exit"));
}

static void on_aged_pocl(void)
{
    sys_set_variable("OPENCL_LAYERS=" AGING_PATH ":" GUARD_PATH);
    f = fixture_open("");
    assert_creation_needs(clCloneKernel(f.kernel, ERRCODE), "2.1");
    for (size_t i = 0; i < COUNT(parts); i++)
        if (parts[i].run != deprecated_commands && parts[i].run != textures && parts[i].run != il)
            parts[i].run();
    wait_lists();

    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                        0};
    f.queue = created(clCreateCommandQueueWithProperties(f.context, f.device, list, ERRCODE));
    fills();
    cl_event gate = created(clCreateUserEvent(f.context, ERRCODE)), marker = NULL, later = NULL;
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 1, &gate, &marker));
    /* The marker must not hold this up. */
    assert_accepted(clEnqueueWriteBuffer(f.queue, f.buffer, CL_FALSE, 0, 1, "x", 0, NULL, &later));
    check_event(later, "clEnqueueWriteBuffer", CL_COMMAND_WRITE_BUFFER);
    assert_accepted(clSetUserEventStatus(gate, CL_COMPLETE));
    check_event(marker, "clEnqueueMarker", CL_COMMAND_MARKER);
    assert_accepted(clFinish(f.queue));
}

/* The fake driver does everything at once, so it cannot show that commands keep their order. */
static void emulation_holds_on_a_real_driver(void **)
{
    if (!*AGING_PATH)
        skip();
    assert_child_passed(RUN_CHILD(on_aged_pocl, DOOR_LAYER, ON_POCL));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_dies_without_the_guard),
        cmocka_unit_test(new_calls_work_on_every_version),
        cmocka_unit_test(version_1_1_keeps_order_and_refuses_the_rest),
        cmocka_unit_test(deprecated_calls_work_where_they_are_left_out),
        cmocka_unit_test(two_old_drivers_are_told_apart),
        cmocka_unit_test(a_fill_that_fails_leaves_nothing),
        cmocka_unit_test(a_slot_that_only_exits_is_replaced),
        cmocka_unit_test(emulation_holds_on_a_real_driver),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
