/* Violations in calls on buffers and SVM. */
#include "drivers/violation.h"

#include <stdatomic.h>

#define UNKNOWN_FLAG ((cl_bitfield)1 << 14)

static cl_int create_with_flags(cl_mem_flags flags, void *host_ptr)
{
    return verify_new_buffer(clCreateBuffer(context, flags, BUFFER_SIZE, host_ptr, &status));
}

VIOLATION(buffer_unknown_flag, CL_INVALID_VALUE)
{
    return create_with_flags(UNKNOWN_FLAG, NULL);
}

VIOLATION(buffer_two_kernel_access_flags, CL_INVALID_VALUE)
{
    return create_with_flags(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, NULL);
}

VIOLATION(buffer_two_host_access_flags, CL_INVALID_VALUE)
{
    return create_with_flags(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, NULL);
}

VIOLATION(buffer_use_and_copy_host_ptr, CL_INVALID_VALUE)
{
    return create_with_flags(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, output);
}

VIOLATION(buffer_use_and_alloc_host_ptr, CL_INVALID_VALUE)
{
    return create_with_flags(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, output);
}

VIOLATION(buffer_host_ptr_without_flag, CL_INVALID_HOST_PTR)
{
    return create_with_flags(CL_MEM_READ_WRITE, output);
}

VIOLATION(buffer_host_ptr_with_alloc_flag, CL_INVALID_HOST_PTR)
{
    return create_with_flags(CL_MEM_ALLOC_HOST_PTR, output);
}

VIOLATION(buffer_size_zero, CL_INVALID_BUFFER_SIZE)
{
    return STATUS_OF(clCreateBuffer(context, 0, 0, NULL, &status));
}

VIOLATION(buffer_above_global_memory, CL_INVALID_BUFFER_SIZE)
{
    const size_t size = get_device_number(CL_DEVICE_GLOBAL_MEM_SIZE) * 2;
    return verify_new_buffer(clCreateBuffer(context, 0, size, NULL, &status));
}

VIOLATION(buffer_unknown_property, CL_INVALID_PROPERTY)
{
    skip_unless(has_opencl_3());
    return verify_new_buffer(clCreateBufferWithProperties(
        context, (cl_mem_properties[]){0x77, 1, 0}, 0, BUFFER_SIZE, NULL, &status));
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, size}, &status);
}

VIOLATION(sub_buffer_host_ptr_flag, CL_INVALID_VALUE)
{
    return verify_new_buffer(create_sub_buffer(create_buffer(0), CL_MEM_COPY_HOST_PTR, 0, 64));
}

VIOLATION(sub_buffer_wider_kernel_access, CL_INVALID_VALUE)
{
    return verify_new_buffer(
        create_sub_buffer(create_buffer(CL_MEM_READ_ONLY), CL_MEM_READ_WRITE, 0, 64));
}

VIOLATION(sub_buffer_wider_host_access, CL_INVALID_VALUE)
{
    return verify_new_buffer(
        create_sub_buffer(create_buffer(CL_MEM_HOST_NO_ACCESS), CL_MEM_HOST_READ_ONLY, 0, 64));
}

VIOLATION(sub_buffer_size_zero, CL_INVALID_BUFFER_SIZE)
{
    return STATUS_OF(create_sub_buffer(create_buffer(0), 0, 0, 0));
}

VIOLATION(sub_buffer_unknown_type, CL_INVALID_VALUE)
{
    return verify_new_buffer(
        clCreateSubBuffer(create_buffer(0), 0, 0, &(cl_buffer_region){0, 64}, &status));
}

VIOLATION(sub_buffer_misaligned, CL_MISALIGNED_SUB_BUFFER_OFFSET)
{
    cl_mem part = create_sub_buffer(create_buffer(0), 0, 4, 64);
    RETURN_IF_ERROR(status);
    cl_kernel kernel = create_kernel("kernel void k(global int *p) { *p = 7; }");
    RETURN_IF_ERROR(verify_buffer(part, pattern + 4, 64));
    RETURN_IF_ERROR(clSetKernelArg(kernel, 0, sizeof(cl_mem), &part));
    RETURN_IF_ERROR(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(1), NULL, NO_EVENTS));
    return verify_buffer(part, &(cl_int){7}, sizeof(cl_int));
}

VIOLATION(sub_buffer_of_sub_buffer, CL_INVALID_MEM_OBJECT)
{
    cl_mem part =
        create_sub_buffer(create_sub_buffer(create_buffer(0), 0, 1024, 2048), 0, 1024, 64);
    return status ? status : verify_buffer(part, pattern + 2048, 64);
}

static void CL_CALLBACK set_destroyed([[maybe_unused]] cl_mem buffer, void *destroyed)
{
    *(atomic_bool *)destroyed = true;
}

