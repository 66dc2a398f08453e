/* The helper, from the program's side. The program connects for each request, so that between
 * calls it holds no descriptor that it could count, close, or hand to a child. */
#include "os/posix/channel.h"
#include "os/posix/intermediate.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* The helper keeps the time limits. This much later, it is stuck itself. */
enum { GRACE_SECONDS = 10 };

struct os_helper {
    struct sockaddr_un address;
    socklen_t address_size;
    pid_t intermediate; /* 0 unless it is still to be reaped */
};

const char *const os_helper_name = "clguard-helper";

/* The environment, less any OpenCL library to preload: a driver's calls to itself would land on it.
 * One block, to be freed. */
static char **helper_environment(void)
{
    static const char preload[] = "LD_PRELOAD=";
    static const char opencl[] = "libOpenCL.so";
    const char *libraries = os_getenv("LD_PRELOAD");
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(1, (count + 2) * sizeof *copy + sizeof preload +
                                (libraries ? strlen(libraries) : 0));
    if (!copy)
        return NULL;
    char **entry = copy;
    for (size_t i = 0; i < count && environ[i]; i++)
        if (strncmp(environ[i], preload, strlen(preload)) != 0)
            *entry++ = environ[i];
    if (!libraries)
        return copy;
    *entry = (char *)(copy + count + 2);
    for (char *end = stpcpy(*entry, preload); *libraries;) {
        size_t length = strcspn(libraries, ": ");
        length += libraries[length] != '\0';
        if (!memmem(libraries, length, opencl, strlen(opencl)))
            end = mempcpy(end, libraries, length);
        libraries += length;
    }
    return copy;
}

static bool spawn(const char *path, int listener, struct os_helper *helper)
{
    struct spawn_params launch = {
        .path = path, .environment = helper_environment(), .ids = get_file_ids()};
    sigset_t signals;
    posix_spawnattr_init(&launch.attributes);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&launch.attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&launch.attributes, &signals);
    /* A group of its own keeps it from a Ctrl-C that the program may well survive. */
    posix_spawnattr_setflags(&launch.attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                                     POSIX_SPAWN_SETPGROUP);

    posix_spawn_file_actions_init(&launch.files);
    int error = posix_spawn_file_actions_adddup2(&launch.files, listener, CHANNEL_LISTENER);
    for (int file = 0; file < CHANNEL_LISTENER; file++)
        error |= posix_spawn_file_actions_addopen(&launch.files, file, "/dev/null", O_RDWR, 0);
    error |= posix_spawn_file_actions_addclosefrom_np(&launch.files, CHANNEL_LISTENER + 1);
    const bool started =
        !error && launch.environment && spawn_through_intermediate(&launch, &helper->intermediate);
    posix_spawn_file_actions_destroy(&launch.files);
    posix_spawnattr_destroy(&launch.attributes);
    free(launch.environment);
    return started;
}

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

struct os_helper *os_helper_start(const char *path)
{
    /* The helper would have a set-uid program's rights without its care for the environment. */
    if (getauxval(AT_SECURE) || access(path, X_OK) != 0)
        return NULL;
    struct os_helper *helper = malloc(sizeof *helper);
    const int listener = helper ? open_socket() : -1;
    if (listener < 0) {
        free(helper);
        return NULL;
    }
    *helper = (struct os_helper){{.sun_family = AF_UNIX}, sizeof helper->address, 0};
    struct sockaddr *address = (struct sockaddr *)&helper->address;
    /* Given no name, the kernel picks one that is no file and goes away with the socket. */
    if (bind(listener, address, sizeof(sa_family_t)) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, address, &helper->address_size) != 0 ||
        !spawn(path, listener, helper)) {
        free(helper);
        helper = NULL;
    }
    close(listener);
    return helper;
}

/* Once the helper has left, anyone can take its name: so the socket must be one that we made. */
static int connect_to(const struct os_helper *helper)
{
    const int channel = open_socket();
    if (channel < 0)
        return -1;
    if (connect(channel, (const struct sockaddr *)&helper->address, helper->address_size) == 0 &&
        channel_peer(channel).pid == getpid())
        return channel;
    close(channel);
    return -1;
}

void os_helper_ask(struct os_helper *helper, const void *request, size_t size, unsigned seconds,
                   struct os_reply *reply)
{
    const struct channel_header header = {(uint32_t)size, seconds};
    const int64_t deadline = channel_deadline(seconds ? (uint64_t)seconds + GRACE_SECONDS : 0);
    const int channel = connect_to(helper);
    if (channel < 0 || !channel_send(channel, &header, sizeof header, deadline) ||
        !channel_send(channel, request, size, deadline) ||
        !channel_receive(channel, reply, sizeof *reply, deadline) ||
        (unsigned)reply->outcome > OS_GONE)
        *reply = (struct os_reply){.outcome = OS_GONE};
    reply->payload = channel_receive_payload(channel, reply->payload_size, deadline);
    reply->cause[sizeof reply->cause - 1] = '\0';
    reply->output[sizeof reply->output - 1] = '\0';
    if (channel >= 0)
        close(channel);
}

void os_helper_stop(struct os_helper *helper)
{
    const int channel = connect_to(helper);
    if (channel >= 0) {
        /* It hangs up when its worker has let go of the device. */
        struct channel_header header = {};
        const int64_t deadline = channel_deadline(GRACE_SECONDS);
        if (channel_send(channel, &header, sizeof header, deadline))
            channel_receive(channel, &header, 1, deadline);
        close(channel);
    }
    for (int tries = 0; helper->intermediate && tries < 1000; tries++) {
        if (waitpid(helper->intermediate, NULL, (int)__WCLONE | WNOHANG) != 0)
            break;
        os_sleep(1);
    }
    free(helper);
}

void os_sleep(unsigned milliseconds)
{
    usleep(milliseconds * 1000);
}
