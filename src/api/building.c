#include "api/building.h"

#include "api/program.h"

#include <stdlib.h>
#include <string.h>

struct constant {
    struct constant *next;
    cl_uint id;
    size_t size;
    char value[];
};

/* The log of a device's last build in the helper. */
struct helper_log {
    struct helper_log *next;
    uint64_t device; /* as a mask */
    char text[];
};

/* Under the program's lock, apart from `origin`. */
struct building {
    struct recipe *origin;
    struct recipe *latest; /* the last build; NULL before the first */
    struct constant *constants;
    _Atomic uint64_t died; /* the devices */
    struct text log;
    struct text options;
    struct helper_log *helper_logs;
};

static uint64_t list_mask(const struct device_list *list)
{
    return devices_mask(list->count, list->items);
}

uint64_t devices_mask(cl_uint count, const cl_device_id *devices)
{
    uint64_t mask = 0;
    for (cl_uint i = 0; i < count; i++) {
        cl_device_id root = devices[i];
        while (root->parent)
            root = root->parent;
        mask |= stage_device(stage_of(DRIVER(root)), REAL(root));
    }
    return mask;
}

void hint_last_words(struct call *call, const struct rehearsal *rehearsal)
{
    if (rehearsal->output.length)
        call_hint(call, "its last output: %s", rehearsal_last_words(rehearsal));
}

static void remove_helper_logs(struct building *building, uint64_t devices)
{
    for (struct helper_log **link = &building->helper_logs; *link;) {
        struct helper_log *log = *link;
        if (log->device & devices) {
            *link = log->next;
            free(log);
        } else {
            link = &log->next;
        }
    }
}

static void replace_helper_logs(struct building *building, uint64_t devices,
                                const struct request *logs)
{
    remove_helper_logs(building, devices);
    for (const struct item *item = NULL;
         logs->head && (item = request_next(logs->head, logs->size, ITEM_LOG, item));) {
        const uint64_t device = item->tag < ROSTER_LIMIT ? (uint64_t)1 << item->tag : 0;
        struct helper_log *log =
            device & devices ? malloc(sizeof *log + (size_t)item->size + 1) : NULL;
        if (!log)
            continue;
        *log = (struct helper_log){.next = building->helper_logs, .device = device};
        memcpy(log->text, item_bytes(item), (size_t)item->size + 1);
        building->helper_logs = log;
    }
}

static void free_building(struct building *building)
{
    remove_helper_logs(building, UINT64_MAX);
    while (building->constants) {
        struct constant *constant = building->constants;
        building->constants = constant->next;
        free(constant);
    }
    recipe_release(building->origin);
    recipe_release(building->latest);
    text_free(&building->log);
    text_free(&building->options);
    free(building);
}

void building_begin(cl_program program, struct recipe *origin)
{
    struct building *building = origin ? calloc(1, sizeof *building) : NULL;
    if (!building) {
        recipe_release(origin);
        return;
    }
    building->origin = origin;
    program->details->building = building;
    program->details->free_building = free_building;
}

void building_add_constant(cl_program program, cl_uint id, const void *value, size_t size)
{
    struct building *building = program->details->building;
    struct constant *constant = building ? malloc(sizeof *constant + size) : NULL;
    if (!constant)
        return;
    constant->id = id;
    constant->size = size;
    memcpy(constant->value, value, size);
    os_lock(&program->details->lock);
    struct constant **link = &building->constants;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    constant->next = *link ? (*link)->next : NULL;
    free(*link);
    *link = constant;
    os_unlock(&program->details->lock);
}

void building_add_header(struct recipe *step, cl_program header, const char *name)
{
    const struct building *building = header->details->building;
    recipe_add_input(step, building ? building->origin : NULL, name);
}

struct recipe *building_translation(cl_program program, enum request_kind kind, uint64_t devices,
                                    const char *options)
{
    const struct building *building = program->details->building;
    if (!building)
        return NULL;
    struct recipe *step = recipe_new(kind, devices);
    recipe_add_input(step, building->origin, NULL);
    recipe_add_options(step, options);
    os_lock(&program->details->lock);
    for (const struct constant *constant = building->constants; constant; constant = constant->next)
        recipe_add(step, ITEM_CONSTANT, constant->id, constant->value, constant->size);
    os_unlock(&program->details->lock);
    return step;
}

/* To be released. */
static struct recipe *present_recipe(cl_program program)
{
    const struct building *building = program->details->building;
    if (!building)
        return NULL;
    os_lock(&program->details->lock);
    struct recipe *recipe = recipe_retain(building->latest ? building->latest : building->origin);
    os_unlock(&program->details->lock);
    return recipe;
}

void building_add_object(struct recipe *link, cl_program object)
{
    struct recipe *recipe = present_recipe(object);
    recipe_add_input(link, recipe, NULL);
    recipe_release(recipe);
}

static uint64_t context_mask(cl_program program)
{
    return list_mask(&program->object.context->details->devices);
}

static bool survives(struct rehearsal *rehearsal, cl_program program, struct recipe *step,
                     bool has_callback)
{
    return rehearse_program(rehearsal, stage_of(DRIVER(program)), context_mask(program), step,
                            has_callback);
}

bool building_try_source(struct rehearsal *rehearsal, cl_program program, const char *source,
                         const char *options)
{
    struct recipe *origin = recipe_new(REQUEST_SOURCE, 0);
    recipe_add(origin, ITEM_CODE, 0, source, strlen(source));
    struct recipe *step =
        recipe_new(REQUEST_BUILD, devices_mask(1, program->details->devices.items));
    recipe_add_input(step, origin, NULL);
    recipe_add_options(step, options);
    const bool has_survived = survives(rehearsal, program, step, false);
    recipe_release(step);
    recipe_release(origin);
    return has_survived;
}

