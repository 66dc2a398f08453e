#include "report/settings.h"

#include "report/output.h"

#include <stdlib.h>
#include <string.h>

#define SETTING(type, field, variable, flag, value_name, initial, help) .field = initial,
struct settings settings = {
#include "report/settings.def"
};
#undef SETTING

#define SETTING(type, field, variable, flag, value_name, initial, help)                            \
    {SETTING_##type, offsetof(struct settings, field), variable, flag, value_name, help},
const struct setting setting_table[] = {
#include "report/settings.def"
};
#undef SETTING
const size_t setting_count = COUNT(setting_table);

static bool parse_flag(const char *value, bool *flag, struct text *problem)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    char lower[8] = "";
    for (size_t i = 0; value[i] && i < sizeof lower - 1; i++)
        lower[i] = (char)(value[i] >= 'A' && value[i] <= 'Z' ? value[i] - 'A' + 'a' : value[i]);
    for (size_t i = 0; i < COUNT(words); i++) {
        if (strcmp(lower, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    text_add(problem, "`%s` is neither 1 nor 0", value);
    return false;
}

static bool parse_number(const char *value, unsigned *number, struct text *problem)
{
    const size_t digits = strspn(value, "0123456789");
    if (digits == 0 || digits > 9 || value[digits]) {
        text_add(problem, "`%s` is not a whole number of at most 9 digits", value);
        return false;
    }
    *number = (unsigned)strtoul(value, NULL, 10);
    return true;
}

struct rule_parser {
    struct rule_set *set;
    struct text *problem;
    bool failed;
};

static void parse_rule(const char *id, void *data)
{
    struct rule_parser *parser = data;
    const enum rule rule = rule_find(id);
    if (rule != RULE_COUNT && rules[rule].severities != SEVERITY_FATAL) {
        parser->set->has[rule] = true;
        return;
    }
    text_add(parser->problem, "%s`%s` %s", parser->failed ? "; " : "", id,
             rule == RULE_COUNT ? "is not a rule"
                                : "cannot be allowed, because such a call cannot be forwarded");
    parser->failed = true;
}

static bool keep_text(char *copy, char **field, struct text *problem)
{
    if (!copy) {
        text_add(problem, "out of memory");
        return false;
    }
    free(*field);
    *field = copy;
    return true;
}

bool setting_parse(const struct setting *setting, const char *value, struct settings *into,
                   struct text *problem)
{
    void *field = (char *)into + setting->offset;
    switch (setting->type) {
    case SETTING_FLAG:
        return parse_flag(value, field, problem);
    case SETTING_NUMBER:
        return parse_number(value, field, problem);
    case SETTING_RULES: {
        struct rule_parser parser = {field, problem, false};
        text_split(value, ", ", parse_rule, &parser);
        return !parser.failed;
    }
    case SETTING_OUTPUT: /* the program may change its directory later */
        return keep_text(os_absolute_path(value), field, problem);
    default:
        return keep_text(strdup(value), field, problem);
    }
}

static void check_variable(const char *entry, void *data)
{
    static const char prefix[] = "CLGUARD_";
    (void)data;
    if (strncmp(entry, prefix, sizeof prefix - 1) != 0)
        return;
    const size_t length = strcspn(entry, "=");
    for (size_t i = 0; i < setting_count; i++)
        if (strncmp(entry, setting_table[i].variable, length) == 0 &&
            !setting_table[i].variable[length])
            return;
    notice("%.*s is not a setting: `clguard run --help` lists them", (int)length, entry);
}

static void read_environment(void)
{
    /* Notices wait until every setting that says where they go is known. */
    struct text problems[COUNT(setting_table)] = {};
    for (size_t i = 0; i < setting_count; i++) {
        const struct setting *setting = &setting_table[i];
        const bool powerful = setting->type == SETTING_OUTPUT || setting->type == SETTING_CODE;
        const char *value =
            powerful ? os_getenv_trusted(setting->variable) : os_getenv(setting->variable);
        if (value)
            setting_parse(setting, value, &settings, &problems[i]);
    }
    for (size_t i = 0; i < setting_count; i++) {
        if (problems[i].length)
            notice("%s: %s", setting_table[i].variable, problems[i].data);
        text_free(&problems[i]);
    }
    os_list_environment(check_variable, NULL);
}

void settings_load(void)
{
    static struct os_mutex lock;
    static bool loaded;
    os_lock(&lock);
    if (!loaded)
        read_environment();
    loaded = true;
    os_unlock(&lock);
}
