#include "os/posix/channel.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>

int64_t channel_get_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t channel_deadline(uint64_t seconds)
{
    return seconds ? channel_get_milliseconds() + (int64_t)seconds * 1000 : CHANNEL_NEVER;
}

bool channel_is_past(int64_t deadline)
{
    return channel_get_milliseconds() >= deadline;
}

bool channel_wait(struct pollfd *files, nfds_t count, int64_t deadline)
{
    for (;;) {
        const int64_t left = deadline - channel_get_milliseconds();
        const int ready = poll(files, count, left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left);
        if (ready > 0)
            return true;
        if (left <= 0 || (ready < 0 && errno != EINTR))
            return false;
    }
}

static bool transfer(int channel, short direction, char *bytes, size_t size, int64_t deadline)
{
    while (size) {
        const ssize_t moved = direction == POLLOUT
                                  ? send(channel, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL)
                                  : recv(channel, bytes, size, MSG_DONTWAIT);
        if (moved > 0) {
            bytes += moved;
            size -= (size_t)moved;
        } else if (moved == 0 || errno != EAGAIN ||
                   !channel_wait(&(struct pollfd){channel, direction, 0}, 1, deadline)) {
            return false;
        }
    }
    return true;
}

bool channel_send(int channel, const void *bytes, size_t size, int64_t deadline)
{
    return transfer(channel, POLLOUT, (char *)bytes, size, deadline);
}

bool channel_receive(int channel, void *bytes, size_t size, int64_t deadline)
{
    return transfer(channel, POLLIN, bytes, size, deadline);
}

void *channel_receive_payload(int channel, size_t size, int64_t deadline)
{
    void *payload = size && size <= OS_REQUEST_LIMIT ? malloc(size) : NULL;
    if (payload && channel_receive(channel, payload, size, deadline))
        return payload;
    free(payload);
    return NULL;
}

struct ucred channel_peer(int channel)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer
                                                                           : (struct ucred){};
}
