/* Programs, in the helper. */
#include "helper/helper.h"

#include "os/open_filter.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Newest first. */
static struct kept {
    uint64_t id;
    cl_program program;
    bool large; /* it may hold the device's memory */
    bool is_source;
    bool is_disposable; /* no later request is expected to use it */
    struct kept *next;
} *programs;

/* A job's items, as the arrays that OpenCL takes. */
struct arguments {
    const struct dispatch *cl;
    const char *options;
    program_notify_fn notify;
    cl_uint device_count, code_count, input_count;
    cl_device_id devices[ROSTER_LIMIT];
    const char **code;
    size_t *lengths;
    cl_program *inputs;
    const char **names;
};

static struct kept *find(uint64_t id)
{
    struct kept *kept = programs;
    while (kept && kept->id != id)
        kept = kept->next;
    return kept;
}

static void release_program(struct kept **link)
{
    struct kept *kept = *link;
    *link = kept->next;
    opened.driver->cl.clReleaseProgram(kept->program);
    free(kept);
}

void keep_programs(size_t most)
{
    enum { LARGE = 32 };
    struct kept **link = &programs;
    for (size_t count = 0; *link && count < most; link = &(*link)->next)
        count += (*link)->large ? LARGE : 1;
    while (*link)
        release_program(link);
}

/* A driver whose cache is off keeps a program's files until it is released. */
static int32_t finish_build(uint64_t id)
{
    const struct kept *kept = find(id);
    if (kept)
        send_build_logs(kept->program);
    for (struct kept **link = &programs; *link;) {
        if ((*link)->is_disposable || !(*link)->id)
            release_program(link);
        else
            link = &(*link)->next;
    }
    return CL_SUCCESS;
}

static atomic_bool has_notified;
static bool is_building;

static void CL_CALLBACK record_callback([[maybe_unused]] cl_program program,
                                        [[maybe_unused]] void *user_data)
{
    has_notified = true;
}

bool has_build_in_progress(void)
{
    return is_building;
}

/* Returns the answer to a call that has returned `status`. Some drivers compile in the call, and
 * defer only the callback. */
static int32_t get_build_answer(const struct arguments *a, cl_program program, cl_int status)
{
    if (!a->notify || status != CL_SUCCESS || has_notified)
        return status;
    cl_device_id context_devices[ROSTER_LIMIT];
    const cl_device_id *devices = a->device_count ? a->devices : context_devices;
    const cl_uint count =
        a->device_count ? a->device_count : devices_of(opened.devices, context_devices);
    for (cl_uint i = 0; i < count; i++) {
        cl_build_status state = CL_BUILD_SUCCESS;
        a->cl->clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof state,
                                     &state, NULL);
        is_building |= state == CL_BUILD_IN_PROGRESS || state == CL_BUILD_NONE;
    }
    return is_building ? ANSWER_ASYNCHRONOUS : status;
}

/* A copy that ends against a fence, and lasts until the next in that place. See CODE_SLACK. */
static const char *fenced(size_t place, const struct item *code)
{
    enum { SMALLEST = 1 << 20, FENCE = 16 << 20 };
    static struct {
        char *end;
        size_t room;
    } pens[ROSTER_LIMIT];
    const size_t size = ((size_t)code->size / CODE_SLACK + 1) * CODE_SLACK;
    if (place >= COUNT(pens))
        return NULL;
    if (pens[place].room < size) {
        size_t room = SMALLEST;
        while (room < size)
            room *= 2;
        char *start = os_reserve(room + FENCE);
        if (!start || !os_commit(start, room))
            return NULL;
        pens[place].end = start + room;
        pens[place].room = room;
    }
    memset(pens[place].end - CODE_SLACK, 0, CODE_SLACK);
    return memcpy(pens[place].end - size, item_bytes(code), (size_t)code->size);
}

static bool gather(const struct job *job, struct arguments *a)
{
    size_t most = 1;
    for (const struct item *item = NULL; (item = job_item(job, ITEM_CODE, item));)
        most++;
    for (const struct item *item = NULL; (item = job_item(job, ITEM_INPUT, item));)
        most++;
    a->code = calloc(most, sizeof *a->code);
    a->lengths = calloc(most, sizeof *a->lengths);
    a->inputs = calloc(most, sizeof(cl_program));
    a->names = calloc(most, sizeof *a->names);
    if (!a->code || !a->lengths || !a->inputs || !a->names)
        return false;

    a->device_count = devices_of(job->head->devices, a->devices);
    for (const struct item *item = NULL; (item = job_item(job, ITEM_OPTIONS, item));)
        a->options = item_bytes(item);
    for (const struct item *item = NULL; (item = job_item(job, ITEM_CODE, item));) {
        if (job->head->kind == REQUEST_BINARY) {
            cl_device_id device[ROSTER_LIMIT];
            if (a->device_count == ROSTER_LIMIT || !devices_of(item->tag, device))
                return false;
            a->devices[a->device_count++] = device[0];
        }
        a->code[a->code_count] =
            job->head->kind == REQUEST_SOURCE ? item_bytes(item) : fenced(a->code_count, item);
        if (!a->code[a->code_count])
            return false;
        a->lengths[a->code_count++] = (size_t)item->size;
    }
    for (const struct item *item = NULL; (item = job_item(job, ITEM_INPUT, item));) {
        const struct kept *input = find(item->tag);
        if (!input)
            return false;
        a->inputs[a->input_count] = input->program;
        a->names[a->input_count++] = item_bytes(item);
    }
    return a->input_count || job->head->kind < REQUEST_BUILD;
}

