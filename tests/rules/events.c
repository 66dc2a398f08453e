/* Events, and the wait list that every command has. */
#include "rules/objects.h"

static void CL_CALLBACK ignore([[maybe_unused]] cl_event event, [[maybe_unused]] cl_int status,
                               [[maybe_unused]] void *data)
{
}

static cl_event foreign_event(void)
{
    return made(clCreateUserEvent(new_context(), ERRCODE));
}

TEST(a_wait_list_holds_live_events_of_the_context)
{
    cl_event good = new_marker();
    const cl_int code = CL_INVALID_EVENT_WAIT_LIST;
    const struct {
        void *second;
        cl_int in_list, waited_for;
        const char *rule;
    } rows[] = {
        {good, CL_SUCCESS, CL_SUCCESS, NULL},
        {NULL, code, CL_INVALID_EVENT, "handle-null"},
        {host, code, CL_INVALID_EVENT, "handle-invalid"},
        {f.buffer, code, CL_INVALID_EVENT, "handle-wrong-kind"},
        {released(new_marker()), code, CL_INVALID_EVENT, "handle-released"},
        {foreign_event(), CL_INVALID_CONTEXT, CL_INVALID_CONTEXT, "handle-other-context"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        const cl_event list[] = {good, rows[i].second};
        assert_refused(clEnqueueMarkerWithWaitList(f.queue, 2, list, NULL), rows[i].in_list,
                       rows[i].rule);
        assert_refused(clEnqueueBarrierWithWaitList(f.queue, 2, list, NULL), rows[i].in_list,
                       rows[i].rule);
        assert_refused(clWaitForEvents(2, list), rows[i].waited_for, rows[i].rule);
        assert_refused(clEnqueueWaitForEvents(f.queue, 2, list), rows[i].waited_for, rows[i].rule);
        if (rows[i].rule)
            assert_message_has("event_list[1]");
    }
}

TEST(a_wait_list_agrees_with_its_count)
{
    cl_event event = new_marker(), out = NULL;
    assert_stopped(clEnqueueMarkerWithWaitList(f.queue, 1, NULL, &out), CL_INVALID_EVENT_WAIT_LIST,
                   "list-count");
    assert_stopped(clEnqueueMarkerWithWaitList(f.queue, 0, &event, &out),
                   CL_INVALID_EVENT_WAIT_LIST, "list-count");
    assert_null(out);
    assert_stopped(clWaitForEvents(0, &event), CL_INVALID_VALUE, "list-count");
    assert_stopped(clWaitForEvents(1, NULL), CL_INVALID_VALUE, "list-count");
    assert_stopped(clEnqueueWaitForEvents(f.queue, 0, NULL), CL_INVALID_VALUE, "list-count");
    assert_stopped(clEnqueueMarker(f.queue, NULL), CL_INVALID_VALUE, "no-output");

    static cl_event many[5000];
    for (size_t i = 0; i < COUNT(many); i++)
        many[i] = event;
    assert_accepted(clEnqueueBarrierWithWaitList(f.queue, COUNT(many), many, NULL));
}

TEST(a_user_event_is_set_once)
{
    cl_event command = new_marker(), user = made(clCreateUserEvent(f.context, ERRCODE));
    assert_stopped(clSetUserEventStatus(command, CL_COMPLETE), CL_INVALID_EVENT, "event-not-user");
    assert_stopped(clSetUserEventStatus(user, CL_RUNNING), CL_INVALID_VALUE, "value-unknown");
    fake_a()->script("clSetUserEventStatus=-5@1");
    assert_driver_fails(clSetUserEventStatus(user, CL_COMPLETE), -5);
    assert_accepted(clSetUserEventStatus(user, -1));
    assert_stopped(clSetUserEventStatus(user, CL_COMPLETE), CL_INVALID_OPERATION,
                   "event-set-twice");
}

TEST(nothing_blocks_on_a_failed_user_event)
{
    const cl_int code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    cl_event done = made(clCreateUserEvent(f.context, ERRCODE));
    cl_event failed = made(clCreateUserEvent(f.context, ERRCODE));
    assert_accepted(clSetUserEventStatus(done, CL_COMPLETE));
    assert_accepted(clSetUserEventStatus(failed, -1));
    assert_stopped(clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, 0, 4, host, 1, &failed, NULL),
                   code, "event-failed");
    assert_stopped(clEnqueueSVMMemcpy(f.queue, CL_TRUE, host, host + 4, 4, 1, &failed, NULL), code,
                   "event-failed");
    assert_not_made(clEnqueueMapBuffer(f.queue, f.buffer, CL_TRUE, CL_MAP_READ, 0, 4, 1, &failed,
                                       NULL, ERRCODE),
                    code, "event-failed");
    assert_accepted(clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, 0, 4, host, 1, &done, NULL));
    assert_accepted(clEnqueueReadBuffer(f.queue, f.buffer, CL_FALSE, 0, 4, host, 1, &failed, NULL));
}

TEST(a_callback_is_for_a_status_that_events_reach)
{
    cl_event event = new_marker();
    assert_stopped(clSetEventCallback(event, CL_COMPLETE, NULL, NULL), CL_INVALID_VALUE,
                   "pointer-null");
    assert_stopped(clSetEventCallback(event, CL_QUEUED, ignore, NULL), CL_INVALID_VALUE,
                   "value-unknown");
    assert_stopped(clSetEventCallback(event, -1, ignore, NULL), CL_INVALID_VALUE, "value-unknown");
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        assert_accepted(clSetEventCallback(event, status, ignore, NULL));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RULE_TEST(a_wait_list_holds_live_events_of_the_context),
        RULE_TEST(a_wait_list_agrees_with_its_count),
        RULE_TEST(a_user_event_is_set_once),
        RULE_TEST(nothing_blocks_on_a_failed_user_event),
        RULE_TEST(a_callback_is_for_a_status_that_events_reach),
    };
    return RUN_RULE_TESTS(argc, argv, tests);
}
