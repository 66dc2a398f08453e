/* The LLVM libraries that an application has loaded globally. A driver's references to its own LLVM
 * can bind to them. */
#include "os/process.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

/* Symbols that every version of LLVM or Clang defines. */
static const char *const symbols[] = {"LLVMContextCreate", "_ZN4llvm11LLVMContextC1Ev",
                                      "_ZN5clang10ASTContextD1Ev"};

struct module_search {
    const struct link_map *modules[COUNT(symbols)];
    const void *addresses[COUNT(symbols)]; /* one in each distinct module, in load order */
    size_t count;
};

static int order_module(struct dl_phdr_info *info, [[maybe_unused]] size_t size, void *data)
{
    struct module_search *search = data;
    for (size_t i = 0; i < COUNT(symbols); i++) {
        const struct link_map *module = search->modules[i];
        /* The executable has no name, and cannot be loaded as a library. */
        if (module && module->l_name == info->dlpi_name && *module->l_name) {
            search->addresses[search->count++] = module->l_ld;
            break;
        }
    }
    return 0;
}

void os_list_llvm_libraries(os_visit_fn visit, void *data)
{
    /* A lookup through RTLD_DEFAULT would keep the application from unloading the library. */
    void *global_scope = dlopen(NULL, RTLD_LAZY);
    if (!global_scope)
        return;
    struct module_search search = {};
    for (size_t i = 0; i < COUNT(symbols); i++) {
        const void *symbol = os_library_symbol(global_scope, symbols[i]);
        search.modules[i] = symbol ? os_module_of(symbol) : NULL;
    }
    dlclose(global_scope);
    dl_iterate_phdr(order_module, &search);
    for (size_t i = 0; i < search.count; i++) {
        char *path = os_module_path(search.addresses[i]);
        if (path)
            visit(path, data);
        free(path);
    }
}

void os_load_llvm_library(const char *path)
{
    dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
}

void finalize_module(void *module) __asm__("__cxa_finalize");

void os_run_exit_handlers(void)
{
    finalize_module(NULL);
}
