/* The helper process, from the program's side. */
#include "os/windows/channel.h"

enum { PIPE_BYTES = 1 << 16, POLL_MILLISECONDS = 20, ABORT_STATUS = 3 };

const char *const os_helper_name = "clguard-helper.exe";

struct os_helper {
    HANDLE job, process, memory, output;
    struct channel *channel;
};

static void close_handle(HANDLE handle)
{
    if (handle)
        CloseHandle(handle);
}

static void *share_memory(size_t size, HANDLE *memory)
{
    *memory = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    return *memory ? MapViewOfFile(*memory, FILE_MAP_WRITE, 0, 0, size) : NULL;
}

static bool open_channel(struct os_helper *helper)
{
    struct channel *channel = helper->channel = share_memory(sizeof *channel, &helper->memory);
    return channel && (channel->asked = CreateEventW(NULL, FALSE, FALSE, NULL)) &&
           (channel->answered = CreateEventW(NULL, FALSE, FALSE, NULL)) &&
           CreatePipe(&helper->output, &channel->output, NULL, PIPE_BYTES);
}

/* A hidden console, unlike none, also keeps the helper's own children from opening a window. */
static bool spawn(struct os_helper *helper, const wchar_t *path)
{
    wchar_t command[96];
    swprintf(command, COUNT(command), L"clguard-helper " SERVE_OPTION " %lu %lu",
             GetCurrentProcessId(), HandleToULong(helper->memory));
    STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_FORCEOFFFEEDBACK};
    PROCESS_INFORMATION started;
    if (!CreateProcessW(path, command, NULL, NULL, FALSE, CREATE_NO_WINDOW | CREATE_SUSPENDED, NULL,
                        NULL, &startup, &started))
        return false;
    helper->process = started.hProcess;
    helper->job = win_resume_in_job(&started);
    return true;
}

struct os_helper *os_helper_start(const char *path)
{
    wchar_t *wide = win_path(path);
    struct os_helper *helper = win_is_file(wide) ? calloc(1, sizeof *helper) : NULL;
    if (helper && !(open_channel(helper) && spawn(helper, wide))) {
        os_helper_stop(helper);
        helper = NULL;
    }
    free(wide);
    return helper;
}

void os_helper_stop(struct os_helper *helper)
{
    if (helper->process) {
        helper->channel->request = NULL;
        SetEvent(helper->channel->asked);
        WaitForSingleObject(helper->process, OS_CLEANUP_TIMEOUT_SECONDS * 1000);
        TerminateProcess(helper->process, EXIT_FAILURE);
        CloseHandle(helper->process);
    }
    if (helper->channel) {
        close_handle(helper->channel->asked);
        close_handle(helper->channel->answered);
        close_handle(helper->channel->output);
        UnmapViewOfFile(helper->channel);
    }
    close_handle(helper->job);
    close_handle(helper->memory);
    close_handle(helper->output);
    free(helper);
}

/* Takes what is in the pipe now, and keeps the last of it in the reply. */
static void collect_output(const struct os_helper *helper, struct os_reply *reply)
{
    DWORD waiting = 0, got;
    PeekNamedPipe(helper->output, NULL, 0, NULL, &waiting, NULL);
    char piece[512];
    for (; waiting && ReadFile(helper->output, piece, sizeof piece, &got, NULL);
         waiting -= min(got, waiting)) {
        const size_t length = strlen(reply->output);
        size_t kept = min(length, sizeof reply->output - 1 - got);
        memmove(reply->output, reply->output + length - kept, kept);
        for (DWORD i = 0; i < got; i++)
            if (piece[i] != '\0' && piece[i] != '\r')
                reply->output[kept++] = piece[i];
        reply->output[kept] = '\0';
    }
}

/* Tools that end a process give it the status 1 or -1, which a compiler may also exit with. */
static enum os_outcome explain_end(const struct os_helper *helper, char *cause, size_t size)
{
    DWORD status = 0;
    GetExitCodeProcess(helper->process, &status);
    const bool exiting = atomic_load(&helper->channel->exiting);
    if (status == STATUS_CONTROL_C_EXIT || ((status == 1 || status == MAXDWORD) && !exiting)) {
        snprintf(cause, size, "was ended from outside");
        return OS_KILLED;
    }
    const char *crash = status == ABORT_STATUS ? "abort" : win_crash_name(status);
    if (crash)
        snprintf(cause, size, "crashed (%s, status 0x%lX)", crash, status);
    else
        snprintf(cause, size, "exited with status %ld", (long)status);
    return OS_DIED;
}

static enum os_outcome await(const struct os_helper *helper, unsigned seconds,
                             struct os_reply *reply)
{
    const HANDLE awaited[] = {helper->channel->answered, helper->process};
    /* This clock stops while the machine sleeps. It counts in units of 100 ns. */
    ULONGLONG start, now;
    QueryUnbiasedInterruptTime(&start);
    DWORD woken;
    do {
        woken = WaitForMultipleObjects(COUNT(awaited), awaited, FALSE, POLL_MILLISECONDS);
        collect_output(helper, reply);
        QueryUnbiasedInterruptTime(&now);
    } while (woken == WAIT_TIMEOUT && (!seconds || now - start < seconds * 10000000ULL));

    if (woken == WAIT_OBJECT_0)
        return OS_ANSWERED;
    if (woken == WAIT_TIMEOUT)
        TerminateProcess(helper->process, EXIT_FAILURE);
    if (!atomic_load(&helper->channel->taken))
        return OS_GONE;
    return woken == WAIT_TIMEOUT ? OS_TIMED_OUT
                                 : explain_end(helper, reply->cause, sizeof reply->cause);
}

static void copy_payload(const struct os_helper *helper, struct os_reply *reply)
{
    const size_t size = helper->channel->payload_size;
    void *payload = size && size <= OS_REQUEST_LIMIT ? malloc(size) : NULL;
    if (payload &&
        ReadProcessMemory(helper->process, helper->channel->payload, payload, size, NULL)) {
        reply->payload = payload;
        reply->payload_size = size;
    } else {
        free(payload);
    }
}

void os_helper_ask(struct os_helper *helper, const void *request, size_t size, unsigned seconds,
                   struct os_reply *reply)
{
    struct channel *channel = helper->channel;
    *reply = (struct os_reply){.outcome = OS_GONE};
    collect_output(helper, reply); /* left over from between requests */
    reply->output[0] = '\0';

    HANDLE memory = NULL;
    void *copy = size <= OS_REQUEST_LIMIT ? share_memory(size + 1, &memory) : NULL;
    if (copy) {
        memcpy(copy, request, size);
        UnmapViewOfFile(copy);
        channel->request = memory;
        channel->request_size = size;
        atomic_store(&channel->taken, false);
        SetEvent(channel->asked);
        reply->outcome = await(helper, seconds, reply);
        reply->answer = channel->answer;
        if (reply->outcome == OS_ANSWERED)
            copy_payload(helper, reply);
    }
    close_handle(memory);
}
