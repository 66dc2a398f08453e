/* Every argument of every entry point reaches the driver, and every result the program. */
#include "support/world.h"

static struct world world;
static struct specimen *specimen;
static const char *difference;
static bool arrived;

/* What the driver is to see in place of a value. */
static uint64_t translated(uint64_t value)
{
    for (size_t i = 0; i < world.held_count; i++)
        if ((uintptr_t)world.held[i].handle == value)
            return (uintptr_t)world.held[i].in_driver;
    return value;
}

static bool same_contents(const struct block *sent, const char *received)
{
    for (size_t offset = 0; offset < sent->size; offset += sizeof(void *)) {
        const size_t left = sent->size - offset;
        uint64_t ours = 0, theirs = 0;
        memcpy(&ours, sent->start + offset, left < sizeof(void *) ? left : sizeof(void *));
        memcpy(&theirs, received + offset, left < sizeof(void *) ? left : sizeof(void *));
        if (translated(ours) != theirs)
            return false;
    }
    return true;
}

static bool lists_handles(const struct parameter *room)
{
    return strncmp(room->name, "num_", 4) == 0 && room[1].name &&
           type_kind(room[1].type) != NOT_A_HANDLE && type_passing(room[1].type) == AS_OUTPUT;
}

static bool counts_handles(const struct parameter *count)
{
    return count - specimen->function->parameters >= 2 && lists_handles(count - 2);
}

static bool same_argument(const struct parameter *parameter, const void *args)
{
    const uint64_t sent = argument_get(&specimen->args, parameter);
    const uint64_t received = argument_get(args, parameter);
    /* Callbacks are wrapped, and so are proved by being called. */
    if (strstr(parameter->type, "_fn") || strcmp(parameter->name, "user_data") == 0)
        return received != 0;
    /* The guard has its own room for new handles and for OpenGL's answers, and gives their size. */
    if (lists_handles(parameter) || counts_handles(parameter) ||
        (strncmp(specimen->function->name, "clGetGL", 7) == 0 &&
         strncmp(parameter->name, "param_value", 11) == 0))
        return true;
    if (type_passing(parameter->type) == BY_VALUE)
        return received == translated(sent);
    const char *pointer = argument_pointer(args, parameter);
    const struct block *block =
        specimen_block(specimen, argument_pointer(&specimen->args, parameter));
    if (!block || !pointer)
        return received == sent;
    if (strcmp(parameter->name, "options") == 0)
        return list_has_word(pointer, block->start);
    /* Binaries are copied, with room behind them. */
    if (strcmp(parameter->name, "binaries") == 0)
        return strcmp(slot_get(block->start, 0), slot_get(pointer, 0)) == 0 &&
               strcmp(slot_get(block->start, 1), slot_get(pointer, 1)) == 0;
    /* So is a native kernel's block of arguments, and what points into it. */
    if (strncmp(parameter->name, "args", 4) == 0)
        return true;
    /* Handles are received elsewhere, and then translated. */
    if (type_passing(parameter->type) == AS_OUTPUT && !strstr(parameter->type, "**"))
        return received == sent || type_kind(parameter->type) != NOT_A_HANDLE ||
               strcmp(parameter->name, "param_value_size_ret") == 0;
    return same_contents(block, pointer);
}

/* The guard may also call the same function for its own ends. */
static void compare(const struct function *function, const void *args, [[maybe_unused]] void *data)
{
    if (strcmp(function->name, specimen->function->name) != 0)
        return;
    for (const struct parameter *p = specimen->function->parameters; p->name; p++) {
        if (!same_argument(p, args)) {
            difference = p->name;
            return;
        }
    }
    arrived = true;
}

/* These are answered from the guard's records, or become other calls. The tests below, and those of
 * queries and handles, have their results. */
static bool stays_in_the_guard(const char *name)
{
    return strncmp(name, "clRetain", 8) == 0 ||
           list_has_word("clGetPlatformIDs clGetDeviceIDs clGetDeviceInfo clGetContextInfo "
                         "clUnloadCompiler clReleaseDeviceEXT "
                         "clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform",
                         name);
}

static void check_new_handle(void *handle, enum handle_kind kind)
{
    assert_non_null(handle);
    assert_non_null(world_find(&world, handle));
    assert_int_equal(world_find(&world, handle)->kind, kind);
    assert_int_equal(fake_a()->references(handle), 0);
}

static void check_results(const struct function *function)
{
    const void *in_driver = fake_a()->last(function->name);
    if (function == &functions[INDEX_clGetGLContextInfoKHR])
        assert_ptr_equal(slot_get(specimen->args.clGetGLContextInfoKHR.param_value, 0),
                         world.device);
    else if (function == &functions[INDEX_clGetGLTextureInfo])
        assert_int_equal(*specimen->args.clGetGLTextureInfo.param_value_size_ret, sizeof(cl_uint));
    else if (type_kind(function->result) != NOT_A_HANDLE)
        check_new_handle(specimen->args.made, type_kind(function->result));
    else if (strcmp(function->result, "void *") == 0)
        assert_ptr_equal(specimen->args.made, slot_get(in_driver, 0));
    for (const struct parameter *p = function->parameters; p->name; p++) {
        if (type_passing(p->type) == AS_OUTPUT && type_kind(p->type) != NOT_A_HANDLE)
            check_new_handle(slot_get(argument_pointer(&specimen->args, p), 0), type_kind(p->type));
        if (counts_handles(p))
            assert_int_equal(*(cl_uint *)argument_pointer(&specimen->args, p), 2);
    }
}

