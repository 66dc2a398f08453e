/* Tells a worker that dies of a resource limit from one that dies of a driver's fault. The helper
 * shares its limits with the application, which may well fit within them alone. */
#ifndef CLGUARD_OS_POSIX_EXHAUSTION_H
#define CLGUARD_OS_POSIX_EXHAUSTION_H

#include "os/compiler.h"

/* For the supervisor, before it forks the worker. */
bool exhaustion_init(void);
/* For the worker: installs the handlers that test the limits when it faults, aborts or exits. */
void exhaustion_monitor_worker(void);
/* For the supervisor: whether a limit explains that the worker ended by `signal_number`, which is 0
 * if it exited. */
bool exhaustion_explains_death(int signal_number);
/* Whether the calling process is out of tasks, descriptors or address space now. */
bool exhaustion_is_present(void);

#endif
