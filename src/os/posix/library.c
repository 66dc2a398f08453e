#include "os/os.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

void *os_library_open(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

const char *os_library_error(void)
{
    const char *error = dlerror();
    return error ? error : "unknown error";
}

void *os_library_symbol(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        dlerror(); /* or the program would find our miss in its own dlerror() */
    return symbol;
}

void *os_get_loaded_symbol(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) {
        dlerror(); /* or the application would get this error from its own dlerror() */
        return NULL;
    }
    void *symbol = os_library_symbol(library, name);
    dlclose(library);
    return symbol;
}

void *os_global_symbol(const char *name)
{
    return os_library_symbol(RTLD_DEFAULT, name);
}

static const struct link_map *find_module(const void *address, Dl_info *info)
{
    void *module = NULL;
    return dladdr1(address, info, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

const void *os_module_of(const void *address)
{
    Dl_info info;
    return find_module(address, &info);
}

bool os_module_exports(const void *address, const char *name)
{
    const struct link_map *module = os_module_of(address);
    void *library =
        module && *module->l_name ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return false;
    /* dlsym also searches what the module links. */
    const void *symbol = os_library_symbol(library, name);
    dlclose(library);
    return symbol && os_module_of(symbol) == module;
}

char *os_module_path(const void *address)
{
    const struct link_map *module = os_module_of(address);
    char *path =
        module ? realpath(*module->l_name ? module->l_name : "/proc/self/exe", NULL) : NULL;
    if (path || !module || *module->l_name)
        return path;
    /* Packages are installed and removed in chroots that have no /proc. */
    return realpath((const char *)getauxval(AT_EXECFN), NULL); // NOLINT(performance-no-int-to-ptr)
}

void os_describe_code(const void *address, char *text, size_t size)
{
    Dl_info info;
    const struct link_map *module = find_module(address, &info);
    if (!module) {
        snprintf(text, size, "%p", address);
        return;
    }
    const uintptr_t origin = info.dli_sname ? (uintptr_t)info.dli_saddr : module->l_addr;
    snprintf(text, size, "%s (%s+0x%zx)", info.dli_fname, info.dli_sname ? info.dli_sname : "",
             (size_t)((uintptr_t)address - origin));
}

size_t os_backtrace(void **frames, size_t limit)
{
    return (size_t)backtrace(frames, (int)limit);
}
