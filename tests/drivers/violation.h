/* Calls that violate the specification without a bad handle, pointer or range. Each case runs in a
 * process of its own, on the first device, with or without clguard. */
#ifndef TESTS_DRIVERS_VIOLATION_H
#define TESTS_DRIVERS_VIOLATION_H

#include "spec/opencl.h"

#include <stdlib.h>
#include <string.h>

enum {
    WRONG_RESULT = 1, /* a case's result if its calls succeeded but produced wrong data */
    BUFFER_SIZE = 4096,
    IMAGE_SIZE = 8, /* pixels in each dimension; a pixel has 4 bytes */
    ROW_SIZE = IMAGE_SIZE * 4,
};

/* A case returns the status of the violating call, or WRONG_RESULT. `specified_code` is the code
 * that the specification gives for it. */
#define VIOLATION(name, specified_code)                                                            \
    static cl_int name(void);                                                                      \
    [[gnu::constructor]] static void register_##name(void)                                         \
    {                                                                                              \
        register_case(#name, name, specified_code);                                                \
    }                                                                                              \
    static cl_int name(void)
void register_case(const char *name, cl_int (*run)(void), cl_int specified_code);

#define RETURN_IF_ERROR(call)                                                                      \
    do {                                                                                           \
        const cl_int call_status = (call);                                                         \
        if (call_status != CL_SUCCESS)                                                             \
            return call_status;                                                                    \
    } while (0)
#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define ORIGIN SIZES(0, 0, 0)
#define NO_EVENTS 0, NULL, NULL
#define RGBA8 (&(const cl_image_format){CL_RGBA, CL_UNSIGNED_INT8})
#define IMAGE_DESC(type, ...)                                                                      \
    (&(const cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE##type, __VA_ARGS__})
#define SQUARE .image_width = IMAGE_SIZE, .image_height = IMAGE_SIZE
/* The status of a call that is given &status as its errcode_ret. */
#define STATUS_OF(call) ((void)(call), status)

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_int status;
/* The initial contents of every buffer and image. */
extern unsigned char pattern[BUFFER_SIZE];
/* Zeros, for results. */
extern unsigned char output[BUFFER_SIZE];

bool has_opencl_3(void);

/* Each of these ends the process as skipped if the device cannot do its part. */

void skip_unless(bool condition);
cl_ulong get_device_number(cl_device_info name);
cl_mem create_buffer(cl_mem_flags flags);
cl_mem create_image(cl_mem_flags flags, const cl_image_desc *desc);
cl_program create_program(const char *source);
cl_program build_program(const char *source);
/* The kernel `k` of `source`. Its first argument is set to the buffer that verify_launch reads. */
cl_kernel create_kernel(const char *source);
cl_event create_user_event(void);
void *allocate_svm(void);

/* These return the first error of their calls, or else WRONG_RESULT if the data differs. A driver
 * that executes no commands has no wrong results. */

cl_int verify_bytes(const void *actual, const void *expected, size_t size);
cl_int verify_buffer(cl_mem buffer, const void *expected, size_t size);
/* For the result of a create call that was given &status: writes `pattern`, and reads it. */
cl_int verify_new_buffer(cl_mem buffer);
cl_int verify_new_image(cl_mem image);
/* Compares the first int that the kernel stores through its first argument. */
cl_int verify_launch(cl_kernel kernel, size_t global_size, const size_t *local_size,
                     cl_int expected);

#endif