cl_int building_load(struct call *call, struct rehearsal *rehearsal, cl_program program,
                     cl_int failure)
{
    const struct building *building = program->details->building;
    if (!building || survives(rehearsal, program, building->origin, false))
        return CL_SUCCESS;
    call_refuse(call, RULE_COMPILER_DIED, "%s %s when a helper process tried to load this code",
                DRIVER(program)->name, text_string(&rehearsal->cause));
    hint_last_words(call, rehearsal);
    return failure;
}

static void note_death(struct building *building, const struct driver *driver,
                       const struct rehearsal *rehearsal, const char *options)
{
    text_free(&building->log);
    text_free(&building->options);
    text_add(&building->options, "%s", options ? options : "");
    text_add(&building->log,
             "error: the compiler of %s %s when clguard tried this build in a helper process.\n",
             driver->name, text_string(&rehearsal->cause));
    if (rehearsal->output.length)
        text_add(&building->log, "Its last output:\n%s\n", text_string(&rehearsal->output));
}

cl_int building_build(struct call *call, struct rehearsal *rehearsal, cl_program program,
                      struct recipe *step, const char *options, bool has_callback, cl_int failure)
{
    struct building *building = program->details->building;
    if (!building) {
        recipe_release(step);
        return CL_SUCCESS;
    }
    const bool lives = survives(rehearsal, program, step, has_callback);
    const uint64_t named = step && step->request.head ? step->request.head->devices : 0;
    const uint64_t devices = named ? named : list_mask(&program->details->devices);

    os_lock(&program->details->lock);
    struct recipe *earlier = building->latest;
    building->latest = step;
    building->died = lives ? building->died & ~devices : building->died | devices;
    replace_helper_logs(building, devices, &rehearsal->logs);
    if (!lives)
        note_death(building, DRIVER(program), rehearsal, options);
    os_unlock(&program->details->lock);
    recipe_release(earlier);
    if (lives)
        return CL_SUCCESS;
    call_refuse(call, RULE_COMPILER_DIED,
                "the compiler of %s %s when a helper process tried this build",
                DRIVER(program)->name, text_string(&rehearsal->cause));
    if (rehearsal->output.length)
        call_hint(call, "the build log has its last output");
    return failure;
}

enum verdict_state building_rehearse_queries(struct rehearsal *rehearsal, cl_program program,
                                             const char *kernel_name)
{
    struct recipe *recipe = present_recipe(program);
    const enum verdict_state state =
        recipe ? rehearse_queries(rehearsal, stage_of(DRIVER(program)), context_mask(program),
                                  recipe, kernel_name)
               : VERDICT_NONE;
    recipe_release(recipe);
    return state;
}

/* Whether `log` is what remains of `full_log` when the driver finds the build in its cache. */
static bool is_abridged(char *log, const char *full_log)
{
    static const char blanks[] = " \t\r\n";
    log += strspn(log, blanks);
    size_t length = strlen(log);
    while (length && strchr(blanks, log[length - 1]))
        log[--length] = '\0';
    return strstr(full_log, log) != NULL;
}

const char *building_get_lost_log(struct call *call, cl_program program, cl_device_id device)
{
    const struct building *building = program->details->building;
    if (!building)
        return NULL;
    const uint64_t mask = devices_mask(1, &device);
    os_lock(&program->details->lock);
    const struct helper_log *entry = building->helper_logs;
    while (entry && entry->device != mask)
        entry = entry->next;
    char *helper_log = entry ? call_alloc(call, strlen(entry->text) + 1, 1) : NULL;
    if (helper_log)
        memcpy(helper_log, entry->text, strlen(entry->text) + 1);
    os_unlock(&program->details->lock);

    cl_build_status status = CL_BUILD_NONE;
    if (helper_log)
        DRIVER(program)->cl.clGetProgramBuildInfo(
            REAL(program), REAL(device), CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    char *log =
        status == CL_BUILD_SUCCESS ? program_text(program, device, CL_PROGRAM_BUILD_LOG) : NULL;
    const bool is_lost = log && is_abridged(log, helper_log);
    free(log);
    return is_lost ? helper_log : NULL;
}

bool building_died(cl_program program, cl_device_id device)
{
    const struct building *building = program->details->building;
    if (!building || !building->died)
        return false;
    const uint64_t asked =
        device ? devices_mask(1, &device) : list_mask(&program->details->devices);
    return (building->died & asked) == asked;
}

static cl_int answer_text(struct call *call, struct query *query, cl_program program,
                          const struct text *text)
{
    os_lock(&program->details->lock);
    const cl_int status = query_answer(call, query, text_string(text), text->length + 1);
    os_unlock(&program->details->lock);
    return status;
}

cl_int building_answer(struct call *call, struct query *query, cl_program program)
{
    const struct building *building = program->details->building;
    switch (query->name) {
    case CL_PROGRAM_BUILD_STATUS:
        return query_answer(call, query, &(cl_build_status){CL_BUILD_ERROR},
                            sizeof(cl_build_status));
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_text(call, query, program, &building->options);
    case CL_PROGRAM_BUILD_LOG:
        return answer_text(call, query, program, &building->log);
    default:
        return query_answer(call, query, &(cl_program_binary_type){CL_PROGRAM_BINARY_TYPE_NONE},
                            sizeof(cl_program_binary_type));
    }
}
