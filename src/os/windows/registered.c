/* Drivers and layers register with their hardware or under the Khronos keys, never in files. */
#include "os/windows/discovery.h"

const char *const os_vendor_folder = NULL;
const char *const os_layer_folder = NULL;

/* DXGI is slow to load and often not needed. */
static HRESULT WINAPI create_dxgi_factory(const IID *kind, void **factory)
{
    HRESULT(WINAPI * create)
    (const IID *, void **) = win_system_function(L"dxgi.dll", "CreateDXGIFactory");
    return create ? create(kind, factory) : E_NOTIMPL;
}

/* Importing these would make Windows look for their libraries beside the program, and load them
 * into programs that never call OpenCL. */
struct system_calls win_system_calls(void)
{
    BOOL is_wow64 = FALSE;
    IsWow64Process(GetCurrentProcess(), &is_wow64);
    return (struct system_calls){
        .is_wow64 = is_wow64,
        .enum_adapters = win_system_function(L"gdi32.dll", "D3DKMTEnumAdapters2"),
        .query_adapter = win_system_function(L"gdi32.dll", "D3DKMTQueryAdapterInfo"),
        .close_adapter = win_system_function(L"gdi32.dll", "D3DKMTCloseAdapter"),
        .create_dxgi_factory = create_dxgi_factory,
        .device_list_size = win_system_function(L"cfgmgr32.dll", "CM_Get_Device_ID_List_SizeW"),
        .device_list = win_system_function(L"cfgmgr32.dll", "CM_Get_Device_ID_ListW"),
        .locate_device = win_system_function(L"cfgmgr32.dll", "CM_Locate_DevNodeW"),
        .device_status = win_system_function(L"cfgmgr32.dll", "CM_Get_DevNode_Status"),
        .device_property =
            win_system_function(L"cfgmgr32.dll", "CM_Get_DevNode_Registry_PropertyW"),
        .open_device_key = win_system_function(L"cfgmgr32.dll", "CM_Open_DevNode_Key"),
        .first_child = win_system_function(L"cfgmgr32.dll", "CM_Get_Child"),
        .next_sibling = win_system_function(L"cfgmgr32.dll", "CM_Get_Sibling"),
        .find_packages = win_system_function(L"kernel32.dll", "GetPackagesByPackageFamily"),
        .package_path = win_system_function(L"kernel32.dll", "GetPackagePathByFullName"),
    };
}

void win_visit_library(const wchar_t *name, os_visit_fn visit, void *data)
{
    if (!*name)
        return;
    /* One that is missing is still listed, so that the user hears of it. */
    wchar_t system[MAX_PATH];
    wchar_t *path = win_find_library(name);
    if (!path && GetSystemDirectoryW(system, COUNT(system)))
        path = win_concat(system, L"\\", name);
    win_visit(path, visit, data);
    free(path);
}

void win_list_hardware_drivers(const struct system_calls *calls, os_visit_fn visit, void *data)
{
    const struct discovery discovery = {
        calls, calls->is_wow64 ? L"OpenCLDriverNameWow" : L"OpenCLDriverName", visit, data};
    win_list_adapter_drivers(&discovery);
    win_list_device_drivers(&discovery);
    win_list_package_drivers(&discovery);
}

struct registrations win_read_registrations(HKEY root, const wchar_t *path)
{
    struct registrations list = {};
    HKEY key;
    if (RegOpenKeyExW(root, path, 0, KEY_QUERY_VALUE, &key) != ERROR_SUCCESS)
        return list;
    DWORD count = 0, longest = 0;
    RegQueryInfoKeyW(key, NULL, NULL, NULL, NULL, NULL, NULL, &count, &longest, NULL, NULL, NULL);
    list.items = calloc(count + 1, sizeof *list.items);
    for (DWORD i = 0; list.items && i < count; i++) {
        DWORD length = longest + 1, type, number, size = sizeof number;
        wchar_t *name = calloc(length, sizeof *name);
        if (name &&
            RegEnumValueW(key, i, name, &length, NULL, &type, (BYTE *)&number, &size) ==
                ERROR_SUCCESS &&
            type == REG_DWORD && size == sizeof number)
            list.items[list.count++] = (struct registration){name, number};
        else
            free(name);
    }
    RegCloseKey(key);
    return list;
}

void win_free_registrations(struct registrations *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
}

static void list_drivers(bool include_set_aside, os_visit_fn visit, void *data)
{
    const struct system_calls calls = win_system_calls();
    win_list_hardware_drivers(&calls, visit, data);

    struct registrations vendors = win_read_registrations(HKEY_LOCAL_MACHINE, VENDORS_KEY);
    for (size_t i = 0; i < vendors.count; i++)
        if (vendors.items[i].number == VENDOR_ENABLED ||
            (include_set_aside && vendors.items[i].number == VENDOR_SET_ASIDE))
            win_visit_library(vendors.items[i].name, visit, data);
    win_free_registrations(&vendors);
}

void os_list_registered_drivers(os_visit_fn visit, void *data)
{
    list_drivers(true, visit, data);
}

struct loader_search {
    const void *driver_function;
    bool has_driver, has_clguard;
};

static void match_library(const char *library, void *data)
{
    struct loader_search *search = data;
    const void *function = os_get_loaded_symbol(library, "clGetExtensionFunctionAddress");
    search->has_driver |= function && function == search->driver_function;
    search->has_clguard |= function && os_module_of(function) == os_module_of(&os_vendor_folder);
}

bool os_is_listed_by_loader(const char *library)
{
    struct loader_search search = {
        .driver_function = os_get_loaded_symbol(library, "clGetExtensionFunctionAddress")};
    list_drivers(false, match_library, &search);
    return search.has_driver && search.has_clguard;
}

static int by_priority(const void *left, const void *right)
{
    const struct registration *a = left, *b = right;
    return a->number != b->number ? (a->number > b->number ? 1 : -1) : wcscmp(a->name, b->name);
}

void os_list_registered_layers(os_visit_fn visit, void *data)
{
    struct registrations layers = win_read_registrations(HKEY_LOCAL_MACHINE, LAYERS_KEY);
    if (layers.count)
        qsort(layers.items, layers.count, sizeof *layers.items, by_priority);
    for (size_t i = 0; i < layers.count; i++)
        win_visit_library(layers.items[i].name, visit, data);
    win_free_registrations(&layers);
}
