/* What the suites of this folder share: a fixture that cleans up, and assertions that a refused
 * call changed nothing. */
#ifndef TESTS_RULES_OBJECTS_H
#define TESTS_RULES_OBJECTS_H

#include "support/support.h"

#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define ORIGIN SIZES(0, 0, 0)
#define ONE SIZES(1, 1, 1)
#define NO_EVENTS 0, NULL, NULL
#define RGBA8 (&(const cl_image_format){CL_RGBA, CL_UNORM_INT8})
#define DESC(type, ...)                                                                            \
    (&(const cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE##type, __VA_ARGS__})
#define SET_ARG(kernel, index, type, ...)                                                          \
    clSetKernelArg(kernel, index, sizeof(type), &(type){__VA_ARGS__})

/* The headers declare it only for a target of 3.1, if at all. */
cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue, cl_kernel, cl_uint,
                                                     const size_t *, const size_t *, size_t *);

extern struct fixture f;
extern char host[1 << 16];

#define RULE_TEST(test) cmocka_unit_test_setup_teardown(test, objects_setup, objects_teardown)
int objects_setup(void **state);
int objects_teardown(void **state);
/* In strict mode a condition of any severity stops before the driver, with its own code. */
#define RUN_RULE_TESTS(argc, argv, tests)                                                          \
    RUN_TESTS(argc, argv, tests, ON_BOTH_FAKES, "CLGUARD_QUIET=1", "CLGUARD_REHEARSE=0",           \
              "CLGUARD_STRICT=1")

#define RUN_RULE_TESTS_WITHOUT_STRICT(argc, argv, tests)                                           \
    RUN_TESTS(argc, argv, tests, ON_BOTH_FAKES, "CLGUARD_QUIET=1", "CLGUARD_REHEARSE=0")

/* A test that runs in a child, because it needs other settings or another driver. */
#define CHILD_TEST(test, ...)                                                                      \
    static void test##_body(void);                                                                 \
    static void test##_scenario(void)                                                              \
    {                                                                                              \
        void *state = NULL;                                                                        \
        objects_setup(&state);                                                                     \
        test##_body();                                                                             \
        objects_teardown(&state);                                                                  \
    }                                                                                              \
    static void test(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        assert_child_passed(RUN_CHILD(test##_scenario, DOOR_LINKED, __VA_ARGS__));                 \
    }                                                                                              \
    static void test##_body(void)

/* A test whose fixture is `f`. */
#define TEST(test)                                                                                 \
    static void test##_body(void);                                                                 \
    static void test(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        test##_body();                                                                             \
    }                                                                                              \
    static void test##_body(void)

/* Like assert_refused and assert_not_created, but the driver may have seen queries only. */
#define assert_stopped(call, code, rule)                                                           \
    (begin_watching(), assert_refused(call, code, rule), check_unseen(#call, __FILE__, __LINE__))
#define assert_not_made(call, code, rule)                                                          \
    (begin_watching(), assert_not_created(call, code, rule),                                       \
     check_unseen(#call, __FILE__, __LINE__))
void begin_watching(void);
void check_unseen(const char *call, const char *file, int line);

/* Like `created`, and the object is released when the test ends. */
#define made(call)                                                                                 \
    keep(created(call), _Generic((call),                                                           \
             cl_context: A_CONTEXT,                                                                \
             cl_command_queue: A_QUEUE,                                                            \
             cl_mem: A_MEM,                                                                        \
             cl_sampler: A_SAMPLER,                                                                \
             cl_program: A_PROGRAM,                                                                \
             cl_kernel: A_KERNEL,                                                                  \
             cl_event: AN_EVENT))
void *keep(void *handle, enum handle_kind kind);
/* Releases a kept object now, and gives back its stale handle. */
void *released(void *handle);

cl_mem new_buffer(cl_mem_flags flags); /* of FIXTURE_BYTES */
cl_mem new_sub_buffer(cl_mem parent, size_t origin, size_t size);
cl_mem new_image(cl_mem_flags flags, const cl_image_desc *desc); /* RGBA8 */
cl_mem new_square(cl_mem_flags flags);                           /* 16 by 16 */
cl_mem new_pipe(void);
cl_sampler new_sampler(void);
cl_event new_marker(void);
cl_command_queue new_device_queue(void);
cl_context new_context(void);
cl_program new_source(const char *text);
cl_program new_compiled(const char *text);
cl_program new_built(const char *text, const char *options);
cl_program new_from_binary(cl_program built);
cl_kernel new_kernel(const char *text, const char *options); /* the one named k */
void *new_svm(size_t size);
/* The platform's other device, which is not in the fixture's context. */
cl_device_id second_device(void);
cl_ulong device_number(cl_device_info name);

/* A copy that ends where an inaccessible page begins. */
void *fenced_copy(const void *data, size_t size);
void *read_only_memory(size_t size);

#endif
