/* What buffers, images and pipes have in common. */
#ifndef CLGUARD_API_MEM_H
#define CLGUARD_API_MEM_H

#include "api/handle.h"
#include "api/properties.h"

/* Checks the flags of a new object. */
cl_int check_mem_flags(struct call *call, cl_mem_flags flags);
/* Checks them against the object that it is made from, and adds what it inherits. */
cl_int inherit_mem_flags(struct call *call, cl_mem parent, const void *host_ptr,
                         cl_mem_flags *flags);
/* Checks the property list of a new object. `may_hold_flags` says that the call's specification
 * has the property CL_MEM_FLAGS. */
cl_int read_mem_properties(struct call *call, const cl_mem_properties *properties,
                           bool may_hold_flags, struct properties *list);
/* `flags`, and those in `properties`, which may be NULL. */
cl_mem_flags combine_mem_flags(cl_mem_flags flags, const struct properties *properties);
/* `size` is how much the driver will read. `properties` may be NULL. */
cl_int check_host_ptr(struct call *call, cl_mem_flags flags, const struct properties *properties,
                      const void *host_ptr, size_t size);
/* Whether a size above the device's memory could kill the driver. */
bool is_unsafe_allocation(const struct call *call, size_t size);
cl_int check_allocation_size(struct call *call, cl_mem_flags flags, size_t size, cl_int code);

/* Begins a memory object in the call's context, as object_new does. `parent` and `properties` may
 * be NULL. */
cl_mem mem_new(struct call *call, enum mem_type type, cl_mem_flags flags, cl_mem parent,
               const struct properties *properties);
/* Makes them if need be; NULL if out of memory. */
struct mem_details *mem_details(cl_mem mem);
/* object_publish for a mem_new whose type and geometry only the driver knows. */
cl_int mem_publish_foreign(struct call *call, cl_mem real, cl_int status, cl_mem *out);

/* A buffer or sub-buffer, or an image, that a device with these limits can use. */
cl_int resolve_buffer(struct call *call, const char *name, cl_mem mem, const struct limits *limits);
cl_int resolve_image(struct call *call, const char *name, cl_mem mem, const struct limits *limits);

cl_int check_host_access(struct call *call, cl_mem mem, enum os_access access);
cl_int check_range(struct call *call, const char *name, cl_mem buffer, size_t offset, size_t size);
cl_int check_migration_flags(struct call *call, cl_mem_migration_flags flags);

/* The checks of clCreateBuffer, and its mem_new, for a context that is resolved. */
cl_int buffer_begin(struct call *call, const struct properties *properties, cl_mem_flags flags,
                    size_t size, const void *host_ptr);
/* object_publish for buffer_begin. */
cl_int publish_buffer(struct call *call, cl_mem_flags flags, cl_mem real, cl_int status,
                      cl_mem *out);

#endif
