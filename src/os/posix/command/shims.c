/* The copies of the shims. An entry names its shim as clguard.d/$LIB/NAME.icd.so, and the dynamic
 * linker expands $LIB to a different directory in a 32-bit process. */
#include "os/posix/command/entries.h"
#include "os/posix/library_search.h"
#include "os/shim_paths.h"

#define NATIVE_DIRECTORY "native"

/* What $LIB expands to on x86, apart from the directories that hold the copies. */
static const struct {
    const char *path, *target;
} directory_links[] = {{"lib64", NATIVE_DIRECTORY},
                       {"lib/x86_64-linux-gnu", "../" NATIVE_DIRECTORY},
                       {"lib/i386-linux-gnu", "../lib32"}};

static const char *get_shim_file(const char *vendors, const char *relative_path)
{
    return formatted("%s/" SHIM_DIRECTORY "/%s", vendors, relative_path);
}

/* NULL if there is no 32-bit shim beside `library`. */
static const char *find_32_bit_shim(const char *library)
{
    const char *path = formatted("%s/clguard-shim32.so", path_parent(library));
    return path_exists(path) ? path : NULL;
}

/* "lib" is 32-bit on Fedora and SUSE, and 64-bit on Arch. */
static bool is_lib_native(void)
{
    const char *directory = lasting(get_libc_directory());
    return directory && path_has_suffix(formatted("/%s", directory), "/lib");
}

void plan_shim_directories(struct plan *plan, const char *vendors, const char *library)
{
    plan_folder(plan, formatted("%s/" SHIM_DIRECTORY, vendors));
    plan_link(plan, get_shim_file(vendors, SHIM_LIBRARY_LINK), library);
    plan_folder(plan, get_shim_file(vendors, NATIVE_DIRECTORY));
    if (!find_32_bit_shim(library))
        return;
    plan_folder(plan, get_shim_file(vendors, "lib32"));
    plan_folder(plan, get_shim_file(vendors, "lib"));
    for (size_t i = 0; i < COUNT(directory_links); i++)
        plan_link(plan, get_shim_file(vendors, directory_links[i].path), directory_links[i].target);
}

const char *plan_shims(struct plan *plan, const char *vendors, const char *library,
                       const char *name)
{
    const char *file = formatted("%s" SHIM_SUFFIX, name);
    const char *native = get_shim_file(vendors, formatted(NATIVE_DIRECTORY "/%s", file));
    plan_update(plan, native, formatted("%s/clguard-shim.so", path_parent(library)));
    const char *shim32 = find_32_bit_shim(library);
    if (!shim32)
        return native;
    plan_update(plan, get_shim_file(vendors, formatted("lib32/%s", file)), shim32);
    plan_link(plan, get_shim_file(vendors, formatted("lib/%s", file)),
              formatted("../%s/%s", is_lib_native() ? NATIVE_DIRECTORY : "lib32", file));
    return get_shim_file(vendors, formatted("$LIB/%s", file));
}

void plan_remove_shims(struct plan *plan, const char *vendors)
{
    static const char *const directories[] = {"lib", "lib32", NATIVE_DIRECTORY};
    for (size_t i = 0; i < COUNT(directories); i++) {
        const char *directory = get_shim_file(vendors, directories[i]);
        struct list names = {};
        os_list_folder(directory, list_add, &names);
        for (size_t j = 0; j < names.count; j++)
            plan_remove(plan, formatted("%s/%s", directory, names.items[j]), NULL);
        plan_remove_folder(plan, directory);
    }
    plan_unwrite(plan, get_shim_file(vendors, "lib64"));
    plan_unwrite(plan, get_shim_file(vendors, SHIM_LIBRARY_LINK));
    plan_remove_folder(plan, formatted("%s/" SHIM_DIRECTORY, vendors));
}
