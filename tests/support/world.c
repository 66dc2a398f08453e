#include "support/world.h"

const char world_source[] = "kernel void work(global int *data, int amount, local int *scratch,\n"
                            "                 read_only image2d_t image, sampler_t sampler) {}\n"
                            "kernel void spare(constant float *table, ulong count, float3 shift,\n"
                            "                  write_only pipe int out, queue_t queue) {}\n";

struct held *world_find(struct world *world, const void *handle)
{
    for (size_t i = 0; i < world->held_count; i++)
        if (world->held[i].handle == handle)
            return &world->held[i];
    return NULL;
}

static struct held *hold(struct world *world, enum handle_kind kind, void *handle)
{
    struct held *held = world_find(world, handle);
    if (!held) {
        assert_true(world->held_count < MOST_HELD);
        held = &world->held[world->held_count++];
        *held = (struct held){kind, handle, world->fake->newest(kind), 0, false};
    }
    held->references++;
    return held;
}

static void hold_root(struct world *world, enum handle_kind kind, void *handle, void *in_driver)
{
    struct held *held = hold(world, kind, handle);
    held->in_driver = in_driver;
    held->is_root = true;
}

static void lend(struct loan *loans, size_t *count, void *owner, void *pointer)
{
    assert_true(*count < MOST_HELD);
    loans[(*count)++] = (struct loan){owner, pointer};
}

#define MAKE(kind, call) hold(w, kind, created(call))->handle

static void open_devices(struct world *w, const char *platform_name)
{
    cl_device_id devices[2];
    w->platform = platform_named(platform_name);
    hold_root(w, A_PLATFORM, w->platform, w->fake->newest(A_PLATFORM));
    assert_accepted(clGetDeviceIDs(w->platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    hold_root(w, A_DEVICE, w->device = devices[0], w->fake->device(0));
    hold_root(w, A_DEVICE, w->other_device = devices[1], w->fake->device(1));
    const cl_device_partition_property half[] = {CL_DEVICE_PARTITION_BY_COUNTS, 4, 0, 0};
    assert_accepted(clCreateSubDevices(w->device, half, 1, &w->sub_device, NULL));
    hold(w, A_DEVICE, w->sub_device);

    w->context = MAKE(A_CONTEXT, clCreateContext(NULL, 2, devices, NULL, NULL, ERRCODE));
    w->queue = MAKE(
        A_QUEUE, clCreateCommandQueue(w->context, w->device, CL_QUEUE_PROFILING_ENABLE, ERRCODE));
    const cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT |
                                                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                             0};
    w->device_queue = MAKE(
        A_QUEUE, clCreateCommandQueueWithProperties(w->context, w->device, on_device, ERRCODE));
}

static void open_memory(struct world *w)
{
    enum { GL_TEXTURE_2D = 0x0DE1 };
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc square = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WORLD_SIDE, .image_height = WORLD_SIDE};
    w->buffer = MAKE(A_MEM, clCreateBuffer(w->context, 0, WORLD_BYTES, NULL, ERRCODE));
    w->other_buffer = MAKE(A_MEM, clCreateBuffer(w->context, 0, WORLD_BYTES, NULL, ERRCODE));
    w->mapped_buffer = MAKE(A_MEM, clCreateBuffer(w->context, 0, WORLD_BYTES, NULL, ERRCODE));
    w->image = MAKE(A_MEM, clCreateImage(w->context, 0, &format, &square, NULL, ERRCODE));
    w->other_image = MAKE(A_MEM, clCreateImage(w->context, 0, &format, &square, NULL, ERRCODE));
    w->pipe = MAKE(A_MEM, clCreatePipe(w->context, 0, 4, 16, NULL, ERRCODE));
    w->gl_texture = MAKE(
        A_MEM, clCreateFromGLTexture(w->context, CL_MEM_READ_WRITE, GL_TEXTURE_2D, 0, 7, ERRCODE));
    w->sampler = MAKE(A_SAMPLER, clCreateSampler(w->context, CL_FALSE, CL_ADDRESS_CLAMP,
                                                 CL_FILTER_NEAREST, ERRCODE));

    w->mapping = created(clEnqueueMapBuffer(w->queue, w->mapped_buffer, CL_TRUE, CL_MAP_READ, 128,
                                            64, 0, NULL, NULL, ERRCODE));
    lend(w->mappings, &w->mapping_count, w->mapped_buffer, w->mapping);
    w->svm = created(clSVMAlloc(w->context, CL_MEM_READ_WRITE, WORLD_BYTES, 0));
    lend(w->svms, &w->svm_count, w->context, w->svm);
    w->other_svm = created(clSVMAlloc(w->context, CL_MEM_READ_WRITE, WORLD_BYTES, 0));
    lend(w->svms, &w->svm_count, w->context, w->other_svm);
}

