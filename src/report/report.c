#include "report/report.h"

#include "clguard.h"
#include "report/output.h"
#include "report/settings.h"
#include "report/site.h"

#include <stdlib.h>
#include <string.h>

static struct os_mutex lock;
static clguard_report_callback listener;
static void *listener_data;

static thread_local struct {
    clguard_report report;
    char message[1024];
    char caller[SITE_TEXT_SIZE];
} last;

EXPORT const char *CL_API_CALL clguard_version(void)
{
    return CLGUARD_VERSION;
}

EXPORT const clguard_report *CL_API_CALL clguard_last_report(void)
{
    return last.report.call ? &last.report : NULL;
}

EXPORT void CL_API_CALL clguard_set_report_callback(clguard_report_callback callback,
                                                    void *user_data)
{
    os_lock(&lock);
    listener = callback;
    listener_data = user_data;
    os_unlock(&lock);
}

static void remember(const clguard_report *report)
{
    snprintf(last.message, sizeof last.message, "%s", report->message);
    snprintf(last.caller, sizeof last.caller, "%s", report->caller);
    last.report = *report;
    last.report.message = last.message;
    last.report.caller = last.caller;
}

/* What identifies a repeated report. The call's name is part of it because language bindings make
 * every call from one site. */
struct report_key {
    const char *name;
    const void *site;
    enum rule rule;
    bool failed;
};

/* `caller` is the site's description, kept because a working application can get a warning in a
 * hot loop, and a symbol lookup scans the module's whole table. */
static struct seen_report {
    struct report_key key;
    char *caller;
} seen_reports[4096];

/* The key's entry, or else a free one; NULL if the table is full. Needs the lock. */
static struct seen_report *find_entry(const struct report_key *key)
{
    const size_t start = (uintptr_t)key->site * 31 + (size_t)key->rule;
    for (size_t i = 0; i < COUNT(seen_reports); i++) {
        struct seen_report *entry = &seen_reports[(start + i) % COUNT(seen_reports)];
        if (!entry->caller ||
            (entry->key.site == key->site && entry->key.rule == key->rule &&
             entry->key.failed == key->failed && strcmp(entry->key.name, key->name) == 0))
            return entry;
    }
    return NULL;
}

static bool copy_seen_caller(const struct report_key *key, char caller[SITE_TEXT_SIZE])
{
    os_lock(&lock);
    const struct seen_report *entry = find_entry(key);
    const char *seen = entry ? entry->caller : NULL;
    os_unlock(&lock);
    if (seen)
        memcpy(caller, seen, strlen(seen) + 1);
    return seen != NULL;
}

/* Describes the call site, given a key with the entry point's return address. Returns whether the
 * report is the first with its key, as every new one is once the table is full. */
static bool describe_caller(struct report_key key, char caller[SITE_TEXT_SIZE])
{
    if (copy_seen_caller(&key, caller))
        return false;
    key.site = site_of_call(key.site);
    if (copy_seen_caller(&key, caller))
        return false;
    os_describe_code(key.site, caller, SITE_TEXT_SIZE);
    os_lock(&lock);
    struct seen_report *entry = find_entry(&key);
    const bool is_first = !entry || !entry->caller;
    if (entry && is_first)
        *entry = (struct seen_report){key, strdup(caller)};
    os_unlock(&lock);
    return is_first;
}

static void add_indented(const char *line, void *text)
{
    text_add(text, "\n  %s", line);
}

static void add_prose(struct text *text, const clguard_report *report)
{
    text_add(text, "%s: %s [%s]", report->call,
             report->code == CL_SUCCESS ? "warning" : status_name(report->code), report->rule);
    text_split(report->message, "\n", add_indented, text);
    text_add(text, "\n  called from ");
    text_add_printable(text, report->caller);
}

static void print(const clguard_report *report, enum severity severity)
{
    struct text line = {};
    output_begin(&line, "report");
    if (settings.json) {
        output_member(&line, "call", report->call);
        text_add(&line, ",\"code\":%d", report->code);
        output_member(&line, "error", status_name(report->code));
        output_member(&line, "rule", report->rule);
        output_member(&line, "severity", get_severity_name(severity));
        output_member(&line, "message", report->message);
        output_member(&line, "caller", report->caller);
    } else {
        add_prose(&line, report);
    }
    output_end(&line);
}

static void tell_program(const clguard_report *report, context_notify_fn notify, void *notify_data)
{
    /* A callback that makes a bad call of its own would recurse without end. */
    static thread_local bool telling;
    if (telling)
        return;
    telling = true;
    os_lock(&lock);
    const clguard_report_callback function = listener;
    void *data = listener_data;
    os_unlock(&lock);
    if (function)
        function(report, data);
    if (notify) {
        struct text text = {};
        text_add(&text, "clguard: ");
        add_prose(&text, report);
        notify(text_string(&text), NULL, 0, notify_data);
        text_free(&text);
    }
    telling = false;
}

static void tally(const char *word)
{
    char line[64];
    snprintf(line, sizeof line, "%s\n", word);
    if (settings.tally)
        os_append_file(settings.tally, line);
}

void report_start(void)
{
    tally("start");
}

static clguard_severity get_public_severity(enum severity severity)
{
    return severity == SEVERITY_FATAL     ? CLGUARD_SEVERITY_FATAL
           : severity == SEVERITY_ERROR   ? CLGUARD_SEVERITY_ERROR
           : severity == SEVERITY_WARNING ? CLGUARD_SEVERITY_WARNING
                                          : CLGUARD_SEVERITY_TOLERATED;
}

void report_deliver(const struct call *call, const struct finding *finding, cl_int code,
                    context_notify_fn notify, void *notify_data)
{
    char caller[SITE_TEXT_SIZE];
    const bool is_first = describe_caller(
        (struct report_key){call->name, call->caller, finding->rule, code != CL_SUCCESS}, caller);
    const clguard_report report = {call->name,
                                   code,
                                   rules[finding->rule].id,
                                   text_string(&finding->message),
                                   caller,
                                   get_public_severity(finding->severity)};

    tally(report.rule);
    if (settings.log || is_first)
        print(&report, finding->severity);
    tell_program(&report, notify, notify_data);
    remember(&report);
    if (settings.abort)
        abort();
}
