#include "isolate/includes.h"

#include "os/compiler.h"

#include <string.h>

struct source_text {
    const char *start, *end;
    const char *const *headers;
    size_t header_count;
};

static bool starts_with(const char *at, const char *end, const char *word)
{
    return (size_t)(end - at) >= strlen(word) && memcmp(at, word, strlen(word)) == 0;
}

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_one_of(*at, " \t\v\f"))
        at++;
    return at;
}

/* Before it on the line are only blanks, a byte order mark, or perhaps a comment. */
static bool may_begin_line(const struct source_text *text, const char *at)
{
    while (at > text->start && is_one_of(at[-1], " \t\v\f"))
        at--;
    return at == text->start || is_one_of(at[-1], "\n\r\xBF") ||
           (at[-1] == '/' && (at - 1 == text->start || at[-2] == '*'));
}

static bool names_header(const struct source_text *text, const char *at)
{
    if (at == text->end || !is_one_of(*at, "\"<"))
        return false;
    for (size_t i = 0; i < text->header_count; i++) {
        const size_t length = strlen(text->headers[i]);
        if (starts_with(at + 1, text->end, text->headers[i]) && at + 1 + length < text->end &&
            is_one_of(at[1 + length], "\">"))
            return true;
    }
    return false;
}

static bool directive_reads_files(const struct source_text *text, const char *at)
{
    const char *word = skip_blanks(at, text->end);
    for (at = word; at < text->end && *at >= 'a' && *at <= 'z';)
        at++;
    if (starts_with(word, at, "include"))
        return !names_header(text, skip_blanks(at, text->end));
    if (starts_with(word, at, "import") || starts_with(word, at, "embed"))
        return true;
    /* Its name may go on after a comment, a spliced line, or the end of this string. */
    return !starts_with(word, at, "endif") && !starts_with(word, at, "else") &&
           (at == text->end || is_one_of(*at, "/\\?"));
}

static const char *find(const char *at, const char *end, const char *word)
{
    for (; (at = memchr(at, word[0], (size_t)(end - at))); at++)
        if (starts_with(at, end, word))
            return at;
    return NULL;
}

bool source_reads_files(const char *start, size_t size, const char *const *headers,
                        size_t header_count)
{
    static const char *const marks[] = {"#", "%:", "?\?="};
    const struct source_text text = {start, start + size, headers, header_count};
    for (size_t i = 0; i < COUNT(marks); i++)
        for (const char *at = start; (at = find(at, text.end, marks[i])); at++)
            if (may_begin_line(&text, at) && directive_reads_files(&text, at + strlen(marks[i])))
                return true;
    return false;
}

bool options_read_files(const char *options)
{
    static const char *const flags[] = {"-include", "--include", "-imacros", "--imacros", "@"};
    const char *end = options + strlen(options);
    for (size_t i = 0; i < COUNT(flags); i++)
        for (const char *at = options; (at = find(at, end, flags[i])); at++)
            if (at == options || is_one_of(at[-1], " \t\n\",'"))
                return true;
    return false;
}

bool text_names_device(const char *start, size_t size)
{
    static const char *const prefixes[] = {"\\\\.\\", "//./", "\\pipe\\"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (find(start, start + size, prefixes[i]))
            return true;
    return false;
}
