#include "os/posix/proc_file.h"

#include <stdlib.h>
#include <string.h>

void proc_visit_lines(const char *directory, const char *name, os_visit_fn visit, void *data)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = os_open_file(path);
    if (!file)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        visit(line, data);
    }
    free(line);
    fclose(file);
}

struct number_search {
    const char *prefix;
    int64_t value;
};

static void parse_number(const char *line, void *data)
{
    struct number_search *search = data;
    const size_t length = strlen(search->prefix);
    if (strncmp(line, search->prefix, length) != 0)
        return;
    char *end = NULL;
    const int64_t value = strtoll(line + length, &end, 10);
    if (end != line + length)
        search->value = value;
}

int64_t proc_read_number(const char *directory, const char *name, const char *prefix)
{
    struct number_search search = {prefix, -1};
    proc_visit_lines(directory, name, parse_number, &search);
    return search.value;
}
