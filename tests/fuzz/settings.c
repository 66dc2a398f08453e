/* The values of settings, and the quoting with which foreign text is shown. */
#include "report/settings.h"
#include "fuzz/fuzz.h"

const char *const fuzz_words[] = {
    "1", "off", "TRUE",     "99999", "arg-size", "handle-null",  ",",
    " ", "\"",  "\xC3\xA9", "\\",    "%s",       "\xF4\x8F\xBF", NULL};

static void check_shown(const char *value)
{
    struct text shown = {}, json = {};
    text_add_printable(&shown, value);
    text_add_json(&json, value);
    for (const char *c = text_string(&shown); *c; c++)
        assert_true((unsigned char)*c >= ' ' && *c != 0x7F);
    assert_true(shown.length >= strlen(value));

    const char *c = json.data + 1;
    for (; *c != '"'; c += *c == '\\' ? 2 : 1)
        assert_true((unsigned char)*c >= ' ' && (*c != '\\' || strchr("\"\\nu", c[1])));
    assert_ptr_equal(c, json.data + json.length - 1);
    text_free(&shown);
    text_free(&json);
}

void fuzz(const uint8_t *bytes, size_t size)
{
    static struct settings parsed;
    const char *value = (const char *)bytes;
    (void)size;
    for (size_t i = 0; i < setting_count; i++) {
        struct text problem = {};
        const bool understood = setting_parse(&setting_table[i], value, &parsed, &problem);
        assert_true(understood == (problem.length == 0));
        if (understood && setting_table[i].offset == offsetof(struct settings, build_timeout))
            assert_true(parsed.build_timeout == strtoull(value, NULL, 10));
        text_free(&problem);
    }
    for (size_t rule = 0; rule < RULE_COUNT; rule++)
        assert_true(!parsed.allow.has[rule] ||
                    (rules[rule].severities != SEVERITY_FATAL && strstr(value, rules[rule].id)));
    parsed.allow = (struct rule_set){{false}};
    check_shown(value);
}
