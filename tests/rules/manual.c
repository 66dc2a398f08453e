/* Keeps the table in docs/rules.md equal to the rule list.
 * usage: rules_manual FILE [--write] */
#include "report/rules.h"
#include "support/support.h"

static const char first_line[] = "<!-- Generated from src/report/rules.def. -->\n";
static const char last_line[] = "<!-- End of the generated part. -->\n";

static const char *format_severities(unsigned severities)
{
    const char *text = "";
    for (unsigned severity = SEVERITY_FATAL; severity <= SEVERITY_TOLERATED; severity <<= 1)
        if (severities & severity)
            text = text_of("%s%s%s", text, *text ? " or " : "", get_severity_name(severity));
    return text;
}

static const char *table(void)
{
    const char *text = "| ID | Severity | The mistake | What to do |\n|---|---|---|---|\n";
    for (const struct rule_text *rule = rules; rule < rules + RULE_COUNT; rule++)
        text = text_of("%s| `%s` | %s | %s | %s |\n", text, rule->id,
                       format_severities(rule->severities), rule->mistake, rule->fix);
    return text;
}

int main(int argc, char **argv)
{
    const char *page = argc > 1 ? read_file(argv[1]) : NULL;
    const char *first = page ? strstr(page, first_line) : NULL;
    const char *last = first ? strstr(first, last_line) : NULL;
    if (!last) {
        fprintf(stderr, "rules_manual needs a file with these lines:\n%s%s", first_line, last_line);
        return EXIT_FAILURE;
    }
    const char *fresh =
        text_of("%.*s%s\n%s\n%s", (int)(first - page), page, first_line, table(), last);
    if (argc > 2 && strcmp(argv[2], "--write") == 0) {
        write_file(argv[1], fresh);
    } else if (strcmp(page, fresh) != 0) {
        fprintf(stderr, "%s is out of date: build the target update_rules_manual\n", argv[1]);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
