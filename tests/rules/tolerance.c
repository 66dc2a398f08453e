/* The violations that pass unless the mode is strict, and rules that the user allows. */
#include "rules/objects.h"

#define SMALL_ALLOCATIONS "FAKE_A=0x1010=8192"
#define MAP(flags, offset)                                                                         \
    clEnqueueMapBuffer(f.queue, f.buffer, CL_TRUE, flags, offset, 64, NO_EVENTS, ERRCODE)
#define UNMAP(pointer) clEnqueueUnmapMemObject(f.queue, f.buffer, pointer, NO_EVENTS)
#define LAUNCH(kernel, local)                                                                      \
    clEnqueueNDRangeKernel(f.queue, kernel, 2, NULL, SIZES(4, 4), local, NO_EVENTS)
#define COUNT_UNITS(room)                                                                          \
    clGetDeviceInfo(f.device, CL_DEVICE_MAX_COMPUTE_UNITS, room, sys_fenced(sizeof(cl_uint)), NULL)

CHILD_TEST(harmless_violations_are_made_safe, SMALL_ALLOCATIONS)
{
    made(clCreateBuffer(f.context, 0, 8193, NULL, ERRCODE));

    void *first = created(MAP(CL_MAP_WRITE, 0));
    assert_accepted(UNMAP(created(MAP(CL_MAP_WRITE, 32))));
    assert_accepted(UNMAP(first));

    assert_accepted(LAUNCH(new_kernel("kernel void k() {}", NULL), ORIGIN));
    assert_null(LAST_CALL(fake_a(), clEnqueueNDRangeKernel)->local_work_size);

    cl_event old = new_marker(), event = old;
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 1, &event, &event));
    assert_ptr_not_equal(keep(event, AN_EVENT), old);

    assert_accepted(COUNT_UNITS(4096));
}

CHILD_TEST(strict_mode_refuses_them, SMALL_ALLOCATIONS, "CLGUARD_STRICT=1")
{
    assert_not_made(clCreateBuffer(f.context, 0, 8193, NULL, ERRCODE), CL_INVALID_BUFFER_SIZE,
                    "size-over-limit");
    made(clCreateBuffer(f.context, 0, 8192, NULL, ERRCODE));

    void *first = created(MAP(CL_MAP_READ, 0));
    assert_not_made(MAP(CL_MAP_WRITE, 63), CL_INVALID_OPERATION, "map-overlap");
    assert_accepted(UNMAP(created(MAP(CL_MAP_WRITE, 64))));
    assert_accepted(UNMAP(created(MAP(CL_MAP_READ, 63))));
    assert_accepted(UNMAP(first));
    assert_accepted(UNMAP(created(MAP(CL_MAP_WRITE, 63))));

    cl_kernel kernel = new_kernel("kernel void k() {}", NULL);
    assert_stopped(LAUNCH(kernel, ORIGIN), CL_INVALID_WORK_GROUP_SIZE, "work-group-zero");
    assert_accepted(LAUNCH(kernel, NULL));

    cl_event events[2] = {new_marker()};
    assert_stopped(clEnqueueMarkerWithWaitList(f.queue, 1, events, events), CL_INVALID_VALUE,
                   "event-aliases-list");
    assert_accepted(clEnqueueMarkerWithWaitList(f.queue, 1, events, events + 1));
    keep(events[1], AN_EVENT);

    assert_stopped(COUNT_UNITS(4096), CL_INVALID_VALUE, "query-size-overstated");
    assert_accepted(COUNT_UNITS(sizeof(cl_uint)));
}

CHILD_TEST(an_allowed_rule_is_the_drivers_to_judge, "CLGUARD_STRICT=1",
           "CLGUARD_ALLOW=out-of-bounds,work-group-zero", "FAKE_A=clEnqueueReadBuffer=-5")
{
    assert_driver_fails(
        clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, FIXTURE_BYTES, 4, host, NO_EVENTS), -5);
    assert_stopped(
        clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, FIXTURE_BYTES, 4, NULL, NO_EVENTS),
        CL_INVALID_VALUE, "pointer-null");
    assert_accepted(LAUNCH(new_kernel("kernel void k() {}", NULL), ORIGIN));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(harmless_violations_are_made_safe),
        cmocka_unit_test(strict_mode_refuses_them),
        cmocka_unit_test(an_allowed_rule_is_the_drivers_to_judge),
    };
    return RUN_RULE_TESTS_WITHOUT_STRICT(argc, argv, tests);
}
