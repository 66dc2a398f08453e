/* The guard as an administrator meets it. Every process here is elevated, so drivers, layers and
 * the guard are found through the registry alone. */
#include "os/windows/discovery.h"
#include "windows/files.h"

#include "os/command.h"

#define KHRONOS_KEY L"SOFTWARE\\Khronos"

static void set_value(const wchar_t *key, const char *name, DWORD number)
{
    assert_int_equal(
        RegSetKeyValueW(HKEY_LOCAL_MACHINE, key, wide_of(name), REG_DWORD, &number, sizeof number),
        ERROR_SUCCESS);
}

static void add_vendor(const char *path)
{
    set_value(VENDORS_KEY, os_absolute_path(path), 0);
}

static int clear_registry(void **)
{
    RegDeleteTreeW(HKEY_LOCAL_MACHINE, KHRONOS_KEY);
    RegDeleteTreeW(HKEY_LOCAL_MACHINE, L"SOFTWARE\\clguard");
    return 0;
}

/* The keys that an installation touches, as text. */
static const char *registry_now(void)
{
    static const wchar_t *const keys[] = {KHRONOS_KEY, KHRONOS_KEY L"\\OpenCL", VENDORS_KEY,
                                          LAYERS_KEY, L"SOFTWARE\\clguard"};
    const char *text = "";
    for (size_t i = 0; i < COUNT(keys); i++) {
        HKEY key;
        if (RegOpenKeyW(HKEY_LOCAL_MACHINE, keys[i], &key) != ERROR_SUCCESS)
            continue;
        RegCloseKey(key);
        text = text_of("%s[%ls]\n", text, keys[i]);
        struct registrations values = win_read_registrations(HKEY_LOCAL_MACHINE, keys[i]);
        for (size_t j = 0; j < values.count; j++)
            text = text_of("%s%s=%lx\n", text, win_narrow(values.items[j].name),
                           values.items[j].number);
        win_free_registrations(&values);
    }
    return text;
}

static const char *change_registration(struct os_registration request)
{
    struct list steps = {};
    request.guard = request.guard ? request.guard : built("OpenCL.dll");
    request.data = request.say ? request.data : &steps;
    request.say = request.say ? request.say : list_add;
    return os_register(&request);
}

static void print_platforms(void)
{
    cl_platform_id platforms[8];
    cl_uint count = 0;
    clGetPlatformIDs(COUNT(platforms), platforms, &count);
    for (cl_uint i = 0; i < count; i++) {
        char name[64] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        const bool guarded =
            clGetExtensionFunctionAddressForPlatform(platforms[i], "clguard_version");
        printf("<%s%s>", name, guarded ? ", guarded" : "");
    }
    printf("<end>");
}

#define assert_platforms(door, expected, ...)                                                      \
    assert_string_equal(strchr(RUN_CHILD(print_platforms, door, __VA_ARGS__).out, '<'),            \
                        expected "<end>")

static void f1_properties_of_a_context_that_has_none(void)
{
    struct fixture f = fixture_open("Fake A");
    size_t size = 1;
    assert_accepted(clGetContextInfo(f.context, CL_CONTEXT_PROPERTIES, 0, NULL, &size));
    assert_int_equal(size, 0);
}

static void f2_context_from_a_type_alone(void)
{
    created(clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, ERRCODE));
}

static void f3_integer_for_a_buffer(void)
{
    struct fixture f = fixture_open("Fake A");
    const size_t number = 0x400;
    assert_accepted(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.buffer));
    assert_refused(clSetKernelArg(f.kernel, 0, sizeof number, &number), CL_INVALID_MEM_OBJECT,
                   "arg-not-a-buffer");
    assert_message_has("repeated");
}

