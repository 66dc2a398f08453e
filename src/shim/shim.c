/* The ICD that a redirected .icd entry names. Each entry has its own copy, because a loader tells
 * a driver nothing about the entry that it came from. The shim lists clguard's platforms for that
 * entry. In a process that cannot load clguard, it forwards to the entry's driver instead. */
#include "shim/shim.h"

#include "os/shim_paths.h"

#include <stddef.h>

/* From the C library, whose 32-bit headers need not be installed. */
struct symbol_info {
    const char *module_path;
    void *module_base;
    const char *name;
    void *address;
};
enum { DLOPEN_LAZY = 1, OPEN_READ_CLOEXEC = 0x80000 };
int dladdr(const void *address, struct symbol_info *info);
void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
int open64(const char *path, int flags, ...);
ptrdiff_t read(int file, void *buffer, size_t size);
int close(int file);

typedef void *(*get_function_fn)(const char *name);

static void *_Atomic target_library;                   /* clguard, or the driver */
static const struct shim_interface *_Atomic interface; /* NULL if the target is the driver */

static bool get_entry_path(char entry_path[SHIM_PATH_SIZE])
{
    static const char anchor;
    struct symbol_info info;
    return dladdr(&anchor, &info) && os_get_shim_entry(info.module_path, entry_path);
}

static void *get_function(void *library, const char *name)
{
    const get_function_fn get = (get_function_fn)dlsym(library, "clGetExtensionFunctionAddress");
    return get ? get(name) : NULL;
}

static void *open_clguard(const void *loader, const char *entry_path)
{
    char path[SHIM_PATH_SIZE];
    const int directory_length = (int)(__builtin_strrchr(entry_path, '/') - entry_path);
    if (__builtin_snprintf(path, sizeof path, "%.*s/" SHIM_DIRECTORY "/" SHIM_LIBRARY_LINK,
                           directory_length, entry_path) >= SHIM_PATH_SIZE)
        return NULL;
    void *library = dlopen(path, DLOPEN_LAZY);
    const struct shim_interface *found =
        library ? get_function(library, SHIM_INTERFACE_NAME) : NULL;
    if (!found || !found->attach(loader, entry_path))
        return NULL;
    interface = found;
    return library;
}

static void *open_driver(const char *entry_path)
{
    char text[SHIM_PATH_SIZE];
    const int file = os_find_saved_entry(entry_path, text) ? open64(text, OPEN_READ_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    const ptrdiff_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    text[__builtin_strcspn(text, "\n")] = '\0';
    return *text ? dlopen(text, DLOPEN_LAZY) : NULL;
}

static int get_platform_ids(unsigned num_entries, void *platforms, unsigned *num_platforms)
{
    char entry_path[SHIM_PATH_SIZE] = "";
    get_entry_path(entry_path);
    return interface->get_platform_ids(entry_path, num_entries, platforms, num_platforms);
}

// NOLINTNEXTLINE(misc-use-internal-linkage)
EXPORT void *clGetExtensionFunctionAddress(const char *func_name)
{
    char entry_path[SHIM_PATH_SIZE];
    if (!target_library && get_entry_path(entry_path)) {
        void *clguard = open_clguard(RETURN_ADDRESS(), entry_path);
        target_library = clguard ? clguard : open_driver(entry_path);
    }
    if (!target_library)
        return NULL;
    if (interface && __builtin_strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platform_ids;
    void *function = get_function(target_library, func_name);
    /* ocl-icd also accepts these as exports of the driver. */
    const bool is_loader_function = __builtin_strncmp(func_name, "clIcd", 5) == 0 ||
                                    __builtin_strcmp(func_name, "clGetPlatformInfo") == 0;
    return !function && is_loader_function ? dlsym(target_library, func_name) : function;
}
