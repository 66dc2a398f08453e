/* Violations in calls on programs and kernels. */
#include "drivers/violation.h"

static const char store_source[] = "kernel void k(global int *p) { *p = 7; }";
static const char local_source[] = "kernel void k(global int *p, local int *scratch)\n"
                                   "{ if (get_global_size(0) > 1) *scratch = 1; *p = 7; }";

static cl_int verify_program(cl_program program)
{
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    RETURN_IF_ERROR(status);
    cl_mem buffer = create_buffer(0);
    RETURN_IF_ERROR(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    RETURN_IF_ERROR(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(1), NULL, NO_EVENTS));
    return verify_buffer(buffer, &(cl_int){7}, sizeof(cl_int));
}

static cl_int build_and_verify(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                               void *user_data)
{
    RETURN_IF_ERROR(clBuildProgram(program, num_devices, devices, NULL, NULL, user_data));
    return verify_program(program);
}

static cl_program compile_program(void)
{
    cl_program program = create_program(store_source);
    skip_unless(!clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program link_program(cl_program input)
{
    return clLinkProgram(context, 1, &device, NULL, 1, &input, NULL, NULL, &status);
}

VIOLATION(build_device_list_with_count_zero, CL_INVALID_VALUE)
{
    return build_and_verify(create_program(store_source), 0, &device, NULL);
}

VIOLATION(build_null_device_list_with_count, CL_INVALID_VALUE)
{
    return build_and_verify(create_program(store_source), 1, NULL, NULL);
}

VIOLATION(build_user_data_without_callback, CL_INVALID_VALUE)
{
    return build_and_verify(create_program(store_source), 0, NULL, output);
}

VIOLATION(build_with_kernel_attached, CL_INVALID_OPERATION)
{
    cl_kernel kernel = create_kernel(store_source);
    cl_program program = NULL;
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    RETURN_IF_ERROR(clBuildProgram(program, 0, NULL, "-DREBUILT", NULL, NULL));
    RETURN_IF_ERROR(verify_launch(kernel, 1, NULL, 7));
    RETURN_IF_ERROR(clReleaseKernel(kernel));
    return verify_program(program);
}

VIOLATION(build_linked_program, CL_INVALID_OPERATION)
{
    cl_program program = link_program(compile_program());
    skip_unless(status == CL_SUCCESS);
    return build_and_verify(program, 0, NULL, NULL);
}

VIOLATION(compile_headers_with_count_zero, CL_INVALID_VALUE)
{
    cl_program program = create_program(store_source);
    return clCompileProgram(program, 0, NULL, NULL, 0, &program, &(const char *){"a.h"}, NULL,
                            NULL);
}

VIOLATION(compile_linked_program, CL_INVALID_OPERATION)
{
    cl_program program = link_program(compile_program());
    skip_unless(status == CL_SUCCESS);
    return clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
}

VIOLATION(link_uncompiled_program, CL_INVALID_OPERATION)
{
    cl_program program = link_program(create_program(store_source));
    return status ? status : verify_program(program);
}

VIOLATION(specialize_source_program, CL_INVALID_PROGRAM)
{
    size_t il_version_size = 0;
    clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, 0, NULL, &il_version_size);
    skip_unless(has_opencl_3() && il_version_size > 1);
    return clSetProgramSpecializationConstant(create_program(store_source), 0, 4, pattern);
}

static cl_int set_and_verify(const char *source, size_t arg_size, const void *arg_value)
{
    cl_kernel kernel = create_kernel(source);
    RETURN_IF_ERROR(clSetKernelArg(kernel, 1, arg_size, arg_value));
    return verify_launch(kernel, 1, NULL, 7);
}

VIOLATION(arg_long_for_int, CL_INVALID_ARG_SIZE)
{
    return set_and_verify("kernel void k(global int *p, int value) { *p = value; }",
                          sizeof(cl_long), &(cl_long){7});
}

VIOLATION(arg_int_for_uchar, CL_INVALID_ARG_SIZE)
{
    return set_and_verify("kernel void k(global int *p, uchar value) { *p = value; }",
                          sizeof(cl_int), &(cl_int){7});
}

VIOLATION(arg_long_for_int_typedef, CL_INVALID_ARG_SIZE)
{
    return set_and_verify("typedef int count_t;\n"
                          "kernel void k(global int *p, count_t value) { *p = value; }",
                          sizeof(cl_long), &(cl_long){7});
}

VIOLATION(arg_int_for_long, CL_INVALID_ARG_SIZE)
{
    return set_and_verify("kernel void k(global int *p, long value) { *p = value == 7 ? 7 : 0; }",
                          sizeof(cl_int), (cl_int[]){7, -1});
}

VIOLATION(arg_vector_without_padding, CL_INVALID_ARG_SIZE)
{
    return set_and_verify("kernel void k(global int *p, float3 value) { *p = value.z; }",
                          3 * sizeof(cl_float), (cl_float[]){1, 2, 7});
}

VIOLATION(arg_vector_typedef_without_padding, CL_INVALID_ARG_SIZE)
{
    return set_and_verify("typedef float3 point_t;\n"
                          "kernel void k(global int *p, point_t value) { *p = value.z; }",
                          3 * sizeof(cl_float), (cl_float[]){1, 2, 7});
}

static const char pointer_source[] = "kernel void k(global int *p, global int *q) { *p = 7; }";

VIOLATION(arg_null_buffer_of_size_zero, CL_INVALID_ARG_SIZE)
{
    return set_and_verify(pointer_source, 0, NULL);
}

VIOLATION(arg_buffer_with_its_own_size, CL_INVALID_ARG_SIZE)
{
    return set_and_verify(pointer_source, 8 * sizeof(cl_mem), (cl_mem[8]){create_buffer(0)});
}

VIOLATION(arg_image_with_wide_size, CL_INVALID_ARG_SIZE)
{
    cl_mem images[2] = {create_image(0, IMAGE_DESC(2D, SQUARE))};
    return set_and_verify("kernel void k(global int *p, read_only image2d_t image)\n"
                          "{ *p = get_image_width(image) - 1; }",
                          sizeof images, images);
}

VIOLATION(arg_local_with_value, CL_INVALID_ARG_VALUE)
{
    return set_and_verify(local_source, 64, pattern);
}

VIOLATION(arg_local_of_size_zero, CL_INVALID_ARG_SIZE)
{
    return set_and_verify(local_source, 0, NULL);
}

static cl_int use_local_memory(size_t size)
{
    cl_kernel kernel =
        create_kernel("kernel void k(global int *p, local int *scratch, int count)\n"
                      "{ for (int i = 0; i < count; i++) scratch[i] = i;\n"
                      "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                      "  *p = 7; for (int i = 0; i < count; i++) *p += scratch[i] != i; }");
    RETURN_IF_ERROR(clSetKernelArg(kernel, 1, size, NULL));
    RETURN_IF_ERROR(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){(cl_int)(size / 4)}));
    return verify_launch(kernel, 1, NULL, 7);
}

