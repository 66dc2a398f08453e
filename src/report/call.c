#include "report/call.h"

#include "report/settings.h"

#include <stdlib.h>
#include <string.h>

struct scratch {
    struct scratch *next;
    uint64_t bytes[];
};

static struct call_extra *extra_of(struct call *call)
{
    if (!call->extra)
        call->extra = calloc(1, sizeof *call->extra);
    return call->extra;
}

bool rule_allowed(enum rule rule)
{
    return settings.allow.has[rule];
}

bool rule_is_reported(enum rule rule, enum severity severity)
{
    return !rule_allowed(rule) && (severity != SEVERITY_TOLERATED || settings.strict);
}

static enum severity get_highest_severity(enum rule rule)
{
    const unsigned severities = rules[rule].severities;
    return (enum severity)(severities & -severities);
}

bool rule_enforced(enum rule rule)
{
    return rule_is_reported(rule, get_highest_severity(rule));
}

/* Messages quote the program's text, so only we may break their lines. */
PRINTF(2, 0) static void add_line(struct text *message, const char *format, va_list arguments)
{
    struct text line = {};
    text_add_list(&line, format, arguments);
    if (message->length)
        text_add(message, "\n");
    text_add_printable(message, text_string(&line));
    text_free(&line);
}

PRINTF(4, 0)
static void set_finding(struct finding *finding, enum rule rule, enum severity severity,
                        const char *format, va_list arguments)
{
    text_free(&finding->message);
    *finding = (struct finding){.present = true, .rule = rule, .severity = severity};
    add_line(&finding->message, format, arguments);
}

PRINTF(5, 0)
static void add_warning(struct call *call, enum rule rule, cl_int code, bool only_on_failure,
                        const char *format, va_list arguments)
{
    struct call_extra *extra = extra_of(call);
    if (!extra || extra->warning.present)
        return;
    set_finding(&extra->warning, rule, SEVERITY_WARNING, format, arguments);
    extra->warning_code = code;
    extra->warns_only_on_failure = only_on_failure;
}

void call_refuse(struct call *call, enum rule rule, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (extra_of(call))
        set_finding(&call->extra->refusal, rule, get_highest_severity(rule), format, arguments);
    va_end(arguments);
}

bool call_add_finding(struct call *call, enum rule rule, enum severity severity, cl_int code,
                      const char *format, ...)
{
    const bool rejected = severity != SEVERITY_WARNING || settings.strict;
    va_list arguments;
    va_start(arguments, format);
    if (!rejected)
        add_warning(call, rule, code, false, format, arguments);
    else if (extra_of(call))
        set_finding(&call->extra->refusal, rule, severity, format, arguments);
    va_end(arguments);
    return rejected;
}

void call_warn_on_failure(struct call *call, enum rule rule, cl_int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!rule_allowed(rule))
        add_warning(call, rule, code, true, format, arguments);
    va_end(arguments);
}

void call_explain(struct call *call, enum rule rule, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (extra_of(call) && !call->extra->warning.present)
        set_finding(&call->extra->refusal, rule, SEVERITY_WARNING, format, arguments);
    va_end(arguments);
}

void call_hint(struct call *call, const char *format, ...)
{
    struct call_extra *extra = call->extra;
    if (!extra || (!extra->refusal.present && !extra->warning.present))
        return;
    va_list arguments;
    va_start(arguments, format);
    add_line(extra->refusal.present ? &extra->refusal.message : &extra->warning.message, format,
             arguments);
    va_end(arguments);
}

void call_withdraw(struct call *call)
{
    if (call->extra)
        call->extra->refusal.present = false;
}

void *call_alloc(struct call *call, size_t count, size_t size)
{
    struct call_extra *extra = extra_of(call);
    if (!extra || (size && count > (PTRDIFF_MAX - sizeof(struct scratch)) / size))
        return NULL;
    struct scratch *block = calloc(1, sizeof *block + count * size);
    if (!block)
        return NULL;
    block->next = extra->scratch;
    extra->scratch = block;
    return block->bytes;
}

const char *call_format(struct call *call, const char *format, ...)
{
    struct text text = {};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    char *copy = call_alloc(call, text.length + 1, 1);
    if (copy)
        memcpy(copy, text_string(&text), text.length + 1);
    text_free(&text);
    return copy ? copy : "?";
}

void call_free_extra(struct call *call)
{
    struct call_extra *extra = call->extra;
    if (!extra)
        return;
    while (extra->scratch) {
        struct scratch *block = extra->scratch;
        extra->scratch = block->next;
        free(block);
    }
    text_free(&extra->refusal.message);
    text_free(&extra->warning.message);
    free(extra);
    call->extra = NULL;
}
