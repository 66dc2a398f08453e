/* Protected memory is forwarded if something may resolve the fault, and rejected otherwise. */
#include "ext/common.h"
#include "rules/objects.h"

enum { DATA_SIZE = 64 };
static const char data[DATA_SIZE] = "the contents of the buffer";

/* A page that begins with a copy of `contents`. */
static void *create_page(const void *contents, size_t size, enum protection protection)
{
    void *page = memcpy(sys_fenced(sys_page_size()), contents, size);
    sys_protect(page, sys_page_size(), protection);
    return page;
}

#define PROTECTED_COPY(type, ...)                                                                  \
    ((type *)create_page((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), NO_ACCESS))

static cl_int read_after(cl_command_queue queue, void *destination, cl_event event)
{
    return clEnqueueReadBuffer(queue, f.buffer, CL_FALSE, 0, DATA_SIZE, destination, event ? 1 : 0,
                               event ? &event : NULL, NULL);
}

static void assert_read_rejected(cl_command_queue queue, void *destination, cl_event event)
{
    assert_stopped(read_after(queue, destination, event), CL_INVALID_VALUE, "host-memory");
}

static void transfer_through_fault_handler(void)
{
    const struct fixture fixture = fixture_open("");
    char *source = create_page(data, DATA_SIZE, NO_ACCESS);
    char *destination = create_page("", 0, READ_ONLY);
    assert_accepted(clEnqueueWriteBuffer(fixture.queue, fixture.buffer, CL_TRUE, 0, DATA_SIZE,
                                         source, NO_EVENTS));
    assert_accepted(clEnqueueReadBuffer(fixture.queue, fixture.buffer, CL_TRUE, 0, DATA_SIZE,
                                        destination, NO_EVENTS));
    assert_memory_equal(destination, data, DATA_SIZE);
}

static void transfer_with_application_handler(void)
{
    sys_install_fault_handler();
    transfer_through_fault_handler();
}

static void application_handler_resolves_transfers(void **)
{
    assert_child_crashed(RUN_CHILD(transfer_through_fault_handler, DOOR_NONE, ON_FAKE));
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(transfer_with_application_handler, door, ON_FAKE));
}

static void application_handler_counts_behind_driver_handler(void **)
{
    assert_child_passed(
        RUN_CHILD(transfer_with_application_handler, DOOR_LINKED, ON_FAKE, "FAKE_A=fault_handler"));
}

TEST(application_handler_resolves_every_kind_of_argument)
{
    const size_t page_size = sys_page_size();
    cl_event marker = new_marker();
    sys_install_fault_handler();
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), PROTECTED_COPY(cl_mem, f.buffer)));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), PROTECTED_COPY(cl_int, 1)));
    assert_accepted(clEnqueueNDRangeKernel(f.queue, f.kernel, 1, NULL, PROTECTED_COPY(size_t, 4),
                                           NULL, 1, PROTECTED_COPY(cl_event, marker), NULL));
    assert_accepted(
        clEnqueueFillBuffer(f.queue, f.buffer, PROTECTED_COPY(cl_int, 7), 4, 0, 4, NO_EVENTS));
    size_t *size = PROTECTED_COPY(size_t, 0);
    assert_accepted(clGetMemObjectInfo(f.buffer, CL_MEM_SIZE, sizeof *size, size, NULL));
    assert_int_equal(*size, FIXTURE_BYTES);

    /* A string and a property list that continue in a protected page. */
    char *boundary = (char *)sys_fenced(2 * page_size) + page_size;
    memcpy(boundary - 2, "add", sizeof "add");
    sys_protect(boundary, page_size, NO_ACCESS);
    keep(created(clCreateKernel(f.program, boundary - 2, ERRCODE)), A_KERNEL);
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, 0, 0};
    const void *list = memcpy(boundary - sizeof *properties, properties, sizeof properties);
    sys_protect(boundary, page_size, NO_ACCESS);
    keep(created(clCreateCommandQueueWithProperties(f.context, f.device, list, ERRCODE)), A_QUEUE);
    sys_remove_fault_handler();
}

