/* The guard of a SIMPLE_ENTRY, which treats each parameter as its type and name say.
 *
 *   a handle               is checked and translated. The first chooses the driver. A platform may
 *                          be NULL, and so may a device that does not come first.
 *   const HANDLE *         the same for a list
 *   const cl_event *       a wait list, which the output event follows
 *   cl_bool blocking*      says whether the command blocks
 *   cl_device_id *         a listing of devices, between its capacity and its count
 *   const char *           a string
 *   const cl_properties *  a property list, as is one of intptr_t
 *   const cl_image_desc *  has its memory object translated
 *   void *ptr              host or shared memory of `size` bytes
 *   void *param_value      an answer with no handle in it, between its two sizes; also handle_ptr
 *   any other void *       belongs to another API, and is not looked at
 *   any other pointer      may be NULL. An input is a list, and an output has at least one item.
 *
 * A list's length is the nearest `work_dim` or num_* before it, or else right after it,
 * or else 1. The result may be a memory object, an event, or an object of an extension. */
#ifndef CLGUARD_EXT_SIMPLE_H
#define CLGUARD_EXT_SIMPLE_H

#include "api/command.h"
#include "api/query.h"

/* One parameter of a row. */
struct simple_parameter {
    const char *type, *name;
    _Atomic unsigned role; /* worked out on the first call */
};

struct simple {
    struct simple_parameter *parameters;
    void *const *places; /* of the arguments, which are replaced by those for the driver */
    size_t count;
    const char *result;

    const struct object *first;
    const struct driver *driver;
    struct command command;
    /* The program's own outputs, where the driver writes to ours instead. */
    enum { SIMPLE_NO_ANSWER, SIMPLE_BYTES, SIMPLE_DEVICES } answer;
    struct query query;
    cl_uint *count_ret;
    void *space;
    size_t bytes_found;
    cl_uint devices_found;
};

cl_int simple_begin(struct call *call, struct simple *simple);
/* `made` is what the driver's function returned, if it makes something. */
cl_int simple_end(struct call *call, struct simple *simple, cl_int status, void *made, void *out);

#endif
