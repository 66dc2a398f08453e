/* A forked child has none of its parent's driver threads. On the drivers that are known to need
 * them, a wait for a command that cannot complete is rejected with after-fork. */
#ifndef CLGUARD_API_FORK_H
#define CLGUARD_API_FORK_H

#include "object/records.h"

/* Runs in the child. Sets the flags of the inherited queues of `platforms`, which may be NULL. */
void fork_enter_child(cl_platform_id platforms);

/* Sets the flags of a new queue. */
void fork_init_queue(cl_command_queue queue);

/* Must be called for each command on a queue that has a bit of QUEUE_STOPPED_MASK. */
COLD void fork_record_command(cl_command_queue queue);

/* These check a blocking enqueue, clFinish and clWaitForEvents. The handles must be valid. */
cl_int check_blocking_after_fork(struct call *call, cl_command_queue queue);
cl_int check_finish_after_fork(struct call *call, cl_command_queue queue);
cl_int check_wait_after_fork(struct call *call, cl_uint event_count, const cl_event *events);

#endif
