/* What the clCommand* calls have in common. */
#ifndef CLGUARD_EXT_RECORDING_H
#define CLGUARD_EXT_RECORDING_H

#include "api/properties.h"
#include "ext/command_buffer.h"

struct recording {
    cl_command_buffer_khr handle;
    const struct extensions *ext;
    const struct limits *limits; /* of the queue's device */
    struct properties properties;
    struct recorded *recorded; /* NULL if there is nothing to remember */
    cl_mutable_command_khr *out;
    struct protected_ranges protected_ranges;
    /* The rest is for the driver. */
    cl_command_buffer_khr buffer;
    cl_command_queue queue;
    cl_mutable_command_khr made;
};

struct sync_points {
    cl_uint count;
    const cl_uint *waits;
    cl_uint *own;
};

cl_int recording_begin(struct call *call, struct recording *recording,
                       cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                       const cl_properties *properties, struct sync_points sync_points,
                       cl_mutable_command_khr *mutable_handle);
/* The last step before the driver's function: recording_end must follow if this succeeds. */
cl_int recording_prepare(struct call *call, struct recording *recording, cl_kernel kernel,
                         const struct work *work);
/* Gives the program its mutable handle. Returns `status`. */
cl_int recording_end(struct call *call, struct recording *recording, cl_int status);

/* For guards whose parameters have the usual names. */
#define RECORDING_BEGIN(recording, properties)                                                     \
    TRY(recording_begin(                                                                           \
        call, recording, command_buffer, command_queue, properties,                                \
        (struct sync_points){num_sync_points_in_wait_list, sync_point_wait_list, sync_point},      \
        mutable_handle))
/* The last four arguments of the driver's function. */
#define SYNCS(recording)                                                                           \
    num_sync_points_in_wait_list, sync_point_wait_list, sync_point,                                \
        (recording).out ? &(recording).made : NULL
/* Makes the call to the driver, and gives the guard's result. */
#define RECORD_WITH(recording, driver_call)                                                        \
    (recording_prepare(call, &(recording), NULL, NULL)                                             \
         ? CL_OUT_OF_HOST_MEMORY                                                                   \
         : recording_end(call, &(recording), driver_call))

#endif
