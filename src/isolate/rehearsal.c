/* The steps on a platform that is loaded: contexts, programs and probes. */
#include "isolate/scene.h"

#include "report/settings.h"

#include <stdlib.h>

/* To be wrong about a probe costs only some checks of arguments. */
enum { PROBE_MEMORY = 30 * 24 * 3600 };

static struct stage *_Atomic stages;

static struct stage *find_stage(const struct driver *driver)
{
    struct stage *stage = stages;
    while (stage && stage->driver != driver)
        stage = stage->next;
    return stage;
}

/* Beneath a layer the loader has chosen the drivers, by the rules that we know too. */
static void name_loaders_libraries(void)
{
    scene_add_llvm_libraries();
    struct source *sources = sources_of_drivers();
    for (const struct source *source = sources; source; source = source->next)
        if (source->library)
            scene_add_library(source->library);
    sources_free(sources);
}

struct stage *stage_of(const struct driver *driver)
{
    static struct os_mutex lock;
    struct stage *stage = find_stage(driver);
    if (stage || !settings.rehearse)
        return stage;
    struct stage *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->driver = driver;
    roster_read(driver, &fresh->roster);

    os_lock(&lock);
    if (!stages && !scene_has_libraries())
        name_loaders_libraries();
    stage = find_stage(driver);
    if (stage) {
        free(fresh);
    } else {
        fresh->next = stages;
        stages = stage = fresh;
    }
    os_unlock(&lock);
    return stage;
}

uint64_t stage_device(const struct stage *stage, cl_device_id device)
{
    const unsigned place = stage ? roster_find(&stage->roster, device) : 0;
    return stage && place < stage->roster.count ? (uint64_t)1 << place : 0;
}

uint64_t stage_devices_of_type(const struct stage *stage, cl_device_type type)
{
    cl_device_id *devices = NULL;
    cl_uint count = 0;
    if (!stage || driver_devices(stage->driver, type, &devices, &count) != CL_SUCCESS)
        return 0;
    uint64_t mask = 0;
    for (cl_uint i = 0; i < count; i++)
        mask |= stage_device(stage, devices[i]);
    free(devices);
    return mask;
}

bool rehearse_context(struct rehearsal *rehearsal, struct stage *stage, uint64_t devices,
                      cl_device_type type)
{
    if (!stage || !(devices & ~stage->opened))
        return true;
    const struct scene scene = {.platform = stage->roster.identity,
                                .step = scene_opening(stage->roster.identity, devices),
                                .seconds = settings.driver_timeout,
                                .limit_name = "CLGUARD_DRIVER_TIMEOUT",
                                .backoff = &stage->backoff};
    if (type)
        recipe_add(scene.step, ITEM_DEVICE_TYPE, type, NULL, 0);
    const bool lives = scene_rehearse(&scene, rehearsal) != VERDICT_FAILED;
    recipe_release(scene.step);
    return lives;
}

static struct scene program_scene(struct stage *stage, uint64_t devices, struct recipe *step)
{
    return (struct scene){.platform = stage->roster.identity,
                          .devices = devices,
                          .step = step,
                          .seconds = settings.build_timeout,
                          .limit_name = "CLGUARD_BUILD_TIMEOUT",
                          .backoff = &stage->backoff};
}

bool rehearse_program(struct rehearsal *rehearsal, struct stage *stage, uint64_t devices,
                      struct recipe *step, bool has_callback)
{
    if (!stage || !devices)
        return true;
    struct scene scene = program_scene(stage, devices, step);
    scene.asynchronous_kinds = has_callback ? &stage->asynchronous_kinds : NULL;
    return scene_rehearse(&scene, rehearsal) != VERDICT_FAILED;
}

enum verdict_state rehearse_queries(struct rehearsal *rehearsal, struct stage *stage,
                                    uint64_t devices, struct recipe *program,
                                    const char *kernel_name)
{
    if (!stage || !devices)
        return VERDICT_NONE;
    struct scene scene =
        program_scene(stage, devices, recipe_new(kernel_name ? REQUEST_PROBE : REQUEST_INSPECT, 0));
    scene.remember_death = PROBE_MEMORY;
    recipe_add_input(scene.step, program, kernel_name);
    const enum verdict_state state = scene_rehearse(&scene, rehearsal);
    recipe_release(scene.step);
    return state;
}