VIOLATION(launch_just_above_local_memory, CL_OUT_OF_RESOURCES)
{
    return use_local_memory(get_device_number(CL_DEVICE_LOCAL_MEM_SIZE) + 128);
}

VIOLATION(launch_with_twice_the_local_memory, CL_OUT_OF_RESOURCES)
{
    return use_local_memory(2 * get_device_number(CL_DEVICE_LOCAL_MEM_SIZE));
}

VIOLATION(launch_with_256_mib_of_local_memory, CL_OUT_OF_RESOURCES)
{
    return use_local_memory((size_t)256 << 20);
}

static const char count_source[] = "kernel void k(global int *p)\n"
                                   "{ if (!get_global_id(0)) *p = get_global_size(0); }";

VIOLATION(launch_above_work_item_size, CL_INVALID_WORK_ITEM_SIZE)
{
    const size_t size = 2 * get_device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    return verify_launch(create_kernel(count_source), size, &size, (cl_int)size);
}

VIOLATION(launch_above_work_group_size, CL_INVALID_WORK_GROUP_SIZE)
{
    const size_t *sizes = SIZES(get_device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE), 16);
    return clEnqueueNDRangeKernel(queue, create_kernel(store_source), 2, NULL, sizes, sizes,
                                  NO_EVENTS);
}