static void open_programs(struct world *w)
{
    static const char il[] = "\x03\x02\x23\x07kernel void spare(global int *data) {}";
    const char *source = world_source;
    w->built = MAKE(A_PROGRAM, clCreateProgramWithSource(w->context, 1, &source, NULL, ERRCODE));
    w->unbuilt = MAKE(A_PROGRAM, clCreateProgramWithSource(w->context, 1, &source, NULL, ERRCODE));
    w->compiled = MAKE(A_PROGRAM, clCreateProgramWithSource(w->context, 1, &source, NULL, ERRCODE));
    w->from_il = MAKE(A_PROGRAM, clCreateProgramWithIL(w->context, il, sizeof il - 1, ERRCODE));
    assert_accepted(clBuildProgram(w->built, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    assert_accepted(clCompileProgram(w->compiled, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));

    w->kernel = MAKE(A_KERNEL, clCreateKernel(w->built, "work", ERRCODE));
    assert_accepted(clSetKernelArg(w->kernel, 0, sizeof(cl_mem), &w->buffer));
    assert_accepted(clSetKernelArg(w->kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_accepted(clSetKernelArg(w->kernel, 2, 64, NULL));
    assert_accepted(clSetKernelArg(w->kernel, 3, sizeof(cl_mem), &w->image));
    assert_accepted(clSetKernelArg(w->kernel, 4, sizeof(cl_sampler), &w->sampler));
}

void world_open(struct world *w, const char *platform_name, const struct fake *fake)
{
    w->fake = fake;
    w->held_count = w->mapping_count = w->svm_count = 0;
    open_devices(w, platform_name);
    open_memory(w);
    open_programs(w);
    assert_accepted(clEnqueueMarker(w->queue, &w->event));
    hold(w, AN_EVENT, w->event);
    assert_accepted(clEnqueueMarker(w->queue, &w->other_event));
    hold(w, AN_EVENT, w->other_event);
    w->user_event = MAKE(AN_EVENT, clCreateUserEvent(w->context, ERRCODE));
}

/* Commands that wait for a user event would otherwise keep their objects for ever. */
static void settle(cl_event event)
{
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status == CL_SUBMITTED)
        assert_accepted(clSetUserEventStatus(event, CL_COMPLETE));
}

static void unmap(struct loan mapping)
{
    cl_context context = NULL;
    cl_device_id devices[MOST_HELD];
    /* An object's last release has ended its mappings. */
    if (clGetMemObjectInfo(mapping.owner, CL_MEM_CONTEXT, sizeof context, &context, NULL))
        return;
    assert_accepted(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
    cl_command_queue queue = created(clCreateCommandQueue(context, devices[0], 0, ERRCODE));
    assert_accepted(clEnqueueUnmapMemObject(queue, mapping.owner, mapping.pointer, 0, NULL, NULL));
    assert_accepted(clReleaseCommandQueue(queue));
}

static cl_int release(const struct held *held)
{
    switch (held->kind) {
    case A_DEVICE:
        return clReleaseDevice(held->handle);
    case A_CONTEXT:
        return clReleaseContext(held->handle);
    case A_QUEUE:
        return clReleaseCommandQueue(held->handle);
    case A_MEM:
        return clReleaseMemObject(held->handle);
    case A_SAMPLER:
        return clReleaseSampler(held->handle);
    case A_PROGRAM:
        return clReleaseProgram(held->handle);
    case A_KERNEL:
        return clReleaseKernel(held->handle);
    default:
        return clReleaseEvent(held->handle);
    }
}

static void add_neighbours(struct world *w, cl_device_id device)
{
    cl_context context = MAKE(A_CONTEXT, clCreateContext(NULL, 1, &device, NULL, NULL, ERRCODE));
    (void)MAKE(A_QUEUE, clCreateCommandQueue(context, device, 0, ERRCODE));
    (void)MAKE(A_MEM, clCreateBuffer(context, 0, WORLD_BYTES, NULL, ERRCODE));
    (void)MAKE(AN_EVENT, clCreateUserEvent(context, ERRCODE));
}

void world_add_strangers(struct world *w)
{
    cl_platform_id platform = platform_named("Fake B");
    cl_device_id device = NULL;
    assert_accepted(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    hold_root(w, A_PLATFORM, platform, NULL);
    hold_root(w, A_DEVICE, device, NULL);
    add_neighbours(w, device);
    add_neighbours(w, w->device);

    const size_t first_dead = w->held_count;
    add_neighbours(w, w->device);
    (void)MAKE(A_KERNEL, clCreateKernel(w->built, "work", ERRCODE));
    for (struct held *held = &w->held[first_dead]; held < w->held + w->held_count; held++) {
        assert_accepted(release(held));
        held->references = 0;
    }
}

void world_close(struct world *world)
{
    for (size_t i = 0; i < world->held_count; i++)
        if (world->held[i].kind == AN_EVENT && world->held[i].references)
            settle(world->held[i].handle);
    while (world->mapping_count)
        unmap(world->mappings[--world->mapping_count]);
    /* The guard refuses those whose context has gone, and has freed them. */
    for (size_t i = 0; i < world->svm_count; i++)
        clSVMFree(world->svms[i].owner, world->svms[i].pointer);
    /* Parents go first, which is the harder order. */
    for (struct held *held = world->held; held < world->held + world->held_count; held++)
        for (; held->references && !held->is_root; held->references--)
            assert_accepted(release(held));
    world->fake->run_callbacks();
}

static void take_back(struct loan *loans, size_t *count, const void *owner, const void *pointer)
{
    for (size_t i = 0; i < *count; i++) {
        if (loans[i].pointer == pointer && (!owner || loans[i].owner == owner)) {
            loans[i] = loans[--*count];
            return;
        }
    }
}

static void hold_each(struct world *world, enum handle_kind kind, const struct block *list)
{
    for (size_t i = 0; list && i < list->size / sizeof(void *); i++)
        if (slot_get(list->start, i))
            hold(world, kind, slot_get(list->start, i));
}

static void note_loans(struct world *world, const struct specimen *specimen)
{
    const union args *a = &specimen->args;
    switch (specimen->function - functions) {
    case INDEX_clEnqueueMapBuffer:
        lend(world->mappings, &world->mapping_count, a->clEnqueueMapBuffer.buffer, a->made);
        break;
    case INDEX_clEnqueueMapImage:
        lend(world->mappings, &world->mapping_count, a->clEnqueueMapImage.image, a->made);
        break;
    case INDEX_clEnqueueUnmapMemObject:
        take_back(world->mappings, &world->mapping_count, a->clEnqueueUnmapMemObject.memobj,
                  a->clEnqueueUnmapMemObject.mapped_ptr);
        break;
    case INDEX_clSVMAlloc:
        if (a->made)
            lend(world->svms, &world->svm_count, a->clSVMAlloc.context, a->made);
        break;
    default:
        break;
    }
}

/* Outputs start as zeros, so whatever is in them afterwards is new. */
static void note_outputs(struct world *world, const struct specimen *specimen)
{
    const struct function *function = specimen->function;
    if (strncmp(function->name, "clGet", 5) == 0)
        return;
    for (const struct parameter *p = function->parameters; p->name; p++)
        if (type_passing(p->type) == AS_OUTPUT && type_kind(p->type) != NOT_A_HANDLE)
            hold_each(world, type_kind(p->type),
                      specimen_block(specimen, argument_pointer(&specimen->args, p)));
}

static void *address_of(const struct world *world, const struct function *function)
{
    static void *addresses[DISPATCH_SLOTS];
    const size_t index = (size_t)(function - functions);
    if (!addresses[index])
        addresses[index] = sys_symbol(LIBRARY_NAME, function->name);
    if (!addresses[index])
        addresses[index] = slot_get(slot_get(world->platform, 0), index);
    return addresses[index];
}

void world_set_awaited_user_events(struct world *world, const struct specimen *specimen)
{
    for (const struct parameter *p = specimen->function->parameters; p->name; p++) {
        const struct block *list =
            type_kind(p->type) == AN_EVENT && strchr(p->type, '*')
                ? specimen_block(specimen, argument_pointer(&specimen->args, p))
                : NULL;
        for (size_t i = 0; list && i < list->size / sizeof(cl_event); i++) {
            const struct held *held = world_find(world, slot_get(list->start, i));
            if (held && held->kind == AN_EVENT && held->references)
                settle(held->handle);
        }
    }
}

cl_int world_call(struct world *world, struct specimen *specimen)
{
    const struct function *function = specimen->function;
    const bool retains = strncmp(function->name, "clRetain", 8) == 0;
    const bool releases = strncmp(function->name, "clRelease", 9) == 0;
    struct held *held = NULL;
    if (retains || releases)
        held = world_find(world, argument_pointer(&specimen->args, function->parameters));
    if (held && (held->is_root || held->kind != type_kind(function->parameters[0].type)))
        held = NULL;
    if (held && releases && held->kind == AN_EVENT && held->references == 1)
        settle(held->handle);

    specimen->args.made = NULL;
    const cl_int status = function_call(function, address_of(world, function), &specimen->args);
    if (held && releases)
        assert_int_equal(status == CL_SUCCESS, held->references > 0);
    /* A link that fails still makes its program. */
    if (specimen->args.made && type_kind(function->result) != NOT_A_HANDLE)
        hold(world, type_kind(function->result), specimen->args.made);
    if (status != CL_SUCCESS)
        return status;
    if (held)
        held->references = retains ? held->references + 1 : held->references - 1;
    note_outputs(world, specimen);
    note_loans(world, specimen);
    return status;
}
