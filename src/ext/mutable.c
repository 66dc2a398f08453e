/* cl_khr_command_buffer_mutable_dispatch. An update is checked on copies of the launches, which
 * take the place of the recorded ones only if the driver accepts it. */
#include "api/argument.h"
#include "api/guards.h"
#include "api/pointer.h"
#include "api/query.h"
#include "ext/command_buffer.h"
#include "ext/shared.h"

#include <stdlib.h>

/* CL_STRUCTURE_TYPE_ values, which the early version numbered differently. */
enum { DISPATCH_CONFIG = 0, EARLY_BASE_CONFIG = 0, EARLY_DISPATCH_CONFIG = 1 };

#define CHECK_VALUES(update, count, list)                                                          \
    TRY(check_list(call, #list, (update)->count, (update)->list, sizeof *(update)->list, false,    \
                   CL_INVALID_VALUE))

static cl_int stage_arguments(struct call *call, cl_kernel kernel, struct dispatch_update *update)
{
    struct argument record;
    struct dispatch_value *real = call_alloc(call, update->num_args, sizeof *real);
    if (!real)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < update->num_args; i++) {
        real[i] = update->arg_list[i];
        TRY(argument_check(call, kernel, real[i].index, real[i].size, &real[i].value, &record));
        kernel->details->arguments[real[i].index] = record;
    }
    if (update->num_args)
        update->arg_list = real;
    for (cl_uint i = 0; i < update->num_svm_args; i++) {
        const struct dispatch_value *shared = &update->arg_svm_list[i];
        TRY(argument_check_pointer(call, kernel, shared->index, shared->value, &record));
        kernel->details->arguments[shared->index] = record;
    }
    for (cl_uint i = 0; i < update->num_exec_infos; i++) {
        const struct dispatch_value *info = &update->exec_info_list[i];
        TRY(check_exec_info(call, info->index, info->size, info->value));
    }
    return CL_SUCCESS;
}

static cl_int stage_work(struct call *call, const struct recorded *command,
                         struct dispatch_update *update)
{
    struct launch *launch = command->staged;
    REQUIRE(!update->work_dim || update->work_dim == launch->dimensions, WORK_DIMENSION,
            CL_INVALID_OPERATION, "work_dim is %u, but the launch was recorded with %u",
            update->work_dim, launch->dimensions);
    struct work work = launch_work(launch);
    if (update->global_work_offset)
        work.offset = update->global_work_offset;
    if (update->global_work_size)
        work.global = update->global_work_size;
    if (update->local_work_size)
        work.local = update->local_work_size;
    TRY(check_work(call, recorded_limits(command), &launch->kernel, &work));
    if (update->local_work_size)
        update->local_work_size = work.local;
    launch_set_work(launch, &work);
    return CL_SUCCESS;
}

/* Checks our copy of an update, and makes it the driver's. */
static cl_int stage(struct call *call, cl_command_buffer_khr buffer, struct dispatch_update *update,
                    struct recorded **recorded)
{
    TRY(resolve_recorded(call, "a config's command", buffer, update->command,
                         INVALID_MUTABLE_COMMAND));
    struct recorded *command = *recorded = RECORDED(update->command);
    REQUIRE(command->launch, HANDLE_WRONG_KIND, INVALID_MUTABLE_COMMAND,
            "a config's command (%p) is not a launch", (void *)update->command);
    CHECK_VALUES(update, num_args, arg_list);
    CHECK_VALUES(update, num_svm_args, arg_svm_list);
    CHECK_VALUES(update, num_exec_infos, exec_info_list);
    if (!command->staged)
        command->staged = launch_copy(&command->launch->kernel, command->launch);
    if (!command->staged)
        return CL_OUT_OF_HOST_MEMORY;
    update->command = REAL(update->command);
    TRY(stage_arguments(call, &command->staged->kernel, update));
    return stage_work(call, command, update);
}

static void settle(struct recorded *command, bool accepted)
{
    if (!command || !command->staged)
        return;
    free(accepted ? command->launch : command->staged);
    if (accepted)
        command->launch = command->staged;
    command->staged = NULL;
}

static cl_int forward(struct call *call, cl_command_buffer_khr buffer, cl_uint count,
                      const struct early_dispatch_update *list)
{
    const struct extensions *ext = &DRIVER(buffer)->ext;
    if (COMMAND_BUFFER(buffer)->updates_early)
        return ext->clUpdateMutableCommandsKHR_early(
            REAL(buffer),
            &(struct early_update){EARLY_BASE_CONFIG, NULL, count, count ? list : NULL});
    const cl_uint *types = call_alloc(call, count, sizeof *types); /* all DISPATCH_CONFIG */
    const void **configs = call_alloc(call, count, sizeof *configs);
    if (!types || !configs)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count; i++)
        configs[i] = &list[i].update;
    return ext->clUpdateMutableCommandsKHR(REAL(buffer), count, count ? types : NULL,
                                           count ? configs : NULL);
}

