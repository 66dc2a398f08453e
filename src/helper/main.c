/* clguard-helper takes the steps that might kill a driver, so that the program need not. */
#include "helper/helper.h"

#include "os/process.h"

#include <stdlib.h>

/* It holds the device's memory, which the program may want. */
enum { IDLE_SECONDS = 3 };

static bool has_run_exit_handlers;

static void run(void *data)
{
    struct job *job = data;
    job->answer = job->head->kind == REQUEST_OPEN ? answer_open(job) : answer_program(job);
}

static int32_t answer(const void *request, size_t size)
{
    if (!request_is_valid(request, size))
        return ANSWER_MALFORMED;
    struct job job = {request, size, ANSWER_NOT_FOUND};
    if (!job.head->stack || !os_run_with_stack((size_t)job.head->stack, run, &job))
        run(&job);
    if (job_item(&job, ITEM_EXIT, NULL)) {
        has_run_exit_handlers = true;
        os_run_exit_handlers();
    }
    return job.answer;
}

static void clean_up(void)
{
    /* A driver may wait for the build, or crash, if its objects are released now. */
    if (has_build_in_progress() || has_run_exit_handlers)
        _Exit(EXIT_SUCCESS);
    close_context();
}

int main(int argc, char **argv)
{
    /* A driver may itself load an OpenCL library, and get clguard. */
    static char settings[][24] = {"CLGUARD_REHEARSE=0", "CLGUARD_LOG=", "CLGUARD_TALLY="};
    for (size_t i = 0; i < COUNT(settings); i++)
        putenv(settings[i]);
    os_helper_serve(argc, argv, IDLE_SECONDS, answer, clean_up);
    fprintf(stderr, "clguard-helper %s is started by the clguard library, not by hand\n",
            CLGUARD_VERSION);
    return EXIT_FAILURE;
}
