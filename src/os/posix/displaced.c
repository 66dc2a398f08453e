#include "os/displaced.h"

#include "os/os.h"
#include "os/posix/binary.h"
#include "os/posix/library_search.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* Python wheels add a hash to this. */
#define LOADER_PREFIX "libOpenCL"

/* The first module that links a loader. */
struct client {
    char *path; /* NULL for the executable */
    const char *loader_name;
};

static const char *find_needed_loader(const struct dl_phdr_info *module, const ElfW(Dyn) * entries)
{
    ElfW(Addr) strings = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
    if (strings < module->dlpi_addr) /* a read-only section is not relocated */
        strings += module->dlpi_addr;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        const char *name = (const char *)(strings + entry->d_un.d_val); // NOLINT(*-int-to-ptr)
        if (entry->d_tag == DT_NEEDED && strncmp(name, LOADER_PREFIX, strlen(LOADER_PREFIX)) == 0)
            return name;
    }
    return NULL;
}

static int find_client(struct dl_phdr_info *module, [[maybe_unused]] size_t size, void *client)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Addr) start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
        const char *name =
            module->dlpi_phdr[i].p_type == PT_DYNAMIC
                ? find_needed_loader(module, (const ElfW(Dyn) *)start) // NOLINT(*-int-to-ptr)
                : NULL;
        if (name) {
            *(struct client *)client =
                (struct client){*module->dlpi_name ? strdup(module->dlpi_name) : NULL, name};
            return 1;
        }
    }
    return 0;
}

/* Returns false if `path` is no loader for this process, or is a copy of clguard. */
static bool inspect_loader(const char *path, void *result)
{
    struct os_displaced *loader = result;
    const struct mapped_file file = map_file(path);
    const char *directory = find_string(file, "/OpenCL/vendors");
    const bool is_loader =
        directory && !is_foreign_elf(file) && !find_string(file, "clguard_version");
    if (is_loader) {
#define FEATURE(name, variable) loader->has[name] = find_string(file, variable) != NULL;
        LOADER_FEATURES(FEATURE)
#undef FEATURE
        /* Both are particular to ocl-icd. */
        loader->lists_duplicates = loader->has[LOADER_DEFAULT_PLATFORM];
        if (strcmp(directory, os_vendor_folder) != 0 && os_is_folder(directory))
            loader->vendor_folder = strdup(directory);
    }
    unmap_file(file);
    return is_loader;
}

static bool inspect_calling_loader(const void *address, struct os_displaced *loader)
{
    char *path = address ? os_module_path(address) : NULL;
    const bool found = path && inspect_loader(path, loader);
    free(path);
    return found;
}

static void inspect_replaced_loader(struct os_displaced *loader)
{
    struct client client = {.loader_name = LOADER_PREFIX ".so.1"};
    dl_iterate_phdr(find_client, &client);
    void *module = dlopen(client.path, RTLD_LAZY | RTLD_NOLOAD);
    if (module) {
        search_library(module, client.loader_name, inspect_loader, loader);
        dlclose(module);
    }
    free(client.path);
}

/* `caller` is an address in the loader, or NULL. */
static const struct os_displaced *get_loader(const void *caller)
{
    static struct os_mutex lock;
    static struct os_displaced cached;
    static _Atomic bool is_cached;
    if (is_cached)
        return &cached;
    /* Without any loader, clguard behaves like the latest ocl-icd. The search takes the dynamic
     * linker's lock, so it must not hold ours. */
    struct os_displaced loader = {.lists_duplicates = true};
    for (size_t i = 0; i < LOADER_FEATURE_COUNT; i++)
        loader.has[i] = i != LOADER_PYOPENCL_HOME;
    if (!inspect_calling_loader(caller, &loader))
        inspect_replaced_loader(&loader);
    os_lock(&lock);
    if (is_cached)
        free(loader.vendor_folder);
    else
        cached = loader;
    is_cached = true;
    os_unlock(&lock);
    return &cached;
}

const struct os_displaced *os_displaced_loader(void)
{
    return get_loader(NULL);
}

void os_set_calling_loader(const void *address)
{
    get_loader(address);
}
