/* Applications that enable floating-point traps. x86 only. */
#include "support/support.h"

#include <math.h>

enum { X87_DIVIDE_MASK = 1 << 2, SSE_DIVIDE_MASK = 1 << 9, SSE_ROUND_UP = 1 << 14 };

struct float_registers {
    uint32_t mxcsr;
    uint16_t x87_control, x87_flags;
};

static struct float_registers read_registers(void)
{
    struct float_registers registers = {};
    __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                     : "=m"(registers.mxcsr), "=m"(registers.x87_control),
                       "=m"(registers.x87_flags));
    registers.x87_flags &= 0x3F;
    return registers;
}

static struct float_registers expected;

static void write_mxcsr(uint32_t value)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(value));
    expected = read_registers();
}

static void enable_traps(void)
{
    const struct float_registers old = read_registers();
    const uint16_t control = (uint16_t)(old.x87_control & ~X87_DIVIDE_MASK);
    __asm__ volatile("fnclex; fldcw %0" : : "m"(control));
    write_mxcsr(old.mxcsr & ~(uint32_t)(SSE_DIVIDE_MASK | 0x3F));
}

static void assert_registers_are_unchanged(void)
{
    const struct float_registers actual = read_registers();
    assert_memory_equal(&actual, &expected, sizeof expected);
}

static void divide_by_zero([[maybe_unused]] void *data)
{
    static volatile float zero;
    volatile float quotient = 1 / zero;
    volatile long double extended_quotient = 1 / (long double)zero;
    assert_true(quotient > 1 && extended_quotient > 1);
}

static void divide_in_function(const struct function *function, [[maybe_unused]] const void *args,
                               void *names)
{
    for (const char *const *name = names; *name; name++) {
        if (strcmp(function->name, *name) == 0) {
            sys_thread_join(sys_thread_start(divide_by_zero, NULL));
            divide_by_zero(NULL);
        }
    }
}

static void CL_CALLBACK check_and_round_up([[maybe_unused]] cl_program program, void *was_called)
{
    assert_registers_are_unchanged();
    write_mxcsr(expected.mxcsr | SSE_ROUND_UP);
    *(bool *)was_called = true;
}

static void set_up_with_traps(void)
{
    fake_a()->watch(divide_in_function,
                    (void *)WORDS("clGetDeviceIDs", "clCreateContext", "clCreateCommandQueue",
                                  "clBuildProgram", "clCompileProgram", "clLinkProgram",
                                  "clCreateKernel"));
    enable_traps();
    struct fixture f = fixture_open("");
    assert_registers_are_unchanged();

    const char *source = fixture_source;
    cl_program program = created(clCreateProgramWithSource(f.context, 1, &source, NULL, ERRCODE));
    assert_accepted(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    bool was_called = false;
    assert_accepted(clReleaseProgram(created(clLinkProgram(
        f.context, 0, NULL, NULL, 1, &program, check_and_round_up, &was_called, ERRCODE))));
    assert_true(was_called);
    assert_registers_are_unchanged();
    assert_accepted(clReleaseProgram(program));
    fixture_close(&f);
}

static void driver_runs_without_traps_and_callbacks_with_them(void **)
{
    if (HAS_SYSTEM_LOADER)
        assert_child_crashed(RUN_CHILD(set_up_with_traps, DOOR_NONE, ON_FAKE));
    assert_child_passed(RUN_CHILD(set_up_with_traps, DOOR_LINKED, ON_FAKE));
}

static void wait_with_traps(void)
{
    struct fixture f = fixture_open("");
    fake_a()->watch(divide_in_function,
                    (void *)WORDS("clFinish", "clWaitForEvents", "clEnqueueReadBuffer"));
    enable_traps();
    cl_event event = NULL;
    int value = 0;
    assert_accepted(
        clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, &event));
    assert_accepted(clWaitForEvents(1, &event));
    assert_accepted(clFinish(f.queue));
    assert_registers_are_unchanged();
    assert_accepted(clReleaseEvent(event));
    fixture_close(&f);
}

static void kernels_on_the_calling_thread_run_without_traps(void **)
{
    if (HAS_SYSTEM_LOADER)
        assert_child_crashed(RUN_CHILD(wait_with_traps, DOOR_NONE, "FAKE_A=profile=oclgrind"));
    assert_child_passed(RUN_CHILD(wait_with_traps, DOOR_LINKED, "FAKE_A=profile=oclgrind"));
}

static void divide_in_kernel(void)
{
    enable_traps();
    struct fixture f = fixture_open("");
    cl_kernel kernel =
        build_kernel(f.context, "kernel void invert(global float *x) { *x = 1 / *x; }", "invert");
    float value = 0;
    assert_accepted(
        clEnqueueWriteBuffer(f.queue, f.buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    assert_accepted(clSetKernelArg(kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_accepted(clEnqueueTask(f.queue, kernel, 0, NULL, NULL));
    assert_accepted(
        clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    assert_true(value == INFINITY);
    assert_false(read_registers().mxcsr & SSE_DIVIDE_MASK);
    assert_accepted(clReleaseKernel(kernel));
    fixture_close(&f);
}

static void pocl_kernel_divides_by_zero(void **)
{
    if (!HAS_SYSTEM_LOADER)
        skip();
    for (const char *const *devices = WORDS("POCL_DEVICES", "POCL_DEVICES=basic"); *devices;
         devices++) {
        assert_child_crashed(RUN_CHILD(divide_in_kernel, DOOR_NONE, ON_POCL, *devices));
        assert_child_passed(RUN_CHILD(divide_in_kernel, DOOR_LINKED, ON_POCL, *devices));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(driver_runs_without_traps_and_callbacks_with_them),
        cmocka_unit_test(kernels_on_the_calling_thread_run_without_traps),
        cmocka_unit_test(pocl_kernel_divides_by_zero),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
