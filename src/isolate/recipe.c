#include "isolate/recipe.h"

#include "isolate/digest.h"
#include "isolate/includes.h"
#include "report/settings.h"

#include <stdlib.h>
#include <string.h>

/* Libraries linked into libraries: this bounds the recursion over them. */
enum { DEPTH_LIMIT = 64 };

struct recipe *recipe_new(enum request_kind kind, uint64_t devices)
{
    static _Atomic uint64_t last_id;
    struct recipe *recipe = settings.rehearse ? calloc(1, sizeof *recipe) : NULL;
    if (!recipe)
        return NULL;
    recipe->request = request_begin(kind, ++last_id, devices);
    recipe->key = digest_number(kind, devices);
    recipe->references = 1;
    return recipe;
}

void recipe_add(struct recipe *recipe, enum item_role role, uint64_t tag, const void *bytes,
                size_t size)
{
    if (!recipe)
        return;
    request_add(&recipe->request, role, tag, bytes, size);
    if (recipe->request.head)
        recipe->key = digest_bytes(digest_number(recipe->key + role, tag), bytes, size);
}

void recipe_add_options(struct recipe *recipe, const char *options)
{
    if (!recipe || !options)
        return;
    recipe_add(recipe, ITEM_OPTIONS, 0, options, strlen(options));
    recipe->reads_files |= options_read_files(options);
}

void recipe_add_input(struct recipe *recipe, struct recipe *input, const char *name)
{
    if (!recipe)
        return;
    struct recipe **inputs =
        input && input->request.head && input->depth < DEPTH_LIMIT
            ? realloc(recipe->inputs, (recipe->input_count + 1) * sizeof(struct recipe *))
            : NULL;
    if (!inputs) {
        free(recipe->request.head);
        recipe->request.head = NULL;
        return;
    }
    inputs[recipe->input_count++] = recipe_retain(input);
    recipe->inputs = inputs;
    request_add(&recipe->request, ITEM_INPUT, input->request.head->id, name,
                name ? strlen(name) : 0);
    recipe->key = digest_text(digest_number(recipe->key, input->key), name);
    recipe->reads_files |= input->reads_files;
    if (recipe->depth <= input->depth)
        recipe->depth = input->depth + 1;
}

static bool names_device(const struct request *request, enum item_role role)
{
    for (const struct item *item = NULL;
         request->head && (item = request_next(request->head, request->size, role, item));)
        if (text_names_device(item_bytes(item), (size_t)item->size))
            return true;
    return false;
}

/* Only one reader gets what a pipe holds, so a build that may include one is not rehearsed. */
static void check_device_paths(struct recipe *recipe)
{
    bool reads_device = names_device(&recipe->request, ITEM_OPTIONS);
    for (size_t i = 0; i < recipe->input_count; i++)
        reads_device |= names_device(&recipe->inputs[i]->request, ITEM_CODE);
    if (reads_device) {
        free(recipe->request.head);
        recipe->request.head = NULL;
    }
}

void recipe_check_sources(struct recipe *recipe, const char *const *headers, size_t header_count)
{
    for (size_t i = 0; recipe && i < recipe->input_count; i++) {
        const struct request *input = &recipe->inputs[i]->request;
        const struct item *string = NULL;
        while (input->head->kind == REQUEST_SOURCE && !recipe->reads_files &&
               (string = request_next(input->head, input->size, ITEM_CODE, string)))
            recipe->reads_files =
                source_reads_files(item_bytes(string), (size_t)string->size, headers, header_count);
    }
    if (recipe && recipe->reads_files)
        check_device_paths(recipe);
}

struct recipe *recipe_retain(struct recipe *recipe)
{
    if (recipe)
        recipe->references++;
    return recipe;
}

void recipe_release(struct recipe *recipe)
{
    if (!recipe || --recipe->references)
        return;
    for (size_t i = 0; i < recipe->input_count; i++)
        recipe_release(recipe->inputs[i]);
    free(recipe->inputs);
    free(recipe->request.head);
    free(recipe);
}
