/* Command buffers and mutable dispatch on the fake driver. */
#include "ext/common.h"

enum { INVALID_COMMAND_BUFFER = -1138 };

static struct extensions ext;
static const size_t global = 64, local = 8;

static cl_command_buffer_khr open_buffer(const struct fixture *f, cl_bitfield flags)
{
    ext = extensions_of(f->platform);
    const cl_properties properties[] = {COMMAND_BUFFER_FLAGS, flags, 0};
    return created(ext.clCreateCommandBufferKHR(1, &f->queue, properties, ERRCODE));
}

static void set_arguments(const struct fixture *f, cl_mem data)
{
    assert_accepted(clSetKernelArg(f->kernel, 0, sizeof data, &data));
    assert_accepted(clSetKernelArg(f->kernel, 1, sizeof(cl_int), &(cl_int){1}));
}

static cl_int record(const struct fixture *f, cl_command_buffer_khr buffer, size_t group,
                     cl_mutable_command_khr *command)
{
    return ext.clCommandNDRangeKernelKHR(buffer, NULL, NULL, f->kernel, 1, NULL, &global, &group, 0,
                                         NULL, NULL, command);
}

static cl_int enqueue(cl_command_buffer_khr buffer)
{
    return ext.clEnqueueCommandBufferKHR(0, NULL, buffer, NO_EVENTS);
}

static cl_int update(cl_command_buffer_khr buffer, struct dispatch_update config)
{
    return ext.clUpdateMutableCommandsKHR(buffer, 1, &(cl_uint){0}, &(const void *){&config});
}

static cl_int update_data(cl_command_buffer_khr buffer, cl_mutable_command_khr command, void *data)
{
    const struct dispatch_value argument = {0, sizeof data, &data};
    return update(buffer, (struct dispatch_update){command, .num_args = 1, .arg_list = &argument});
}

static void recording_ends_before_use_begins(void **state)
{
    const struct fixture *f = *state;
    cl_command_buffer_khr buffer = open_buffer(f, 0);
    assert_accepted(ext.clCommandBarrierWithWaitListKHR(buffer, NULL, NULL, NO_SYNC));
    assert_refused(enqueue(buffer), CL_INVALID_OPERATION, "command-buffer-state");
    assert_accepted(ext.clFinalizeCommandBufferKHR(buffer));
    assert_accepted(enqueue(buffer));
    assert_refused(ext.clFinalizeCommandBufferKHR(buffer), CL_INVALID_OPERATION,
                   "command-buffer-state");
    assert_refused(ext.clCommandBarrierWithWaitListKHR(buffer, NULL, NULL, NO_SYNC),
                   CL_INVALID_OPERATION, "command-buffer-state");
    assert_refused(update_data(buffer, NULL, f->buffer), CL_INVALID_OPERATION,
                   "command-buffer-state");
    assert_refused(ext.clEnqueueCommandBufferKHR(2, (cl_command_queue[]){f->queue, f->queue},
                                                 buffer, NO_EVENTS),
                   CL_INVALID_VALUE, "list-count");
    assert_accepted(ext.clReleaseCommandBufferKHR(buffer));
    assert_refused(enqueue(buffer), INVALID_COMMAND_BUFFER, "handle-released");
}

static void a_recorded_command_gets_the_checks_of_a_direct_one(void **state)
{
    const struct fixture *f = *state;
    cl_command_buffer_khr buffer = open_buffer(f, 0);
    cl_mem mem = f->buffer;
    assert_refused(record(f, buffer, local, NULL), CL_INVALID_KERNEL_ARGS, "arg-unset");
    set_arguments(f, mem);
    assert_accepted(record(f, buffer, local, NULL));
    assert_refused(record(f, buffer, 512, NULL), CL_INVALID_WORK_ITEM_SIZE, "work-group-size");
    assert_accepted(ext.clCommandCopyBufferKHR(buffer, NULL, NULL, mem, mem, 0, 8, 8, NO_SYNC));
    assert_refused(ext.clCommandCopyBufferKHR(buffer, NULL, NULL, mem, mem, 0, 8, 9, NO_SYNC),
                   CL_MEM_COPY_OVERLAP, "copy-overlap");
    assert_refused(
        ext.clCommandFillBufferKHR(buffer, NULL, NULL, mem, "x", 1, FIXTURE_BYTES, 1, NO_SYNC),
        CL_INVALID_VALUE, "out-of-bounds");
    assert_refused(ext.clCommandReadBufferPOCL(buffer, NULL, mem, 0, 9, (void *)64, NO_SYNC),
                   CL_INVALID_VALUE, "host-memory");
    assert_refused(ext.clCommandBarrierWithWaitListKHR(buffer, NULL, NULL, 1, NULL, NULL, NULL),
                   INVALID_SYNC_POINT_WAIT_LIST, "list-count");
    assert_accepted(ext.clReleaseCommandBufferKHR(buffer));
}

