#include "cli/diagnosis.h"

#include "cli/probe.h"
#include "driver/sources.h"
#include "report/settings.h"

#include <errno.h>
#include <string.h>

const char *entry_status_name(enum entry_status status)
{
    static const char *const names[] = {
        "ok",           "clguard",      "duplicate", "no platform", "unreadable entry",
        "missing file", "loader error", "crash",     "hang"};
    return names[status];
}

static bool is(const struct fact *fact, const char *key)
{
    return strcmp(fact->key, key) == 0;
}

static bool ends_platform(const struct fact *fact)
{
    return !fact || is(fact, "platform");
}

/* The value of a detail among those that directly follow a platform or a device. */
static const char *detail(const struct fact *subject, const char *key)
{
    for (const struct fact *fact = subject->next; !ends_platform(fact) && !is(fact, "device");
         fact = fact->next)
        if (is(fact, key))
            return fact->value;
    return NULL;
}

static struct found_device *devices_of(const struct fact *platform)
{
    struct found_device *list = NULL, **end = &list;
    for (const struct fact *fact = platform->next; !ends_platform(fact); fact = fact->next) {
        if (!is(fact, "device"))
            continue;
        *end = lasting_zeros(sizeof **end);
        **end = (struct found_device){.name = fact->value,
                                      .type = detail(fact, "type"),
                                      .version = detail(fact, "version"),
                                      .driver_version = detail(fact, "driver")};
        end = &(*end)->next;
    }
    return list;
}

static struct found_platform *platforms_of(const struct probe *found)
{
    struct found_platform *list = NULL, **end = &list;
    for (const struct fact *fact = found->facts; fact; fact = fact->next) {
        if (!is(fact, "platform"))
            continue;
        *end = lasting_zeros(sizeof **end);
        **end = (struct found_platform){.name = fact->value,
                                        .vendor = detail(fact, "vendor"),
                                        .version = detail(fact, "version"),
                                        .guarded = detail(fact, "guarded") != NULL,
                                        .devices = devices_of(fact)};
        end = &(*end)->next;
    }
    return list;
}

/* As opposed to something that it links. */
static bool is_missing(const char *library, const char *problem)
{
    if (!strpbrk(library, "/\\"))
        return strncmp(problem, library, strlen(library)) == 0 && strstr(problem, strerror(ENOENT));
    errno = 0;
    FILE *file = os_open_file(library);
    if (file)
        fclose(file);
    return !file && errno == ENOENT;
}

static void set_status(struct found_entry *entry, enum entry_status status, const char *why)
{
    entry->status = status;
    entry->detail = why;
}

static void examine_entry(struct found_entry *entry)
{
    if (!entry->library) {
        set_status(entry, ENTRY_UNREADABLE, "the file cannot be read, or names no library");
        return;
    }
    const struct probe found = probe(PROBE_DRIVER, entry->library, 0, 0);
    const char *problem = probe_fact(&found, "problem");
    entry->file = probe_fact(&found, "file");
    if (found.death)
        set_status(entry, found.hung ? ENTRY_HANG : ENTRY_CRASH, formatted("it %s", found.death));
    else if (problem)
        set_status(entry, is_missing(entry->library, problem) ? ENTRY_MISSING : ENTRY_LOADER_ERROR,
                   problem);
    else if (probe_fact(&found, "guard"))
        set_status(entry, ENTRY_GUARD, NULL);
    else if (!(entry->platforms = platforms_of(&found)))
        set_status(entry, ENTRY_NO_PLATFORM, probe_fact(&found, "no-platform"));
}

static bool same(const char *one, const char *other)
{
    return one && other && strcmp(one, other) == 0;
}

static bool mark_duplicate(struct found_entry *entry, const struct found_entry *earlier)
{
    for (; earlier; earlier = earlier->next) {
        if (same(earlier->library, entry->library) || same(earlier->file, entry->file)) {
            set_status(entry, ENTRY_DUPLICATE,
                       formatted("the same library as %s", earlier->origin));
            entry->platforms = NULL;
            return true;
        }
    }
    return false;
}

