#include "isolate/helper.h"

#include "isolate/digest.h"
#include "report/settings.h"

#include <stdlib.h>
#include <string.h>

/* Each helper holds a context, so further threads wait their turn. */
enum { MOST_HELPERS = 16 };

static struct seat {
    atomic_ulong taken_by; /* a process, since a fork copies seats that nobody will give up */
    struct os_helper *helper;
    uint64_t circumstances;
} seats[MOST_HELPERS];

static const char *chosen_folder;

void helper_set_folder(const char *folder)
{
    chosen_folder = folder;
}

static struct os_helper *start_helper(void)
{
    struct text path = {};
    char *module = chosen_folder ? NULL : os_module_path(seats);
    if (chosen_folder) {
        text_add(&path, "%s/%s", chosen_folder, os_helper_name);
    } else if (module) {
        size_t length = strlen(module);
        while (length && !strchr("/\\", module[length - 1]))
            length--;
        text_add(&path, "%.*s%s", (int)length, module, os_helper_name);
    }
    struct os_helper *helper = path.data ? os_helper_start(path.data) : NULL;
    text_free(&path);
    free(module);
    return helper;
}

static struct seat *take_seat(unsigned max_count)
{
    const unsigned long self = os_process_id();
    for (;; os_sleep(10)) {
        for (struct seat *seat = seats;
             seat < seats + MOST_HELPERS && seat - seats < (int64_t)max_count; seat++) {
            unsigned long taker = seat->taken_by;
            if (taker == self || !atomic_compare_exchange_strong(&seat->taken_by, &taker, self))
                continue;
            if (taker)
                seat->helper = NULL;
            return seat;
        }
    }
}

static void dismiss(struct seat *seat)
{
    if (seat->helper)
        os_helper_stop(seat->helper);
    seat->helper = NULL;
}

uint64_t helper_hash_inherited_state(void)
{
    char *folder = os_absolute_path(".");
    const uint64_t circumstances = digest_text(digest_environment(), folder);
    free(folder);
    return digest_number(circumstances, os_hash_process_state());
}

/* Whether the request succeeded. */
static bool ask(struct seat *seat, const struct request *request, unsigned seconds,
                struct os_reply *reply)
{
    if (!seat->helper || !request->head)
        return false;
    os_helper_ask(seat->helper, request->head, request->size, seconds, reply);
    if (reply->outcome != OS_ANSWERED)
        dismiss(seat);
    return reply->outcome == OS_ANSWERED && reply->answer == 0;
}

static bool supply_inputs(struct seat *seat, const struct recipe *recipe, unsigned seconds,
                          struct os_reply *reply)
{
    for (size_t i = 0; i < recipe->input_count; i++) {
        const struct recipe *input = recipe->inputs[i];
        const struct request have = request_begin(REQUEST_HAVE, input->request.head->id, 0);
        const bool there = ask(seat, &have, seconds, reply);
        free(have.head);
        if (!there && !(supply_inputs(seat, input, seconds, reply) &&
                        ask(seat, &input->request, seconds, reply)))
            return false;
    }
    return true;
}

static enum fate attempt(struct seat *seat, const struct performance *performance,
                         struct os_reply *reply)
{
    *reply = (struct os_reply){.outcome = OS_GONE};
    if (!ask(seat, performance->before, settings.driver_timeout, reply))
        return reply->outcome == OS_ANSWERED && reply->answer == ANSWER_MALFORMED ? FATE_NO_HELPER
                                                                                  : FATE_NO_STAGE;
    if (!supply_inputs(seat, performance->step, performance->seconds, reply))
        return FATE_NO_INPUT;
    ask(seat, &performance->step->request, performance->seconds, reply);
    if (reply->outcome != OS_ANSWERED)
        return FATE_DIED;
    if (reply->answer == ANSWER_ASYNCHRONOUS)
        return FATE_ASYNCHRONOUS;
    return reply->answer > 0 ? FATE_NO_INPUT : FATE_SURVIVED;
}

enum fate helper_perform(const struct performance *performance, struct os_reply *reply)
{
    struct seat *seat = take_seat(performance->budget.max_count);
    const uint64_t circumstances = helper_hash_inherited_state();
    if (seat->circumstances != circumstances)
        dismiss(seat);
    seat->circumstances = circumstances;

    /* An old helper may have left, and a kill from outside says little about the step. */
    enum fate fate = FATE_NO_HELPER;
    for (int chances = 2; chances > 0;) {
        const bool fresh = !seat->helper;
        if (fresh)
            seat->helper = start_helper();
        fate = attempt(seat, performance, reply);
        if (reply->outcome != OS_GONE && reply->outcome != OS_KILLED)
            break;
        chances -= fresh || reply->outcome == OS_KILLED;
    }
    if (reply->outcome == OS_GONE)
        fate = FATE_NO_HELPER;
    else if (reply->outcome == OS_EXHAUSTED)
        fate = FATE_EXHAUSTED;

    struct os_reply last = {};
    if (performance->after && fate != FATE_ASYNCHRONOUS)
        ask(seat, performance->after, settings.driver_timeout, &last);
    reply->payload = last.payload;
    reply->payload_size = last.payload_size;
    if (fate == FATE_ASYNCHRONOUS || !performance->budget.may_idle)
        dismiss(seat);
    seat->taken_by = 0;
    return fate;
}