static cl_int translate(const struct job *job, const struct arguments *a)
{
    cl_program program = a->inputs[0];
    const cl_device_id *devices = a->device_count ? a->devices : NULL;
    const cl_uint headers = a->input_count - 1;
    for (const struct item *item = NULL; (item = job_item(job, ITEM_CONSTANT, item));)
        a->cl->clSetProgramSpecializationConstant(program, (cl_uint)item->tag, (size_t)item->size,
                                                  item_bytes(item));
    const cl_int status =
        job->head->kind == REQUEST_BUILD
            ? a->cl->clBuildProgram(program, a->device_count, devices, a->options, a->notify, NULL)
            : a->cl->clCompileProgram(program, a->device_count, devices, a->options, headers,
                                      headers ? a->inputs + 1 : NULL, headers ? a->names + 1 : NULL,
                                      a->notify, NULL);
    const struct item *input = job_item(job, ITEM_INPUT, NULL);
    struct kept *kept = find(input->tag);
    kept->id = status == CL_SUCCESS ? job->head->id : 0;
    kept->large = job->head->kind == REQUEST_BUILD;
    /* Only a program without argument information is inspected or probed, as a rule. */
    kept->is_disposable = kept->large && kept->is_source && a->options &&
                          list_has_word(a->options, "-cl-kernel-arg-info");
    return get_build_answer(a, program, status);
}

static cl_program create(enum request_kind kind, const struct arguments *a, cl_int *status)
{
    cl_int each[ROSTER_LIMIT];
    switch (kind) {
    case REQUEST_SOURCE:
        return a->cl->clCreateProgramWithSource(opened.context, a->code_count, a->code, a->lengths,
                                                status);
    case REQUEST_BINARY:
        return a->cl->clCreateProgramWithBinary(opened.context, a->device_count, a->devices,
                                                a->lengths, (const unsigned char **)a->code, each,
                                                status);
    case REQUEST_IL:
        return a->cl->clCreateProgramWithIL(opened.context, a->code[0], a->lengths[0], status);
    default:
        return a->cl->clLinkProgram(opened.context, a->device_count,
                                    a->device_count ? a->devices : NULL, a->options, a->input_count,
                                    a->inputs, a->notify, NULL, status);
    }
}

static int32_t create_and_keep(const struct job *job, const struct arguments *a)
{
    struct kept *kept = malloc(sizeof *kept);
    if (!kept)
        return ANSWER_NOT_FOUND;
    cl_int status = CL_SUCCESS;
    cl_program program = create((enum request_kind)job->head->kind, a, &status);
    if (!program) {
        free(kept);
        return status < 0 ? status : CL_INVALID_PROGRAM;
    }
    const bool is_source = job->head->kind == REQUEST_SOURCE;
    *kept = (struct kept){.id = status == CL_SUCCESS ? job->head->id : 0,
                          .program = program,
                          .large = !is_source,
                          .is_source = is_source,
                          .next = programs};
    programs = kept;
    return get_build_answer(a, program, status);
}

static int32_t run_operation(const struct job *job, const struct arguments *a)
{
    switch (job->head->kind) {
    case REQUEST_BUILD:
    case REQUEST_COMPILE: {
        os_begin_open_filter();
        const int32_t answer = translate(job, a);
        return os_end_open_filter() && !is_building ? ANSWER_SPECIAL_FILE : answer;
    }
    case REQUEST_PROBE:
        return probe_kernel(a->inputs[0], a->names[0]);
    case REQUEST_INSPECT:
        return inspect_kernels(a->inputs[0]);
    default:
        return create_and_keep(job, a);
    }
}

int32_t answer_program(const struct job *job)
{
    const uint64_t kind = job->head->kind;
    if (!opened.context || kind == REQUEST_HAVE)
        return find(job->head->id) ? CL_SUCCESS : ANSWER_NOT_FOUND;
    if (kind == REQUEST_FINISH)
        return finish_build(job->head->id);
    struct arguments a = {.cl = &opened.driver->cl,
                          .notify = job->head->has_callback ? record_callback : NULL};
    has_notified = false;
    const int32_t answer = gather(job, &a) ? run_operation(job, &a) : ANSWER_NOT_FOUND;
    free(a.code);
    free(a.lengths);
    free(a.inputs);
    free(a.names);
    return answer;
}
