/* Drivers and contexts, in the helper. */
#include "helper/helper.h"

#include "os/process.h"

/* Enough for a link to find the objects that were compiled before it. */
enum { KEPT_PROGRAMS = 1024 };

struct opened opened;
static struct driver *drivers;

/* The program's list only ever grows. */
static void load_libraries(const struct job *job)
{
    static size_t loaded;
    size_t place = 0;
    for (const struct item *item = NULL;
         !loaded && (item = job_item(job, ITEM_LLVM_LIBRARY, item));)
        os_load_llvm_library(item_bytes(item));
    for (const struct item *item = NULL; (item = job_item(job, ITEM_LIBRARY, item));) {
        if (++place <= loaded)
            continue;
        loaded = place;
        struct text problem = {};
        drivers_add(&drivers, &(struct source){.library = (char *)item_bytes(item)}, &problem);
        text_free(&problem);
    }
}

/* An identity of 0 matches none, so that every platform lists its devices. */
static bool find_platform(uint64_t identity)
{
    if (opened.driver && opened.roster.identity == identity)
        return true;
    for (opened.driver = drivers; opened.driver; opened.driver = opened.driver->next) {
        roster_read(opened.driver, &opened.roster);
        if (opened.roster.identity == identity)
            break;
    }
    return opened.driver != NULL;
}

cl_uint devices_of(uint64_t mask, cl_device_id devices[ROSTER_LIMIT])
{
    cl_uint count = 0;
    for (unsigned i = 0; i < opened.roster.count; i++)
        if (mask >> i & 1)
            devices[count++] = opened.roster.devices[i];
    return count;
}

static cl_int make_context(const struct job *job)
{
    const struct dispatch *cl = &opened.driver->cl;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)opened.driver->platform, 0};
    const struct item *type = job_item(job, ITEM_DEVICE_TYPE, NULL);
    cl_device_id devices[ROSTER_LIMIT];
    const cl_uint count = devices_of(job->head->devices, devices);
    cl_int status = CL_SUCCESS;
    opened.devices = job->head->devices;
    opened.context = type ? cl->clCreateContextFromType(properties, type->tag, NULL, NULL, &status)
                          : cl->clCreateContext(properties, count, devices, NULL, NULL, &status);
    return opened.context ? CL_SUCCESS : CL_DEVICE_NOT_AVAILABLE;
}

void close_context(void)
{
    keep_programs(0);
    if (opened.context)
        opened.driver->cl.clReleaseContext(opened.context);
    opened.context = NULL;
}

int32_t answer_open(const struct job *job)
{
    const struct request_head *head = job->head;
    const bool same =
        opened.context && opened.roster.identity == head->id && opened.devices == head->devices;
    if (same) {
        keep_programs(KEPT_PROGRAMS);
        return CL_SUCCESS;
    }
    close_context();
    load_libraries(job);
    if (!find_platform(head->id))
        return head->id ? ANSWER_NOT_FOUND : CL_SUCCESS;
    return head->devices ? make_context(job) : CL_SUCCESS;
}