static void a_launch_keeps_the_arguments_that_it_was_recorded_with(void **state)
{
    const struct fixture *f = *state;
    cl_command_buffer_khr buffer = open_buffer(f, 0);
    cl_mem data = created(clCreateBuffer(f->context, 0, 256, NULL, ERRCODE));
    set_arguments(f, data);
    assert_accepted(record(f, buffer, local, NULL));
    set_arguments(f, f->buffer);
    assert_accepted(ext.clFinalizeCommandBufferKHR(buffer));
    assert_accepted(enqueue(buffer));
    assert_accepted(clReleaseMemObject(data));
    assert_refused(enqueue(buffer), CL_INVALID_OPERATION, "arg-released");
    assert_message_has("argument 0 of kernel add");
    assert_accepted(ext.clReleaseCommandBufferKHR(buffer));
}

static void *seen_command, *seen_data;

static cl_int see_update(void *args)
{
    const struct dispatch_update *config =
        ((const struct args_clUpdateMutableCommandsKHR *)args)->configs[0];
    seen_command = config->command;
    seen_data = config->num_args ? *(void *const *)config->arg_list[0].value : NULL;
    return CL_SUCCESS;
}

static void an_update_is_checked_and_translated(void **state)
{
    const struct fixture *f = *state;
    cl_command_buffer_khr buffer = open_buffer(f, COMMAND_BUFFER_MUTABLE);
    cl_command_buffer_khr other = open_buffer(f, COMMAND_BUFFER_MUTABLE);
    cl_mutable_command_khr command = NULL;
    assert_accepted(clSetKernelArg(f->kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(record(f, buffer, local, &command));
    assert_accepted(ext.clFinalizeCommandBufferKHR(buffer));
    assert_accepted(ext.clFinalizeCommandBufferKHR(other));
    assert_refused(enqueue(buffer), CL_INVALID_OPERATION, "arg-unset");

    /* An update that fails leaves the launch as it was. */
    fake_a()->script("clUpdateMutableCommandsKHR=-5@1");
    assert_driver_fails(update_data(buffer, command, f->buffer), CL_OUT_OF_RESOURCES);
    assert_refused(enqueue(buffer), CL_INVALID_OPERATION, "arg-unset");
    fake_a()->replace("clUpdateMutableCommandsKHR", see_update);
    assert_accepted(update_data(buffer, command, f->buffer));
    assert_ptr_equal(seen_command, fake_a()->newest(A_MUTABLE_COMMAND));
    assert_ptr_equal(seen_data, fake_a()->newest(A_MEM));
    assert_accepted(enqueue(buffer));

    assert_refused(update_data(buffer, command, f->queue), CL_INVALID_MEM_OBJECT,
                   "arg-not-a-buffer");
    assert_refused(update_data(other, command, f->buffer), INVALID_MUTABLE_COMMAND,
                   "handle-invalid");
    assert_refused(update(buffer, (struct dispatch_update){command, .num_args = 1}),
                   CL_INVALID_VALUE, "list-count");
    assert_refused(
        ext.clUpdateMutableCommandsKHR(buffer, 1, &(cl_uint){77}, &(const void *){&local}),
        CL_INVALID_VALUE, "structure-unknown");
    assert_refused(update(buffer, (struct dispatch_update){command, .work_dim = 2}),
                   CL_INVALID_OPERATION, "work-dimension");
    assert_accepted(
        update(buffer, (struct dispatch_update){command, .global_work_size = &(size_t){16}}));
    assert_refused(
        update(buffer, (struct dispatch_update){command, .global_work_size = &(size_t){12}}),
        CL_INVALID_WORK_GROUP_SIZE, "work-group-size");
    assert_accepted(enqueue(buffer));
    /* The kernel itself is untouched. */
    assert_refused(clEnqueueTask(f->queue, f->kernel, NO_EVENTS), CL_INVALID_KERNEL_ARGS,
                   "arg-unset");
    assert_accepted(ext.clReleaseCommandBufferKHR(buffer));
    assert_accepted(ext.clReleaseCommandBufferKHR(other));
    assert_refused(ext.clGetMutableCommandInfoKHR(command, MUTABLE_DISPATCH_KERNEL, 0, NULL, NULL),
                   INVALID_MUTABLE_COMMAND, "handle-released");
}

static void *ask_command(cl_mutable_command_khr command, cl_uint name)
{
    void *handle = NULL;
    assert_accepted(ext.clGetMutableCommandInfoKHR(command, name, sizeof handle, &handle, NULL));
    return handle;
}

static void *ask_buffer(cl_command_buffer_khr buffer, cl_uint name)
{
    void *handle = NULL;
    assert_accepted(ext.clGetCommandBufferInfoKHR(buffer, name, sizeof handle, &handle, NULL));
    return handle;
}

static void a_remapped_copy_stands_on_its_own(void **state)
{
    const struct fixture *f = *state;
    cl_command_buffer_khr buffer = open_buffer(f, COMMAND_BUFFER_MUTABLE);
    cl_command_queue queue = created(clCreateCommandQueue(f->context, f->device, 0, ERRCODE));
    cl_mem data = created(clCreateBuffer(f->context, 0, 256, NULL, ERRCODE));
    cl_mutable_command_khr command = NULL;
    cl_mutable_command_khr twin = NULL;
    set_arguments(f, data);
    assert_accepted(record(f, buffer, local, &command));
    assert_accepted(ext.clFinalizeCommandBufferKHR(buffer));
    cl_command_buffer_khr copy = created(
        ext.clRemapCommandBufferKHR(buffer, CL_FALSE, 1, &queue, 1, &command, &twin, ERRCODE));
    assert_accepted(clReleaseCommandQueue(queue));
    assert_accepted(clReleaseMemObject(data));
    assert_refused(enqueue(copy), CL_INVALID_OPERATION, "arg-released");
    assert_accepted(update_data(copy, twin, f->buffer));
    assert_refused(enqueue(buffer), CL_INVALID_OPERATION, "arg-released");
    assert_accepted(ext.clReleaseCommandBufferKHR(buffer));

    cl_event event = NULL;
    cl_command_queue of_event = NULL;
    assert_accepted(ext.clEnqueueCommandBufferKHR(0, NULL, copy, 0, NULL, &event));
    assert_accepted(
        clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof of_event, &of_event, NULL));
    assert_ptr_equal(of_event, queue);
    assert_ptr_equal(ask_buffer(copy, COMMAND_BUFFER_QUEUES), queue);
    assert_ptr_equal(ask_buffer(copy, COMMAND_BUFFER_CONTEXT), f->context);
    assert_ptr_equal(ask_command(twin, MUTABLE_COMMAND_COMMAND_BUFFER), copy);
    assert_ptr_equal(ask_command(twin, MUTABLE_DISPATCH_KERNEL), f->kernel);
    assert_accepted(clReleaseEvent(event));
    assert_accepted(ext.clReleaseCommandBufferKHR(copy));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(recording_ends_before_use_begins),
        FIXTURE_TEST(a_recorded_command_gets_the_checks_of_a_direct_one),
        FIXTURE_TEST(a_launch_keeps_the_arguments_that_it_was_recorded_with),
        FIXTURE_TEST(an_update_is_checked_and_translated),
        FIXTURE_TEST(a_remapped_copy_stands_on_its_own),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE, "CLGUARD_QUIET=1", "CLGUARD_STRICT=1",
                     "FAKE_A=without=non_uniform");
}
