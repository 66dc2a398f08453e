/* The sockets between the program, the helper's keeper and its worker. */
#ifndef CLGUARD_OS_POSIX_CHANNEL_H
#define CLGUARD_OS_POSIX_CHANNEL_H

#include "os/process.h"

#include <poll.h>
#include <sys/socket.h>

/* Where the helper finds the socket that it listens on. */
enum { CHANNEL_LISTENER = 3 };

/* Comes before each request. A size of 0 tells the helper to leave. */
struct channel_header {
    uint32_t size;
    uint32_t seconds;
};

/* A moment on the monotonic clock. 0 seconds gives CHANNEL_NEVER. */
#define CHANNEL_NEVER INT64_MAX
int64_t channel_deadline(uint64_t seconds);
int64_t channel_get_milliseconds(void);
bool channel_is_past(int64_t deadline);

/* False if nothing has happened by the deadline. */
bool channel_wait(struct pollfd *files, nfds_t count, int64_t deadline);
/* All of the bytes, or false. Neither raises SIGPIPE. */
bool channel_send(int channel, const void *bytes, size_t size, int64_t deadline);
bool channel_receive(int channel, void *bytes, size_t size, int64_t deadline);
/* Returns `size` bytes, to be freed; NULL on failure, or if `size` is 0 or above OS_REQUEST_LIMIT.
 */
void *channel_receive_payload(int channel, size_t size, int64_t deadline);

/* The credentials of the process that connected, or else of the one that called listen, at the time
 * of that call. `pid` is 0 if there is none. */
struct ucred channel_peer(int channel);

#endif
