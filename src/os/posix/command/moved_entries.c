/* A registration of format 1 has these files in the vendors directory:
 *
 *   clguard.icd               names clguard
 *   clguard.d/NAME.icd.moved  a vendor's entry
 *   clguard.d/NAME.icd.link   an entry that is a symbolic link; NAME.icd.moved then has its target
 *
 * clguard.icd is removed last, so every driver is reachable after each step. */
#include "os/posix/command/entries.h"
#include "os/shim_paths.h"

#include <string.h>

static void plan_move_back(struct plan *plan, const char *vendors, const char *name)
{
    const char *entry = formatted("%s/%s", vendors, name);
    const char *moved = formatted("%s/" SHIM_DIRECTORY "/%s.moved", vendors, name);
    const char *link = formatted("%s/" SHIM_DIRECTORY "/%s.link", vendors, name);
    if (path_exists(entry)) { /* an upgrade of the driver has put it there */
        const char *reason = formatted("%s replaces it", entry);
        plan_remove(plan, link, reason);
        plan_remove(plan, moved, reason);
    } else if (path_exists(link)) {
        plan_move(plan, link, entry);
        plan_remove(plan, moved, NULL);
    } else if (link_target(moved)) {
        plan_remove(plan, moved, NULL);
    } else {
        plan_move(plan, moved, entry);
    }
}

static void add_entry_name(const char *file, void *names)
{
    if (!path_has_suffix(file, ".icd.moved") && !path_has_suffix(file, ".icd.link"))
        return;
    const char *name = formatted("%.*s", (int)(strrchr(file, '.') - file), file);
    if (!list_has(names, name))
        list_add(name, names);
}

void plan_restore_moved_entries(struct plan *plan, const char *vendors)
{
    struct list names = {};
    os_list_folder(formatted("%s/" SHIM_DIRECTORY, vendors), add_entry_name, &names);
    for (size_t i = 0; i < names.count; i++)
        plan_move_back(plan, vendors, names.items[i]);
    plan_unwrite(plan, formatted("%s/clguard.icd", vendors));
}
