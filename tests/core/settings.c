/* The settings that govern reports. Those of rehearsal and device choice have their own suites. */
#include "support/support.h"

#define RUN(scenario, ...) RUN_CHILD(scenario, DOOR_LINKED, __VA_ARGS__)

static const char *output_of(struct child child)
{
    assert_child_passed(child);
    return child.err;
}

static void slip_twice(void)
{
    struct fixture f = fixture_open("Fake A");
    for (int i = 0; i < 2; i++)
        assert_not_created(clCreateKernel(f.program, "q\"b\\\t\xFF", ERRCODE),
                           CL_INVALID_KERNEL_NAME, "kernel-name");
    fixture_close(&f);
}

static void quiet_still_refuses(void **)
{
    const char *const *yes = WORDS("1", "on", "Yes", "TRUE"), *const *no = WORDS("0", "off", "");
    for (; *yes; yes++)
        assert_string_equal(output_of(RUN(slip_twice, text_of("CLGUARD_QUIET=%s", *yes))), "");
    for (; *no; no++)
        assert_int_equal(
            count_text(output_of(RUN(slip_twice, text_of("CLGUARD_QUIET=%s", *no))), "clguard: "),
            1);
}

static void the_log_gets_every_report_of_every_process(void **)
{
    const char *log = text_of("CLGUARD_LOG=%s", scratch_path("log"));
    assert_string_equal(output_of(RUN(slip_twice, log)), "");
    assert_string_equal(output_of(RUN(slip_twice, log, "CLGUARD_QUIET=1")), "");
    assert_int_equal(count_text(read_file(scratch_path("log")), "[kernel-name]"), 4);
}

static void a_log_that_cannot_be_written_loses_nothing(void **)
{
    const char *err = output_of(RUN(slip_twice, text_of("CLGUARD_LOG=%s", scratch_path("no/log"))));
    assert_int_equal(count_text(err, "cannot write to"), 1);
    assert_contains(err, "[kernel-name]");
}

/* As much of JSON as the guard writes: objects, strings and whole numbers. */
static const char *skip_json(const char *text, int depth) // NOLINT(misc-no-recursion)
{
    if (*text == '"') {
        for (text++; *text != '"'; text += *text == '\\' ? 2 : 1) {
            assert_in_range((unsigned char)*text, ' ', '~');
            assert_true(*text != '\\' || strchr("\"\\nu", text[1]));
        }
        return text + 1;
    }
    if (*text != '{') {
        assert_true(depth > 0 && strspn(text, "-0123456789") > 0);
        return text + strspn(text, "-0123456789");
    }
    for (const char *first = ++text; *text != '}';) {
        assert_true((text == first || *text++ == ',') && *text == '"');
        text = skip_json(text, depth + 1);
        assert_int_equal(*text, ':');
        text = skip_json(text + 1, depth + 1);
    }
    return text + 1;
}

static void leave_objects_behind(void)
{
    struct fixture f = fixture_open("Fake A");
    for (int i = 0; i < 3; i++)
        (void)created(clCreateBuffer(f.context, 0, 100, NULL, ERRCODE));
    (void)created(clCreateUserEvent(f.context, ERRCODE));
    fixture_close(&f);
}

static void do_everything(void)
{
    slip_twice();
    leave_objects_behind();
    clUnloadCompiler();
}

static void json_is_one_object_on_each_line(void **)
{
    const char *err = output_of(RUN(do_everything, "CLGUARD_JSON=1", "CLGUARD_TRACE=1",
                                    "CLGUARD_LEAKS=1", "CLGUARD_STRICT=\"\n"));
    for (const char *line = err; *line; line += strspn(line, "\r\n")) {
        line = skip_json(line, 0);
        assert_true(strspn(line, "\r\n") > 0);
    }
    const char *const *parts = WORDS(
        "{\"type\":\"notice\"", "{\"type\":\"trace\"", "{\"type\":\"leak\"", "{\"type\":\"report\"",
        "\"call\":\"clCreateKernel\",\"code\":-46,\"error\":\"CL_INVALID_KERNEL_NAME\"",
        "\"rule\":\"kernel-name\",\"severity\":\"warning\",\"message\":\"", "\"caller\":\"",
        "\"count\":3");
    for (; *parts; parts++)
        assert_contains(err, *parts);
}

static void launch_with_a_zero_local_size(void)
{
    const struct fixture f = fixture_open("Fake A");
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof f.buffer, &f.buffer));
    assert_accepted(clSetKernelArg(f.kernel, 1, sizeof(cl_int), &(cl_int){1}));
    printf("<%s>", status_name(clEnqueueNDRangeKernel(f.queue, f.kernel, 1, NULL, &(size_t){64},
                                                      &(size_t){0}, 0, NULL, NULL)));
}

static void strict_refuses_what_is_otherwise_tolerated(void **)
{
    struct child child = RUN(launch_with_a_zero_local_size, "CLGUARD_STRICT=0");
    assert_contains(child.out, "<CL_SUCCESS>");
    assert_string_equal(child.err, "");
    child = RUN(launch_with_a_zero_local_size, "CLGUARD_STRICT=1");
    assert_contains(child.out, "<CL_INVALID_WORK_GROUP_SIZE>");
    assert_contains(child.err, "[work-group-zero]");
    child = RUN(launch_with_a_zero_local_size, "CLGUARD_STRICT=1", "CLGUARD_ALLOW=work-group-zero");
    assert_contains(child.out, "<CL_SUCCESS>");
}