/* The directory of the shims for the .icd file `entry`; NULL if clguard is not registered there. */
static const char *find_shim_directory(const char *entry)
{
    const char *slash = strrchr(entry, '/');
    const char *directory =
        slash ? formatted("%.*s/" SHIM_DIRECTORY, (int)(slash - entry), entry) : NULL;
    return directory && os_is_folder(directory) ? directory : NULL;
}

/* Returns whether the sources name nothing but clguard. */
static bool add_entries(struct diagnosis *diagnosis, struct source *sources)
{
    bool only_guard = sources != NULL;
    for (const struct source *source = sources; source; source = source->next) {
        struct found_entry *entry = lasting_zeros(sizeof *entry);
        entry->origin = formatted("%s", source->origin);
        entry->library = source->library ? formatted("%s", source->library) : NULL;
        if (!mark_duplicate(entry, diagnosis->entries)) {
            examine_entry(entry);
            mark_duplicate(entry, diagnosis->entries);
        }
        entry->is_redirected = source->shim_entry != NULL;
        if (entry->status == ENTRY_GUARD && !diagnosis->icd)
            diagnosis->icd = entry->origin;
        if (!diagnosis->icd)
            diagnosis->icd =
                find_shim_directory(source->shim_entry ? source->shim_entry : source->origin);
        only_guard &= entry->status == ENTRY_GUARD;
        struct found_entry **end = &diagnosis->entries;
        while (*end)
            end = &(*end)->next;
        *end = entry;
    }
    sources_free(sources);
    return only_guard;
}

static void find_layer(struct diagnosis *diagnosis)
{
    struct source *sources = sources_of_layers();
    for (const struct source *source = sources; source; source = source->next) {
        if (!source->library)
            continue;
        const struct probe found = probe(PROBE_LIBRARY, source->library, 0, 0);
        const char *problem = found.death ? found.death : probe_fact(&found, "problem");
        if (problem)
            list_add(formatted("the layer in %s does not load: %s", source->origin, problem),
                     &diagnosis->trouble);
        else if (probe_fact(&found, "guard") && !diagnosis->layer)
            diagnosis->layer = formatted("%s", source->origin);
    }
    sources_free(sources);
}

/* Returns how many devices are not known to fail. */
static size_t try_devices(struct diagnosis *diagnosis, const struct found_entry *entry)
{
    size_t working = 0, platform_index = 0;
    for (struct found_platform *platform = entry->platforms; platform; platform = platform->next) {
        size_t index = 0;
        for (struct found_device *device = platform->devices; device; device = device->next) {
            const struct probe found = probe(PROBE_KERNEL, entry->library, platform_index, index++);
            device->problem = found.death ? formatted("the driver %s", found.death)
                                          : probe_fact(&found, "problem");
            device->kernel = probe_fact(&found, "no-compiler") ? "skipped" : "ok";
            working += !device->problem;
            if (!device->problem)
                continue;
            device->kernel = "failed";
            list_add(formatted("a small kernel fails on %s: %s", device->name, device->problem),
                     &diagnosis->trouble);
        }
        platform_index++;
    }
    return working;
}

static void judge_entries(struct diagnosis *diagnosis)
{
    size_t working = 0;
    for (const struct found_entry *entry = diagnosis->entries; entry; entry = entry->next) {
        working += try_devices(diagnosis, entry);
        if (entry->status < ENTRY_UNREADABLE)
            continue;
        const char *advice = strstr(entry->origin, "clguard.icd")
                                 ? "run `clguard install --icd` or `clguard uninstall`"
                                 : "repair the driver or remove the entry";
        list_add(formatted("%s: %s; %s", entry->origin, entry_status_name(entry->status), advice),
                 &diagnosis->trouble);
    }
    if (!working)
        list_add("there is no working OpenCL device; install or repair a driver",
                 &diagnosis->trouble);
}

