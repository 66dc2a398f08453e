/* What is particular to the DLL: its searches, paths, memory checks and outputs. */
#include "windows/files.h"

#include "os/process.h"

static void use_fake_a(void)
{
    fixture_open("Fake A");
}

static void find_no_platform(void)
{
    cl_uint count = 0;
    assert_true(guard_is_loaded());
    assert_int_equal(clGetPlatformIDs(0, NULL, &count), CL_PLATFORM_NOT_FOUND_KHR);
}

static void make_a_mistake(void)
{
    struct fixture f = fixture_open("Fake A");
    assert_int_equal(clFinish((cl_command_queue)f.buffer), CL_INVALID_COMMAND_QUEUE);
}

static struct child with_only(void (*scenario)(void), const char *drivers, const char *path)
{
    return RUN_CHILD(scenario, DOOR_LINKED, "OCL_ICD_VENDORS",
                     text_of("OCL_ICD_FILENAMES=%s", drivers), text_of("PATH=%s", path));
}

static void a_bare_name_is_never_found_in_the_current_folder(void **)
{
    const char *folder = make_folder("current");
    copy_into(folder, FAKE_A_PATH, "planted.dll");
    assert_true(SetCurrentDirectoryW(wide_of(folder)));
    assert_child_passed(with_only(find_no_platform, "planted.dll", ".;;..\\current"));
    assert_child_passed(with_only(use_fake_a, ".\\planted.dll", "C:\\"));
    assert_child_passed(with_only(use_fake_a, "missing;planted", text_of("C:\\;%s", folder)));
}

static void paths_can_be_long_and_in_any_script(void **)
{
    const char *name = text_of(ODD_NAME "%0150d", 0);
    make_folder(name);
    const char *folder = make_folder(text_of("%s/%s", name, name));
    const char *log = text_of("%s\\log", folder);
    assert_true(os_append_file(text_of("%s/a.icd", folder), copy_into(folder, FAKE_A_PATH, NULL)));
    assert_child_passed(
        RUN_CHILD(make_a_mistake, DOOR_LINKED, text_of("CLGUARD_VENDORS=%s", folder),
                  text_of("CLGUARD_LOG=%s", log), text_of("CLGUARD_CACHE=%s\\new\\cache", folder)));
    char text[1024] = "";
    FILE *file = os_open_file(log);
    assert_true(file && fread(text, 1, sizeof text - 1, file));
    fclose(file);
    assert_contains(text, "CL_INVALID_COMMAND_QUEUE");
    assert_contains(text, "test_windows_library.exe (+0x");
    assert_true(os_is_folder(text_of("%s\\new\\cache", folder)));
}

static void a_library_that_fails_to_load_says_why(void **)
{
    assert_null(os_library_open("C:\\absent.dll"));
    assert_string_equal(os_library_error(), "C:\\absent.dll: no such file");
    write_file(scratch_path("text.dll"), "not a library");
    assert_null(os_library_open(scratch_path("text.dll")));
    assert_contains(os_library_error(), "-bit DLL");
}

static void memory_is_judged_page_by_page(void **)
{
    const size_t page = sys_page_size(), size = 4096 * page;
    char *start = sys_fenced(size);
    assert_true(os_memory_allows(start, size, OS_WRITE));
    assert_false(os_memory_allows(start + 1, size, OS_READ));
    sys_protect(start + 1001 * page, page, READ_ONLY);
    assert_true(os_memory_allows(start, size, OS_READ));
    assert_false(os_memory_allows(start, size, OS_WRITE));
    sys_protect(start + 2001 * page, page, UNMAPPED);
    assert_true(os_memory_allows(start, 2001 * page, OS_READ));
    assert_false(os_memory_allows(start, 2001 * page + 1, OS_READ));
    assert_int_equal(os_probe_memory(start, size, OS_READ, OS_TOUCH_ALL), OS_MEMORY_PROTECTED);
    void *freed = VirtualAlloc(NULL, page, MEM_RESERVE, PAGE_NOACCESS);
    assert_true(VirtualFree(freed, 0, MEM_RELEASE));
    assert_int_equal(os_probe_memory(freed, 1, OS_READ, OS_TOUCH_ALL), OS_MEMORY_INVALID);
    assert_false(os_memory_allows(start, SIZE_MAX, OS_READ));
    assert_true(os_memory_allows(&start, sizeof start, OS_WRITE));
    assert_false(os_memory_allows(fixture_source, 1, OS_WRITE));

    /* Asking must not spring a guard page. */
    DWORD protection;
    assert_true(VirtualProtect(start, page, PAGE_READWRITE | PAGE_GUARD, &protection));
    assert_true(os_memory_allows(start, page, OS_WRITE));
    assert_true(VirtualProtect(start, page, PAGE_READWRITE, &protection));
    assert_true(protection & PAGE_GUARD);
}

/* With no debugger attached, the text goes to whoever offers this buffer and these events. */
struct debug_listener {
    HANDLE ready, written;
    const char *text;
    const char *heard;
};

static void listen_for_a_report(void *data)
{
    struct debug_listener *listener = data;
    while (!strstr(listener->heard, "clguard: ") && SetEvent(listener->ready) &&
           WaitForSingleObject(listener->written, 60000) == WAIT_OBJECT_0)
        listener->heard = text_of("%s", listener->text);
}

