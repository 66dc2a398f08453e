/* The helper, from inside. It is two processes, because only a parent learns how a process ended
 * and the program must not be that parent. The worker runs the driver. The keeper passes it the
 * requests, collects what it prints, keeps the time limit, and reports. */
#include "os/posix/channel.h"
#include "os/posix/exhaustion.h"
#include "os/posix/process_state.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct keeper {
    struct ucred program;
    uint64_t privileges; /* those of `program` when it started the helper */
    pid_t worker;
    int program_ended;
    int child_ended;
    int channel;  /* to the worker */
    int output;   /* of the worker */
    bool is_busy; /* the worker has not answered its last request */
    struct os_reply reply;
};

/* What the worker sends for each request, followed by the payload. */
struct worker_result {
    int32_t answer;
    uint32_t payload_size;
};

static void *worker_payload;
static size_t worker_payload_size;

void os_helper_set_payload(void *payload, size_t size)
{
    free(worker_payload);
    worker_payload = payload;
    worker_payload_size = payload ? size : 0;
}

/* NULL at the end of the conversation. */
static void *receive_request(int channel, struct channel_header *header)
{
    return channel_receive(channel, header, sizeof *header, CHANNEL_NEVER)
               ? channel_receive_payload(channel, header->size, CHANNEL_NEVER)
               : NULL;
}

NORETURN static void work(int channel, int output, os_answer_fn answer, void (*clean_up)(void))
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A limit of 1 also keeps the dump from a system that pipes dumps to a crash reporter. */
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1}) != 0)
        prctl(PR_SET_DUMPABLE, 0);
    exhaustion_monitor_worker();
    /* As an empty pipe, /dev/stdin is among the files that the open filter rejects. */
    int input[2];
    if (pipe(input) == 0) {
        dup2(input[0], STDIN_FILENO);
        close(input[0]);
        close(input[1]);
    }
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close(output);
    setvbuf(stdout, NULL, _IONBF, 0);

    struct channel_header header;
    for (void *request; (request = receive_request(channel, &header)); free(request)) {
        struct worker_result result = {.answer = answer(request, header.size)};
        result.payload_size = (uint32_t)worker_payload_size;
        channel_send(channel, &result, sizeof result, CHANNEL_NEVER);
        channel_send(channel, worker_payload, worker_payload_size, CHANNEL_NEVER);
        os_helper_set_payload(NULL, 0);
    }
    /* Drivers delete their temporary files when objects are released, and in exit handlers. */
    if (clean_up)
        clean_up();
    exit(EXIT_SUCCESS);
}

static bool start_worker(struct keeper *keeper, os_answer_fn answer, void (*clean_up)(void))
{
    int channel[2], output[2];
    if (!exhaustion_init() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0 ||
        pipe2(output, O_CLOEXEC) != 0 || (keeper->worker = fork()) < 0)
        return false;
    if (keeper->worker == 0) {
        close(CHANNEL_LISTENER);
        close(channel[0]);
        close(output[0]);
        work(channel[1], output[1], answer, clean_up);
    }
    /* The group takes in the linkers and assemblers that a driver runs. */
    setpgid(keeper->worker, keeper->worker);
    close(channel[1]);
    keeper->channel = channel[0];
    keeper->output = output[0];
    fcntl(keeper->output, F_SETFL, O_NONBLOCK);

    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    keeper->child_ended = signalfd(-1, &child, SFD_NONBLOCK);
    return keeper->child_ended >= 0;
}

/* Empties the pipe, and keeps the end of all that came through it. */
static void collect_output(struct keeper *keeper)
{
    static char bytes[1 << 16];
    char *tail = keeper->reply.output;
    const size_t room = sizeof keeper->reply.output - 1;
    const ssize_t count = read(keeper->output, bytes, sizeof bytes);
    if (count <= 0)
        return;
    const size_t added = (size_t)count < room ? (size_t)count : room;
    const size_t old = strlen(tail);
    const size_t kept = old < room - added ? old : room - added;
    memmove(tail, tail + old - kept, kept);
    for (size_t i = 0; i < added; i++) {
        const char byte = bytes[(size_t)count - added + i];
        tail[kept + i] = (char)(byte ? byte : ' ');
    }
    tail[kept + added] = '\0';
}

