/* The real drivers, one record for each platform. Every handle in this folder is a driver's own. */
#ifndef CLGUARD_DRIVER_DRIVER_H
#define CLGUARD_DRIVER_DRIVER_H

#include "driver/sources.h"
#include "report/text.h"
#include "spec/dispatch.h"

#include <stdatomic.h>

/* What a stand-in in a completed table returns. The entry point turns it into an OpenCL error and
 * a report. */
enum {
    STATUS_MISSING = -0x7C100001,   /* the driver lacks the function */
    STATUS_SHUT_DOWN = -0x7C100002, /* the driver has shut down */
};

/* The stages of a driver's lazy initialisation: see exit.h. */
enum driver_stage {
    STAGE_LIBRARY,   /* it is loaded */
    STAGE_DEVICES,   /* it has enumerated devices */
    STAGE_CONTEXT,   /* it has created a context */
    STAGE_BUILD,     /* it has built, compiled or linked any program */
    STAGE_FRONT_END, /* it has compiled source, and has QUIRK_LATE_BUILD_CRASHES */
    STAGE_COUNT
};

struct stage_record {
    atomic_bool has_begun, has_ended;
    struct driver *driver;
    struct stage_record *previous; /* the stage of any driver that began before this one */
};

/* Never moves and is never freed. */
struct driver {
    /* Our own entry points. Each of our handles starts with a pointer to this, which serves the
     * system's loader as a dispatch table and leads us to the driver. */
    struct dispatch front;
    struct dispatch cl;     /* what the guards call: no slot is NULL */
    struct extensions ext;  /* the same, filled in as the program looks functions up */
    struct dispatch native; /* what the driver really has, and NULL for the rest */
    struct dispatch inner;  /* `cl` without the wrappers of hooks.h */

    struct stage_record stages[STAGE_COUNT];
    struct os_mutex initialization_lock;
    atomic_uint enumeration_count;
    atomic_bool may_have_threads;         /* it has been asked for devices or a context */
    bool has_lost_threads;                /* the process was forked after that */
    atomic_bool has_launched_after_fork;  /* tracked only with QUIRK_FORK_STOPS_KERNELS */
    atomic_bool has_destructor_callbacks; /* so the application can observe a skipped release */

    cl_platform_id platform;
    unsigned version;
    unsigned families; /* a bit for each FAMILY of quirks.def that it belongs to */
    char *name;        /* CL_PLATFORM_NAME */
    char *suffix;      /* CL_PLATFORM_ICD_SUFFIX_KHR */
    char *path;        /* as registered; NULL when a loader beneath us has loaded it */
    void *(CL_API_CALL *lookup)(const char *name); /* its clGetExtensionFunctionAddress */
    const void *interposed; /* its module, if its calls to itself land on our exports */
    bool is_extra;          /* as in struct source */
    bool hides_devices;     /* a setting hides some of its devices */
    uint64_t rank;          /* the sort key; higher ranks come first */
    uint64_t load_indices;  /* a bit for each index in the loading order at which it is listed */
    atomic_bool has_asynchronous_transfers; /* a non-blocking command has named host memory */
    struct driver *next;
    struct driver *older; /* the one completed before it, whether hidden or not */
};

/* load.c */

/* Loads every registered driver. */
struct driver *drivers_load(void);
/* Loads one library and appends its platforms. If it adds none, `problem` may say why. */
void drivers_add(struct driver **list, const struct source *source, struct text *problem);
/* The platforms behind a loader's table, which has this many slots. */
struct driver *drivers_behind(const struct dispatch *target, size_t slots);
/* Whether a loaded library is clguard: this copy or another. */
bool library_is_guard(void *library);

/* table.c */

/* Fills `cl` and `ext`, once `native` is known. */
void driver_complete(struct driver *driver);
/* The driver's own extension function, or NULL. */
void *driver_lookup(const struct driver *driver, const char *name);

/* info.c. Text is to be freed, and NULL if the driver does not answer. */

char *driver_platform_text(const struct driver *driver, cl_platform_info name);
char *driver_device_text(const struct driver *driver, cl_device_id device, cl_device_info name);
/* A number of 4 or 8 bytes, or `otherwise`. */
uint64_t driver_device_number(const struct driver *driver, cl_device_id device, cl_device_info name,
                              uint64_t otherwise);
/* The execution status of `event`, a handle of `driver`; CL_COMPLETE if the query fails. */
cl_int driver_get_event_status(const struct driver *driver, cl_event event);
/* All devices of a type, hidden ones too. On success the array is to be freed, and not empty. */
cl_int driver_all_devices(const struct driver *driver, cl_device_type type, cl_device_id **devices,
                          cl_uint *count);

/* Releases a sub-device, whether the core or an extension made it. */
cl_int driver_release_device(const struct driver *driver, cl_device_id device);

/* order.c */

/* Puts platforms in the order that the application's loader would. */
struct driver *drivers_sort(struct driver *list);
/* The platform that clGetPlatformIDs lists at `index`; NULL past the end. As with ocl-icd, a
 * platform may be listed more than once. */
struct driver *drivers_get_listed(struct driver *list, size_t index);
/* What a NULL platform means; NULL if there is none. */
struct driver *drivers_default(struct driver *list);

/* choice.c */

/* The platforms that the program is to see, in the order it is to see them. */
struct driver *drivers_choose(struct driver *list);
/* As driver_all_devices, for the devices that the program is to see. */
cl_int driver_devices(const struct driver *driver, cl_device_type type, cl_device_id **devices,
                      cl_uint *count);

#endif