static void reports_reach_the_debugger(void **)
{
    HANDLE buffer =
        CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, 4096, "DBWIN_BUFFER");
    const char *view = MapViewOfFile(buffer, FILE_MAP_READ, 0, 0, 0);
    assert_non_null(view);
    struct debug_listener listener = {CreateEventA(NULL, FALSE, FALSE, "DBWIN_BUFFER_READY"),
                                      CreateEventA(NULL, FALSE, FALSE, "DBWIN_DATA_READY"),
                                      view + sizeof(DWORD), ""};
    struct thread *thread = sys_thread_start(listen_for_a_report, &listener);
    const struct child child = RUN_CHILD(make_a_mistake, DOOR_LINKED, NULL);
    sys_thread_join(thread);
    CloseHandle(listener.ready);
    CloseHandle(listener.written);
    CloseHandle(buffer);
    UnmapViewOfFile(view);
    assert_child_passed(child);
    assert_contains(child.err, "clguard: clFinish: CL_INVALID_COMMAND_QUEUE");
    assert_contains(listener.heard, "clguard: clFinish: CL_INVALID_COMMAND_QUEUE");
}

static const char *version_text(const void *resource, const char *name)
{
    void *text = NULL;
    UINT length;
    assert_true(
        VerQueryValueA(resource, text_of("\\StringFileInfo\\040904E4\\%s", name), &text, &length));
    return text;
}

static void the_version_resource_reads_like_the_system_loaders(void **)
{
    static DWORD resource[2048];
    void *fixed = NULL;
    UINT size;
    assert_true(GetFileVersionInfoA(built("OpenCL.dll"), 0, sizeof resource, resource));
    assert_true(VerQueryValueA(resource, "\\", &fixed, &size));
    assert_int_equal(((const VS_FIXEDFILEINFO *)fixed)->dwFileVersionMS, MAKELONG(1, 3));
    assert_string_equal(version_text(resource, "FileDescription"), "OpenCL Client DLL");
    assert_string_equal(version_text(resource, "OriginalFilename"), "OpenCL.dll");
    assert_string_equal(version_text(resource, "ProductVersion"), CLGUARD_VERSION);
}

static void load_use_and_free_a_copy(void)
{
    const char *path = copy_into(make_folder("copy"), GUARD_PATH, "guard.dll");
    assert_true(FreeLibrary(os_library_open(path)));
    assert_null(GetModuleHandleA("guard.dll"));
    assert_null(GetModuleHandleA(strrchr(FAKE_A_PATH, '/') + 1));

    void *library = os_library_open(path);
    cl_int(CL_API_CALL * list)(cl_uint, cl_platform_id *, cl_uint *) =
        os_library_symbol(library, "clGetPlatformIDs");
    cl_uint count;
    assert_int_equal(list(0, NULL, &count), CL_SUCCESS);
    assert_true(FreeLibrary(library));
    assert_non_null(GetModuleHandleA("guard.dll"));
}

static void loading_does_nothing_and_a_used_dll_stays(void **)
{
    assert_child_passed(RUN_CHILD(load_use_and_free_a_copy, DOOR_LINKED, NULL));
}

static void openers_of_a_store_see_each_others_bytes_and_tokens(void **)
{
    struct os_store *one = os_store_open(scratch_path("store"), "file");
    struct os_store *other = os_store_open(scratch_path("store"), "file");
    assert_true(one && other);
    char bytes[8] = "xxxxxxx";
    os_store_hold(one, 5);
    assert_true(os_store_write(one, 4, "ab", 2));
    os_store_read(other, 3, bytes, sizeof bytes);
    assert_memory_equal(bytes, "\0ab\0\0\0\0", sizeof bytes);
    assert_false(os_store_is_held(one, 5));
    assert_true(os_store_is_held(other, 5));
    assert_false(os_store_is_held(other, 6));
    os_store_close(one);
    assert_false(os_store_is_held(other, 5));
    os_store_close(other);
}

static void a_store_that_everyone_can_write_is_refused(void **)
{
    const char *folder = make_folder("public");
    os_store_close(os_store_open(folder, "file"));
    SECURITY_DESCRIPTOR open_to_all;
    InitializeSecurityDescriptor(&open_to_all, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorDacl(&open_to_all, TRUE, NULL, FALSE);
    assert_true(
        SetFileSecurityA(text_of("%s\\file", folder), DACL_SECURITY_INFORMATION, &open_to_all));
    assert_null(os_store_open(folder, "file"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_name_is_never_found_in_the_current_folder),
        cmocka_unit_test(paths_can_be_long_and_in_any_script),
        cmocka_unit_test(a_library_that_fails_to_load_says_why),
        cmocka_unit_test(memory_is_judged_page_by_page),
        cmocka_unit_test(reports_reach_the_debugger),
        cmocka_unit_test(the_version_resource_reads_like_the_system_loaders),
        cmocka_unit_test(loading_does_nothing_and_a_used_dll_stays),
        cmocka_unit_test(openers_of_a_store_see_each_others_bytes_and_tokens),
        cmocka_unit_test(a_store_that_everyone_can_write_is_refused),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