/* `list` is our own copy, in the early form because that holds the current one. */
static cl_int update(struct call *call, cl_command_buffer_khr buffer, cl_uint count,
                     struct early_dispatch_update *list)
{
    struct recorded **commands = call_alloc(call, count, sizeof(struct recorded *));
    if (!commands)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    os_lock(&COMMAND_BUFFER(buffer)->lock);
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++) {
        list[i].type = EARLY_DISPATCH_CONFIG;
        status = stage(call, buffer, &list[i].update, &commands[i]);
    }
    if (status == CL_SUCCESS)
        status = forward(call, buffer, count, list);
    for (cl_uint i = 0; i < count; i++)
        settle(commands[i], status == CL_SUCCESS);
    os_unlock(&COMMAND_BUFFER(buffer)->lock);
    return status;
}

static cl_int resolve_updatable(struct call *call, cl_command_buffer_khr command_buffer)
{
    RESOLVE(COMMAND_BUFFER, command_buffer);
    TRY(check_finalized(call, command_buffer, true));
    CHECK(COMMAND_BUFFER(command_buffer)->is_mutable, COMMAND_BUFFER_STATE, CL_INVALID_OPERATION,
          "command_buffer (%p) was made without CL_COMMAND_BUFFER_MUTABLE_KHR",
          (void *)command_buffer);
    return CL_SUCCESS;
}

/* A structure that we do not know could hold handles, so it cannot be passed on. */
static cl_int check_structure(struct call *call, const char *name, cl_uint type, cl_uint wanted,
                              const void *next)
{
    REQUIRE(type == wanted, STRUCTURE_UNKNOWN, CL_INVALID_VALUE,
            "the type of %s is %u, but must be %u", name, type, wanted);
    REQUIRE(!next, STRUCTURE_UNKNOWN, CL_INVALID_VALUE,
            "`next` of %s is %p, but nothing can follow", name, next);
    return CL_SUCCESS;
}

cl_int guard_clUpdateMutableCommandsKHR(struct call *call, cl_command_buffer_khr command_buffer,
                                        cl_uint num_configs, const cl_uint *config_types,
                                        const void **configs)
{
    TRY(resolve_updatable(call, command_buffer));
    TRY(check_list(call, "config_types", num_configs, config_types, sizeof *config_types, false,
                   CL_INVALID_VALUE));
    TRY(check_list(call, "configs", num_configs, configs, sizeof *configs, false,
                   CL_INVALID_VALUE));
    struct early_dispatch_update *list = call_alloc(call, num_configs, sizeof *list);
    if (!list)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < num_configs; i++) {
        TRY(check_structure(call, "one of configs", config_types[i], DISPATCH_CONFIG, NULL));
        TRY(check_quickly(call, "one of configs", configs[i], sizeof list->update, OS_READ,
                          CL_INVALID_VALUE));
        list[i].update = *(const struct dispatch_update *)configs[i];
    }
    return update(call, command_buffer, num_configs, list);
}

cl_int guard_clUpdateMutableCommandsKHR_early(struct call *call,
                                              cl_command_buffer_khr command_buffer,
                                              const struct early_update *mutable_config)
{
    call->name = "clUpdateMutableCommandsKHR";
    TRY(resolve_updatable(call, command_buffer));
    CHECK_INPUT(mutable_config, 1, CL_INVALID_VALUE);
    TRY(check_structure(call, "mutable_config", mutable_config->type, EARLY_BASE_CONFIG,
                        mutable_config->next));
    CHECK_VALUES(mutable_config, num_mutable_dispatch, mutable_dispatch_list);
    const cl_uint count = mutable_config->num_mutable_dispatch;
    struct early_dispatch_update *list = call_alloc(call, count, sizeof *list);
    if (!list)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count; i++) {
        list[i] = mutable_config->mutable_dispatch_list[i];
        TRY(check_structure(call, "one of mutable_dispatch_list", list[i].type,
                            EARLY_DISPATCH_CONFIG, list[i].next));
    }
    return update(call, command_buffer, count, list);
}

cl_int guard_clGetMutableCommandInfoKHR(struct call *call, cl_mutable_command_khr command,
                                        cl_uint param_name, size_t param_value_size,
                                        void *param_value, size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(MUTABLE_COMMAND, command);
    const struct recorded *recorded = RECORDED(command);
    const struct extensions *ext = &DRIVER(command)->ext;
    cl_command_queue real = NULL;
    switch (param_name) {
    case MUTABLE_COMMAND_COMMAND_QUEUE:
        TRY(ext->clGetMutableCommandInfoKHR(REAL(command), param_name, sizeof(cl_command_queue),
                                            &real, NULL));
        return query_answer_handle(call, query, command_buffer_queue(recorded->buffer, real));
    case MUTABLE_COMMAND_COMMAND_BUFFER:
        return query_answer_handle(call, query, recorded->buffer);
    case MUTABLE_DISPATCH_KERNEL:
        return query_answer(call, query, &recorded->kernel,
                            recorded->kernel ? sizeof(cl_kernel) : 0);
    default:
        QUERY_FORWARD(query, ext->clGetMutableCommandInfoKHR, REAL(command));
        return CL_SUCCESS;
    }
}
