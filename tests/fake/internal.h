/* What the fake driver's files share. All of it is used under one lock, except in idle mode. */
#ifndef TESTS_FAKE_INTERNAL_H
#define TESTS_FAKE_INTERNAL_H

#include "fake/fake.h"
#include "os/compiler.h"
#include "support/system.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* script.c */

enum { MOST_DEVICES = 8, MOST_OVERRIDES = 16, MOST_WORDS = 1024 };
enum action { PROCEED, CRASH, ABORT, EXIT, HANG, RETURN_CODE };
enum callback_mode { CALL_INLINE, CALL_ON_THREAD, CALL_HELD };
/* The real driver whose identity, and so whose rows of the quirk table, the fake has. */
enum profile {
    PROFILE_NONE,
    PROFILE_NVIDIA,
    PROFILE_AMD,
    PROFILE_INTEL_GPU,
    PROFILE_INTEL_CPU,
    PROFILE_POCL_3,
    PROFILE_POCL_7,
    PROFILE_RUSTICL,
    PROFILE_OCLGRIND,
};
enum arg_info { INFO_WITH_OPTION, INFO_ALWAYS, INFO_FROM_SOURCE, INFO_NEVER };

struct fault {
    enum action action;
    cl_int code;
    unsigned long countdown; /* to the call that it strikes */
    bool once;
};

struct script {
    unsigned version, icd, device_count, override_count;
    cl_device_type devices[MOST_DEVICES];
    struct {
        cl_uint name;
        cl_ulong value;
    } overrides[MOST_OVERRIDES];
    char extensions[MOST_WORDS], without[MOST_WORDS], log[MOST_WORDS];
    char device_name[MOST_WORDS];
    bool idle, lenient, early, f1, f2;
    enum profile profile;
    enum callback_mode callbacks;
    enum arg_info arg_info;
    bool absent[FUNCTION_COUNT];
    struct fault faults[FUNCTION_COUNT], load, discovery;
};
extern struct script script;
extern const char vendor_letter[];

void script_reset(void);
void script_apply(const char *words);
bool has_feature(const char *feature);
struct fault fault_parse(const char *text);
/* Dies or hangs as the fault says; otherwise returns its code, or CL_SUCCESS. */
cl_int fault_strike(struct fault *fault, const char *where);

/* call.c */

extern fake_behaviour behaviours[FUNCTION_COUNT];
cl_int call_run(size_t index, void *args);
/* Aborts, unless the script says `lenient`. */
cl_int invalid(cl_int code, const char *condition);
void driver_lock(void);
void driver_unlock(void);

#define REQUIRE(condition, code)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return invalid(code, #condition);                                                      \
    } while (0)
/* For a violation that is safe to forward: fails the call, as most drivers do. */
#define VALIDATE(condition, code)                                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return code;                                                                           \
    } while (0)
#define TRY(expression)                                                                            \
    do {                                                                                           \
        cl_int tried = (expression);                                                               \
        if (tried != CL_SUCCESS)                                                                   \
            return tried;                                                                          \
    } while (0)

/* Defines what a function does, with its arguments in `a`. A function without one only has its
 * handles checked, makes its object or event, retains or releases, and answers no query. */
