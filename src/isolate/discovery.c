/* Loads each driver once the helper has survived loading it after those before it. */
#include "isolate/scene.h"

#include "isolate/digest.h"
#include "report/output.h"
#include "report/settings.h"

#include <stdlib.h>
#include <string.h>

/* Long enough to spare a script's next command the wait, and short enough to forget a bad moment.
 */
enum { HANG_MEMORY = 60 };

/* The verdict on loading also covers listing the devices. The program does that later, if at all:
 * it starts threads in some drivers, which would cost a program that forks next. */
enum { MOST_KEYS = 32 };
static uint64_t keys[MOST_KEYS];
static size_t key_count;

static struct listing {
    cl_platform_id platform;
    cl_int(CL_API_CALL *list)(cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *);
    atomic_bool survived;
    struct listing *next;
} *listings;

static cl_int CL_API_CALL list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                                       cl_device_id *devices, cl_uint *count)
{
    struct listing *listing = listings;
    while (listing->next && listing->platform != platform)
        listing = listing->next;
    /* A death here may be the fault of any driver that is loaded. */
    struct verdict verdicts[MOST_KEYS];
    const size_t at_stake = listing->survived ? 0 : key_count;
    for (size_t i = 0; i < at_stake; i++)
        if (verdict_open(&verdicts[i], keys[i]) == VERDICT_SURVIVED)
            verdict_enter(&verdicts[i]);
    const cl_int status = listing->list(platform, type, room, devices, count);
    for (size_t i = 0; i < at_stake; i++)
        verdict_close(&verdicts[i]);
    if (status == CL_SUCCESS)
        listing->survived = true;
    return status;
}

static void watch_listing(struct driver *driver)
{
    struct listing *listing = malloc(sizeof *listing);
    if (!listing)
        return;
    *listing = (struct listing){driver->platform, driver->cl.clGetDeviceIDs, false, listings};
    listings = listing;
    driver->cl.clGetDeviceIDs = list_devices;
}

static void say_skipped(const struct source *source, const struct rehearsal *rehearsal)
{
    const char *words = rehearsal_last_words(rehearsal);
    notice("skipped the driver %s (from %s): while %s, it %s%s%s", source->library, source->origin,
           scene_has_llvm_libraries()
               ? "loading, listing devices or exiting beside the application's LLVM"
               : "loading or listing devices",
           text_string(&rehearsal->cause), *words ? ": " : "", words);
}

static bool survives_loading(const struct source *source, struct rehearsal *rehearsal)
{
    static struct backoff backoff;
    const struct scene scene = {.step = scene_opening(0, 0),
                                .seconds = settings.driver_timeout,
                                .limit_name = "CLGUARD_DRIVER_TIMEOUT",
                                .remember_hang = HANG_MEMORY,
                                .backoff = &backoff};
    if (!scene.step)
        return true;
    recipe_add(scene.step, ITEM_LIBRARY, 0, source->library, strlen(source->library));
    if (scene_has_llvm_libraries())
        recipe_add(scene.step, ITEM_EXIT, 0, NULL, 0);
    os_stamp_library(source->library, digest_visit, &scene.step->key);
    const bool lives = scene_rehearse(&scene, rehearsal) != VERDICT_FAILED;
    recipe_release(scene.step);
    if (!lives)
        say_skipped(source, rehearsal);
    if (rehearsal->verdict.entered && key_count < MOST_KEYS)
        keys[key_count++] = rehearsal->verdict.key;
    return lives;
}

/* Entries for absent hardware are everyday things, so they are passed over in silence, as the
 * loaders do. Returns whether the library is clguard itself. */
static bool add_source(struct driver **list, const struct source *source)
{
    struct rehearsal rehearsal = {};
    struct text problem = {};
    bool is_guard = false;
    if (source->library && survives_loading(source, &rehearsal)) {
        drivers_add(list, source, &problem);
        void *library = problem.length ? NULL : os_library_open(source->library);
        is_guard = library && library_is_guard(library);
        if (settings.rehearse)
            scene_add_library(source->library);
    }
    rehearsal_end(&rehearsal);
    text_free(&problem);
    return is_guard;
}

/* Returns whether the list named nothing but clguard. */
static bool add_sources(struct driver **list, struct source *sources)
{
    bool only_us = sources != NULL;
    for (const struct source *source = sources; source; source = source->next)
        only_us &= add_source(list, source);
    sources_free(sources);
    return only_us;
}

struct driver *drivers_load(void)
{
    struct driver *list = NULL;
    if (settings.rehearse)
        scene_add_llvm_libraries();
    /* A variable that sends the system's loader to us says nothing of where the drivers are. */
    if (add_sources(&list, sources_of_drivers()) && !settings.vendors)
        add_sources(&list, sources_of_system());
    for (struct driver *driver = list; driver && key_count; driver = driver->next)
        watch_listing(driver);
    return drivers_sort(list);
}