static struct view view_through(const char *library, enum probe_kind kind)
{
    const struct probe found = probe(kind, library, 0, 0);
    struct view view = {.file = probe_fact(&found, "file"),
                        .is_guard = probe_fact(&found, "guard") != NULL,
                        .problem = probe_fact(&found, "problem"),
                        .platforms = platforms_of(&found),
                        .default_platform = probe_fact(&found, "default")};
    if (found.death)
        view.problem = formatted("listing the platforms %s", found.death);
    for (struct found_platform *platform = view.platforms; platform; platform = platform->next)
        platform->guarded |= view.is_guard;
    return view;
}

/* Nobody should wait for a driver that hangs a second and a third time. */
static void add_views(struct diagnosis *diagnosis)
{
    const char *guard = expected_guard_path();
    const char *sound = guard;
    bool hangs = false;
    for (const struct found_entry *entry = diagnosis->entries; entry; entry = entry->next) {
        hangs |= entry->status == ENTRY_HANG;
        if (entry->status == ENTRY_OK)
            sound = formatted("%s" OS_LIST_SEPARATOR "%s", sound, entry->library);
    }
    diagnosis->programs = view_through(os_system_loader(), hangs ? PROBE_LIBRARY : PROBE_LOADER);
    if (hangs && !diagnosis->programs.problem)
        diagnosis->programs.problem = "their platforms were not listed, because a driver hangs";
    if (hangs) {
        os_setenv("CLGUARD_VENDORS", sound);
        os_setenv("OCL_ICD_FILENAMES", NULL);
    }
    diagnosis->under_run = view_through(guard, PROBE_LOADER);
}

static bool sees_bare(const struct view *view, const struct found_platform *wanted)
{
    for (; wanted; wanted = wanted->next)
        for (const struct found_platform *seen = view->platforms; seen; seen = seen->next)
            if (!seen->guarded && same(seen->name, wanted->name))
                return true;
    return view->problem && !view->is_guard;
}

static void judge_guard(struct diagnosis *diagnosis)
{
    const struct view *programs = &diagnosis->programs;
    bool guarded = programs->problem && programs->file && diagnosis->icd;
    for (const struct found_platform *seen = programs->platforms; seen; seen = seen->next)
        guarded |= seen->guarded;
    if (programs->is_guard)
        diagnosis->way_in = "library";
    else if (guarded)
        diagnosis->way_in = diagnosis->icd || !diagnosis->layer ? "icd" : "layer";

    for (struct found_entry *entry = diagnosis->entries; entry; entry = entry->next) {
        entry->unguarded = diagnosis->icd && entry->status == ENTRY_OK &&
                           !strstr(entry->origin, ASIDE_FOLDER "/") &&
                           !(entry->is_redirected && guarded) &&
                           sees_bare(programs, entry->platforms);
        if (entry->unguarded)
            list_add(formatted("%s is unguarded; run `clguard install --icd` again", entry->origin),
                     &diagnosis->trouble);
    }
    if (diagnosis->layer && programs->platforms && !diagnosis->way_in)
        list_add(formatted("the loader ignores the layer in %s; use `clguard install --icd`",
                           diagnosis->layer),
                 &diagnosis->trouble);
}

static void judge_view(struct diagnosis *diagnosis, const struct view *view, const char *who)
{
    if (view->problem || !view->platforms)
        list_add(formatted("%s: %s", who, view->problem ? view->problem : "there is no platform"),
                 &diagnosis->trouble);
}

struct diagnosis diagnose(void)
{
    struct diagnosis diagnosis = {};
    /* As the guard does, when a variable only sends the loader to it. */
    if (add_entries(&diagnosis, sources_of_drivers()) && !settings.vendors &&
        os_getenv("OCL_ICD_VENDORS"))
        add_entries(&diagnosis, sources_of_system());
    judge_entries(&diagnosis);
    find_layer(&diagnosis);
    add_views(&diagnosis);
    judge_guard(&diagnosis);
    judge_view(&diagnosis, &diagnosis.programs, "programs");
    judge_view(&diagnosis, &diagnosis.under_run, "programs under `clguard run`");
    return diagnosis;
}
