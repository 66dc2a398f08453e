/* How a program and its helper talk. The program makes every object, and none can be inherited:
 * the helper copies the handles out of the program's process. Its command line gives that process
 * and the handle of the memory that holds this structure. */
#ifndef CLGUARD_OS_WINDOWS_CHANNEL_H
#define CLGUARD_OS_WINDOWS_CHANNEL_H

#include "os/process.h"
#include "os/windows/win.h"

#include <stdatomic.h>

#define SERVE_OPTION "--serve"

struct channel {
    /* The program's handles. Both sides are built for the same machine. */
    HANDLE asked, answered; /* events */
    HANDLE output;          /* a pipe's writing end */
    HANDLE request;         /* memory; NULL tells the helper to exit */
    size_t request_size;

    atomic_bool taken;   /* the helper has begun on this request */
    atomic_bool exiting; /* it ends by its own doing */
    int32_t answer;
    void *payload; /* in the helper's address space, until the next request */
    size_t payload_size;
};

#endif