TEST(application_handler_does_not_excuse_invalid_addresses)
{
    sys_install_fault_handler();
    assert_read_rejected(f.queue, (void *)64, NULL);
    assert_read_rejected(f.queue, f.buffer, NULL);
    assert_read_rejected(f.queue, (void *)(UINTPTR_MAX - 4095), NULL);
    sys_remove_fault_handler();
}

TEST(protected_page_is_not_cached)
{
    cl_int *value = PROTECTED_COPY(cl_int, 1);
    sys_install_fault_handler();
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof *value, value));
    sys_remove_fault_handler();
    sys_protect(value, sys_page_size(), NO_ACCESS);
    assert_stopped(clSetKernelArg(f.kernel, 1, sizeof *value, value), CL_INVALID_ARG_VALUE,
                   "pointer-unusable");
}

/* Protects one page inside 3 pages of the driver's memory, and returns it. */
static void *protect_inner_page(char *allocation)
{
    char *page = allocation + sys_page_size() - (uintptr_t)allocation % sys_page_size();
    sys_protect(page, sys_page_size(), NO_ACCESS);
    return page;
}

static void assert_driver_memory_accepted(char *allocation)
{
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), protect_inner_page(allocation)));
    assert_accepted(
        clEnqueueFillBuffer(f.queue, f.buffer, protect_inner_page(allocation), 4, 0, 4, NO_EVENTS));
    assert_accepted(read_after(f.queue, protect_inner_page(allocation), NULL));
}

static void assert_value_rejected(char *allocation)
{
    void *page = protect_inner_page(allocation);
    assert_stopped(clSetKernelArg(f.kernel, 1, sizeof(cl_int), page), CL_INVALID_ARG_VALUE,
                   "pointer-unusable");
    sys_unprotect(page, sys_page_size());
}

CHILD_TEST(driver_handler_resolves_only_driver_memory, "FAKE_A=fault_handler")
{
    const struct extensions ext = extensions_of(f.platform);
    const size_t size = 3 * sys_page_size();
    assert_read_rejected(f.queue, sys_fenced(0), NULL);

    cl_context other_context = new_context();
    char *shared =
        created(ext.clSharedMemAllocINTEL(other_context, f.device, NULL, size, 0, ERRCODE));
    assert_driver_memory_accepted(shared);
    assert_accepted(ext.clMemFreeINTEL(other_context, shared));
    assert_driver_memory_accepted(new_svm(size));

    cl_mem buffer = made(clCreateBuffer(f.context, 0, size, NULL, ERRCODE));
    char *mapped = created(
        clEnqueueMapBuffer(f.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, size, NO_EVENTS, ERRCODE));
    assert_driver_memory_accepted(mapped);
    assert_accepted(clEnqueueUnmapMemObject(f.queue, buffer, mapped, NO_EVENTS));
    assert_value_rejected(mapped);

    char *device_memory =
        created(ext.clDeviceMemAllocINTEL(f.context, f.device, NULL, size, 0, ERRCODE));
    assert_value_rejected(device_memory);
    assert_accepted(ext.clMemFreeINTEL(f.context, device_memory));
}

TEST(driver_memory_needs_a_handler_for_host_access)
{
    assert_value_rejected(new_svm(3 * sys_page_size()));
}

static cl_int skip_transfer([[maybe_unused]] void *args)
{
    return CL_SUCCESS;
}

static cl_command_queue create_queue(void)
{
    return made(clCreateCommandQueueWithProperties(f.context, f.device, NULL, ERRCODE));
}

