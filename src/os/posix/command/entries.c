/* Each entry keeps its name, so the loaders order it and find it by that name as before, and a
 * package manager that replaces or removes it replaces or removes the registration too. An entry
 * is replaced atomically, and names a shim only while that shim and the saved entry exist. */
#include "os/posix/command/entries.h"

#include "os/posix/binary.h"
#include "os/shim_paths.h"

#include <stdlib.h>
#include <string.h>

static const char *const update_suffixes[] = {UPDATE_SUFFIXES};

static void add_entry(const char *name, void *names)
{
    if (path_has_suffix(name, ".icd"))
        list_add(name, names);
}

struct list list_entries(const char *vendors)
{
    struct list names = {};
    os_list_folder(vendors, add_entry, &names);
    return names;
}

/* The library that a loader takes from `path`; empty if there is none. */
static const char *read_library(const char *path)
{
    const char *text = path_contents(path);
    return text ? formatted("%.*s", (int)strcspn(text, "\n"), text) : "";
}

/* The name of the entry that was redirected to the shim that `path` names; NULL if it names none.
 */
static const char *get_redirected_name(const char *path)
{
    char entry[SHIM_PATH_SIZE];
    return os_get_shim_entry(read_library(path), entry) ? formatted("%s", strrchr(entry, '/') + 1)
                                                        : NULL;
}

/* Where an update that the administrator declined before the installation is kept. */
static const char *get_declined_path(const char *vendors, const char *name, const char *suffix)
{
    return formatted("%s/" SHIM_DIRECTORY "/%s%s", vendors, name, suffix);
}

/* Whether `entry` is a symbolic link to another entry, and so is redirected with that one. */
static bool is_alias(const char *vendors, const char *entry)
{
    const char *target = link_target(entry) ? lasting(realpath(entry, NULL)) : NULL;
    const char *directory = lasting(realpath(vendors, NULL));
    return target && directory && path_has_suffix(target, ".icd") &&
           strcmp(path_parent(target), directory) == 0;
}

/* Whether a loader in a process like this one may get a driver from `entry`. The loaders do not
 * strip blanks, carriage returns or byte order marks. */
static bool names_native_driver(const char *entry)
{
    const char *library = read_library(entry);
    if (!*library || strchr(" \t\xEF", *library) || strchr(" \t\r", library[strlen(library) - 1]))
        return false;
    const struct mapped_file file = *library == '/' ? map_file(library) : (struct mapped_file){};
    const bool is_foreign = is_foreign_elf(file);
    unmap_file(file);
    return !is_foreign;
}

/* Whether the entry `name` is one of dpkg's conffiles, and differs from its package's version. */
static bool is_edited_conffile(const char *vendors, const char *name)
{
    enum { TIMEOUT_SECONDS = 60 };
    const char *database = formatted("%s/../../../var/lib/dpkg/status", vendors);
    /* Several packages may list the file, and any of their checksums counts. */
    static const char script[] = "sum=$(md5sum <\"$1\") && listed=$(grep -F -e \" $2 \" \"$3\") && "
                                 "! echo \"$listed\" | grep -q -F -e \"${sum%% *}\" -e newconffile";
    const char *const argv[] = {"sh",
                                "-c",
                                script,
                                "sh",
                                formatted("%s/%s", vendors, name),
                                formatted("%s/%s", os_vendor_folder, name),
                                database,
                                NULL};
    if (!path_exists(database))
        return false;
    const struct os_ending ending = os_run_limited(argv, TIMEOUT_SECONDS);
    return !ending.status && !ending.signal;
}

static void plan_save_entry(struct plan *plan, const char *vendors, const char *name)
{
    const char *entry = formatted("%s/%s", vendors, name);
    for (size_t i = 0; i < COUNT(update_suffixes); i++) {
        const char *update = formatted("%s%s", entry, update_suffixes[i]);
        if (path_exists(update))
            plan_move(plan, update, get_declined_path(vendors, name, update_suffixes[i]));
    }
    const bool is_edited = is_edited_conffile(vendors, name);
    plan_remove(plan, formatted("%s%s", entry, is_edited ? SAVED_SUFFIX : EDITED_SUFFIX),
                formatted("%s replaces it", entry));
    plan_copy(plan, formatted("%s%s", entry, is_edited ? EDITED_SUFFIX : SAVED_SUFFIX), entry);
}

/* As os_find_saved_entry, except for an update that dpkg has yet to configure. */
static const char *find_configured_entry(const char *entry)
{
    static const char *const suffixes[] = {EDITED_SUFFIX, UPDATE_SUFFIXES, SAVED_SUFFIX};
    for (size_t i = 0; i < COUNT(suffixes); i++) {
        const char *path = formatted("%s%s", entry, suffixes[i]);
        if (path_exists(path))
            return path;
    }
    return NULL;
}

