/* Violations in calls on devices, contexts, queues and events, and in queries. */
#include "drivers/violation.h"

VIOLATION(devices_of_type_zero, CL_INVALID_DEVICE_TYPE)
{
    return clGetDeviceIDs(platform, 0, 0, NULL, &(cl_uint){0});
}

VIOLATION(devices_with_capacity_zero, CL_INVALID_VALUE)
{
    cl_device_id unchanged = NULL;
    RETURN_IF_ERROR(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &unchanged, &(cl_uint){0}));
    return unchanged ? WRONG_RESULT : CL_SUCCESS;
}

VIOLATION(devices_without_output, CL_INVALID_VALUE)
{
    return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL);
}

static cl_int partition_device(cl_device_partition_property scheme,
                               cl_device_partition_property value)
{
    const cl_device_partition_property properties[] = {scheme, value, 0, 0};
    return clCreateSubDevices(device, properties, 0, NULL, &(cl_uint){0});
}

VIOLATION(partition_unknown_scheme, CL_INVALID_VALUE)
{
    return partition_device(0x77, 1);
}

VIOLATION(partition_equally_by_zero, CL_INVALID_VALUE)
{
    return partition_device(CL_DEVICE_PARTITION_EQUALLY, 0);
}

VIOLATION(partition_above_compute_units, CL_INVALID_DEVICE_PARTITION_COUNT)
{
    return partition_device(CL_DEVICE_PARTITION_BY_COUNTS, 1 << 20);
}

VIOLATION(partition_by_two_domains, CL_INVALID_VALUE)
{
    return partition_device(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                            CL_DEVICE_AFFINITY_DOMAIN_NUMA |
                                CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
}

static cl_int create_context(cl_context_properties name, cl_context_properties value,
                             void *user_data)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, name, value, 0};
    return STATUS_OF(clCreateContext(properties, 1, &device, NULL, user_data, &status));
}

VIOLATION(context_repeated_property, CL_INVALID_PROPERTY)
{
    return create_context(CL_CONTEXT_PLATFORM, (cl_context_properties)platform, NULL);
}

VIOLATION(context_unknown_property, CL_INVALID_PROPERTY)
{
    return create_context(0x77, 1, NULL);
}

VIOLATION(context_user_sync_is_two, CL_INVALID_PROPERTY)
{
    return create_context(CL_CONTEXT_INTEROP_USER_SYNC, 2, NULL);
}

VIOLATION(context_user_data_without_callback, CL_INVALID_VALUE)
{
    return create_context(0, 0, output);
}

VIOLATION(context_of_type_zero, CL_INVALID_DEVICE_TYPE)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    return STATUS_OF(clCreateContextFromType(properties, 0, NULL, NULL, &status));
}

static cl_int verify_queue(cl_command_queue created)
{
    RETURN_IF_ERROR(status);
    RETURN_IF_ERROR(
        clEnqueueReadBuffer(created, create_buffer(0), CL_TRUE, 0, 64, output, NO_EVENTS));
    return verify_bytes(output, pattern, 64);
}

static cl_command_queue create_queue(const cl_queue_properties *properties)
{
    skip_unless(has_opencl_3());
    return clCreateCommandQueueWithProperties(context, device, properties, &status);
}
#define CREATE_QUEUE(...) create_queue((const cl_queue_properties[]){__VA_ARGS__, 0})

VIOLATION(queue_unknown_flag, CL_INVALID_VALUE)
{
    return verify_queue(clCreateCommandQueue(context, device, 1 << 20, &status));
}

VIOLATION(queue_unknown_flag_in_properties, CL_INVALID_VALUE)
{
    return verify_queue(CREATE_QUEUE(CL_QUEUE_PROPERTIES, 1 << 20));
}

VIOLATION(queue_repeated_property, CL_INVALID_VALUE)
{
    return verify_queue(
        CREATE_QUEUE(CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE));
}

VIOLATION(queue_unknown_property, CL_INVALID_VALUE)
{
    return verify_queue(CREATE_QUEUE(CL_QUEUE_PROFILING_ENABLE, 1));
}

VIOLATION(queue_size_on_host, CL_INVALID_VALUE)
{
    return verify_queue(CREATE_QUEUE(CL_QUEUE_SIZE, 4096));
}