/* On some drivers a mapping keeps its buffer alive. */
VIOLATION(unmap_after_release, CL_INVALID_MEM_OBJECT)
{
    static atomic_bool destroyed;
    cl_mem buffer = create_buffer(0);
    RETURN_IF_ERROR(clSetMemObjectDestructorCallback(buffer, set_destroyed, &destroyed));
    void *pointer = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 64, NO_EVENTS, NULL);
    RETURN_IF_ERROR(clFinish(queue));
    RETURN_IF_ERROR(clReleaseMemObject(buffer));
    /* Drivers drop the map command's reference on another thread, some time after clFinish. */
    for (int i = 0; i < 200 && !destroyed; i++)
        RETURN_IF_ERROR(verify_buffer(create_buffer(0), pattern, 64));
    skip_unless(!destroyed);
    return clEnqueueUnmapMemObject(queue, buffer, pointer, NO_EVENTS);
}

VIOLATION(read_without_host_access, CL_INVALID_OPERATION)
{
    return verify_buffer(create_buffer(CL_MEM_HOST_NO_ACCESS), pattern, 64);
}

VIOLATION(write_without_host_access, CL_INVALID_OPERATION)
{
    cl_mem buffer = create_buffer(CL_MEM_HOST_READ_ONLY);
    RETURN_IF_ERROR(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 64, pattern + 1, NO_EVENTS));
    return verify_buffer(buffer, pattern + 1, 64);
}

static cl_int map_and_unmap(cl_mem buffer, cl_map_flags flags, size_t size)
{
    void *pointer = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, size, NO_EVENTS, &status);
    RETURN_IF_ERROR(status);
    if (size && !(flags & CL_MAP_WRITE_INVALIDATE_REGION))
        RETURN_IF_ERROR(verify_bytes(pointer, pattern, size));
    return clEnqueueUnmapMemObject(queue, buffer, pointer, NO_EVENTS);
}

VIOLATION(map_without_host_access, CL_INVALID_OPERATION)
{
    return map_and_unmap(create_buffer(CL_MEM_HOST_NO_ACCESS), CL_MAP_READ, 64);
}

VIOLATION(map_unknown_flag, CL_INVALID_VALUE)
{
    return map_and_unmap(create_buffer(0), CL_MAP_READ | UNKNOWN_FLAG, 64);
}

VIOLATION(map_write_and_invalidate, CL_INVALID_VALUE)
{
    return map_and_unmap(create_buffer(0), CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, 64);
}

VIOLATION(map_size_zero, CL_INVALID_VALUE)
{
    return map_and_unmap(create_buffer(0), CL_MAP_READ, 0);
}

VIOLATION(migrate_unknown_flag, CL_INVALID_VALUE)
{
    cl_mem buffer = create_buffer(0);
    RETURN_IF_ERROR(clEnqueueMigrateMemObjects(queue, 1, &buffer, UNKNOWN_FLAG, NO_EVENTS));
    return verify_buffer(buffer, pattern, 64);
}

VIOLATION(migrate_no_objects, CL_INVALID_VALUE)
{
    return clEnqueueMigrateMemObjects(queue, 0, &(cl_mem){create_buffer(0)}, 0, NO_EVENTS);
}

VIOLATION(migrate_null_list, CL_INVALID_VALUE)
{
    return clEnqueueMigrateMemObjects(queue, 0, NULL, 0, NO_EVENTS);
}

VIOLATION(copy_onto_itself, CL_MEM_COPY_OVERLAP)
{
    cl_mem buffer = create_buffer(0);
    RETURN_IF_ERROR(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 0, 64, NO_EVENTS));
    return verify_buffer(buffer, pattern, 64);
}

VIOLATION(copy_overlapping, CL_MEM_COPY_OVERLAP)
{
    cl_mem buffer = create_buffer(0);
    RETURN_IF_ERROR(clEnqueueCopyBuffer(queue, buffer, buffer, 8, 0, 2048, NO_EVENTS));
    return verify_buffer(buffer, pattern + 8, 2048);
}

static cl_int fill_and_verify(size_t pattern_size, size_t offset, size_t size)
{
    cl_mem buffer = create_buffer(0);
    memcpy(output, pattern, BUFFER_SIZE);
    for (size_t i = 0; i < size; i++)
        output[offset + i] = pattern[100 + i % pattern_size];
    RETURN_IF_ERROR(
        clEnqueueFillBuffer(queue, buffer, pattern + 100, pattern_size, offset, size, NO_EVENTS));
    return verify_buffer(buffer, output, BUFFER_SIZE);
}

VIOLATION(fill_pattern_of_12_bytes, CL_INVALID_VALUE)
{
    return fill_and_verify(12, 0, 96);
}

VIOLATION(fill_pattern_of_256_bytes, CL_INVALID_VALUE)
{
    return fill_and_verify(256, 0, 512);
}

VIOLATION(fill_misaligned_offset, CL_INVALID_VALUE)
{
    return fill_and_verify(16, 4, 64);
}

VIOLATION(fill_partial_pattern, CL_INVALID_VALUE)
{
    return fill_and_verify(16, 0, 72);
}

