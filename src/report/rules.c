#include "report/rules.h"

#include <string.h>

#define RULE(name, id, severity, mistake, fix) {id, SEVERITY_##severity, mistake, fix},
const struct rule_text rules[RULE_COUNT] = {
#include "report/rules.def"
};
#undef RULE

const char *get_severity_name(enum severity severity)
{
    return severity == SEVERITY_FATAL     ? "fatal"
           : severity == SEVERITY_ERROR   ? "error"
           : severity == SEVERITY_WARNING ? "warning"
                                          : "tolerated";
}

enum rule rule_find(const char *id)
{
    enum rule rule = 0;
    while (rule < RULE_COUNT && strcmp(rules[rule].id, id) != 0)
        rule++;
    return rule;
}
