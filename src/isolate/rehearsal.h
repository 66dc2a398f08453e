/* Steps that can kill a driver are tried in a helper first, unless they are known to survive.
 * Every handle here is a driver's own. */
#ifndef CLGUARD_ISOLATE_REHEARSAL_H
#define CLGUARD_ISOLATE_REHEARSAL_H

#include "isolate/recipe.h"
#include "isolate/roster.h"
#include "isolate/verdict.h"

/* Starts as zeros. After any rehearse_ function, and after the real call if that gave true,
 * rehearsal_end is due: a program that dies before it withdraws the verdict. */
struct rehearsal {
    struct verdict verdict;
    struct text cause;  /* "crashed (SIGSEGV)" */
    struct text output; /* the last that the driver printed */
    bool timed_out;
    struct request logs; /* the ITEM_LOGs of a build that the helper has completed */
};

/* Spaces out the attempts to use a helper that starts, but cannot open the device. */
struct backoff {
    atomic_uint failure_count; /* in a row */
    _Atomic int64_t retry_after;
    _Atomic uint64_t inherited_state; /* in which they failed */
};

void rehearsal_end(struct rehearsal *rehearsal);
/* The last line of the output, which may be empty. */
const char *rehearsal_last_words(const struct rehearsal *rehearsal);

/* A platform, as rehearsals know it. Never freed. */
struct stage {
    const struct driver *driver;
    struct roster roster;
    _Atomic uint64_t opened;        /* the devices that this process has had a context on */
    atomic_uint asynchronous_kinds; /* a bit for each request_kind that returns before it is done */
    struct backoff backoff;
    struct stage *next;
};

/* NULL if rehearsal is off, which the functions below accept. */
struct stage *stage_of(const struct driver *driver);
/* A root device as a mask; 0 if it is not known. */
uint64_t stage_device(const struct stage *stage, cl_device_id device);
/* Those that the program can see. */
uint64_t stage_devices_of_type(const struct stage *stage, cl_device_type type);

/* These return false if the step must not be taken. */

/* The type is 0, unless the driver is to choose those devices by it. */
bool rehearse_context(struct rehearsal *rehearsal, struct stage *stage, uint64_t devices,
                      cl_device_type type);
/* The devices are those of the step's context. If `has_callback`, and the driver then compiles in
 * the background, the step is not rehearsed. */
bool rehearse_program(struct rehearsal *rehearsal, struct stage *stage, uint64_t devices,
                      struct recipe *step, bool has_callback);

/* Rehearses clguard's own calls on a built `program`: REQUEST_PROBE for `kernel_name`, or if that
 * is NULL, REQUEST_INSPECT. Returns VERDICT_SURVIVED, VERDICT_FAILED or VERDICT_NONE. */
enum verdict_state rehearse_queries(struct rehearsal *rehearsal, struct stage *stage,
                                    uint64_t devices, struct recipe *program,
                                    const char *kernel_name);

#endif
