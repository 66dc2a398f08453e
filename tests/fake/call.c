/* What every call goes through: the record, scripted faults, the handle checks, the behaviour. */
#include "fake/internal.h"

fake_behaviour behaviours[FUNCTION_COUNT];

/* What a row's names and types say, worked out once. */
static struct plan {
    enum { OTHER, RETAIN, RELEASE, ENQUEUE, QUERY_CALL } purpose;
    enum handle_kind makes, kinds[MOST_PARAMETERS];
    enum passing passing[MOST_PARAMETERS];
    const struct parameter *event, *wait_list, *flags;
} plans[FUNCTION_COUNT];

static struct record {
    unsigned long calls;
    union args last;
    fake_behaviour replacement;
} records[FUNCTION_COUNT];

static fake_watcher watcher;
static void *watcher_data;
static atomic_flag locked = ATOMIC_FLAG_INIT;
static const char *running = "the loader's interface";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

[[gnu::constructor]] static void make_plans(void)
{
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        const struct function *function = &functions[i];
        struct plan *plan = &plans[i];
        if (starts_with(function->name, "clRetain"))
            plan->purpose = RETAIN;
        else if (starts_with(function->name, "clRelease") && !function->parameters[1].name)
            plan->purpose = RELEASE;
        else if (starts_with(function->name, "clEnqueue"))
            plan->purpose = ENQUEUE;
        else if (parameter_named(function, "param_value_size_ret"))
            plan->purpose = QUERY_CALL;
        plan->makes = type_kind(function->result);
        plan->flags = parameter_named(function, "flags");
        for (size_t p = 0; function->parameters[p].name; p++) {
            plan->kinds[p] = type_kind(function->parameters[p].type);
            plan->passing[p] = type_passing(function->parameters[p].type);
            if (plan->kinds[p] == AN_EVENT && plan->passing[p] == AS_OUTPUT)
                plan->event = &function->parameters[p];
            if (plan->kinds[p] == AN_EVENT && plan->passing[p] == AS_INPUT)
                plan->wait_list = &function->parameters[p];
        }
    }
}

void driver_lock(void)
{
    while (atomic_flag_test_and_set(&locked))
        sys_yield();
}

void driver_unlock(void)
{
    atomic_flag_clear(&locked);
}

cl_int invalid(cl_int code, const char *condition)
{
    if (script.lenient)
        return code;
    fprintf(stderr, "fake %s: %s reached the driver, but needs %s\n", vendor_letter, running,
            condition);
    abort();
}

static cl_int check_handle(const struct object *handle, enum handle_kind kind, cl_context *context)
{
    static const cl_int codes[HANDLE_KINDS] = {
        [A_PLATFORM] = CL_INVALID_PLATFORM, [A_DEVICE] = CL_INVALID_DEVICE,
        [A_CONTEXT] = CL_INVALID_CONTEXT,   [A_QUEUE] = CL_INVALID_COMMAND_QUEUE,
        [A_MEM] = CL_INVALID_MEM_OBJECT,    [A_SAMPLER] = CL_INVALID_SAMPLER,
        [A_PROGRAM] = CL_INVALID_PROGRAM,   [A_KERNEL] = CL_INVALID_KERNEL,
        [AN_EVENT] = CL_INVALID_EVENT,
    };
    REQUIRE(object_is(handle, kind), codes[kind] ? codes[kind] : CL_INVALID_VALUE);
    REQUIRE(!*context || !handle->context || handle->context == *context, CL_INVALID_CONTEXT);
    if (handle->context)
        *context = handle->context;
    return CL_SUCCESS;
}

/* Extensions leave out many a handle, so only their first must be there. */
static bool may_be_null(size_t index, size_t position)
{
    if (index >= DISPATCH_SLOTS)
        return position > 0 || plans[index].kinds[0] == A_QUEUE;
    return plans[index].kinds[position] == A_DEVICE && plans[index].kinds[0] == A_KERNEL;
}

static cl_int check_handles(size_t index, const void *args, cl_context *context)
{
    const struct plan *plan = &plans[index];
    const struct parameter *parameters = functions[index].parameters;
    uint64_t count = 0;
    bool counted = false; /* a few extensions put the count after its list */
    for (size_t p = 0; parameters[p].name; p++) {
        if (plan->passing[p] == BY_VALUE && starts_with(parameters[p].name, "num_")) {
            count = argument_get(args, &parameters[p]);
            counted = true;
        }
        if (plan->kinds[p] == NOT_A_HANDLE || plan->passing[p] == AS_OUTPUT)
            continue;
        const void *pointer = argument_pointer(args, &parameters[p]);
        if (plan->passing[p] == BY_VALUE) {
            if (pointer || !may_be_null(index, p))
                TRY(check_handle(pointer, plan->kinds[p], context));
            continue;
        }
        if (!counted)
            count = argument_get(args, &parameters[p + 1]);
        REQUIRE(pointer || !count, CL_INVALID_VALUE);
        VALIDATE(count || !pointer, CL_INVALID_VALUE);
        for (size_t i = 0; i < count; i++)
            TRY(check_handle(slot_get(pointer, i), plan->kinds[p], context));
    }
    return CL_SUCCESS;
}

