/* The one header that a suite includes. tests/README.md shows how the parts are used. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "fake/fake.h"
#include "os/compiler.h"
#include "support/system.h"
#include "test_paths.h"

#include <clguard.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* suite.c: a suite's main function, in an environment of its own. */

#define ON_FAKE "OCL_ICD_VENDORS=" VENDORS_FOLDER "/a"
#define ON_BOTH_FAKES "OCL_ICD_VENDORS=" VENDORS_FOLDER "/ab"
#define ON_POCL "OCL_ICD_VENDORS=" VENDORS_FOLDER "/pocl"

/* The arguments after the tests are "NAME=value" settings, one of the ON_ macros among them. */
#define RUN_TESTS(argc, argv, tests, ...)                                                          \
    run_suite(argc, argv, TEST_NAME, tests, COUNT(tests), WORDS(__VA_ARGS__))
int run_suite(int argc, char **argv, const char *name, const struct CMUnitTest *tests, size_t count,
              const char *const *settings);
/* What RUN_TESTS does first, for programs that do not use cmocka. */
void isolate_environment(const char *name, const char *const *settings);

/* A stream of numbers that is the same in every run, unless TEST_SEED chooses another. */
void random_start(uint64_t stream);
size_t random_number(void);

/* text.c. What these return lasts as long as the process. */

const char *text_of(const char *format, ...) PRINTF(1, 2);
/* A path in the suite's own folder, which starts empty and which its children share. */
const char *scratch_path(const char *name);
void write_bytes(const char *path, const void *bytes, size_t size);
void write_file(const char *path, const char *text);
/* NULL if the file is missing. */
const char *read_file(const char *path);
size_t count_text(const char *text, const char *part);

#define assert_contains(text, part) check_text(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_text(text, part, false, __FILE__, __LINE__)
void check_text(const char *text, const char *part, bool wanted, const char *file, int line);
/* Fails the test as if from that line. */
NORETURN void fail_at(const char *file, int line, const char *format, ...) PRINTF(3, 4);

/* child.c: a function of the suite, or any program, in a process of its own. */

/* DOOR_NONE is the system's loader without the guard. */
enum door { DOOR_LINKED, DOOR_PRELOAD, DOOR_ICD, DOOR_LAYER, DOOR_NONE };
#define FOR_EACH_DOOR(door) for (enum door door = DOOR_LINKED; (door) < DOOR_NONE; (door)++)

struct child {
    struct ending ending;
    const char *out, *err;
};

/* The child has the suite's environment, changed by "NAME=value" and "NAME" (which removes), and
 * ends when the scenario returns. cmocka's assertions work in it. "TEST_SECONDS=2" among the
 * settings shortens the time after which it is killed. */
#define RUN_CHILD(scenario, door, ...) run_child(scenario, door, WORDS(__VA_ARGS__))
struct child run_child(void (*scenario)(void), enum door door, const char *const *settings);
struct child run_program(const char *const *argv, enum door door, const char *const *settings);
/* The command line that runs a scenario, to put behind another program. */
const char *const *scenario_command(void (*scenario)(void));
/* Runs the scenario that the command line names, if it names one, and then does not return. */
void run_scenario_if_asked(int argc, char **argv);
enum door current_door(void);

#define assert_child_passed(child) check_child(child, false, __FILE__, __LINE__)
#define assert_child_crashed(child) check_child(child, true, __FILE__, __LINE__)
void check_child(struct child child, bool crashed, const char *file, int line);

/* reports.c: what the guard said. */

bool guard_is_loaded(void);
/* One of clguard.h's functions, found the way that works through every door; NULL if bare. */
void *guard_function(const char *name);
const clguard_report *last_report(void);
/* The assertions count reports with the report callback. This puts it back after a test's own. */
void count_reports(void);
unsigned long reports_so_far(void); /* on this thread */

/* The errcode_ret to pass inside `created` and `assert_not_created`. */
extern thread_local cl_int errcode;
#define ERRCODE (&errcode)

#define assert_refused(call, code, rule)                                                           \
    (begin_call(), check_call(call, code, rule, #call, __FILE__, __LINE__))
#define assert_accepted(call) assert_refused(call, CL_SUCCESS, NULL)
/* `code` is CL_SUCCESS if the driver accepts the call. */
#define assert_warned(call, code, rule)                                                            \
    (assert_refused(call, code, rule), check_severity(CLGUARD_SEVERITY_WARNING, __FILE__, __LINE__))
/* The call fails, and the guard has nothing to say. */
#define assert_driver_fails(call, code) assert_refused(call, code, NULL)
#define assert_not_created(call, code, rule)                                                       \
    ((void)(begin_call(), check_creation(call, code, rule, #call, __FILE__, __LINE__)))
/* Gives the call's result, which must be a success with no report. */
#define created(call)                                                                              \
    (begin_call(), check_creation(call, CL_SUCCESS, NULL, #call, __FILE__, __LINE__))
#define assert_message_has(part)                                                                   \
    assert_contains(last_report() ? last_report()->message : NULL, part)

void begin_call(void);
/* Of the last report. */
void check_severity(clguard_severity expected, const char *file, int line);
void check_call(cl_int status, cl_int code, const char *rule, const char *call, const char *file,
                int line);
void *check_creation(void *made, cl_int code, const char *rule, const char *call, const char *file,
                     int line);

/* fixture.c: objects to test with. */

const struct fake *fake_a(void);
const struct fake *fake_b(void);
/* The first platform whose name holds the text: "Fake A", "Fake B", "Portable", or "" for any. */
cl_platform_id platform_named(const char *name);

enum { FIXTURE_BYTES = 4096 };
/* The kernel is `add(global int *data, int amount)`, with no argument set. */
struct fixture {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
    cl_program program;
    cl_kernel kernel;
};
extern const char fixture_source[];

struct fixture fixture_open(const char *platform_name);
/* Releases the members that are not NULL. */
void fixture_close(struct fixture *fixture);
/* A test whose state is a struct fixture on Fake A, or else the first platform. Afterwards, the
 * fakes must have no more objects alive than before, and their scripts are reset. */
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)
int fixture_setup(void **state);
int fixture_teardown(void **state);

cl_program build_program(cl_context context, const char *source, const char *options);
/* The kernel alone keeps its program alive. */
cl_kernel build_kernel(cl_context context, const char *source, const char *name);

#endif
