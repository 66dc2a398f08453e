/* The end of a call that failed or holds something. */
#include "entry/entry.h"
#include "report/report.h"
#include "report/settings.h"

static cl_int refuse_missing(struct call *call)
{
    const int index = slot_find(dispatch_slots, DISPATCH_SLOTS, call->name);
    const struct slot *slot = index < 0 ? NULL : &dispatch_slots[index];
    const struct driver *driver =
        object_is(call->context, KIND_CONTEXT) ? DRIVER(call->context) : NULL;
    const char *who = driver ? call_format(call, "%s (OpenCL %u.%u)", driver->name,
                                           driver->version / 10, driver->version % 10)
                             : "the driver";
    if (!slot || slot_is_extension(slot))
        return REFUSE(CALL_MISSING, CL_INVALID_OPERATION,
                      "%s does not have the extension that %s belongs to", who, call->name);
    return REFUSE(CALL_MISSING, CL_INVALID_OPERATION, "%s needs OpenCL %u.%u, and %s lacks it",
                  call->name, slot->since / 10, slot->since % 10, who);
}

static cl_int name_stand_in(struct call *call, cl_int status)
{
    switch (status) {
    case STATUS_MISSING:
        return refuse_missing(call);
    case STATUS_SHUT_DOWN:
        return REFUSE(AFTER_SHUTDOWN, CL_INVALID_OPERATION,
                      "the process is exiting, and this call crashes the driver once its static "
                      "destructors have run");
    default:
        return status;
    }
}

/* A check may refuse a call before it turns out that the driver is too old for it. */
static void hint_at_version(struct call *call)
{
    const int index = slot_find(dispatch_slots, DISPATCH_SLOTS, call->name);
    if (index < 0 || call->extra->refusal.rule == RULE_CALL_MISSING ||
        !object_is(call->context, KIND_CONTEXT))
        return;
    const struct driver *driver = DRIVER(call->context);
    const unsigned since = dispatch_slots[index].since;
    if (since > driver->version && !slot_get(&driver->native, (size_t)index))
        call_hint(call, "%s is part of OpenCL %u.%u, and %s has OpenCL %u.%u", call->name,
                  since / 10, since % 10, driver->name, driver->version / 10, driver->version % 10);
}

/* Whether the driver accepted the arguments, and the work itself failed. */
static bool is_failure_of_work(cl_int status)
{
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE ||
           status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

/* Returns the status for the application. */
static cl_int deliver_findings(struct call *call, cl_int status)
{
    const struct call_extra *extra = call->extra;
    const bool failed = status != CL_SUCCESS;
    const bool warned = extra->warning.present && (failed || !extra->warns_only_on_failure);
    const bool refused = extra->refusal.present && failed;
    if (warned && failed && !is_failure_of_work(status))
        status = extra->warning_code;
    if (status == CL_INVALID_OPERATION && (warned || refused))
        hint_at_version(call);

    /* Applications treat pfn_notify as a failure, so it hears nothing of a call that succeeds. */
    const struct context_details *context =
        failed && object_is(call->context, KIND_CONTEXT) ? call->context->details : NULL;
    const context_notify_fn notify = context ? context->notify : NULL;
    void *notify_data = context ? context->notify_data : NULL;
    if (warned)
        report_deliver(call, &extra->warning, status, notify, notify_data);
    if (refused)
        report_deliver(call, &extra->refusal, status, notify, notify_data);
    return status;
}

cl_int entry_finish(struct call *call, cl_int status)
{
    status = name_stand_in(call, status);
    if (call->extra)
        status = deliver_findings(call, status);
    if (call->fresh)
        object_destroy(call->fresh);
    call_free_extra(call);
    if (settings.trace)
        entry_note_failure(status);
    return status;
}
