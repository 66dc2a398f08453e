#include "object/user_events.h"

void user_event_add(cl_context context)
{
    /* The lock keeps a second thread from blocking a queue before the mask is cleared. */
    os_lock(&context->details->lock);
    if (!context->unset_user_event_count)
        context->details->blocked_queue_mask = 0;
    context->unset_user_event_count++;
    os_unlock(&context->details->lock);
}

void user_event_remove(cl_context context)
{
    context->unset_user_event_count--;
}

/* Queues whose slots are a multiple of 64 apart share a bit, and so are blocked together. */
static uint64_t get_queue_bit(cl_command_queue queue)
{
    return UINT64_C(1) << ((uintptr_t)queue >> SLOT_BITS) % 64;
}

static bool is_event_blocked(cl_event event, uint64_t blocked_queue_mask)
{
    if (event->object.type == EVENT_OF_USER)
        return !event->status_set;
    return event->queue && blocked_queue_mask & get_queue_bit(event->queue);
}

bool queue_update_blocked(cl_command_queue queue, cl_uint event_count, const cl_event *wait_list)
{
    struct context_details *details = queue->object.context->details;
    const uint64_t mask = details->blocked_queue_mask;
    if (mask & get_queue_bit(queue))
        return true;
    for (cl_uint i = 0; i < event_count; i++) {
        if (is_event_blocked(wait_list[i], mask)) {
            details->blocked_queue_mask |= get_queue_bit(queue);
            return true;
        }
    }
    return false;
}