TEST(user_event_defers_the_commands_that_depend_on_it)
{
    cl_command_queue second_queue = create_queue(), third_queue = create_queue();
    cl_event user_event = made(clCreateUserEvent(f.context, ERRCODE));
    void *page = sys_fenced(0);
    fake_a()->replace("clEnqueueReadBuffer", skip_transfer);
    assert_read_rejected(f.queue, page, NULL);

    assert_accepted(read_after(f.queue, page, user_event));
    assert_accepted(read_after(f.queue, page, NULL));
    assert_read_rejected(f.queue, (void *)64, user_event);
    assert_stopped(clEnqueueFillBuffer(f.queue, f.buffer, page, 4, 0, 4, 1, &user_event, NULL),
                   CL_INVALID_VALUE, "pointer-unusable");

    assert_read_rejected(second_queue, page, NULL);
    assert_accepted(read_after(second_queue, page, new_marker()));
    assert_read_rejected(third_queue, page, NULL);
    assert_accepted(clEnqueueWaitForEvents(third_queue, 1, &user_event));
    assert_accepted(read_after(third_queue, page, NULL));

    assert_accepted(clSetUserEventStatus(user_event, CL_COMPLETE));
    assert_read_rejected(f.queue, page, user_event);
    cl_event unrelated_event = made(clCreateUserEvent(f.context, ERRCODE));
    assert_read_rejected(f.queue, page, user_event);
    assert_accepted(read_after(f.queue, page, unrelated_event));
    released(unrelated_event);
    assert_read_rejected(f.queue, page, NULL);
}

TEST(recorded_command_is_checked_when_enqueued)
{
    const struct extensions ext = extensions_of(f.platform);
    cl_command_buffer_khr commands =
        created(ext.clCreateCommandBufferKHR(1, &f.queue, NULL, ERRCODE));
    void *page = sys_fenced(0);
    assert_accepted(ext.clCommandReadBufferPOCL(commands, NULL, f.buffer, 0, 4, page, NO_SYNC));
    assert_accepted(ext.clFinalizeCommandBufferKHR(commands));
    assert_stopped(ext.clEnqueueCommandBufferKHR(0, NULL, commands, NO_EVENTS),
                   CL_INVALID_OPERATION, "host-memory");
    sys_unprotect(page, sys_page_size());
    assert_accepted(ext.clEnqueueCommandBufferKHR(0, NULL, commands, NO_EVENTS));
    assert_accepted(ext.clReleaseCommandBufferKHR(commands));
}

TEST(row_gaps_may_be_unmapped_between_protected_rows)
{
    const size_t page_size = sys_page_size();
    char *pages = sys_fenced(3 * page_size);
    assert_accepted(
        clEnqueueWriteBuffer(f.queue, f.buffer, CL_TRUE, 0, DATA_SIZE, data, NO_EVENTS));
    sys_protect(pages, 3 * page_size, READ_ONLY);
    sys_protect(pages + page_size, page_size, UNMAPPED);
    sys_install_fault_handler();
    assert_accepted(clEnqueueReadBufferRect(f.queue, f.buffer, CL_TRUE, ORIGIN, ORIGIN,
                                            SIZES(8, 2, 1), 0, 0, 2 * page_size, 0, pages,
                                            NO_EVENTS));
    sys_remove_fault_handler();
    assert_memory_equal(pages + 2 * page_size, data + 8, 8);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(application_handler_resolves_transfers),
        cmocka_unit_test(application_handler_counts_behind_driver_handler),
        RULE_TEST(application_handler_resolves_every_kind_of_argument),
        RULE_TEST(application_handler_does_not_excuse_invalid_addresses),
        RULE_TEST(protected_page_is_not_cached),
        cmocka_unit_test(driver_handler_resolves_only_driver_memory),
        RULE_TEST(driver_memory_needs_a_handler_for_host_access),
        RULE_TEST(user_event_defers_the_commands_that_depend_on_it),
        RULE_TEST(recorded_command_is_checked_when_enqueued),
        RULE_TEST(row_gaps_may_be_unmapped_between_protected_rows),
    };
    return RUN_RULE_TESTS(argc, argv, tests);
}
