#ifndef CLGUARD_API_PLATFORM_H
#define CLGUARD_API_PLATFORM_H

#include "object/records.h"

cl_int check_device_type(struct call *call, cl_device_type device_type);

/* Checks a platform. NULL becomes the default one, or else the first that has such a device. */
cl_int resolve_platform_for(struct call *call, cl_device_type device_type,
                            cl_platform_id *platform);

/* Replaces a driver's root devices with ours. */
cl_int adopt_devices(struct call *call, cl_platform_id platform, cl_uint count,
                     cl_device_id *devices);

/* The platform that clGetPlatformIDs lists at `index`; NULL past the end. */
cl_platform_id get_listed_platform(struct call *call, size_t index);

#endif
