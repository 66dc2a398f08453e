#include "api/alias.h"

#include "isolate/includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct token {
    const char *text;
    size_t length; /* 0 at the end */
};

static bool token_equals(struct token token, const char *word)
{
    return token.length == strlen(word) && memcmp(token.text, word, token.length) == 0;
}

static bool is_name_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static const char *skip_comment(const char *text)
{
    if (text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end ? end + 2 : text + strlen(text);
    }
    while (*text && (*text != '\n' || text[-1] == '\\'))
        text++;
    return text;
}

static const char *skip_blanks(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\f\v");
        if (text[0] == '\\' && text[1 + (text[1] == '\r')] == '\n')
            text += 2 + (text[1] == '\r');
        else if (text[0] == '/' && (text[1] == '*' || text[1] == '/'))
            text = skip_comment(text);
        else
            return text;
    }
}

/* A name, a number, a literal, or any other character, the end of a line included. */
static struct token read_next_token(struct token token)
{
    const char *text = skip_blanks(token.text + token.length);
    size_t length = *text != '\0';
    if (*text == '"' || *text == '\'') {
        while (text[length] && text[length] != '\n' && text[length] != *text)
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
        length += text[length] == *text;
    }
    while (is_name_char(*text) && is_name_char(text[length]))
        length++;
    return (struct token){text, length};
}

static struct token read_first_token(const char *source)
{
    return read_next_token((struct token){source, 0});
}

static struct token skip_line(struct token token)
{
    while (token.length && !token_equals(token, "\n"))
        token = read_next_token(token);
    return token;
}

/* A typedef or a #define. */
struct definition {
    struct token name;
    struct token type; /* empty for a macro */
    bool is_unsigned;
    bool is_unconditional; /* at file scope, and outside every #if */
};

struct definition_list {
    struct definition *items;
    size_t count, capacity;
    bool is_incomplete;
};

static void append_definition(struct definition_list *list, struct definition definition)
{
    if (list->count == list->capacity) {
        const size_t capacity = list->capacity * 2 + 16;
        struct definition *items = realloc(list->items, capacity * sizeof *items);
        if (!items) {
            list->is_incomplete = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = definition;
}

static void parse_typedef(struct definition_list *list, struct token keyword, bool is_unconditional)
{
    struct definition definition = {.type = read_next_token(keyword),
                                    .is_unconditional = is_unconditional};
    definition.is_unsigned = token_equals(definition.type, "unsigned");
    if (definition.is_unsigned)
        definition.type = read_next_token(definition.type);
    definition.name = read_next_token(definition.type);
    if (is_name_char(*definition.type.text) && is_name_char(*definition.name.text) &&
        token_equals(read_next_token(definition.name), ";"))
        append_definition(list, definition);
}

static void parse_source(struct definition_list *list, const char *source)
{
    long brace_depth = 0, condition_depth = 0;
    for (struct token token = read_first_token(source); token.length;
         token = read_next_token(token)) {
        brace_depth += (*token.text == '{') - (*token.text == '}');
        if (*token.text == '#') {
            const struct token directive = read_next_token(token);
            condition_depth +=
                (strncmp(directive.text, "if", 2) == 0) - token_equals(directive, "endif");
            if (token_equals(directive, "define"))
                append_definition(list, (struct definition){.name = read_next_token(directive)});
            token = skip_line(token);
        } else if (token_equals(token, "typedef")) {
            parse_typedef(list, token, !brace_depth && !condition_depth);
        }
    }
}

static void parse_options(struct definition_list *list, const char *options)
{
    for (const char *name = options; (name = strstr(name, "-D"));) {
        name += 2;
        name += strspn(name, " \t\n\"'");
        append_definition(list, (struct definition){.name = read_first_token(name)});
    }
}

static int compare_tokens(struct token left, struct token right)
{
    if (left.length != right.length)
        return left.length < right.length ? -1 : 1;
    return left.length ? memcmp(left.text, right.text, left.length) : 0;
}

static int compare_definitions(const void *left, const void *right)
{
    return compare_tokens(((const struct definition *)left)->name,
                          ((const struct definition *)right)->name);
}

static int compare_aliases(const void *left, const void *right)
{
    return strcmp(left, right); /* `name` is the first member */
}

/* Converts the definitions of the name at `*index` in the sorted list, and steps past them. Returns
 * false unless they agree on a type that the source does not define itself. */
static bool convert_definitions(const struct definition_list *list, size_t *index,
                                struct alias *alias)
{
    const struct definition *first = &list->items[*index];
    bool is_consistent = true, is_unconditional = false;
    for (; *index < list->count && compare_definitions(first, &list->items[*index]) == 0;
         ++*index) {
        const struct definition *other = &list->items[*index];
        is_consistent &= compare_tokens(first->type, other->type) == 0 &&
                         first->is_unsigned == other->is_unsigned;
        is_unconditional |= other->is_unconditional;
    }
    if (!is_consistent || !is_unconditional || first->name.length >= sizeof alias->name ||
        first->type.length + 1 >= sizeof alias->type ||
        bsearch(&(struct definition){.name = first->type}, list->items, list->count,
                sizeof *list->items, compare_definitions))
        return false;
    snprintf(alias->name, sizeof alias->name, "%.*s", (int)first->name.length, first->name.text);
    snprintf(alias->type, sizeof alias->type, "%s%.*s", first->is_unsigned ? "u" : "",
             (int)first->type.length, first->type.text);
    return true;
}

struct alias *alias_parse_source(const char *source, const char *options, size_t *count)
{
    *count = 0;
    if (source_reads_files(source, strlen(source), NULL, 0) || options_read_files(options))
        return NULL;
    struct definition_list list = {};
    parse_source(&list, source);
    parse_options(&list, options);
    struct alias *aliases =
        list.count && !list.is_incomplete ? calloc(list.count, sizeof *aliases) : NULL;
    if (aliases) {
        qsort(list.items, list.count, sizeof *list.items, compare_definitions);
        for (size_t index = 0; index < list.count;)
            *count += convert_definitions(&list, &index, &aliases[*count]);
        qsort(aliases, *count, sizeof *aliases, compare_aliases);
    }
    free(list.items);
    return aliases;
}

const char *alias_find_type(const struct alias *aliases, size_t count, const char *name)
{
    const struct alias *alias =
        count ? bsearch(name, aliases, count, sizeof *aliases, compare_aliases) : NULL;
    return alias ? alias->type : NULL;
}
