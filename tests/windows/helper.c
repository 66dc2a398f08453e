/* The helper process's plumbing. This suite is its own helper, and does as each request says. */
#include "windows/files.h"

#include "os/process.h"

enum { IDLE_SECONDS = 1, PATIENCE_SECONDS = 60, DEPTH = 16384 };

static int descend(int depth)
{
    volatile char frame[1024] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void go_deep(void *data)
{
    *(int *)data = descend(DEPTH);
}

static void leave([[maybe_unused]] void *data)
{
    ExitProcess(1);
}

static int32_t answer(const void *request, size_t size)
{
    int result = (int)size;
    const char *order = request;
    if (strcmp(order, "chatter") == 0) {
        for (int i = 0; i < 2000; i++)
            fputs(text_of("%100s line %d\n", "", i), i % 2 ? stdout : stderr);
        sys_crash();
    }
    if (strcmp(order, "abort") == 0)
        abort();
    if (strcmp(order, "exit") == 0)
        os_run_with_stack(1 << 20, leave, NULL);
    if (strcmp(order, "be killed") == 0)
        TerminateProcess(GetCurrentProcess(), 1);
    if (strcmp(order, "hang") == 0)
        Sleep(INFINITE);
    if (strcmp(order, "big stack") == 0 || strcmp(order, "small stack") == 0)
        os_run_with_stack(*order == 'b' ? 64 << 20 : 1 << 20, go_deep, &result);
    if (strcmp(order, "pid") == 0)
        result = (int)os_process_id();
    if (strcmp(order, "visible") == 0)
        result = GetConsoleWindow() != NULL || !(GetErrorMode() & SEM_NOGPFAULTERRORBOX);
    return result;
}

static struct os_reply ask(struct os_helper *helper, const char *order, unsigned seconds)
{
    struct os_reply reply;
    assert_non_null(helper);
    os_helper_ask(helper, order, strlen(order) + 1, seconds, &reply);
    return reply;
}

static struct os_reply ask_once(const char *order)
{
    struct os_helper *helper = os_helper_start(sys_own_path());
    const struct os_reply reply = ask(helper, order, PATIENCE_SECONDS);
    os_helper_stop(helper);
    return reply;
}

static HANDLE process_of(struct os_helper *helper)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)ask(helper, "pid", 0).answer);
    assert_non_null(process);
    return process;
}

static void it_answers_unseen(void **)
{
    struct os_reply reply = ask_once("visible");
    assert_int_equal(reply.outcome, OS_ANSWERED);
    assert_int_equal(reply.answer, 0);
    assert_int_equal(ask_once(text_of("%01000000d", 0)).answer, 1000001);
    assert_null(os_helper_start(scratch_path("missing.exe")));
}

static void each_death_is_named(void **)
{
    static const struct {
        const char *order;
        enum os_outcome outcome;
        const char *cause;
    } deaths[] = {{"abort", OS_DIED, "abort"},
                  {"exit", OS_DIED, "exited with status 1"},
                  {"small stack", OS_DIED, ""}, /* Wine ends only the thread */
                  {"be killed", OS_KILLED, "outside"}};
    for (size_t i = 0; i < COUNT(deaths); i++) {
        const struct os_reply reply = ask_once(deaths[i].order);
        assert_contains(reply.cause, deaths[i].cause);
        assert_int_equal(reply.outcome, deaths[i].outcome);
    }
    assert_int_equal(ask_once("big stack").answer, DEPTH);
}

static void the_last_output_survives_a_crash(void **)
{
    const struct os_reply reply = ask_once("chatter");
    assert_contains(reply.cause, "access violation");
    assert_contains(reply.output, text_of("line 1998\n%100s line 1999\n", ""));
}

static void a_hang_times_out(void **)
{
    struct os_helper *helper = os_helper_start(sys_own_path());
    HANDLE process = process_of(helper);
    assert_int_equal(ask(helper, "hang", 1).outcome, OS_TIMED_OUT);
    assert_int_equal(WaitForSingleObject(process, PATIENCE_SECONDS * 1000), WAIT_OBJECT_0);
    os_helper_stop(helper);
}

static void an_idle_helper_leaves(void **)
{
    sys_set_variable("TEST_IMPATIENT=1");
    struct os_helper *helper = os_helper_start(sys_own_path());
    sys_set_variable("TEST_IMPATIENT");
    sys_sleep(IDLE_SECONDS * 1000);
    for (int i = 0; i < PATIENCE_SECONDS && ask(helper, "pid", 0).outcome == OS_ANSWERED; i++)
        sys_sleep(IDLE_SECONDS * 1500);
    assert_int_equal(ask(helper, "pid", 0).outcome, OS_GONE);
    os_helper_stop(helper);
}

static void hang_a_helper(void *helper)
{
    ask(helper, "hang", 0);
}

static void die_while_a_helper_is_busy(void)
{
    struct os_helper *helper = os_helper_start(sys_own_path());
    fprintf(stderr, "%d", ask(helper, "pid", 0).answer);
    fflush(stderr);
    sys_thread_start(hang_a_helper, helper);
    sys_sleep(100);
    TerminateProcess(GetCurrentProcess(), EXIT_SUCCESS);
}

static void a_busy_helper_ends_with_its_program(void **)
{
    const DWORD id =
        strtoul(RUN_CHILD(die_while_a_helper_is_busy, DOOR_LINKED, NULL).err, NULL, 10);
    assert_int_not_equal(id, 0);
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    assert_true(!process || WaitForSingleObject(process, PATIENCE_SECONDS * 1000) == WAIT_OBJECT_0);
}

int main(int argc, char **argv)
{
    os_helper_serve(argc, argv, getenv("TEST_IMPATIENT") ? IDLE_SECONDS : PATIENCE_SECONDS, answer,
                    NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_answers_unseen),
        cmocka_unit_test(each_death_is_named),
        cmocka_unit_test(the_last_output_survives_a_crash),
        cmocka_unit_test(a_hang_times_out),
        cmocka_unit_test(an_idle_helper_leaves),
        cmocka_unit_test(a_busy_helper_ends_with_its_program),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