static void abort_stops_at_the_first_report_after_printing_it(void **)
{
    struct child child = RUN(slip_twice, "CLGUARD_ABORT=1");
    assert_child_crashed(child);
    assert_contains(child.err, "[kernel-name]");
    assert_child_passed(RUN(leave_objects_behind, "CLGUARD_ABORT=1"));
}

static void break_an_allowed_rule_and_another(void)
{
    const struct fixture f = fixture_open("Fake A");
    char byte = 0;
    cl_mem closed = created(clCreateBuffer(f.context, CL_MEM_HOST_NO_ACCESS, 8, NULL, ERRCODE));
    assert_accepted(clEnqueueReadBuffer(f.queue, closed, CL_TRUE, 0, 1, &byte, 0, NULL, NULL));
    assert_int_equal(fake_a()->calls("clEnqueueReadBuffer"), 1);
    assert_refused(clEnqueueReadBuffer(f.queue, closed, CL_TRUE, 8, 1, &byte, 0, NULL, NULL),
                   CL_INVALID_VALUE, "out-of-bounds");
    assert_refused(clFinish(NULL), CL_INVALID_COMMAND_QUEUE, "handle-null");
}

static void allow_switches_off_the_rules_that_it_names(void **)
{
    const char *err =
        output_of(RUN(break_an_allowed_rule_and_another, "CLGUARD_ALLOW=arg-size, host-access,"));
    assert_lacks(err, "CLGUARD_ALLOW");
    err = output_of(RUN(break_an_allowed_rule_and_another,
                        "CLGUARD_ALLOW=handle-null,hots-access,host-access"));
    assert_contains(err, "`handle-null` cannot be allowed");
    assert_contains(err, "`hots-access` is not a rule");
}

static void leaks_are_listed_with_where_they_were_made(void **)
{
    FOR_EACH_DOOR(door) {
        const char *err = output_of(RUN_CHILD(leave_objects_behind, door, "CLGUARD_LEAKS=1"));
        assert_contains(err, "never released: a buffer of 100 bytes (cl_mem) and 2 more, made at ");
        assert_contains(err, "never released: a user event");
        assert_int_equal(count_text(err, "never released"), 2);
        assert_int_equal(count_text(err, "test_settings"), 2);
    }
    assert_string_equal(output_of(RUN(leave_objects_behind, "CLGUARD_LEAKS")), "");
    assert_lacks(output_of(RUN(slip_twice, "CLGUARD_LEAKS=1")), "never released");
}

static void pass_an_unreadable_name(void)
{
    slip_twice();
    assert_null(clCreateKernel(NULL, sys_fenced(0), NULL));
    assert_null(clCreateKernel(NULL, text_of("%0200d", 7), NULL));
}

static void the_trace_has_every_call_with_arguments_and_result(void **)
{
    const char *err = output_of(RUN(pass_an_unreadable_name, "CLGUARD_TRACE=1"));
    assert_contains(strstr(err, "clguard: clCreateBuffer(context=0x"),
                    ", flags=0x1, size=4096, host_ptr=NULL) -> CL_SUCCESS");
    assert_contains(err, "kernel_name=\"add\") -> CL_SUCCESS");
    assert_int_equal(count_text(err, ") -> CL_INVALID_KERNEL_NAME"), 2);
    assert_int_equal(count_text(err, ") -> CL_INVALID_PROGRAM"), 2);
    assert_contains(err, "000\"...");
}

static void the_tally_has_a_line_for_the_process_and_each_report(void **)
{
    assert_child_passed(RUN(slip_twice, text_of("CLGUARD_TALLY=%s", scratch_path("tally"))));
    assert_contains(read_file(scratch_path("tally")), "kernel-name");
}

static void a_misspelt_name_or_value_gets_a_message(void **)
{
    const char *err = output_of(
        RUN(slip_twice, "CLGUARD_QUITE=1", "CLGUARD_JSON=ture", "CLGUARD_BUILD_TIMEOUT=5s"));
    assert_contains(err, "CLGUARD_QUITE is not a setting");
    assert_contains(err, "CLGUARD_JSON: `ture`");
    assert_contains(err, "CLGUARD_BUILD_TIMEOUT: `5s`");
    assert_int_equal(count_text(err, "clguard: "), 4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quiet_still_refuses),
        cmocka_unit_test(the_log_gets_every_report_of_every_process),
        cmocka_unit_test(a_log_that_cannot_be_written_loses_nothing),
        cmocka_unit_test(json_is_one_object_on_each_line),
        cmocka_unit_test(strict_refuses_what_is_otherwise_tolerated),
        cmocka_unit_test(abort_stops_at_the_first_report_after_printing_it),
        cmocka_unit_test(allow_switches_off_the_rules_that_it_names),
        cmocka_unit_test(leaks_are_listed_with_where_they_were_made),
        cmocka_unit_test(the_trace_has_every_call_with_arguments_and_result),
        cmocka_unit_test(the_tally_has_a_line_for_the_process_and_each_report),
        cmocka_unit_test(a_misspelt_name_or_value_gets_a_message),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