#define BEHAVIOUR(name)                                                                            \
    static cl_int do_##name(struct args_##name *a);                                                \
    static cl_int untyped_##name(void *args)                                                       \
    {                                                                                              \
        return do_##name(args);                                                                    \
    }                                                                                              \
    [[gnu::constructor]] static void add_##name(void)                                              \
    {                                                                                              \
        behaviours[INDEX_##name] = untyped_##name;                                                 \
    }                                                                                              \
    static cl_int do_##name(struct args_##name *a)

/* callback.c */

struct callback {
    struct callback *next;
    void (*run)(const struct callback *callback);
    void (*function)(void);
    void *subject, *data;
    cl_int number;
    struct object *held; /* released after the run */
    void *owned;         /* freed after the run */
};
#define CALLBACK_OF(runner, callee, about, user_data)                                              \
    ((struct callback){.run = (runner),                                                            \
                       .function = (void (*)(void))(callee),                                       \
                       .subject = (about),                                                         \
                       .data = (user_data)})
void callback_push(struct callback **list, struct callback callback);
/* Runs the callback once the current call has let go of the lock. */
void callback_defer(struct callback callback);
void callbacks_defer(struct callback **list);
void callbacks_flush(void);
size_t callbacks_run_held(void);

/* object.c */

struct object {
    const void *dispatch;
    void *dispatch_data;
    enum handle_kind kind;
    atomic_uint references; /* the caller's and the driver's own */
    struct object *next, *parent;
    cl_context context;
    struct callback *destructors;
    void (*clear)(void *object);
    void *properties;
    size_t properties_size;
};

void *allocate(size_t size);
void *duplicate(const void *bytes, size_t size);
/* Keeps its parent alive, and is in the parent's context. */
void *object_new(enum handle_kind kind, size_t size, void *parent);
void *object_retain(void *object);
void object_release(void *object);
bool object_is(const void *handle, enum handle_kind kind);
unsigned object_references(const void *handle);
void *object_newest(enum handle_kind kind);
size_t objects_alive(void);
/* Copies a list of pairs that ends with 0. */
void object_keep_properties(struct object *object, const void *list, size_t element);
cl_ulong property_value(const cl_ulong *list, cl_ulong name, cl_ulong otherwise);

struct query {
    size_t size;
    void *value;
    size_t *size_ret;
};
cl_int answer(struct query query, const void *value, size_t size);
cl_int answer_properties(struct query query, const struct object *object);
#define QUERY ((struct query){a->param_value_size, a->param_value, a->param_value_size_ret})
#define ANSWER(type, ...) answer(QUERY, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define ANSWER_TEXT(text) answer(QUERY, text, strlen(text) + 1)

struct _cl_platform_id {
    struct object object;
};

enum { UNITS = 8 };

struct _cl_device_id {
    struct object object;
    cl_device_id tiles[UNITS]; /* Intel's GPU driver gives the same sub-devices each time */
    cl_device_type type;
    unsigned index, units;
};

struct _cl_context {
    struct object object;
    cl_uint device_count;
    cl_device_id *devices;
    context_notify_fn notify;
    void *notify_data;
    struct shared *shared;
    cl_command_queue default_queue;
};

struct _cl_command_queue {
    struct object object;
    cl_device_id device;
    cl_command_queue_properties flags;
};

struct _cl_mem {
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size, offset;
    char *host_ptr, *owned;
    atomic_uint maps;
    cl_image_format format;
    size_t element, extent[3], pitch[2]; /* for a pipe, a packet's size and their number */
};

struct kernel_parameter {
    char name[64], type[64];
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
    cl_kernel_arg_type_qualifier qualifiers;
    enum handle_kind kind;
    size_t size; /* 0 where any will do */
};

struct signature {
    char name[64];
    size_t group[3];
    cl_uint count;
    struct kernel_parameter *parameters;
};

enum origin { FROM_SOURCE, FROM_BINARY, FROM_IL, FROM_BUILT_INS, FROM_LINK };

struct _cl_program {
    struct object object;
    enum origin origin;
    bool inherits_arg_info;
    char *text, *options;
    cl_build_status status;
    cl_program_binary_type binary_type;
    cl_uint kernel_count;
    atomic_uint attached;
    struct signature *kernels;
};

/* platform.c */

extern struct _cl_platform_id the_platform;
extern struct _cl_device_id root_devices[MOST_DEVICES];
void platform_start(const void *dispatch);
size_t get_max_group_size(void);
cl_uint devices_of_type(cl_device_type type, cl_device_id found[MOST_DEVICES]);
cl_int list_devices(cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *total);

enum {
    MOST_ALLOCATION = 256 << 20,
    MOST_GROUP = 256,
    LOCAL_MEMORY = 32768,
    BASE_ALIGNMENT = 128,
    MOST_IMAGE_2D = 8192,
    MOST_IMAGE_3D = 2048,
};

/* entry.c */

void *extension_address(const char *name);

/* What the files for the kinds of object need of each other. */

cl_event event_new(void *queue_or_context, cl_uint wait_count, const cl_event *wait_list);
cl_mem buffer_new(void *parent, cl_mem_flags flags, size_t size);
cl_mem image_new_shared(cl_context context, cl_mem_flags flags, cl_mem_object_type type);
cl_int check_host_ptr(cl_mem_flags flags, const void *host_ptr);
void mem_attach(cl_mem mem, void *host_ptr, size_t size);
char *mem_bytes(cl_mem mem);
bool mem_is_image(cl_mem mem);
extern size_t shared_alive;
void *shared_new(cl_context context, size_t size, size_t alignment);
cl_int shared_free(cl_context context, const void *pointer);
void shared_free_all(cl_context context);
cl_int check_platform_property(const cl_context_properties *list);
bool program_wants_arg_info(cl_program program);
cl_int kernel_set_pointer(cl_kernel kernel, cl_uint index);
void signatures_parse(cl_program program);
void signatures_free(cl_program program);

/* transfer.c */

bool fits(size_t offset, size_t size, size_t limit);
/* Copies region[0] bytes by region[1] rows by region[2] slices. */
void copy_box(char *to, const size_t to_pitch[2], const char *from, const size_t from_pitch[2],
              const size_t region[3]);
cl_int fill(char *start, size_t size, const void *pattern, size_t pattern_size);
cl_int move(void *to, const void *from, size_t size);
cl_int buffer_range(cl_mem buffer, size_t offset, size_t size, char **start);
/* Reads the first and last byte, and one of every page between. */
void touch(const void *start, size_t size);

#endif
