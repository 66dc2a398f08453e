#include "support/support.h"

#include <stdatomic.h>

thread_local cl_int errcode;
static thread_local unsigned long reports, reports_before;
static clguard_last_report_fn _Atomic guard_last_report;

void *guard_function(const char *name)
{
    cl_platform_id platform = NULL;
    void *function = clGetExtensionFunctionAddress(name);
    if (function || current_door() == DOOR_NONE)
        return function;
    clGetPlatformIDs(1, &platform, NULL);
    return platform ? clGetExtensionFunctionAddressForPlatform(platform, name) : NULL;
}

bool guard_is_loaded(void)
{
    return guard_function("clguard_version") != NULL;
}

static void CL_CALLBACK count_report([[maybe_unused]] const clguard_report *report,
                                     [[maybe_unused]] void *data)
{
    reports++;
}

void count_reports(void)
{
    assert_true(guard_is_loaded() == (current_door() != DOOR_NONE));
    if (current_door() == DOOR_NONE)
        return;
    ((clguard_set_report_callback_fn)guard_function("clguard_set_report_callback"))(count_report,
                                                                                    NULL);
    guard_last_report = (clguard_last_report_fn)guard_function("clguard_last_report");
}

static bool connected(void)
{
    if (!guard_last_report)
        count_reports();
    return guard_last_report != NULL;
}

const clguard_report *last_report(void)
{
    return connected() ? guard_last_report() : NULL;
}

unsigned long reports_so_far(void)
{
    return connected() ? reports : 0;
}

void begin_call(void)
{
    reports_before = reports_so_far();
    errcode = 1;
}

/* Leaves a file named after the rule, from which the test rules_coverage learns what has run. */
static void note_triggered(const char *rule)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/triggered.%s", getenv("TEST_SCRATCH"), rule);
    FILE *file = fopen(path, "ab");
    if (file)
        fclose(file);
}

/* Without the guard only the code is compared, so that one scenario serves bare and guarded. */
void check_call(cl_int status, cl_int code, const char *rule, const char *call, const char *file,
                int line)
{
    const clguard_report *report = reports == reports_before ? NULL : last_report();
    bool as_expected = rule && connected()
                           ? report && strcmp(report->rule, rule) == 0 && report->code == code
                           : !report;
    if (status != code || !as_expected)
        fail_at(file, line, "%s\n  expected %s [%s]\n  got %s (%d) [%s] %s", call,
                status_name(code), rule ? rule : "no report", status_name(status), status,
                report ? report->rule : "no report", report ? report->message : "");
    if (report)
        note_triggered(report->rule);
}

void check_severity(clguard_severity expected, const char *file, int line)
{
    const clguard_report *report = last_report();
    if (report->severity != expected)
        fail_at(file, line, "expected severity %u, got %u: %s", expected, report->severity,
                report->message);
}

void *check_creation(void *made, cl_int code, const char *rule, const char *call, const char *file,
                     int line)
{
    /* A call with no errcode_ret, such as clSVMAlloc, is judged by its result. */
    check_call(errcode == 1 ? code : errcode, code, rule, call, file, line);
    if ((made != NULL) != (code == CL_SUCCESS))
        fail_at(file, line, "%s returned %p", call, made);
    return made;
}
