#ifndef CLGUARD_HELPER_HELPER_H
#define CLGUARD_HELPER_HELPER_H

#include "isolate/protocol.h"
#include "isolate/roster.h"

/* A request that has been checked. */
struct job {
    const struct request_head *head;
    size_t size;
    int32_t answer;
};

static inline const struct item *job_item(const struct job *job, enum item_role role,
                                          const struct item *after)
{
    return request_next(job->head, job->size, role, after);
}

/* open.c */

/* What the last REQUEST_OPEN has left. */
extern struct opened {
    const struct driver *driver;
    struct roster roster;
    uint64_t devices;
    cl_context context; /* NULL if there is none */
} opened;

int32_t answer_open(const struct job *job);
/* Releases all programs and the context. */
void close_context(void);
/* Spells out a mask of the open platform's devices. */
cl_uint devices_of(uint64_t mask, cl_device_id devices[ROSTER_LIMIT]);

/* program.c */

int32_t answer_program(const struct job *job);
/* Releases the oldest programs, of which a large one counts as several. */
void keep_programs(size_t most);
/* Whether a request has ended with ANSWER_ASYNCHRONOUS. */
bool has_build_in_progress(void);

/* inspect.c */

/* These two answer REQUEST_PROBE and REQUEST_INSPECT. */
int32_t probe_kernel(cl_program program, const char *kernel_name);
int32_t inspect_kernels(cl_program program);
/* Makes the build logs of `program` the payload of the answer. */
void send_build_logs(cl_program program);

#endif
