/* The command line, help, rules, colour, and the documents that repeat the table of settings. */
#include "cli/shared.h"

#include <fcntl.h>
#include <unistd.h>

static const struct {
    const char *variable, *flag, *value, *help;
} settings[] = {
#define SETTING(type, field, variable, flag, value, initial, help) {variable, flag, value, help},
#include "report/settings.def"
#undef SETTING
};

static const char *const rule_ids[] = {
#define RULE(name, id, ...) id,
#include "report/rules.def"
#undef RULE
};

static void every_command_has_help(void **)
{
    const char *overview = output_of("\"$clguard\" --help");
    const char *manual = read_file(DOCS "/clguard.1");
    for (const char *const *name = WORDS("run", "doctor", "rules", "install", "uninstall"); *name;
         name++) {
        assert_contains(overview, text_of("\n  %s ", *name));
        assert_contains(manual, text_of("\\fBclguard %s\\fR", *name));
        const char *help = output_of("\"$clguard\" %s --help", *name);
        assert_contains(help, text_of("Usage: clguard %s", *name));
        assert_string_equal(help, output_of("\"$clguard\" help %s", *name));
    }
    assert_string_equal(output_of("\"$clguard\" --version"), "clguard " CLGUARD_VERSION "\n");
}

static void a_mistake_is_named_and_nothing_runs(void **)
{
    static const char *const cases[][2] = {
        {"", "no command"},
        {"rnu echo", "`rnu` is not a command"},
        {"--verbose", "--verbose is not an option"},
        {"run", "no program"},
        {"run --quite echo", "--quite is not an option"},
        {"run -q echo", "-q is not an option"},
        {"run --log -- echo", "--log needs a value"},
        {"run --log= echo", "--log needs a value"},
        {"run --summary=1 echo", "--summary takes no value"},
        {"run --strict=maybe echo", "`maybe`"},
        {"run --allow arg-sise echo", "`arg-sise` is not a rule"},
        {"run --allow handle-null echo", "cannot be allowed"},
        {"run --build-timeout 1m echo", "`1m`"},
        {"run --error-exitcode 0 echo", "from 1 to 255"},
        {"run --error-exitcode=256 echo", "from 1 to 255"},
        {"run --error-exitcode echo", "`echo`"},
        {"install --root .", "choose --icd or --layer"},
        {"uninstall --root . --icd", "--icd is not an option"},
        {"doctor now", "`now`"},
        {"rules arg", "arg-size"},
        {"rules \"$(printf 'a\\033b')\"", "`a\\x1bb`"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct child child = shell("\"$clguard\" %s", cases[i][0]);
        assert_status(child, 2);
        assert_contains(child.err, cases[i][1]);
        assert_string_equal(child.out, "");
    }
}

static void lost_output_is_a_failure(void **)
{
    assert_status(shell("\"$clguard\" rules >/dev/full"), 1);
}

static void rules_are_listed_and_explained(void **)
{
    const char *list = text_of("\n%s", output_of("\"$clguard\" rules"));
    for (size_t i = 0; i < COUNT(rule_ids); i++)
        assert_contains(list, text_of("\n%s ", rule_ids[i]));
    assert_contains(output_of("\"$clguard\" rules arg-size"), "Fix: ");
    assert_contains(output_of("\"$clguard\" rules arg-size"), "CLGUARD_ALLOW=arg-size");
    assert_contains(output_of("\"$clguard\" rules handle-null"), "Severity fatal");
    assert_contains(output_of("\"$clguard\" rules work-group-zero"), "CLGUARD_STRICT=1");
}

static bool is_coloured_on_a_terminal(const char *variables)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    output_of("%s \"$clguard\" rules arg-size >%s", variables, ptsname(terminal));
    char first = 0;
    assert_int_equal(read(terminal, &first, 1), 1);
    close(terminal);
    return first == '\033';
}

static void colour_is_for_terminals_that_want_it(void **)
{
    assert_lacks(output_of("TERM=xterm \"$clguard\" rules"), "\033");
    if (access("/dev/pts/ptmx", F_OK) != 0)
        skip();
    assert_true(is_coloured_on_a_terminal("TERM=xterm"));
    assert_true(is_coloured_on_a_terminal("TERM=xterm NO_COLOR="));
    assert_false(is_coloured_on_a_terminal("TERM=xterm NO_COLOR=1"));
    assert_false(is_coloured_on_a_terminal("TERM=dumb"));
}

static void each_setting_has_a_flag(void **)
{
    need_unsanitized_guard();
    const char *help = output_of("\"$clguard\" run --help");
    for (size_t i = 0; i < COUNT(settings); i++) {
        assert_contains(help, settings[i].variable);
        const char *value = strcmp(settings[i].value, "IDS") == 0 ? "arg-size" : "1";
        assert_contains(output_of("\"$clguard\" run --%s %s printenv %s", settings[i].flag,
                                  *settings[i].value ? value : "", settings[i].variable),
                        text_of("%s\n", value));
    }
}

static void the_documents_match_the_settings(void **)
{
    const char *page = read_file(DOCS "/settings.md"), *manual = read_file(DOCS "/clguard.1");
    for (size_t i = 0; i < COUNT(settings); i++) {
        assert_contains(page, text_of("| `%s` | `--%s%s%s` | %s", settings[i].variable,
                                      settings[i].flag, *settings[i].value ? " " : "",
                                      settings[i].value, settings[i].help));
        assert_contains(manual,
                        text_of(", \\fB%s\\fR\n%s\n", settings[i].variable, settings[i].help));
    }
    assert_int_equal(count_text(page, "\n| `CLGUARD_"), COUNT(settings));
    assert_int_equal(count_text(manual, ", \\fBCLGUARD_"), COUNT(settings));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(every_command_has_help),
        FOLDER_TEST(a_mistake_is_named_and_nothing_runs),
        FOLDER_TEST(lost_output_is_a_failure),
        FOLDER_TEST(rules_are_listed_and_explained),
        FOLDER_TEST(colour_is_for_terminals_that_want_it),
        FOLDER_TEST(each_setting_has_a_flag),
        FOLDER_TEST(the_documents_match_the_settings),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
