/* The helper process, from inside. */
#include "os/windows/channel.h"

#include <fcntl.h>
#include <io.h>

static struct channel *channel;
static DWORD exit_slot = FLS_OUT_OF_INDEXES;

/* A driver's exit() belongs to its own C runtime and passes by our atexit list, but Windows still
 * clears the calling thread's fiber-local values. */
static void WINAPI note_exit(void *watched)
{
    if (watched)
        atomic_store(&channel->exiting, true);
}

static void watch_for_exit(bool watched)
{
    if (channel)
        FlsSetValue(exit_slot, watched ? channel : NULL);
}

static LONG WINAPI end_on_exception(EXCEPTION_POINTERS *exception)
{
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

static HANDLE take_handle(HANDLE program, HANDLE theirs)
{
    HANDLE ours = NULL;
    DuplicateHandle(program, theirs, GetCurrentProcess(), &ours, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return ours;
}

static void *take_memory(HANDLE program, HANDLE theirs)
{
    HANDLE memory = take_handle(program, theirs);
    if (!memory)
        return NULL;
    void *view = MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, 0);
    CloseHandle(memory);
    return view;
}

/* A C runtime that a driver loads later starts from the standard handles. */
static void redirect(FILE *stream, DWORD standard, int pipe)
{
    if (!freopen("NUL", "wb", stream) || _dup2(pipe, _fileno(stream)) != 0)
        return;
    setvbuf(stream, NULL, _IONBF, 0);
    SetStdHandle(standard, LongToHandle((LONG)_get_osfhandle(_fileno(stream))));
}

static void keep_quiet(HANDLE output)
{
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    SetUnhandledExceptionFilter(end_on_exception);
    _set_error_mode(_OUT_TO_STDERR);
    const int pipe = _open_osfhandle((intptr_t)output, _O_WRONLY | _O_BINARY);
    if (pipe < 0)
        return;
    redirect(stdout, STD_OUTPUT_HANDLE, pipe);
    redirect(stderr, STD_ERROR_HANDLE, pipe);
}

void os_helper_set_payload(void *payload, size_t size)
{
    free(channel->payload);
    channel->payload = payload;
    channel->payload_size = payload ? size : 0;
}

void os_helper_serve(int argc, char **argv, unsigned idle_seconds, os_answer_fn answer,
                     void (*clean_up)(void))
{
    if (argc != 4 || strcmp(argv[1], SERVE_OPTION) != 0)
        return;
    HANDLE program =
        OpenProcess(PROCESS_DUP_HANDLE | SYNCHRONIZE, FALSE, strtoul(argv[2], NULL, 10));
    channel = take_memory(program, ULongToHandle(strtoul(argv[3], NULL, 10)));
    if (!channel)
        return;
    keep_quiet(take_handle(program, channel->output));
    exit_slot = FlsAlloc(note_exit);
    watch_for_exit(true);

    HANDLE answered = take_handle(program, channel->answered);
    const HANDLE awaited[] = {take_handle(program, channel->asked), program};
    while (WaitForMultipleObjects(COUNT(awaited), awaited, FALSE, idle_seconds * 1000) ==
           WAIT_OBJECT_0) {
        const void *request = take_memory(program, channel->request);
        if (!request)
            break;
        atomic_store(&channel->taken, true);
        os_helper_set_payload(NULL, 0);
        channel->answer = answer(request, channel->request_size);
        UnmapViewOfFile(request);
        SetEvent(answered);
    }
    if (clean_up)
        clean_up();
    TerminateProcess(GetCurrentProcess(), EXIT_SUCCESS);
}

struct task {
    void (*function)(void *);
    void *data;
    bool finished;
};

static DWORD WINAPI run_task(void *argument)
{
    struct task *task = argument;
    watch_for_exit(true);
    task->function(task->data);
    watch_for_exit(false);
    task->finished = true;
    return 0;
}

bool os_run_with_stack(size_t size, void (*function)(void *), void *data)
{
    struct task task = {function, data, false};
    HANDLE thread =
        CreateThread(NULL, size, run_task, &task, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread)
        return false;
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
    /* A driver that ends the calling thread would end the program's too. */
    if (channel && !task.finished) {
        note_exit(channel);
        TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
    }
    return true;
}
