/* Registers the guard in /etc/OpenCL:
 *
 *   clguard.record      the format's version, and the folders that install made
 *   layers/clguard.lay
 *   vendors/            see os/shim_paths.h
 *
 * Wherever the work stops, every driver can be reached, and the next plan follows from the files
 * alone. */
#include "os/posix/binary.h"
#include "os/posix/command/entries.h"
#include "os/shim_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_HEADER "clguard-install 2\n"
#define FORMAT_1_HEADER "clguard-install 1\n"

enum folder { ROOT, VENDORS, LAYERS, FOLDERS };
static const char *const made_lines[FOLDERS] = {"made .\n", "made vendors\n", "made layers\n"};

struct site {
    const char *folders[FOLDERS];
    bool made[FOLDERS];
    const char *shims, *record, *layer;
    struct plan plan;
};

static void plan_uninstall(struct site *site)
{
    plan_restore_moved_entries(&site->plan, site->folders[VENDORS]);
    plan_restore_entries(&site->plan, site->folders[VENDORS]);
    plan_remove_shims(&site->plan, site->folders[VENDORS]);
    plan_unwrite(&site->plan, site->layer);
    for (enum folder folder = VENDORS; folder < FOLDERS; folder++)
        if (site->made[folder])
            plan_remove_folder(&site->plan, site->folders[folder]);
    plan_unwrite(&site->plan, site->record);
    if (site->made[ROOT])
        plan_remove_folder(&site->plan, site->folders[ROOT]);
}

static void plan_install(struct site *site, const struct os_registration *request)
{
    const bool needed[FOLDERS] = {true, request->icd, request->layer};
    const char *record = RECORD_HEADER;
    for (enum folder folder = ROOT; folder < FOLDERS; folder++)
        if (site->made[folder] || (needed[folder] && !path_exists(site->folders[folder])))
            record = formatted("%s%s", record, made_lines[folder]);
    plan_folder(&site->plan, site->folders[ROOT]);
    plan_write(&site->plan, site->record, record);

    if (request->layer) {
        plan_folder(&site->plan, site->folders[LAYERS]);
        plan_write(&site->plan, site->layer, formatted("%s\n", request->guard));
    }
    if (request->icd) {
        plan_folder(&site->plan, site->folders[VENDORS]);
        plan_redirect_entries(&site->plan, site->folders[VENDORS], request->guard);
    }
}

/* The entries must be back before their redirection can be planned. */
static const char *undo_format_1(const struct site *site, const struct os_registration *request)
{
    struct plan plan = {};
    plan_restore_moved_entries(&plan, site->folders[VENDORS]);
    const char *error = plan_carry_out(&plan, request);
    if (plan.first && request->dry_run)
        request->say("redirect each of these entries to a shim", request->data);
    return error;
}

static const char *read_record(struct site *site)
{
    const char *record = path_contents(site->record);
    if (!record)
        return NULL;
    if (strncmp(record, RECORD_HEADER, strlen(RECORD_HEADER)) != 0 &&
        strncmp(record, FORMAT_1_HEADER, strlen(FORMAT_1_HEADER)) != 0)
        return formatted("%s is damaged, or is from a newer clguard\nnothing was changed; use that "
                         "version, or delete the file and run the command again",
                         site->record);
    for (enum folder folder = ROOT; folder < FOLDERS; folder++)
        site->made[folder] = strstr(record, made_lines[folder]) != NULL;
    return NULL;
}

/* A folder that cannot be listed would pass for an empty one. */
static const char *check_readable(const struct site *site)
{
    const char *const paths[] = {site->record, site->folders[VENDORS], site->shims};
    for (size_t i = 0; i < COUNT(paths); i++)
        if (faccessat(AT_FDCWD, paths[i], R_OK, AT_EACCESS) != 0 && errno != ENOENT)
            return formatted("cannot read %s: %s\nnothing was changed%s", paths[i], strerror(errno),
                             errno == EACCES ? "; run the command again as root, with sudo" : "");
    return NULL;
}

/* Other users' programs would be unguarded. */
static const char *check_public(const char *guard)
{
    mode_t needed = S_IROTH;
    for (const char *path = guard; strcmp(path, "/") != 0; path = path_parent(path)) {
        struct stat status;
        if (stat(path, &status) != 0 || !(status.st_mode & needed))
            return formatted("other users could not load the guard, because %s is private\nnothing "
                             "was changed; install clguard where everyone can read it",
                             path);
        needed = S_IXOTH;
    }
    return NULL;
}

static const char *check_guard(const struct site *site, const struct os_registration *request)
{
    if (!request->icd && !request->layer)
        return NULL;
    if (strpbrk(request->guard, "\r\n") || strpbrk(site->shims, "\r\n"))
        return "a loader cannot be given a path with a line break\nnothing was changed";
    return request->root ? NULL : check_public(request->guard);
}

static struct site site_at(const char *folder)
{
    const char *absolute = lasting(os_absolute_path(folder));
    char *root = formatted("%s", absolute ? absolute : folder);
    for (size_t length = strlen(root); length > 1 && root[length - 1] == '/';)
        root[--length] = '\0';
    return (struct site){
        .folders = {root, formatted("%s/vendors", root), formatted("%s/layers", root)},
        .shims = formatted("%s/vendors/" SHIM_DIRECTORY, root),
        .record = formatted("%s/clguard.record", root),
        .layer = formatted("%s/layers/clguard.lay", root)};
}

static const char *plan_and_carry_out(struct site *site, const struct os_registration *request)
{
    const char *problem = check_guard(site, request);
    if (!problem)
        problem = check_readable(site);
    if (!problem)
        problem = read_record(site);
    if (!problem && request->icd)
        problem = undo_format_1(site, request);
    if (problem)
        return problem;
    const struct list entries = list_entries(site->folders[VENDORS]);
    if (request->icd || request->layer)
        plan_install(site, request);
    else
        plan_uninstall(site);
    problem = plan_carry_out(&site->plan, request);
    return problem ? problem : restore_entry_order(site->folders[VENDORS], entries, request);
}

const char *os_register(const struct os_registration *request)
{
    struct site site = site_at(request->root ? request->root : path_parent(os_vendor_folder));
    /* Two commands at once take turns. */
    const int lock = open(site.folders[ROOT], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    const char *problem = plan_and_carry_out(&site, request);
    if (lock >= 0)
        close(lock);
    return problem;
}

/* Every loader that has system layers lets this variable name their folder. */
bool os_loader_has_system_layers(const char *loader)
{
    const struct mapped_file file = map_file(loader);
    const bool has_layers = find_string(file, "OPENCL_LAYER_PATH") != NULL;
    unmap_file(file);
    return has_layers;
}