/* A release reaches the driver once nothing of the guard's holds the object. */
static void forward(const struct function *function)
{
    const bool releases = strncmp(function->name, "clRelease", 9) == 0;
    const size_t alive = fake_a()->alive();
    world_open(&world, "Fake A", fake_a());
    specimen = specimen_of(&world, function);
    arrived = false;
    difference = "the call";
    fake_a()->watch(compare, NULL);
    const unsigned long reports = reports_so_far();
    const cl_int status = world_call(&world, specimen);
    if (status != CL_SUCCESS || reports_so_far() != reports)
        fail_msg("%s gave %s: %s", function->name, status_name(status),
                 last_report() ? last_report()->message : "");
    if (releases)
        world_close(&world);
    fake_a()->watch(NULL, NULL);
    if (!stays_in_the_guard(function->name)) {
        if (!arrived)
            fail_msg("%s: %s did not arrive as it was sent", function->name, difference);
        check_results(function);
    }
    if (!releases)
        world_close(&world);
    assert_int_equal(fake_a()->alive(), alive);
}

static void every_argument_arrives(void)
{
    /* A layer can pass on only what the loader beneath it has. */
    for (size_t i = 0; i < DISPATCH_SLOTS; i++)
        if (current_door() != DOOR_LAYER || sys_symbol(LIBRARY_NAME, functions[i].name))
            forward(&functions[i]);
}

static void every_argument_arrives_through_every_door(void **)
{
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(every_argument_arrives, door, "FAKE_A"));
    assert_child_passed(RUN_CHILD(every_argument_arrives, DOOR_LINKED, "FAKE_A=icd=2"));
    assert_child_passed(
        RUN_CHILD(every_argument_arrives, DOOR_LINKED, "CLGUARD_STRICT=1", "CLGUARD_TRACE=1"));
}

static void every_error_of_the_driver_comes_back(void **)
{
    for (const struct function *f = functions; f < functions + DISPATCH_SLOTS; f++) {
        if (stays_in_the_guard(f->name) || strncmp(f->name, "clRelease", 9) == 0 ||
            f->form == RETURNS_VOID)
            continue;
        const size_t alive = fake_a()->alive();
        world_open(&world, "Fake A", fake_a());
        const size_t held = world.held_count;
        const unsigned long reports = reports_so_far();
        fake_a()->script(text_of("%s=%d", f->name, CL_OUT_OF_RESOURCES));
        specimen = specimen_of(&world, f);
        const cl_int status = world_call(&world, specimen);
        if (f->form != RETURNS_VALUE && status != CL_OUT_OF_RESOURCES)
            fail_msg("%s gave %s", f->name, status_name(status));
        assert_null(specimen->args.made);
        assert_int_equal(world.held_count, held);
        assert_int_equal(reports_so_far(), reports);
        fake_a()->reset();
        world_close(&world);
        assert_int_equal(fake_a()->alive(), alive);
    }
}

static void check_callback(size_t index, const char *mode)
{
    const struct function *function = &functions[index];
    world_open(&world, "Fake A", fake_a());
    fake_a()->script(mode);
    specimen_callback = (struct callback_record){};
    specimen = specimen_of(&world, function);
    assert_accepted(world_call(&world, specimen));
    void *subject = specimen->args.made;
    if (!subject)
        subject = argument_pointer(&specimen->args, function->parameters);
    if (type_kind(function->result) == A_CONTEXT) {
        fake_a()->notify(fake_a()->newest(A_CONTEXT), "from the driver");
        subject = NULL;
    }
    world_close(&world);
    fake_a()->reset();
    if (specimen_callback.calls != 1 || specimen_callback.subject != subject ||
        specimen_callback.user_data != &specimen_user_data)
        fail_msg("%s with %s: %u callbacks, the last about %p with %p", function->name, mode,
                 specimen_callback.calls, specimen_callback.subject, specimen_callback.user_data);
}

static void every_callback_gets_the_programs_handle_and_data(void **)
{
    size_t count = 0;
    for (size_t i = 0; i < DISPATCH_SLOTS; i++) {
        if (!parameter_named(&functions[i], "user_data"))
            continue;
        count++;
        check_callback(i, "callbacks=inline");
        check_callback(i, "callbacks=thread");
        check_callback(i, "callbacks=held");
    }
    assert_int_equal(count, 10);
}

struct native_arguments {
    int *result;
    union {
        cl_mem buffer;
        const int *contents;
    };
    int amount;
};

static void CL_CALLBACK add_natively(void *data)
{
    const struct native_arguments *arguments = data;
    *arguments->result = arguments->contents[1] + arguments->amount;
}