static bool worker_has_ended(struct keeper *keeper)
{
    struct signalfd_siginfo notice;
    while (read(keeper->child_ended, &notice, sizeof notice) > 0)
        continue;
    /* Unreaped, it keeps its group's number from being given to anyone else. */
    siginfo_t end = {};
    if (waitid(P_PID, (id_t)keeper->worker, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || !end.si_pid)
        return false;

    struct os_reply *reply = &keeper->reply;
    const int code = end.si_status;
    const bool exited = end.si_code == CLD_EXITED;
    const bool faulted = code == SIGSEGV || code == SIGBUS || code == SIGILL || code == SIGFPE ||
                         code == SIGABRT || code == SIGTRAP || code == SIGSYS;
    reply->outcome = exhaustion_explains_death(exited ? 0 : code) ? OS_EXHAUSTED
                     : exited || faulted                          ? OS_DIED
                                                                  : OS_KILLED;
    if (exited)
        snprintf(reply->cause, sizeof reply->cause, "exited with status %d", code);
    else
        snprintf(reply->cause, sizeof reply->cause, "%s (SIG%s)",
                 faulted ? "crashed" : "was killed", code < SIGRTMIN ? sigabbrev_np(code) : "RT");
    return true;
}

/* Waits until `wanted` can be read. If it cannot, the reply's outcome says why. */
static bool await(struct keeper *keeper, int wanted, int client, int64_t deadline)
{
    enum { WANTED, CLIENT, PROGRAM, CHILD, OUTPUT };
    struct pollfd files[] = {[WANTED] = {wanted, POLLIN, 0},
                             [CLIENT] = {client, POLLIN, 0},
                             [PROGRAM] = {keeper->program_ended, POLLIN, 0},
                             [CHILD] = {keeper->child_ended, POLLIN, 0},
                             [OUTPUT] = {keeper->output, POLLIN, 0}};
    keeper->reply.outcome = OS_TIMED_OUT;
    while (!worker_has_ended(keeper) && !channel_is_past(deadline) &&
           channel_wait(files, COUNT(files), deadline)) {
        collect_output(keeper);
        /* A worker that has hung up is dying, and SIGCHLD will say how. */
        if (files[WANTED].revents & POLLHUP)
            files[WANTED].fd = -1;
        else if (files[WANTED].revents)
            return true;
        if (files[CLIENT].revents || files[PROGRAM].revents) {
            keeper->reply.outcome = OS_GONE;
            break;
        }
    }
    collect_output(keeper);
    return false;
}

static void receive_result(struct keeper *keeper, int64_t deadline)
{
    struct os_reply *reply = &keeper->reply;
    struct worker_result result = {};
    bool is_complete = channel_receive(keeper->channel, &result, sizeof result, deadline);
    if (is_complete && result.payload_size) {
        reply->payload = channel_receive_payload(keeper->channel, result.payload_size, deadline);
        is_complete = reply->payload != NULL;
    }
    reply->outcome = is_complete ? OS_ANSWERED : OS_GONE;
    reply->answer = result.answer;
    reply->payload_size = is_complete ? result.payload_size : 0;
}

/* False if the helper is to leave. */
static bool serve(struct keeper *keeper, int client)
{
    struct channel_header header;
    void *request = receive_request(client, &header);
    if (!request)
        return false;
    keeper->reply = (struct os_reply){.outcome = OS_GONE};
    const int64_t deadline = channel_deadline(header.seconds);
    const bool sent = channel_send(keeper->channel, &header, sizeof header, deadline) &&
                      channel_send(keeper->channel, request, header.size, deadline);
    free(request);
    struct os_reply *reply = &keeper->reply;
    if (sent && await(keeper, keeper->channel, client, deadline))
        receive_result(keeper, deadline);
    else if (reply->outcome == OS_TIMED_OUT && exhaustion_is_present())
        reply->outcome = OS_EXHAUSTED;
    keeper->is_busy = reply->outcome != OS_ANSWERED;
    const bool delivered = channel_send(client, reply, sizeof *reply, CHANNEL_NEVER) &&
                           channel_send(client, reply->payload, reply->payload_size, CHANNEL_NEVER);
    free(reply->payload);
    return delivered && !keeper->is_busy;
}

static uint64_t hash_program_privileges(const struct keeper *keeper)
{
    char directory[32];
    snprintf(directory, sizeof directory, "/proc/%d", (int)keeper->program.pid);
    return hash_privileges(directory);
}

/* A request names libraries to load, so an application that has dropped privileges must not reach
 * a helper that still has them. */
static bool await_client(struct keeper *keeper, unsigned idle_seconds)
{
    enum { POLL_INTERVAL_MS = 100 };
    const int64_t deadline = channel_deadline(idle_seconds);
    for (;;) {
        const bool has_client =
            await(keeper, CHANNEL_LISTENER, -1, channel_get_milliseconds() + POLL_INTERVAL_MS);
        if (hash_program_privileges(keeper) != keeper->privileges)
            return false;
        if (has_client || keeper->reply.outcome != OS_TIMED_OUT || channel_is_past(deadline))
            return has_client;
    }
}

static void stop_worker(struct keeper *keeper)
{
    close(keeper->channel);
    keeper->program_ended = -1;
    if (!keeper->is_busy)
        await(keeper, -1, -1, channel_deadline(OS_CLEANUP_TIMEOUT_SECONDS));
    kill(-keeper->worker, SIGKILL);
    while (waitpid(-keeper->worker, NULL, 0) > 0)
        continue;
}

void os_helper_serve([[maybe_unused]] int argc, [[maybe_unused]] char **argv, unsigned idle_seconds,
                     os_answer_fn answer, void (*clean_up)(void))
{
    static struct keeper keeper;
    keeper.program = channel_peer(CHANNEL_LISTENER);
    if (!keeper.program.pid)
        return;
    keeper.privileges = hash_program_privileges(&keeper);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!start_worker(&keeper, answer, clean_up))
        _exit(EXIT_FAILURE);
    keeper.program_ended = (int)syscall(SYS_pidfd_open, keeper.program.pid, 0);

    while (await_client(&keeper, idle_seconds)) {
        const int client = accept(CHANNEL_LISTENER, NULL, NULL);
        const struct ucred peer = channel_peer(client);
        if (client < 0 || (peer.pid == keeper.program.pid &&
                           (peer.uid != keeper.program.uid || peer.gid != keeper.program.gid ||
                            !serve(&keeper, client))))
            break;
        close(client);
    }
    close(CHANNEL_LISTENER);
    stop_worker(&keeper);
    _exit(EXIT_SUCCESS);
}
