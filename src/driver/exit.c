#include "driver/exit.h"

#include "driver/quirks.h"
#include "os/process_hooks.h"

static struct os_mutex lock;
static struct stage_record *newest_stage; /* a stack, in the order of the exit handlers */
static void (*_Atomic exit_handler)(void);
static atomic_bool is_handler_due;

#define DEFINE_SKIPPED_RELEASE(name, type)                                                         \
    static cl_int CL_API_CALL skip_##name([[maybe_unused]] type object)                            \
    {                                                                                              \
        return CL_SUCCESS;                                                                         \
    }
#define FOR_EACH_RELEASE(apply)                                                                    \
    apply(clReleaseDevice, cl_device_id) apply(clReleaseContext, cl_context)                       \
        apply(clReleaseCommandQueue, cl_command_queue) apply(clReleaseMemObject, cl_mem)           \
            apply(clReleaseSampler, cl_sampler) apply(clReleaseProgram, cl_program)                \
                apply(clReleaseKernel, cl_kernel) apply(clReleaseEvent, cl_event)
FOR_EACH_RELEASE(DEFINE_SKIPPED_RELEASE)
DEFINE_SKIPPED_RELEASE(clReleaseCommandBufferKHR, cl_command_buffer_khr)

static void CL_API_CALL skip_svm_free([[maybe_unused]] cl_context context,
                                      [[maybe_unused]] void *pointer)
{
}

static cl_int CL_API_CALL skip_usm_free([[maybe_unused]] cl_context context,
                                        [[maybe_unused]] void *pointer)
{
    return CL_SUCCESS;
}

/* The process is about to return these resources anyway. */
static void skip_releases(struct driver *driver)
{
#define SKIP_RELEASE(name, type) driver->cl.name = skip_##name;
    FOR_EACH_RELEASE(SKIP_RELEASE)
    driver->cl.clSVMFree = skip_svm_free;
    driver->ext.clMemFreeINTEL = driver->ext.clMemBlockingFreeINTEL = skip_usm_free;
    driver->ext.clReleaseCommandBufferKHR = skip_clReleaseCommandBufferKHR;
}

static bool end_newest_stage(void)
{
    os_lock(&lock);
    struct stage_record *record = newest_stage;
    if (record)
        newest_stage = record->previous;
    os_unlock(&lock);
    if (!record)
        return false;
    record->has_ended = true;
    struct driver *driver = record->driver;
    if (record <= &driver->stages[STAGE_CONTEXT] && !driver->has_destructor_callbacks)
        skip_releases(driver);
    return true;
}

static void handle_exit(void)
{
    if (atomic_exchange(&is_handler_due, false) && exit_handler)
        exit_handler();
    /* Windows runs only the handlers that the exiting thread has added. */
    while (end_newest_stage() && os_process_is_terminating())
        continue;
}

void driver_begin_stage(struct driver *driver, enum driver_stage stage)
{
    driver_watch_thread_exit(driver);
    struct stage_record *record = &driver->stages[stage];
    if (atomic_exchange(&record->has_begun, true))
        return;
    os_lock(&lock);
    record->driver = driver;
    record->previous = newest_stage;
    newest_stage = record;
    is_handler_due = true;
    os_add_exit_handler(handle_exit);
    os_unlock(&lock);
}

void driver_watch_thread_exit(const struct driver *driver)
{
    if (exit_handler && driver_has_quirk(driver, QUIRK_EXIT_CRASHES_WITH_COMMANDS_IN_FLIGHT))
        os_set_early_exit_handler(exit_handler);
}

void drivers_set_exit_handler(void (*handler)(void))
{
    exit_handler = handler;
}
