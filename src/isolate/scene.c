#include "isolate/scene.h"

#include "isolate/digest.h"
#include "isolate/helper.h"
#include "report/output.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_BACKOFF_SECONDS = 64 };

static struct library {
    struct library *next;
    enum item_role role;
    char name[];
} *libraries;
static uint64_t libraries_stamp;

static void append_library(const char *name, enum item_role role)
{
    struct library **end = &libraries;
    while (*end)
        end = &(*end)->next;
    *end = calloc(1, sizeof **end + strlen(name) + 1);
    if (*end) {
        (*end)->role = role;
        memcpy((*end)->name, name, strlen(name) + 1);
    }
    os_stamp_library(name, digest_visit, &libraries_stamp);
}

void scene_add_library(const char *name)
{
    append_library(name, ITEM_LIBRARY);
}

static void add_llvm_library(const char *path, [[maybe_unused]] void *data)
{
    append_library(path, ITEM_LLVM_LIBRARY);
}

void scene_add_llvm_libraries(void)
{
    os_list_llvm_libraries(add_llvm_library, NULL);
}

bool scene_has_llvm_libraries(void)
{
    return libraries && libraries->role == ITEM_LLVM_LIBRARY;
}

bool scene_has_libraries(void)
{
    return libraries != NULL;
}

struct recipe *scene_opening(uint64_t platform, uint64_t devices)
{
    struct recipe *recipe = recipe_new(REQUEST_OPEN, devices);
    if (!recipe || !recipe->request.head)
        return recipe;
    recipe->request.head->id = platform;
    recipe->key = digest_number(recipe->key, platform);
    for (const struct library *library = libraries; library; library = library->next)
        recipe_add(recipe, library->role, 0, library->name, strlen(library->name));
    return recipe;
}

static uint64_t key_of(const struct scene *scene, uint64_t step_key, size_t stack_size)
{
    const uint64_t facts[] = {libraries_stamp,      scene->platform, scene->devices, step_key,
                              digest_environment(), stack_size,      scene->seconds};
    uint64_t key = digest_bytes(digest_text(0, CLGUARD_VERSION), facts, sizeof facts);
    /* Whether a driver comes up also depends on the kernel and the hardware. */
    if (scene->step->request.head->kind == REQUEST_OPEN)
        os_stamp_system(digest_visit, &key);
    return key;
}

/* The stack that the driver gets in the helper. It errs upwards, because a false crash breaks a
 * working application. */
static size_t choose_stack_size(const struct scene *scene)
{
    enum { MARGIN = 32 << 10 }; /* for the frames of the rehearsal itself, in both processes */
    /* The application may list devices on another thread than the one that loads the drivers. */
    if (!scene->platform)
        return 0;
    const size_t size = os_stack_left() + MARGIN;
    return size < OS_REQUEST_LIMIT ? size : OS_REQUEST_LIMIT;
}

static enum fate perform(const struct scene *scene, struct os_helper_budget budget,
                         struct os_reply *reply)
{
    struct request_head *head = scene->step->request.head;
    struct recipe *before = scene_opening(scene->platform, scene->devices);
    const struct request finish = request_begin(REQUEST_FINISH, head->id, 0);
    enum fate fate = FATE_NO_INPUT;
    if (before && before->request.head) {
        head->stack = choose_stack_size(scene);
        head->has_callback = scene->asynchronous_kinds != NULL;
        /* A device may allow only one context, and the program is about to make its own. */
        const bool opens = head->kind == REQUEST_OPEN && head->devices;
        const bool builds = head->kind >= REQUEST_BUILD && head->kind <= REQUEST_LINK;
        if (request_next(head, scene->step->request.size, ITEM_EXIT, NULL))
            budget.may_idle = false;
        const struct performance performance = {&before->request, scene->step,
                                                opens    ? &before->request
                                                : builds ? &finish
                                                         : NULL,
                                                scene->seconds, budget};
        fate = helper_perform(&performance, reply);
        /* As the input of a later step, it must run to its end. */
        head->has_callback = false;
        /* Where the device could not be opened, the next try may get further. */
        if (opens && fate == FATE_SURVIVED && reply->answer != CL_SUCCESS)
            fate = FATE_NO_INPUT;
    }
    free(finish.head);
    recipe_release(before);
    return fate;
}

static void report_unprotected(const char *problem, const char *reason)
{
    static atomic_bool is_reported;
    if (!atomic_exchange(&is_reported, true))
        notice("%s %s%s, so a driver that crashes will end the program (CLGUARD_REHEARSE=0 accepts "
               "that)",
               os_helper_name, problem, reason);
}

static bool is_backing_off(struct backoff *backoff)
{
    if (backoff->failure_count && backoff->inherited_state != helper_hash_inherited_state())
        backoff->failure_count = 0;
    const int64_t remaining_seconds = backoff->retry_after - (int64_t)time(NULL);
    return backoff->failure_count && remaining_seconds > 0 &&
           remaining_seconds <= MAX_BACKOFF_SECONDS;
}