static void f3_sick_driver(void)
{
    cl_device_id device;
    assert_accepted(clGetDeviceIDs(platform_named("Fake A"), CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    assert_null(clCreateContext(NULL, 1, &device, NULL, NULL, ERRCODE));
    assert_true(errcode < 0);
    assert_message_has("access violation");
}

static void f4_compiler_crash(void)
{
    struct fixture f = fixture_open("Fake A");
    const char *source = "#pragma fake crash\nkernel void k(void) {}";
    cl_program program = created(clCreateProgramWithSource(f.context, 1, &source, NULL, ERRCODE));
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    char log[4096];
    assert_accepted(
        clGetProgramBuildInfo(program, f.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_contains(log, "access violation");
    build_program(f.context, fixture_source, NULL);
}

static void f5_retain_a_device_of_an_old_driver(void)
{
    struct fixture f = fixture_open("Fake A");
    assert_accepted(clRetainDevice(f.device));
    assert_accepted(clReleaseDevice(f.device));
}

static const struct {
    void (*scenario)(void);
    const char *script;
} founding_faults[] = {
    {f1_properties_of_a_context_that_has_none, "FAKE_A=fault=F1"},
    {f2_context_from_a_type_alone, "FAKE_A=fault=F2"},
    {f3_integer_for_a_buffer, "FAKE_A"},
    {f3_sick_driver, "FAKE_A=fault=F3"},
    {f4_compiler_crash, "FAKE_A"},
    {f5_retain_a_device_of_an_old_driver, "FAKE_A=fault=F5"},
};

static void the_founding_faults_strike_without_the_guard(void **)
{
    add_vendor(FAKE_A_PATH);
    for (size_t i = 0; i < COUNT(founding_faults); i++) {
        struct child child =
            RUN_CHILD(founding_faults[i].scenario, DOOR_NONE, founding_faults[i].script);
        if (founding_faults[i].scenario == f2_context_from_a_type_alone)
            assert_contains(child.err, "CL_INVALID_PLATFORM");
        else
            assert_child_crashed(child);
    }
}

/* A folder means a copy of the program there, with the guard's two files put beside it. */
static void survive_founding_faults(enum door door, const char *folder)
{
    for (size_t i = 0; i < COUNT(founding_faults); i++) {
        const char *const *settings = WORDS(founding_faults[i].script);
        assert_child_passed(folder ? run_in(folder, founding_faults[i].scenario, settings)
                                   : run_child(founding_faults[i].scenario, door, settings));
    }
}

static void linked_the_guard_survives_the_founding_faults(void **)
{
    add_vendor(FAKE_A_PATH);
    survive_founding_faults(DOOR_LINKED, NULL);
}

static void beside_a_program_it_survives_them(void **)
{
    const char *folder = make_folder("program " ODD_NAME);
    copy_into(folder, GUARD_PATH, NULL);
    copy_into(folder, built("clguard-helper.exe"), NULL);
    add_vendor(copy_into(make_folder("driver " ODD_NAME), FAKE_A_PATH, ODD_NAME ".dll"));
    survive_founding_faults(DOOR_LINKED, folder);
}

static void as_an_icd_it_survives_them(void **)
{
    add_vendor(FAKE_A_PATH);
    assert_child_passed(CLGUARD("install", "--icd"));
    survive_founding_faults(DOOR_ICD, NULL);
}

static void as_a_layer_it_survives_them(void **)
{
    add_vendor(FAKE_A_PATH);
    assert_child_passed(CLGUARD("install", "--layer"));
    survive_founding_faults(DOOR_LAYER, NULL);
}

static void the_dll_alone_checks_arguments(void **)
{
    const char *folder = make_folder("alone");
    copy_into(folder, GUARD_PATH, NULL);
    add_vendor(FAKE_A_PATH);
    assert_child_passed(run_in(folder, f3_integer_for_a_buffer, WORDS(NULL)));
    struct child child =
        run_in(folder, f5_retain_a_device_of_an_old_driver, WORDS("FAKE_A=fault=F5"));
    assert_child_passed(child);
    assert_int_equal(count_text(child.err, "clguard-helper.exe"), 1);
}

static void all_doors_at_once_list_each_platform_once(void **)
{
    add_vendor(FAKE_A_PATH);
    assert_null(change_registration((struct os_registration){.icd = true, .layer = true}));
    assert_platforms(DOOR_ICD, "<Fake A, guarded>", NULL);
    assert_platforms(DOOR_LINKED, "<Fake A, guarded>", NULL);
    const char *folder = make_folder("another copy");
    copy_into(folder, GUARD_PATH, NULL);
    struct child child = run_in(folder, f3_integer_for_a_buffer, WORDS(NULL));
    assert_child_passed(child);
    assert_int_equal(count_text(child.err, "[arg-not-a-buffer]"), 1);
}

static void only_a_dword_of_zero_names_a_vendor(void **)
{
    set_value(VENDORS_KEY, os_absolute_path(FAKE_A_PATH), 1);
    RegSetKeyValueW(HKEY_LOCAL_MACHINE, VENDORS_KEY, wide_of(FAKE_A_PATH), REG_BINARY, "\0\0\0", 4);
    RegSetKeyValueW(HKEY_LOCAL_MACHINE, VENDORS_KEY, L"A:\\long.dll", REG_SZ, L"much text", 20);
    add_vendor("C:\\missing.dll");
    add_vendor(FAKE_B_PATH);
    assert_platforms(DOOR_LINKED, "<Fake B, guarded>", NULL);
}

static void layers_come_in_the_order_of_their_numbers(void **)
{
    set_value(LAYERS_KEY, "C:\\a.dll", 20);
    set_value(LAYERS_KEY, "C:\\b.dll", 3);
    struct list layers = {};
    os_list_registered_layers(list_add, &layers);
    assert_int_equal(layers.count, 2);
    assert_string_equal(layers.items[0], "C:\\b.dll");
}

static void an_elevated_process_ignores_variables_that_name_code_or_files(void **)
{
    add_vendor(FAKE_A_PATH);
    assert_platforms(DOOR_LINKED, "<Fake A, guarded>", "OCL_ICD_FILENAMES=" FAKE_B_PATH,
                     "CLGUARD_VENDORS=" FAKE_B_PATH);
    const char *log = scratch_path("log"), *cache = scratch_path("cache");
    struct child child =
        RUN_CHILD(f3_integer_for_a_buffer, DOOR_LINKED, text_of("CLGUARD_LOG=%s", log),
                  text_of("CLGUARD_CACHE=%s", cache), "CLGUARD_JSON=1");
    assert_child_passed(child);
    assert_contains(child.err, "\"arg-not-a-buffer\"");
    assert_null(read_file(log));
    assert_false(os_is_folder(cache));
    assert_false(os_is_folder(scratch_path("clguard")));

    child = CLGUARD("run", "--error-exitcode", "9", "--", sys_own_path());
    assert_int_equal(child.ending.status, OS_CANNOT_GUARD);
    assert_contains(child.err, "elevated");
}

static void uninstall_restores_the_registry(void **)
{
    assert_null(change_registration((struct os_registration){.icd = true, .layer = true}));
    assert_child_passed(CLGUARD("uninstall"));
    assert_string_equal(registry_now(), "");

    add_vendor(FAKE_A_PATH);
    set_value(VENDORS_KEY, "C:\\switched off.dll", 1);
    const char *before = registry_now();
    assert_contains(CLGUARD("install", "--icd", "--dry-run").out, "would set aside");
    assert_string_equal(registry_now(), before);
    assert_child_passed(CLGUARD("install", "--icd"));
    assert_contains(CLGUARD("install", "--icd").out, "nothing to do");
    assert_null(change_registration((struct os_registration){.layer = true}));
    assert_child_passed(CLGUARD("uninstall"));
    assert_string_equal(registry_now(), before);
    assert_contains(CLGUARD("uninstall").out, "nothing to do");
}

static void install_again_picks_up_a_new_driver_and_a_moved_guard(void **)
{
    add_vendor(FAKE_A_PATH);
    assert_null(
        change_registration((struct os_registration){.icd = true, .guard = "C:\\old\\OpenCL.dll"}));
    add_vendor(FAKE_B_PATH);
    assert_child_passed(CLGUARD("install", "--icd"));
    assert_platforms(DOOR_ICD, "<Fake A, guarded><Fake B, guarded>", NULL);
    assert_lacks(registry_now(), "C:\\old\\OpenCL.dll=0");
}

static void driver_that_the_loader_sees_is_listed_once(void **)
{
    add_vendor(FAKE_A_PATH);
    assert_child_passed(CLGUARD("install", "--icd"));
    add_vendor(FAKE_B_PATH);
    const char *listed = RUN_CHILD(print_platforms, DOOR_NONE, NULL).out;
    assert_int_equal(count_text(listed, "<Fake A, guarded>"), 1);
    assert_int_equal(count_text(listed, "<Fake B"), 1);
    /* An upgrade enables the value again. */
    add_vendor(FAKE_A_PATH);
    assert_platforms(DOOR_NONE, "<Fake A><Fake B>", NULL);
    assert_platforms(DOOR_LINKED, "<Fake A, guarded><Fake B, guarded>", NULL);
}

static void install_leaves_the_32_bit_registration_alone(void **)
{
    const wchar_t *key = L"SOFTWARE\\WOW6432Node\\Khronos\\OpenCL\\Vendors";
    if (sizeof(void *) != 8)
        skip();
    add_vendor(FAKE_A_PATH);
    set_value(key, "C:\\driver32.dll", VENDOR_ENABLED);
    assert_null(change_registration((struct os_registration){.icd = true, .layer = true}));
    struct registrations vendors = win_read_registrations(HKEY_LOCAL_MACHINE, key);
    RegDeleteTreeW(HKEY_LOCAL_MACHINE, L"SOFTWARE\\WOW6432Node\\Khronos");
    assert_int_equal(vendors.count, 1);
    assert_int_equal(vendors.items[0].number, VENDOR_ENABLED);
    win_free_registrations(&vendors);
}

#define GET_SYSTEM_FUNCTION(name) ((__typeof__(name) *)get_system_function(#name))

static void *get_system_function(const char *name)
{
    wchar_t path[MAX_PATH];
    GetSystemDirectoryW(path, COUNT(path));
    void *function = os_library_symbol(LoadLibraryW(wcscat(path, L"\\OpenCL.dll")), name);
    assert_false(os_module_exports(function, "clguard_version"));
    return function;
}

static void pass_handles_to_the_system_dll(void)
{
    struct fixture f = fixture_open("Fake A");
    assert_accepted(GET_SYSTEM_FUNCTION(clFinish)(f.queue));
    assert_int_equal(fake_a()->calls("clFinish"), 1);
    assert_accepted(GET_SYSTEM_FUNCTION(clSetKernelArg)(f.kernel, 0, sizeof(cl_mem), &f.buffer));
}

static void take_handles_from_the_system_dll(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    assert_accepted(GET_SYSTEM_FUNCTION(clGetPlatformIDs)(1, &platform, NULL));
    assert_accepted(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    assert_ptr_equal(platform, platform_named("Fake A"));
}

static void system_dll_loaded_by_path_shares_handles(void **)
{
    add_vendor(FAKE_A_PATH);
    assert_child_passed(RUN_CHILD(pass_handles_to_the_system_dll, DOOR_LINKED, NULL));
    assert_child_passed(CLGUARD("install", "--layer"));
    assert_child_passed(RUN_CHILD(pass_handles_to_the_system_dll, DOOR_LINKED, NULL));
    assert_child_passed(RUN_CHILD(take_handles_from_the_system_dll, DOOR_LINKED, NULL));
}

struct interruption {
    jmp_buf escape;
    unsigned steps_left;
};

static void interrupt(const char *step, void *data)
{
    struct interruption *interruption = data;
    (void)step;
    if (interruption->steps_left-- == 0)
        longjmp(interruption->escape, 1);
}

static bool finishes_within(unsigned steps, bool install)
{
    struct interruption interruption = {.steps_left = steps};
    if (setjmp(interruption.escape))
        return false;
    assert_null(change_registration((struct os_registration){
        .icd = install, .layer = install, .say = interrupt, .data = &interruption}));
    return true;
}

static void an_interruption_at_any_step_loses_nothing(void **)
{
    add_vendor(FAKE_A_PATH);
    const char *before = registry_now();
    for (int install = 0; install < 2; install++) {
        unsigned steps = 0;
        for (bool finished = false; !finished; steps++) {
            assert_true(install || finishes_within(UINT_MAX, true));
            finished = finishes_within(steps, install);
            assert_contains(RUN_CHILD(print_platforms, DOOR_NONE, "CLGUARD_REHEARSE=0").out,
                            "<Fake A");
            assert_true(finishes_within(UINT_MAX, false));
            assert_string_equal(registry_now(), before);
        }
        assert_true(steps > 4);
    }
}

static void a_newer_record_is_left_alone(void **)
{
    set_value(L"SOFTWARE\\clguard", "Version", 2);
    const char *before = registry_now();
    assert_contains(CLGUARD("uninstall").err, "newer");
    assert_contains(CLGUARD("install", "--icd").err, "newer");
    assert_string_equal(registry_now(), before);
}

static void a_loader_with_layers_is_told_from_one_without(void **)
{
    write_file(scratch_path("new.dll"), "MZ SSOFTWARE\\Khronos\\OpenCL\\Layers.");
    write_file(scratch_path("old.dll"), "MZ SOFTWARE\\Khronos\\OpenCL\\Vendors");
    assert_true(os_loader_has_system_layers(scratch_path("new.dll")));
    assert_false(os_loader_has_system_layers(scratch_path("old.dll")));
}

#define REGISTRY_TEST(test) cmocka_unit_test_setup_teardown(test, clear_registry, clear_registry)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        REGISTRY_TEST(the_founding_faults_strike_without_the_guard),
        REGISTRY_TEST(linked_the_guard_survives_the_founding_faults),
        REGISTRY_TEST(beside_a_program_it_survives_them),
        REGISTRY_TEST(as_an_icd_it_survives_them),
        REGISTRY_TEST(as_a_layer_it_survives_them),
        REGISTRY_TEST(the_dll_alone_checks_arguments),
        REGISTRY_TEST(all_doors_at_once_list_each_platform_once),
        REGISTRY_TEST(only_a_dword_of_zero_names_a_vendor),
        REGISTRY_TEST(layers_come_in_the_order_of_their_numbers),
        REGISTRY_TEST(an_elevated_process_ignores_variables_that_name_code_or_files),
        REGISTRY_TEST(uninstall_restores_the_registry),
        REGISTRY_TEST(install_again_picks_up_a_new_driver_and_a_moved_guard),
        REGISTRY_TEST(driver_that_the_loader_sees_is_listed_once),
        REGISTRY_TEST(install_leaves_the_32_bit_registration_alone),
        REGISTRY_TEST(system_dll_loaded_by_path_shares_handles),
        REGISTRY_TEST(an_interruption_at_any_step_loses_nothing),
        REGISTRY_TEST(a_newer_record_is_left_alone),
        REGISTRY_TEST(a_loader_with_layers_is_told_from_one_without),
    };
    if (!win_system_function(L"ntdll.dll", "wine_get_version")) {
        puts("this suite erases the machine's OpenCL keys, so it runs only under Wine");
        return SKIPPED;
    }
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