/* Restores `file` if it names a shim, and `has_original_name` says whether the shim is its own. */
static void plan_restore_file(struct plan *plan, const char *vendors, const char *file,
                              bool has_original_name)
{
    const char *path = formatted("%s/%s", vendors, file);
    const char *name = link_target(path) ? NULL : get_redirected_name(path);
    if (!name || (strcmp(name, file) == 0) != has_original_name)
        return;
    const char *saved = find_configured_entry(formatted("%s/%s", vendors, name));
    if (!saved)
        plan_remove(plan, path, "its original is missing");
    else if (has_original_name)
        plan_move(plan, saved, path);
    else
        plan_copy(plan, path, saved);
}

/* A renamed entry still depends on the saved file and shim of its old name, which a new entry of
 * that name would replace. So it gets its own first, or its original contents if it is disabled. */
static void plan_detach_renamed_files(struct plan *plan, const char *vendors, const char *library)
{
    struct list files = {};
    os_list_folder(vendors, list_add, &files);
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i], *path = formatted("%s/%s", vendors, file);
        const char *name = link_target(path) ? NULL : get_redirected_name(path);
        const char *saved = name && strcmp(name, file) != 0
                                ? find_configured_entry(formatted("%s/%s", vendors, name))
                                : NULL;
        if (!saved)
            continue;
        if (!path_has_suffix(file, ".icd")) {
            plan_copy(plan, path, saved);
            continue;
        }
        plan_copy(plan, formatted("%s" SAVED_SUFFIX, path), saved);
        const char *shim = plan_shims(plan, vendors, library, file);
        plan_load(plan, shim);
        plan_write(plan, path, formatted("%s\n", shim));
    }
}

void plan_redirect_entries(struct plan *plan, const char *vendors, const char *library)
{
    plan_shim_directories(plan, vendors, library);
    plan_detach_renamed_files(plan, vendors, library);
    const struct list names = list_entries(vendors);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *entry = formatted("%s/%s", vendors, name);
        if (is_alias(vendors, entry) || !names_native_driver(entry))
            continue;
        const char *redirected_name = get_redirected_name(entry);
        if (!redirected_name)
            plan_save_entry(plan, vendors, name);
        else if (strcmp(redirected_name, name) != 0 && !link_target(entry))
            continue;
        const char *shim =
            plan_shims(plan, vendors, library, redirected_name ? redirected_name : name);
        if (strcmp(read_library(entry), shim) == 0 || (redirected_name && link_target(entry)))
            continue;
        plan_load(plan, shim);
        plan_write(plan, entry, formatted("%s\n", shim));
    }
}

static void plan_restore_declined(struct plan *plan, const char *vendors, const char *file)
{
    for (size_t i = 0; i < COUNT(update_suffixes); i++) {
        if (!path_has_suffix(file, update_suffixes[i]))
            continue;
        const char *declined = get_declined_path(vendors, file, "");
        const char *update = formatted("%s/%s", vendors, file);
        const char *entry = formatted("%.*s", (int)(strrchr(update, '.') - update), update);
        if (path_exists(entry) && !plan_leaves_file(plan, update))
            plan_move(plan, declined, update);
        else
            plan_remove(plan, declined, "it is obsolete");
    }
}

void plan_restore_entries(struct plan *plan, const char *vendors)
{
    struct list files = {}, declined = {};
    os_list_folder(vendors, list_add, &files);
    os_list_folder(formatted("%s/" SHIM_DIRECTORY, vendors), list_add, &declined);
    /* Renamed entries come first, because the others consume the saved files. */
    for (size_t i = 0; i < files.count; i++)
        plan_restore_file(plan, vendors, files.items[i], false);
    for (size_t i = 0; i < files.count; i++)
        plan_restore_file(plan, vendors, files.items[i], true);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = formatted("%s/%s", vendors, files.items[i]);
        if (path_has_suffix(path, ".icd" SAVED_SUFFIX) ||
            path_has_suffix(path, ".icd" EDITED_SUFFIX) || path_has_suffix(path, DRAFT_SUFFIX))
            plan_remove(plan, path, NULL);
    }
    for (size_t i = 0; i < declined.count; i++)
        plan_restore_declined(plan, vendors, declined.items[i]);
}

static bool has_entry_order(const char *vendors, struct list names)
{
    const struct list current = list_entries(vendors);
    for (size_t i = 0; current.count == names.count && i < names.count; i++)
        if (strcmp(current.items[i], names.items[i]) != 0)
            return false;
    return true;
}

/* Where a file system orders a directory by age, a replaced entry becomes its last or its first. */
const char *restore_entry_order(const char *vendors, struct list names,
                                const struct os_registration *request)
{
    const char *error = NULL;
    for (int reverse = 0; reverse < 2 && !error && !has_entry_order(vendors, names); reverse++) {
        struct plan plan = {};
        for (size_t i = 0; i < names.count; i++) {
            const char *entry =
                formatted("%s/%s", vendors, names.items[reverse ? names.count - 1 - i : i]);
            if (link_target(entry) || path_contents(entry))
                plan_copy(&plan, entry, entry);
        }
        error = plan_carry_out(&plan, request);
    }
    return error;
}