/* A failed start is cheap, and is always retried. Loading a driver in vain can take seconds. */
static void record_failure(struct backoff *backoff, enum fate fate)
{
    enum { IMMEDIATE_RETRIES = 3 };
    report_unprotected(fate == FATE_NO_HELPER   ? "does not start from the library's folder"
                       : fate == FATE_EXHAUSTED ? "has reached a resource limit"
                                                : "cannot open the device",
                       "");
    if (fate == FATE_NO_HELPER)
        return;
    int64_t delay_seconds = 0;
    for (unsigned count = ++backoff->failure_count;
         count > IMMEDIATE_RETRIES && delay_seconds < MAX_BACKOFF_SECONDS; count--)
        delay_seconds = delay_seconds ? 2 * delay_seconds : 1;
    backoff->inherited_state = helper_hash_inherited_state();
    backoff->retry_after = (int64_t)time(NULL) + delay_seconds;
}

/* Whether the driver is known to return from a `kind` of call before it has compiled. If
 * `is_observed`, that is recorded first. The cache spares later runs the start of a helper. */
static bool is_asynchronous(const struct scene *scene, uint64_t kind, bool is_observed)
{
    if (!(*scene->asynchronous_kinds >> kind & 1)) {
        struct verdict verdict;
        if (verdict_open(&verdict, key_of(scene, kind, 0)) == VERDICT_SURVIVED || is_observed) {
            *scene->asynchronous_kinds |= 1U << kind;
            verdict_enter(&verdict);
        }
        verdict_close(&verdict);
    }
    return *scene->asynchronous_kinds >> kind & 1;
}

static void describe_death(const struct scene *scene, const struct os_reply *reply,
                           struct rehearsal *rehearsal)
{
    unsigned remember = reply->outcome == OS_DIED ? scene->remember_death : 0;
    rehearsal->timed_out = reply->outcome == OS_TIMED_OUT;
    if (rehearsal->timed_out) {
        text_add(&rehearsal->cause, "did not finish in %u s (%s)", scene->seconds,
                 scene->limit_name);
        remember = scene->remember_hang;
    } else {
        text_add(&rehearsal->cause, "%s", reply->cause);
    }
    size_t length = strlen(reply->output);
    while (length && strchr(" \t\r\n", reply->output[length - 1]))
        length--;
    text_add(&rehearsal->output, "%.*s", (int)length, reply->output);
    if (remember)
        verdict_fail(&rehearsal->verdict, remember);
}

static NOINLINE enum verdict_state ask_helper(const struct scene *scene,
                                              struct rehearsal *rehearsal)
{
    const uint64_t kind = scene->step->request.head->kind;
    /* For a link, the helper would first repeat the compilations that it has left out. */
    if (scene->asynchronous_kinds &&
        (is_asynchronous(scene, kind, false) ||
         (kind == REQUEST_LINK && is_asynchronous(scene, REQUEST_COMPILE, false))))
        return VERDICT_NONE;
    /* Rehearsal is on by default, so the variable is set only by a user who insists on it. */
    const struct os_helper_budget budget =
        os_get_helper_budget(os_getenv("CLGUARD_REHEARSE") != NULL);
    if (!budget.max_count)
        report_unprotected("is not started because ", budget.reason);
    if (!budget.max_count || is_backing_off(scene->backoff))
        return VERDICT_NONE;

    struct os_reply reply = {};
    const enum fate fate = perform(scene, budget, &reply);
    if (reply.payload && request_is_valid(reply.payload, reply.payload_size))
        rehearsal->logs = (struct request){reply.payload, reply.payload_size, reply.payload_size};
    else
        free(reply.payload);
    if (fate == FATE_NO_STAGE || fate == FATE_NO_HELPER || fate == FATE_EXHAUSTED)
        record_failure(scene->backoff, fate);
    else
        scene->backoff->failure_count = 0;
    if (fate == FATE_DIED)
        describe_death(scene, &reply, rehearsal);
    else if (fate == FATE_ASYNCHRONOUS && scene->asynchronous_kinds)
        is_asynchronous(scene, kind, true);
    return fate == FATE_SURVIVED ? VERDICT_SURVIVED
           : fate == FATE_DIED   ? VERDICT_FAILED
                                 : VERDICT_NONE;
}

enum verdict_state scene_rehearse(const struct scene *scene, struct rehearsal *rehearsal)
{
    if (!scene->step || !scene->step->request.head)
        return VERDICT_NONE;
    enum verdict_state state =
        scene->step->reads_files
            ? VERDICT_NONE
            : verdict_open(&rehearsal->verdict, key_of(scene, scene->step->key, os_stack_size()));
    if (state == VERDICT_FAILED)
        text_add(&rehearsal->cause, "did not finish in %u s (%s) less than %u s ago",
                 scene->seconds, scene->limit_name, scene->remember_hang);
    else if (state == VERDICT_NONE)
        state = ask_helper(scene, rehearsal);
    if (state == VERDICT_SURVIVED)
        verdict_enter(&rehearsal->verdict);
    return state;
}

const char *rehearsal_last_words(const struct rehearsal *rehearsal)
{
    enum { LONGEST = 200 };
    const char *output = text_string(&rehearsal->output);
    const char *end = output + rehearsal->output.length;
    const char *start = end;
    while (start > output && start[-1] != '\n' && end - start < LONGEST)
        start--;
    return start;
}

void rehearsal_end(struct rehearsal *rehearsal)
{
    verdict_close(&rehearsal->verdict);
    text_free(&rehearsal->cause);
    text_free(&rehearsal->output);
    free(rehearsal->logs.head);
    rehearsal->logs = (struct request){};
}
