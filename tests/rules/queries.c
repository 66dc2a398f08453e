/* The rules that every clGet*Info call has. */
#include "rules/objects.h"

/* `call` ends with the query's four arguments: name, size, value and size_ret. */
#define check_query(call, known)                                                                   \
    do {                                                                                           \
        struct trial trials[TRIALS];                                                               \
        size_t size = 0, needed = 0, *size_ret = &needed;                                          \
        cl_uint name = known;                                                                      \
        void *value = NULL;                                                                        \
        assert_accepted(call);                                                                     \
        plan(trials, known, needed);                                                               \
        for (const struct trial *t = trials; t < trials + TRIALS; t++) {                           \
            name = t->name, size = t->size, value = t->value, size_ret = t->size_ret;              \
            assert_refused(call, t->rule ? CL_INVALID_VALUE : CL_SUCCESS, t->rule);                \
        }                                                                                          \
    } while (0)
#define QUERY name, size, value, size_ret

enum { TRIALS = 13 };
struct trial {
    cl_uint name;
    size_t size;
    void *value;
    size_t *size_ret;
    const char *rule;
};

static void plan(struct trial *trials, cl_uint name, size_t needed)
{
    void *exact = sys_fenced(needed);
    const struct trial all[TRIALS] = {
        {name, needed, exact, NULL, NULL},
        {name, SIZE_MAX, exact, NULL, NULL},
        {name, needed, host + 1, NULL, NULL},
        {name, 0, NULL, NULL, NULL},
        {name, 1, NULL, sys_fenced(sizeof needed), NULL},
        {0, needed, exact, NULL, "query-unknown"},
        {CL_MEM_OBJECT_BUFFER, needed, exact, NULL, "query-unknown"},
        {name, needed - 1, exact, NULL, "output-too-small"},
        {name, 0, exact, NULL, "output-too-small"},
        {name, needed, sys_fenced(needed - 1), NULL, "pointer-unusable"},
        {name, needed, read_only_memory(needed), NULL, "pointer-unusable"},
        {name, needed, f.buffer, NULL, "pointer-unusable"},
        {name, 0, NULL, sys_fenced(sizeof needed / 2), "pointer-unusable"},
    };
    memcpy(trials, all, sizeof all);
}

TEST(platforms_devices_contexts_and_queues)
{
    check_query(clGetPlatformInfo(f.platform, QUERY), CL_PLATFORM_NAME);
    check_query(clGetDeviceInfo(f.device, QUERY), CL_DEVICE_NAME);
    check_query(clGetDeviceInfo(f.device, QUERY), CL_DEVICE_MAX_COMPUTE_UNITS);
    check_query(clGetDeviceInfo(f.device, QUERY), CL_DEVICE_PLATFORM);
    check_query(clGetContextInfo(f.context, QUERY), CL_CONTEXT_DEVICES);
    check_query(clGetContextInfo(f.context, QUERY), CL_CONTEXT_REFERENCE_COUNT);
    check_query(clGetCommandQueueInfo(f.queue, QUERY), CL_QUEUE_DEVICE);
    check_query(clGetCommandQueueInfo(f.queue, QUERY), CL_QUEUE_PROPERTIES);
}

TEST(memory_and_samplers)
{
    cl_mem image = new_square(0), pipe = new_pipe();
    cl_sampler sampler = new_sampler();
    check_query(clGetMemObjectInfo(f.buffer, QUERY), CL_MEM_SIZE);
    check_query(clGetMemObjectInfo(f.buffer, QUERY), CL_MEM_ASSOCIATED_MEMOBJECT);
    check_query(clGetImageInfo(image, QUERY), CL_IMAGE_FORMAT);
    check_query(clGetImageInfo(image, QUERY), CL_IMAGE_BUFFER);
    check_query(clGetPipeInfo(pipe, QUERY), CL_PIPE_MAX_PACKETS);
    check_query(clGetSamplerInfo(sampler, QUERY), CL_SAMPLER_FILTER_MODE);
}

TEST(programs_and_kernels)
{
    cl_program program = new_built(fixture_source, "-DX");
    check_query(clGetProgramInfo(program, QUERY), CL_PROGRAM_SOURCE);
    check_query(clGetProgramInfo(program, QUERY), CL_PROGRAM_DEVICES);
    check_query(clGetProgramBuildInfo(program, f.device, QUERY), CL_PROGRAM_BUILD_OPTIONS);
    check_query(clGetProgramBuildInfo(program, f.device, QUERY), CL_PROGRAM_BUILD_STATUS);
    check_query(clGetKernelInfo(f.kernel, QUERY), CL_KERNEL_FUNCTION_NAME);
    cl_kernel described = new_kernel("kernel void k(int number) {}", "-cl-kernel-arg-info");
    check_query(clGetKernelArgInfo(described, 0, QUERY), CL_KERNEL_ARG_NAME);
    check_query(clGetKernelWorkGroupInfo(f.kernel, f.device, QUERY),
                CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    check_query(clGetKernelSubGroupInfo(f.kernel, f.device, name, 0, NULL, size, value, size_ret),
                CL_KERNEL_MAX_NUM_SUB_GROUPS);
}

TEST(the_option_that_the_guard_adds_gives_the_program_nothing)
{
    assert_driver_fails(clGetKernelArgInfo(f.kernel, 0, CL_KERNEL_ARG_NAME, 64, host, NULL),
                        CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

CHILD_TEST(a_driver_may_give_signatures_unasked, "FAKE_A=arg_info=always")
{
    assert_accepted(clGetKernelArgInfo(f.kernel, 0, CL_KERNEL_ARG_NAME, 64, host, NULL));
    assert_string_equal(host, "data");
}

TEST(events)
{
    cl_event event = NULL;
    cl_command_queue timed =
        made(clCreateCommandQueue(f.context, f.device, CL_QUEUE_PROFILING_ENABLE, ERRCODE));
    assert_accepted(clEnqueueMarker(timed, &event));
    keep(event, AN_EVENT);
    check_query(clGetEventInfo(event, QUERY), CL_EVENT_COMMAND_EXECUTION_STATUS);
    check_query(clGetEventInfo(event, QUERY), CL_EVENT_COMMAND_QUEUE);
    check_query(clGetEventProfilingInfo(event, QUERY), CL_PROFILING_COMMAND_END);
}

TEST(an_extensions_name_is_the_drivers_to_judge)
{
    assert_driver_fails(clGetDeviceInfo(f.device, 0x4000, 64, host, NULL), CL_INVALID_VALUE);
    assert_driver_fails(clGetMemObjectInfo(f.buffer, 0x4000, 64, host, NULL), CL_INVALID_VALUE);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RULE_TEST(platforms_devices_contexts_and_queues),
        RULE_TEST(memory_and_samplers),
        RULE_TEST(programs_and_kernels),
        RULE_TEST(the_option_that_the_guard_adds_gives_the_program_nothing),
        cmocka_unit_test(a_driver_may_give_signatures_unasked),
        RULE_TEST(events),
        RULE_TEST(an_extensions_name_is_the_drivers_to_judge),
    };
    return RUN_RULE_TESTS_WITHOUT_STRICT(argc, argv, tests);
}
