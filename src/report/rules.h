#ifndef CLGUARD_REPORT_RULES_H
#define CLGUARD_REPORT_RULES_H

/* What happens to a call that meets a condition. Each is a bit, because one rule can have
 * conditions of several severities; a lower bit is more severe. */
enum severity {
    SEVERITY_FATAL = 1,     /* cannot be forwarded */
    SEVERITY_ERROR = 2,     /* could crash, hang or corrupt: rejected unless the rule is allowed */
    SEVERITY_WARNING = 4,   /* safe to forward: reported, and rejected only in strict mode */
    SEVERITY_TOLERATED = 8, /* made safe and forwarded in silence, except in strict mode */

    SEVERITY_FATAL_OR_WARNING = SEVERITY_FATAL | SEVERITY_WARNING,
    SEVERITY_ERROR_OR_WARNING = SEVERITY_ERROR | SEVERITY_WARNING,
};

enum rule {
#define RULE(name, ...) RULE_##name,
#include "report/rules.def"
#undef RULE
    RULE_COUNT
};

/* Each rule's severities, as constants for static assertions. */
enum {
#define RULE(name, id, severities, ...) SEVERITIES_OF_##name = SEVERITY_##severities,
#include "report/rules.def"
#undef RULE
};

struct rule_text {
    const char *id;
    unsigned severities; /* those of its conditions */
    const char *mistake;
    const char *fix;
};
extern const struct rule_text rules[RULE_COUNT];

/* "fatal", "error", "warning" or "tolerated". */
const char *get_severity_name(enum severity severity);

/* RULE_COUNT if there is no such rule. */
enum rule rule_find(const char *id);

#endif