static cl_int fill_with_zeros(size_t pattern_size, size_t offset, size_t size)
{
    memset(pattern + 100, 0, pattern_size);
    return fill_and_verify(pattern_size, offset, size);
}

VIOLATION(fill_zeros_of_12_bytes, CL_INVALID_VALUE)
{
    return fill_with_zeros(12, 0, 96);
}

VIOLATION(fill_zeros_misaligned, CL_INVALID_VALUE)
{
    return fill_with_zeros(16, 4, 70);
}

/* The host side is packed, and the buffer side has the given pitches. */
static cl_int read_rect(const size_t *region, size_t row_pitch, size_t slice_pitch)
{
    RETURN_IF_ERROR(clEnqueueReadBufferRect(queue, create_buffer(0), CL_TRUE, ORIGIN, ORIGIN,
                                            region, row_pitch, slice_pitch, 0, 0, output,
                                            NO_EVENTS));
    for (size_t z = 0; z < region[2]; z++)
        for (size_t y = 0; y < region[1]; y++)
            RETURN_IF_ERROR(verify_bytes(output + (z * region[1] + y) * region[0],
                                         pattern + z * slice_pitch + y * row_pitch, region[0]));
    return CL_SUCCESS;
}

VIOLATION(rect_unused_row_pitch, CL_INVALID_VALUE)
{
    return read_rect(SIZES(64, 1, 1), 16, 0);
}

VIOLATION(rect_unused_slice_pitch, CL_INVALID_VALUE)
{
    return read_rect(SIZES(16, 4, 1), 32, 32);
}

VIOLATION(rect_slice_pitch_not_multiple, CL_INVALID_VALUE)
{
    return read_rect(SIZES(16, 4, 2), 32, 132);
}

VIOLATION(rect_overlapping_rows, CL_INVALID_VALUE)
{
    return read_rect(SIZES(16, 4, 1), 8, 0);
}

VIOLATION(rect_overlapping_slices, CL_INVALID_VALUE)
{
    return read_rect(SIZES(16, 4, 2), 32, 64);
}

VIOLATION(rect_depth_zero, CL_INVALID_VALUE)
{
    return read_rect(SIZES(16, 4, 0), 32, 0);
}

VIOLATION(rect_width_zero, CL_INVALID_VALUE)
{
    return read_rect(SIZES(0, 4, 1), 0, 0);
}

VIOLATION(rect_copy_height_zero, CL_INVALID_VALUE)
{
    return clEnqueueCopyBufferRect(queue, create_buffer(0), create_buffer(0), ORIGIN, ORIGIN,
                                   SIZES(16, 0, 1), 0, 0, 0, 0, NO_EVENTS);
}

VIOLATION(rect_copy_with_other_pitches, CL_INVALID_VALUE)
{
    cl_mem buffer = create_buffer(0);
    RETURN_IF_ERROR(clEnqueueCopyBufferRect(queue, buffer, buffer, SIZES(0, 32, 0), ORIGIN,
                                            SIZES(16, 1, 1), 32, 64, 16, 16, NO_EVENTS));
    return verify_buffer(buffer, pattern + 1024, 16);
}

static cl_int allocate_with(cl_svm_mem_flags flags, size_t size, cl_uint alignment, cl_int code)
{
    allocate_svm();
    return clSVMAlloc(context, flags, size, alignment) ? CL_SUCCESS : code;
}

VIOLATION(svm_flag_of_buffers, CL_INVALID_VALUE)
{
    return allocate_with(CL_MEM_ALLOC_HOST_PTR, 64, 0, CL_INVALID_VALUE);
}

VIOLATION(svm_atomics_without_fine_grain, CL_INVALID_VALUE)
{
    return allocate_with(CL_MEM_SVM_ATOMICS, 64, 0, CL_INVALID_VALUE);
}

VIOLATION(svm_alignment_of_24, CL_INVALID_VALUE)
{
    return allocate_with(0, 64, 24, CL_INVALID_VALUE);
}

VIOLATION(svm_size_zero, CL_INVALID_BUFFER_SIZE)
{
    return allocate_with(0, 0, 0, CL_INVALID_BUFFER_SIZE);
}

VIOLATION(svm_map_size_zero, CL_INVALID_VALUE)
{
    return clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, allocate_svm(), 0, NO_EVENTS);
}

VIOLATION(svm_copy_onto_itself, CL_MEM_COPY_OVERLAP)
{
    void *pointer = allocate_svm();
    return clEnqueueSVMMemcpy(queue, CL_TRUE, pointer, pointer, 64, NO_EVENTS);
}

VIOLATION(svm_free_no_pointers, CL_INVALID_VALUE)
{
    return clEnqueueSVMFree(queue, 0, &(void *){allocate_svm()}, NULL, NULL, NO_EVENTS);
}

VIOLATION(svm_migrate_no_pointers, CL_INVALID_VALUE)
{
    return clEnqueueSVMMigrateMem(queue, 0, &(const void *){allocate_svm()}, NULL, 0, NO_EVENTS);
}