VIOLATION(queue_default_on_host, CL_INVALID_VALUE)
{
    return verify_queue(CREATE_QUEUE(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT));
}

VIOLATION(queue_on_device_in_old_call, CL_INVALID_VALUE)
{
    return STATUS_OF(clCreateCommandQueue(
        context, device, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
}

VIOLATION(queue_on_device_in_order, CL_INVALID_VALUE)
{
    return STATUS_OF(CREATE_QUEUE(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE));
}

VIOLATION(queue_on_device_unsupported, CL_INVALID_QUEUE_PROPERTIES)
{
    skip_unless(!get_device_number(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES));
    return STATUS_OF(CREATE_QUEUE(CL_QUEUE_PROPERTIES,
                                  CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
}

VIOLATION(queue_size_query_on_host, CL_INVALID_COMMAND_QUEUE)
{
    return clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, sizeof(cl_uint), output, NULL);
}

static cl_int create_pipe(bool supported, cl_mem_flags flags, cl_uint packet_size,
                          cl_uint packet_count)
{
    skip_unless(has_opencl_3() && get_device_number(CL_DEVICE_PIPE_SUPPORT) == supported);
    return STATUS_OF(clCreatePipe(context, flags, packet_size, packet_count, NULL, &status));
}

VIOLATION(pipe_unsupported, CL_INVALID_OPERATION)
{
    return create_pipe(false, 0, 4, 4);
}

VIOLATION(pipe_read_only, CL_INVALID_VALUE)
{
    return create_pipe(true, CL_MEM_READ_ONLY, 4, 4);
}

VIOLATION(pipe_above_packet_size, CL_INVALID_PIPE_SIZE)
{
    return create_pipe(true, 0, 1 << 20, 4);
}

VIOLATION(pipe_of_no_packets, CL_INVALID_PIPE_SIZE)
{
    return create_pipe(true, 0, 4, 0);
}

VIOLATION(read_wait_list_with_count_zero, CL_INVALID_EVENT_WAIT_LIST)
{
    RETURN_IF_ERROR(clEnqueueReadBuffer(queue, create_buffer(0), CL_TRUE, 0, 64, output, 0,
                                        &(cl_event){NULL}, NULL));
    return verify_bytes(output, pattern, 64);
}

VIOLATION(marker_wait_list_with_count_zero, CL_INVALID_EVENT_WAIT_LIST)
{
    return clEnqueueMarkerWithWaitList(queue, 0, &(cl_event){NULL}, NULL);
}

VIOLATION(enqueued_wait_with_count_zero, CL_INVALID_VALUE)
{
    return clEnqueueWaitForEvents(queue, 0, &(cl_event){NULL});
}

VIOLATION(marker_without_event, CL_INVALID_VALUE)
{
    return clEnqueueMarker(queue, NULL);
}

VIOLATION(user_event_set_twice, CL_INVALID_OPERATION)
{
    cl_event event = create_user_event();
    RETURN_IF_ERROR(clEnqueueMarkerWithWaitList(queue, 1, &event, NULL));
    RETURN_IF_ERROR(clSetUserEventStatus(event, CL_COMPLETE));
    return clSetUserEventStatus(event, CL_COMPLETE);
}

VIOLATION(user_event_set_to_running, CL_INVALID_VALUE)
{
    cl_event event = create_user_event();
    RETURN_IF_ERROR(clSetUserEventStatus(event, CL_RUNNING));
    RETURN_IF_ERROR(clSetUserEventStatus(event, CL_COMPLETE));
    return clWaitForEvents(1, &event);
}

static void CL_CALLBACK ignore_event([[maybe_unused]] cl_event event,
                                     [[maybe_unused]] cl_int event_status,
                                     [[maybe_unused]] void *user_data)
{
}

VIOLATION(event_callback_when_queued, CL_INVALID_VALUE)
{
    cl_event event = create_user_event();
    RETURN_IF_ERROR(clSetEventCallback(event, CL_QUEUED, ignore_event, NULL));
    return clSetUserEventStatus(event, CL_COMPLETE);
}

/* The result is wrong if the driver writes past `size`. */
#define QUERY(function, size, ...)                                                                 \
    ((status = function(__VA_ARGS__, size, output, NULL)) ? status                                 \
     : output[size]                                       ? WRONG_RESULT                           \
                                                          : 0)
enum { UNKNOWN_NAME = 0x77 };

VIOLATION(query_unknown_platform_name, CL_INVALID_VALUE)
{
    return QUERY(clGetPlatformInfo, 64, platform, UNKNOWN_NAME);
}

VIOLATION(query_unknown_device_name, CL_INVALID_VALUE)
{
    return QUERY(clGetDeviceInfo, 64, device, UNKNOWN_NAME);
}

VIOLATION(query_unknown_context_name, CL_INVALID_VALUE)
{
    return QUERY(clGetContextInfo, 64, context, UNKNOWN_NAME);
}

VIOLATION(query_unknown_queue_name, CL_INVALID_VALUE)
{
    return QUERY(clGetCommandQueueInfo, 64, queue, UNKNOWN_NAME);
}

VIOLATION(query_unknown_mem_name, CL_INVALID_VALUE)
{
    return QUERY(clGetMemObjectInfo, 64, create_buffer(0), UNKNOWN_NAME);
}

VIOLATION(query_unknown_image_name, CL_INVALID_VALUE)
{
    return QUERY(clGetImageInfo, 64, create_image(0, IMAGE_DESC(2D, SQUARE)), UNKNOWN_NAME);
}

VIOLATION(query_unknown_event_name, CL_INVALID_VALUE)
{
    return QUERY(clGetEventInfo, 64, create_user_event(), UNKNOWN_NAME);
}

static const char store_source[] = "kernel void k(global int *p) { *p = 7; }";

VIOLATION(query_unknown_program_name, CL_INVALID_VALUE)
{
    return QUERY(clGetProgramInfo, 64, build_program(store_source), UNKNOWN_NAME);
}

VIOLATION(query_unknown_build_name, CL_INVALID_VALUE)
{
    return QUERY(clGetProgramBuildInfo, 64, build_program(store_source), device, UNKNOWN_NAME);
}

VIOLATION(query_unknown_kernel_name, CL_INVALID_VALUE)
{
    return QUERY(clGetKernelInfo, 64, create_kernel(store_source), UNKNOWN_NAME);
}

VIOLATION(query_unknown_work_group_name, CL_INVALID_VALUE)
{
    return QUERY(clGetKernelWorkGroupInfo, 64, create_kernel(store_source), device, UNKNOWN_NAME);
}

VIOLATION(query_unknown_arg_name, CL_INVALID_VALUE)
{
    return QUERY(clGetKernelArgInfo, 64, create_kernel(store_source), 0, UNKNOWN_NAME);
}

VIOLATION(query_truncated_platform_string, CL_INVALID_VALUE)
{
    return QUERY(clGetPlatformInfo, 4, platform, CL_PLATFORM_VERSION);
}

VIOLATION(query_truncated_device_string, CL_INVALID_VALUE)
{
    return QUERY(clGetDeviceInfo, 4, device, CL_DEVICE_VERSION);
}

VIOLATION(query_truncated_device_number, CL_INVALID_VALUE)
{
    return QUERY(clGetDeviceInfo, 4, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
}

VIOLATION(query_truncated_mem_number, CL_INVALID_VALUE)
{
    return QUERY(clGetMemObjectInfo, 4, create_buffer(0), CL_MEM_SIZE);
}

VIOLATION(query_truncated_source, CL_INVALID_VALUE)
{
    return QUERY(clGetProgramInfo, 4, create_program(store_source), CL_PROGRAM_SOURCE);
}

VIOLATION(query_truncated_build_log, CL_INVALID_VALUE)
{
    cl_program program = create_program("#error a log of more than four bytes");
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    return QUERY(clGetProgramBuildInfo, 4, program, device, CL_PROGRAM_BUILD_LOG);
}

VIOLATION(query_truncated_work_group_number, CL_INVALID_VALUE)
{
    return QUERY(clGetKernelWorkGroupInfo, 4, create_kernel(store_source), device,
                 CL_KERNEL_WORK_GROUP_SIZE);
}

VIOLATION(query_with_size_zero, CL_INVALID_VALUE)
{
    return QUERY(clGetDeviceInfo, 0, device, CL_DEVICE_VERSION);
}