static cl_int by_default(size_t index, void *args, cl_context context)
{
    const struct plan *plan = &plans[index];
    const struct function *function = &functions[index];
    void **made = args;
    if (plan->purpose == RETAIN)
        object_retain(argument_pointer(args, function->parameters));
    else if (plan->purpose == RELEASE)
        object_release(argument_pointer(args, function->parameters));
    else if (plan->purpose == QUERY_CALL)
        return CL_INVALID_VALUE;
    else if (plan->makes == AN_EVENT)
        *made = event_new(context, 0, NULL);
    else if (plan->makes == A_MEM) {
        cl_mem_flags flags = plan->flags ? argument_get(args, plan->flags) : 0;
        if (strstr(function->name, "Buffer"))
            *made = buffer_new(context, flags, 4096);
        else
            *made = image_new_shared(context, flags,
                                     strstr(function->name, "3D") && !strstr(function->name, "2D")
                                         ? CL_MEM_OBJECT_IMAGE3D
                                         : CL_MEM_OBJECT_IMAGE2D);
    } else if (plan->makes != NOT_A_HANDLE) {
        /* Large enough for the zeros to pass for an object of any kind. */
        *made = object_new(plan->makes, sizeof(struct _cl_mem), context);
    }
    return CL_SUCCESS;
}

static cl_int perform(size_t index, void *args, fake_behaviour behaviour, cl_context context)
{
    const struct plan *plan = &plans[index];
    TRY(behaviour ? behaviour(args) : by_default(index, args, context));
    cl_event *event = plan->event ? argument_pointer(args, plan->event) : NULL;
    if (event) {
        const struct parameter *list = script.idle ? NULL : plan->wait_list;
        void *queue =
            plan->kinds[0] == A_QUEUE ? argument_pointer(args, functions[index].parameters) : NULL;
        *event = event_new(queue && plan->passing[0] == BY_VALUE ? queue : context,
                           list ? (cl_uint)argument_get(args, list - 1) : 0,
                           list ? argument_pointer(args, list) : NULL);
    }
    return CL_SUCCESS;
}

/* No lock, record or check, and commands move no data. */
static cl_int run_idle(size_t index, void *args)
{
    bool skip = plans[index].purpose == ENQUEUE && functions[index].form == RETURNS_STATUS &&
                index != INDEX_clEnqueueSVMFree;
    cl_int status = perform(index, args, skip ? NULL : behaviours[index], NULL);
    callbacks_flush();
    return status;
}

static void write_log(const char *name)
{
    FILE *file = fopen(script.log, "a");
    if (file) {
        fprintf(file, "%lu %s\n", sys_process_id(), name);
        fclose(file);
    }
}

cl_int call_run(size_t index, void *args)
{
    if (script.idle)
        return run_idle(index, args);
    if (watcher)
        watcher(&functions[index], args, watcher_data);

    struct record *record = &records[index];
    cl_context context = NULL;
    driver_lock();
    running = functions[index].name;
    if (script.log[0])
        write_log(running);
    cl_int status = fault_strike(&script.faults[index], running);
    if (status == CL_SUCCESS)
        status = check_handles(index, args, &context);
    if (status == CL_SUCCESS)
        status = perform(index, args, record->replacement ? record->replacement : behaviours[index],
                         context);
    record->calls++;
    memcpy(&record->last, args, functions[index].args_size);
    driver_unlock();
    callbacks_flush();
    return status;
}

static struct record *record_of(const char *name)
{
    const struct function *function = function_named(name);
    if (!function)
        abort();
    return &records[function - functions];
}

static unsigned long count_calls(const char *name)
{
    unsigned long total = 0;
    driver_lock();
    for (size_t i = 0; !name && i < FUNCTION_COUNT; i++)
        total += records[i].calls;
    if (name)
        total = record_of(name)->calls;
    driver_unlock();
    return total;
}

static const void *last_call(const char *name)
{
    return count_calls(name) ? &record_of(name)->last : NULL;
}

static void watch(fake_watcher function, void *data)
{
    watcher = function;
    watcher_data = data;
}

static void replace(const char *name, fake_behaviour behaviour)
{
    record_of(name)->replacement = behaviour;
}

static void reset(void)
{
    script_reset();
    watch(NULL, NULL);
    memset(records, 0, sizeof records);
}

static cl_device_id root_device(unsigned index)
{
    return &root_devices[index];
}

static void notify(cl_context context, const char *text)
{
    if (context->notify)
        context->notify(text, vendor_letter, 1, context->notify_data);
}

extern const struct fake fake_control;
EXPORT const struct fake fake_control = {
    .script = script_apply,
    .reset = reset,
    .calls = count_calls,
    .last = last_call,
    .watch = watch,
    .replace = replace,
    .alive = objects_alive,
    .newest = object_newest,
    .device = root_device,
    .references = object_references,
    .run_callbacks = callbacks_run_held,
    .notify = notify,
};
