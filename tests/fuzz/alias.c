/* The search through a program's source and options for typedefs. */
#include "api/alias.h"
#include "fuzz/fuzz.h"

const char *const fuzz_words[] = {
    "typedef ", "unsigned ", "int ", "t",  ";",  "#",  "define ", "if ", "endif",          "{",
    "}",        "/*",        "*/",   "//", "\n", "\\", "\"",      "-D",  "typedef int t;", NULL};

void fuzz(const uint8_t *bytes, size_t size)
{
    const char *source = (const char *)bytes;
    size_t count = 0;
    struct alias *aliases = alias_parse_source(source, source + size / 2, &count);
    for (size_t i = 0; i < count; i++) {
        assert_contains(source, aliases[i].name);
        assert_ptr_equal(alias_find_type(aliases, count, aliases[i].name), aliases[i].type);
    }
    assert_null(alias_find_type(aliases, count, ";"));
    free(aliases);
}