static void a_native_kernel_gets_its_arguments_and_the_buffers_contents(void **state)
{
    const struct fixture *f = *state;
    const int contents[] = {1, 40};
    int result = 0;
    assert_accepted(clEnqueueWriteBuffer(f->queue, f->buffer, CL_TRUE, 0, sizeof contents, contents,
                                         0, NULL, NULL));
    struct native_arguments arguments = {&result, {f->buffer}, 2};
    const void *place = &arguments.buffer;
    assert_accepted(clEnqueueNativeKernel(f->queue, add_natively, &arguments, sizeof arguments, 1,
                                          &f->buffer, &place, 0, NULL, NULL));
    assert_int_equal(result, 42);
    assert_ptr_equal(arguments.buffer, f->buffer);
}

static uint64_t argument_seen;

static void note_argument(const struct function *function, const void *args, void *data)
{
    const struct args_clSetKernelArg *a = args;
    (void)data;
    if (strcmp(function->name, "clSetKernelArg") == 0 && a->arg_value)
        memcpy(&argument_seen, a->arg_value, a->arg_size);
}

static void a_kernel_argument_is_translated_only_where_it_is_a_handle(void **)
{
    world_open(&world, "Fake A", fake_a());
    cl_kernel spare = created(clCreateKernel(world.built, "spare", ERRCODE));
    const struct {
        cl_kernel kernel;
        cl_uint index;
        void *handle;
    } objects[] = {{world.kernel, 0, world.buffer},  {world.kernel, 3, world.image},
                   {world.kernel, 4, world.sampler}, {spare, 0, world.other_buffer},
                   {spare, 3, world.pipe},           {spare, 4, world.device_queue}};
    fake_a()->watch(note_argument, NULL);
    for (size_t i = 0; i < COUNT(objects); i++) {
        assert_accepted(clSetKernelArg(objects[i].kernel, objects[i].index, sizeof(void *),
                                       &objects[i].handle));
        assert_int_equal(argument_seen, translated((uintptr_t)objects[i].handle));
    }
    const cl_ulong number = (uintptr_t)world.buffer;
    assert_accepted(clSetKernelArg(spare, 1, sizeof number, &number));
    assert_int_equal(argument_seen, number);
    fake_a()->reset();
    assert_accepted(clReleaseKernel(spare));
    world_close(&world);
}

static void an_images_buffer_is_translated(void **state)
{
    const struct fixture *f = *state;
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc desc = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 16, .buffer = f->buffer};
    const cl_uint written = 0x01020304;
    cl_uint read = 0;
    cl_mem image = created(clCreateImage(f->context, 0, &format, &desc, NULL, ERRCODE));
    assert_accepted(clEnqueueWriteBuffer(f->queue, f->buffer, CL_TRUE, 8, 4, &written, 0, 0, 0));
    assert_accepted(clEnqueueReadImage(f->queue, image, CL_TRUE, (size_t[]){2, 0, 0},
                                       (size_t[]){1, 1, 1}, 0, 0, &read, 0, NULL, NULL));
    assert_int_equal(read, written);
    assert_accepted(clReleaseMemObject(image));
}

static void CL_CALLBACK note_status([[maybe_unused]] cl_event event, cl_int status, void *data)
{
    *(cl_int *)data = status;
}

static void an_event_callback_gets_the_status(void **state)
{
    const struct fixture *f = *state;
    cl_int seen = 1;
    cl_event event = created(clCreateUserEvent(f->context, ERRCODE));
    assert_accepted(clSetEventCallback(event, CL_COMPLETE, note_status, &seen));
    assert_int_equal(seen, 1);
    assert_accepted(clSetUserEventStatus(event, -77));
    assert_int_equal(seen, -77);
    assert_accepted(clReleaseEvent(event));
}

static void a_long_wait_list_arrives_whole(void **state)
{
    enum { LENGTH = 1000 };
    const struct fixture *f = *state;
    cl_event events[LENGTH], last = NULL;
    for (size_t i = 0; i < LENGTH - 1; i++)
        assert_accepted(clEnqueueMarker(f->queue, &events[i]));
    events[LENGTH - 1] = created(clCreateUserEvent(f->context, ERRCODE));
    assert_accepted(clEnqueueMarkerWithWaitList(f->queue, LENGTH, events, &last));
    assert_accepted(clSetUserEventStatus(events[LENGTH - 1], -77));
    assert_driver_fails(clWaitForEvents(1, &last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    for (size_t i = 0; i < LENGTH; i++)
        assert_accepted(clReleaseEvent(events[i]));
    assert_accepted(clReleaseEvent(last));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_argument_arrives_through_every_door),
        cmocka_unit_test(every_error_of_the_driver_comes_back),
        cmocka_unit_test(every_callback_gets_the_programs_handle_and_data),
        FIXTURE_TEST(a_native_kernel_gets_its_arguments_and_the_buffers_contents),
        cmocka_unit_test(a_kernel_argument_is_translated_only_where_it_is_a_handle),
        FIXTURE_TEST(an_images_buffer_is_translated),
        FIXTURE_TEST(an_event_callback_gets_the_status),
        FIXTURE_TEST(a_long_wait_list_arrives_whole),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "CLGUARD_REHEARSE=0");
}
