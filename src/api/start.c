#include "api/start.h"

#include "api/fork.h"
#include "api/handle.h"
#include "driver/exit.h"
#include "driver/hooks.h"
#include "object/drain.h"
#include "object/store.h"
#include "os/process_hooks.h"
#include "report/report.h"
#include "report/settings.h"

static struct os_mutex lock;
static struct os_mutex loading_lock; /* held while the drivers load */
static bool has_begun_loading;       /* under `lock` */
static atomic_bool started;
static thread_local bool starting;

static const struct dispatch *(*_Atomic choose_front)(void);
static const struct dispatch *loader;
static size_t loader_slots;

static cl_platform_id platforms;
static cl_platform_id default_platform;

static void enter_forked_child(void)
{
    store_unlock();
    drain_enter_child();
    fork_enter_child(started ? platforms : NULL);
}

void start_prepare(const struct dispatch *(*choose)(void))
{
    static atomic_bool prepared;
    if (!atomic_exchange(&prepared, true)) {
        os_pin_module(&prepared);
        os_set_fork_handlers(store_lock, store_unlock, enter_forked_child);
        drivers_set_exit_handler(drain_launches);
    }
    settings_load();
    choose_front = choose;
}

bool start_behind(const struct dispatch *target, size_t slots)
{
    os_lock(&lock);
    const bool in_time = !has_begun_loading && !loader;
    if (in_time) {
        loader = target;
        loader_slots = slots;
    }
    os_unlock(&lock);
    /* Our drivers lead into the loader for good, so the program must not be able to unload it. */
    if (in_time)
        os_pin_module(slot_get(target, 0));
    return in_time;
}

static void adopt(const struct call *outer, struct driver *drivers)
{
    const struct driver *preferred = drivers_default(drivers);
    cl_platform_id *end = &platforms;
    for (struct driver *driver = drivers; driver; driver = driver->next) {
        driver->front = *choose_front();
        struct call call = {.name = outer->name, .caller = outer->caller};
        if (object_new(&call, KIND_PLATFORM, &(struct object){.driver = driver}))
            object_publish(&call, driver->platform, CL_SUCCESS, end);
        call_free_extra(&call);
        if (!*end)
            return;
        if (driver == preferred)
            default_platform = *end;
        end = &(*end)->next;
    }
}

static void start(struct call *call)
{
    os_lock(&lock);
    has_begun_loading = true;
    os_unlock(&lock);
    starting = true;
    report_start();
    if (settings.leaks)
        os_at_unload(objects_list_leaks);
    os_save_fault_handler();
    struct driver *drivers = loader ? drivers_behind(loader, loader_slots) : drivers_load();
    adopt(call, drivers_choose(drivers));
    os_mark_driver_fault_handlers();
    starting = false;
    started = true;
}

cl_platform_id start_platforms(struct call *call)
{
    if (LIKELY(started))
        return platforms;
    if (starting || !lock_for_initialization(&loading_lock))
        return NULL;
    if (!started)
        start(call);
    os_unlock(&loading_lock);
    return platforms;
}

bool start_is_done(void)
{
    return started;
}

cl_int resolve_platform(struct call *call, cl_platform_id *platform)
{
    if (*platform)
        return resolve_as(call, "platform", *platform, KIND_PLATFORM, CL_INVALID_PLATFORM);
    REQUIRE(start_platforms(call), NO_PLATFORM, CL_INVALID_PLATFORM,
            "no platform was named, and none is installed");
    REQUIRE(default_platform, NO_PLATFORM, CL_INVALID_PLATFORM,
            "no platform was named, and OCL_ICD_DEFAULT_PLATFORM is not the index of one");
    *platform = default_platform;
    return CL_SUCCESS;
}

const struct driver *start_interposed_driver(const void *address)
{
    for (cl_platform_id platform = started ? platforms : NULL; platform; platform = platform->next)
        if (DRIVER(platform)->interposed && DRIVER(platform)->interposed == os_module_of(address))
            return DRIVER(platform);
    return NULL;
}
