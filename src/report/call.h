/* One API call in progress, and how a check refuses it. The entry point owns the record: when the
 * guard returns, it delivers the refusal and frees whatever the call still holds. So a guard may
 * return at any point. */
#ifndef CLGUARD_REPORT_CALL_H
#define CLGUARD_REPORT_CALL_H

#include "report/rules.h"
#include "report/text.h"
#include "spec/opencl.h"

struct call {
    const char *name;
    const void *caller;
    cl_context context;       /* of the first handle; later handles must share it */
    struct object *fresh;     /* the object being made: destroyed if the call fails */
    struct call_extra *extra; /* NULL on the fast path */
    bool is_deferred;         /* its command may wait for a user event */
    bool is_asynchronous;     /* a command that does not block */
    struct protected_ranges *protected_ranges; /* NULL unless its command is being recorded */
};

/* A condition that a call has met. */
struct finding {
    bool present;
    enum rule rule;
    enum severity severity;
    struct text message;
};

struct call_extra {
    struct scratch *scratch;
    struct finding refusal; /* why the call fails; ignored if it succeeds */
    struct finding warning; /* the first violation that did not stop the call */
    cl_int warning_code;    /* the specification's code for it */
    bool warns_only_on_failure;
};

/* Returns from the calling function unless the expression gives CL_SUCCESS. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        const cl_int tried = (expression);                                                         \
        if (UNLIKELY(tried != CL_SUCCESS))                                                         \
            return tried;                                                                          \
    } while (0)

#define ASSERT_SEVERITY(rule, severities)                                                          \
    static_assert((SEVERITIES_OF_##rule & (severities)) == (severities),                           \
                  "rules.def does not list this severity for " #rule)

#define CHECK_AT(level, condition, rule, code, ...)                                                \
    if (UNLIKELY(!(condition))) {                                                                  \
        const enum severity met_severity = (level);                                                \
        if (rule_is_reported(RULE_##rule, met_severity) &&                                         \
            call_add_finding(call, RULE_##rule, met_severity, code, __VA_ARGS__))                  \
            return (code);                                                                         \
    }

/* Each of the CHECK macros returns `code` from the calling function if the condition is false and
 * the settings reject that. The code after one must be safe even if the condition is false. They
 * need `call` in scope. */

#define CHECK_WITH(severity, condition, rule, code, ...)                                           \
    do {                                                                                           \
        ASSERT_SEVERITY(rule, severity);                                                           \
        CHECK_AT(severity, condition, rule, code, __VA_ARGS__)                                     \
    } while (0)
#define CHECK(...) CHECK_WITH(SEVERITY_ERROR, __VA_ARGS__)
#define CHECK_WARNING(...) CHECK_WITH(SEVERITY_WARNING, __VA_ARGS__)
#define CHECK_TOLERATED(...) CHECK_WITH(SEVERITY_TOLERATED, __VA_ARGS__)

/* An error if `unsafe`, and otherwise a warning. `unsafe` is evaluated only for a violation. */
#define CHECK_ERROR_IF(unsafe, condition, rule, code, ...)                                         \
    do {                                                                                           \
        ASSERT_SEVERITY(rule, SEVERITY_ERROR_OR_WARNING);                                          \
        CHECK_AT((unsafe) ? SEVERITY_ERROR : SEVERITY_WARNING, condition, rule, code, __VA_ARGS__) \
    } while (0)

/* A fatal condition: the code after it may rely on it. */
#define REQUIRE(condition, rule, code, ...)                                                        \
    do {                                                                                           \
        ASSERT_SEVERITY(rule, SEVERITY_FATAL);                                                     \
        if (UNLIKELY(!(condition)))                                                                \
            return REFUSE(rule, code, __VA_ARGS__);                                                \
    } while (0)

/* Records a refusal whatever the settings say, and gives the code. */
#define REFUSE(rule, code, ...) (call_refuse(call, RULE_##rule, __VA_ARGS__), (code))

/* Names the mistake behind a code that the driver has returned, where only the driver could
 * decide. The call was forwarded, so the report is a warning. */
#define EXPLAIN(condition, rule, ...)                                                              \
    do {                                                                                           \
        ASSERT_SEVERITY(rule, SEVERITY_WARNING);                                                   \
        if (UNLIKELY(condition) && !rule_allowed(RULE_##rule))                                     \
            call_explain(call, RULE_##rule, __VA_ARGS__);                                          \
    } while (0)

COLD bool rule_allowed(enum rule rule);
/* Whether the settings give a report for a condition of this rule and severity. */
COLD bool rule_is_reported(enum rule rule, enum severity severity);
/* The same for the rule's most severe conditions. */
COLD bool rule_enforced(enum rule rule);

/* Records a refusal, with the rule's highest severity. */
COLD PRINTF(3, 4) void call_refuse(struct call *call, enum rule rule, const char *format, ...);
/* Records a condition that rule_is_reported. Returns whether the call is to be rejected. */
COLD PRINTF(5, 6) bool call_add_finding(struct call *call, enum rule rule, enum severity severity,
                                        cl_int code, const char *format, ...);
/* Records a warning that is dropped if the call succeeds, in strict mode too: a driver that
 * accepts the value has given it a meaning. */
COLD PRINTF(4, 5) void call_warn_on_failure(struct call *call, enum rule rule, cl_int code,
                                            const char *format, ...);
/* See EXPLAIN. Does nothing if the call has a warning, which names the mistake already. */
COLD PRINTF(3, 4) void call_explain(struct call *call, enum rule rule, const char *format, ...);

/* Adds a line to the refusal or, if there is none, to the warning. */
COLD PRINTF(2, 3) void call_hint(struct call *call, const char *format, ...);

/* Forgets the refusal, if there is one. */
void call_withdraw(struct call *call);

/* Zeroed memory that lasts until the call returns; NULL if there is none. */
void *call_alloc(struct call *call, size_t count, size_t size);

/* Formatted text that lasts until the call returns. For messages: never NULL. */
COLD PRINTF(2, 3) const char *call_format(struct call *call, const char *format, ...);

void call_free_extra(struct call *call);

#endif