VIOLATION(launch_far_above_work_item_size, CL_INVALID_WORK_ITEM_SIZE)
{
    const size_t size = (size_t)1 << 22;
    return verify_launch(create_kernel(count_source), size, &size, (cl_int)size);
}

VIOLATION(launch_with_remainder, CL_INVALID_WORK_GROUP_SIZE)
{
    return verify_launch(create_kernel(count_source), 10, SIZES(4), 10);
}

static const char required_source[] = "__attribute__((reqd_work_group_size(4, 1, 1)))\n"
                                      "kernel void k(global int *p) { *p = get_local_size(0); }";

VIOLATION(launch_with_other_than_required_size, CL_INVALID_WORK_GROUP_SIZE)
{
    return verify_launch(create_kernel(required_source), 8, SIZES(8), 8);
}

VIOLATION(launch_of_no_work_items, CL_INVALID_GLOBAL_WORK_SIZE)
{
    skip_unless(!has_opencl_3());
    return clEnqueueNDRangeKernel(queue, create_kernel(store_source), 1, NULL, SIZES(0), NULL,
                                  NO_EVENTS);
}

VIOLATION(launch_with_one_local_size_zero, CL_INVALID_WORK_GROUP_SIZE)
{
    return clEnqueueNDRangeKernel(queue, create_kernel(store_source), 2, NULL, SIZES(4, 1),
                                  SIZES(4, 0), NO_EVENTS);
}

VIOLATION(exec_info_unknown_name, CL_INVALID_VALUE)
{
    allocate_svm();
    return clSetKernelExecInfo(create_kernel(store_source), 0x77, 4, pattern);
}

VIOLATION(exec_info_system_svm_unsupported, CL_INVALID_OPERATION)
{
    allocate_svm();
    skip_unless(!(get_device_number(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM));
    return clSetKernelExecInfo(create_kernel(store_source),
                               CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool),
                               &(cl_bool){CL_TRUE});
}

VIOLATION(sub_group_query_with_odd_input_size, CL_INVALID_VALUE)
{
    skip_unless(get_device_number(CL_DEVICE_MAX_NUM_SUB_GROUPS));
    return clGetKernelSubGroupInfo(create_kernel(store_source), device,
                                   CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 4 * sizeof(size_t),
                                   SIZES(1, 1, 1, 1), sizeof(size_t), output, NULL);
}

static void CL_CALLBACK do_nothing([[maybe_unused]] void *args)
{
}

static bool has_native_kernels(void)
{
    return get_device_number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL;
}

VIOLATION(native_kernel_unsupported, CL_INVALID_OPERATION)
{
    skip_unless(!has_native_kernels());
    return clEnqueueNativeKernel(queue, do_nothing, NULL, 0, 0, NULL, NULL, NO_EVENTS);
}

VIOLATION(native_kernel_args_of_size_zero, CL_INVALID_VALUE)
{
    skip_unless(has_native_kernels());
    return clEnqueueNativeKernel(queue, do_nothing, output, 0, 0, NULL, NULL, NO_EVENTS);
}

VIOLATION(native_kernel_lists_with_count_zero, CL_INVALID_VALUE)
{
    skip_unless(has_native_kernels());
    return clEnqueueNativeKernel(queue, do_nothing, output, 8, 0, &(cl_mem){NULL},
                                 &(const void *){NULL}, NO_EVENTS);
}
