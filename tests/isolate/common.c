#include "isolate/common.h"

#include <errno.h>
#include <signal.h>

struct fixture open_context(void)
{
    struct fixture f = {.platform = platform_named("")};
    assert_accepted(clGetDeviceIDs(f.platform, CL_DEVICE_TYPE_ALL, 1, &f.device, NULL));
    f.context = created(clCreateContext(NULL, 1, &f.device, NULL, NULL, ERRCODE));
    assert_true(guard_is_loaded() == (current_door() != DOOR_NONE));
    return f;
}

cl_program from_source(cl_context context, const char *source)
{
    return created(clCreateProgramWithSource(context, 1, &source, NULL, ERRCODE));
}

void build_something(void)
{
    struct fixture f = open_context();
    f.program = build_program(f.context, fixture_source, getenv("TEST_OPTIONS"));
    fixture_close(&f);
}

void assert_crash_is_contained(cl_context context)
{
    cl_program program = from_source(context, "#pragma fake crash");
    assert_refused(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE,
                   "compiler-died");
    assert_accepted(clReleaseProgram(program));
}

const char *fresh_cache(void)
{
    static unsigned count;
    return text_of("CLGUARD_CACHE=%s", scratch_path(text_of("cache-%u", ++count)));
}

void set_sick(const char *call, bool sick)
{
    const char *path = scratch_path(text_of("sick-%s", call));
    if (sick)
        write_file(path, "");
    else
        assert_int_equal(remove(path), 0);
}

const char *logged(const char *variable, const char *script)
{
    write_file(scratch_path("calls"), "");
    return text_of("%s=log=%s %s", variable, scratch_path("calls"), script);
}

size_t times_logged(const char *call)
{
    return count_text(read_file(scratch_path("calls")), text_of(" %s\n", call));
}

long get_first_worker_id(void)
{
    /* The helper of an earlier child may have logged its last releases before this. */
    const char *log = read_file(scratch_path("calls"));
    const char *line = strstr(log, " clGetPlatformInfo\n");
    assert_non_null(line);
    while (line > log && line[-1] != '\n')
        line--;
    return strtol(line, NULL, 10);
}

void wait_for_process_exit(long process_id)
{
    for (int poll_count = 0; kill((pid_t)process_id, 0) == 0 || errno == EPERM; poll_count++) {
        assert_true(poll_count < 3000);
        sys_sleep(10);
    }
}
