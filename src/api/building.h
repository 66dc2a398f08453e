/* How a program came to be, so that the helper can make it too, and how its compiler died. A
 * program has no such record if rehearsal is off, and these functions then let everything through.
 */
#ifndef CLGUARD_API_BUILDING_H
#define CLGUARD_API_BUILDING_H

#include "api/query.h"
#include "isolate/rehearsal.h"

/* The root devices behind our handles, as rehearsals name them. */
uint64_t devices_mask(cl_uint count, const cl_device_id *devices);

/* Adds the driver's last line of output to a refusal, if it died. */
void hint_last_words(struct call *call, const struct rehearsal *rehearsal);

/* Takes over the recipe of a new program. */
void building_begin(cl_program program, struct recipe *origin);
void building_add_constant(cl_program program, cl_uint id, const void *value, size_t size);

/* Begins the recipe of a build or compilation. */
struct recipe *building_translation(cl_program program, enum request_kind kind, uint64_t devices,
                                    const char *options);
void building_add_header(struct recipe *step, cl_program header, const char *name);
void building_add_object(struct recipe *link, cl_program object);

/* Rehearses the making of a new program. These two refuse with `failure` if the driver dies. */
cl_int building_load(struct call *call, struct rehearsal *rehearsal, cl_program program,
                     cl_int failure);
/* Takes over and rehearses a build, compilation or link. The options are the program's own. */
cl_int building_build(struct call *call, struct rehearsal *rehearsal, cl_program program,
                      struct recipe *step, const char *options, bool has_callback, cl_int failure);
/* See rehearse_queries. */
enum verdict_state building_rehearse_queries(struct rehearsal *rehearsal, cl_program program,
                                             const char *kernel_name);
/* Rehearses clguard's own build of `source` for the first device of `program`. Returns false if the
 * compiler dies. */
bool building_try_source(struct rehearsal *rehearsal, cl_program program, const char *source,
                         const char *options);

/* A rehearsal fills the driver's cache, and a build that hits it may have no log. Returns the log
 * of the helper's build in that case, valid during `call`, and otherwise NULL. */
const char *building_get_lost_log(struct call *call, cl_program program, cl_device_id device);

/* Whether the compiler died in the last build for the device or, given NULL, for every device. The
 * driver knows nothing of that build. */
bool building_died(cl_program program, cl_device_id device);
/* clGetProgramBuildInfo for such a device. */
cl_int building_answer(struct call *call, struct query *query, cl_program program);

#endif
