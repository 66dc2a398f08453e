#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

static const char *describe_severity(const struct rule_text *rule, enum severity severity)
{
    switch (severity) {
    case SEVERITY_FATAL:
        return "Where the call cannot be forwarded, it is rejected. No setting changes that.";
    case SEVERITY_ERROR:
        return formatted("Where the call could crash, hang or corrupt, it is rejected. "
                         "CLGUARD_ALLOW=%s lets the driver have it.",
                         rule->id);
    case SEVERITY_WARNING:
        return formatted("Where the call is safe, it is forwarded and reported. CLGUARD_STRICT=1 "
                         "rejects it, and CLGUARD_ALLOW=%s silences the report.",
                         rule->id);
    default:
        return "The call is forwarded in silence, and rejected only with CLGUARD_STRICT=1.";
    }
}

static void explain(const struct rule_text *rule)
{
    puts(coloured(stdout, BOLD, rule->id));
    print_paragraph(2, rule->mistake);
    putchar('\n');
    print_paragraph(2, formatted("Fix: %s", rule->fix));
    for (unsigned severity = SEVERITY_FATAL; severity <= SEVERITY_TOLERATED; severity <<= 1) {
        if (!(rule->severities & severity))
            continue;
        putchar('\n');
        print_paragraph(2, formatted("Severity %s. %s", get_severity_name(severity),
                                     describe_severity(rule, severity)));
    }
}

static void suggest(const char *id)
{
    const char *similar = "";
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (*id && strstr(rules[i].id, id))
            similar = formatted("%s%s %s", similar, *similar ? "," : "\nsimilar:", rules[i].id);
    complain("`%s` is not a rule; `clguard rules` lists them%s", printable(id), similar);
}

int command_rules(struct arguments *arguments)
{
    if (next_option(arguments))
        unknown_option(arguments);
    if (!*arguments->words) {
        for (size_t i = 0; i < RULE_COUNT; i++)
            printf("%s %s\n", coloured(stdout, BOLD, formatted("%-27s", rules[i].id)),
                   rules[i].mistake);
        return EXIT_SUCCESS;
    }
    const char *id = *arguments->words++;
    expect_no_more(arguments);
    const enum rule rule = rule_find(id);
    if (rule == RULE_COUNT) {
        suggest(id);
        return EXIT_USAGE;
    }
    explain(&rules[rule]);
    return EXIT_SUCCESS;
}
