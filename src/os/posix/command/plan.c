#include "os/posix/command/plan.h"

#include "os/posix/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

const char *path_contents(const char *path)
{
    FILE *file = os_open_file(path);
    if (!file)
        return NULL;
    char *contents = lasting_zeros(PATH_MAX + 2);
    contents[fread(contents, 1, PATH_MAX + 1, file)] = '\0';
    fclose(file);
    return contents;
}

const char *path_parent(const char *path)
{
    return dirname(formatted("%s", path));
}

bool path_has_suffix(const char *path, const char *suffix)
{
    const size_t length = strlen(path), suffix_length = strlen(suffix);
    return length > suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

const char *link_target(const char *path)
{
    char *target = lasting_zeros(PATH_MAX + 1);
    return readlink(path, target, PATH_MAX) < 0 ? NULL : target;
}

/* Where a file is written before it takes its name. */
static const char *draft_of(const char *path)
{
    return formatted("%s" DRAFT_SUFFIX, path);
}

static void add(struct plan *plan, struct step step)
{
    struct step *added = lasting_zeros(sizeof *added);
    *added = step;
    *(plan->last ? &plan->last->next : &plan->first) = added;
    plan->last = added;
}

void plan_folder(struct plan *plan, const char *path)
{
    if (!path_exists(path))
        add(plan, (struct step){.action = MAKE_FOLDER, .path = path});
}

void plan_write(struct plan *plan, const char *path, const char *contents)
{
    const char *present = path_contents(path);
    if (!present || strcmp(present, contents) != 0)
        add(plan, (struct step){.action = WRITE, .path = path, .operand = contents});
}

void plan_update(struct plan *plan, const char *path, const char *source)
{
    const struct mapped_file present = map_file(path), expected = map_file(source);
    if (!present.size || present.size != expected.size ||
        memcmp(present.bytes, expected.bytes, present.size) != 0)
        add(plan, (struct step){.action = UPDATE, .path = path, .operand = source});
    unmap_file(present);
    unmap_file(expected);
}

void plan_link(struct plan *plan, const char *path, const char *target)
{
    const char *present = link_target(path);
    if (!present || strcmp(present, target) != 0)
        add(plan, (struct step){.action = LINK, .path = path, .operand = target});
}

bool plan_leaves_file(const struct plan *plan, const char *path)
{
    for (const struct step *step = plan->first; step; step = step->next)
        if ((step->action == MOVE || step->action == REMOVE) && strcmp(step->path, path) == 0)
            return false;
    return path_exists(path);
}

void plan_remove(struct plan *plan, const char *path, const char *why)
{
    if (plan_leaves_file(plan, path))
        add(plan, (struct step){.action = REMOVE, .path = path, .why = why});
}

void plan_unwrite(struct plan *plan, const char *path)
{
    plan_remove(plan, draft_of(path), NULL);
    plan_remove(plan, formatted("%s.new", path), NULL); /* the draft of format 1 */
    plan_remove(plan, path, NULL);
}

void plan_remove_folder(struct plan *plan, const char *path)
{
    struct list names = {};
    os_list_folder(path, list_add, &names);
    for (size_t i = 0; i < names.count; i++)
        if (plan_leaves_file(plan, formatted("%s/%s", path, names.items[i])))
            return;
    for (const struct step *step = plan->first; step; step = step->next)
        if (step->action == MOVE && strcmp(path_parent(step->operand), path) == 0)
            return;
    plan_remove(plan, path, NULL);
}

void plan_copy(struct plan *plan, const char *path, const char *source)
{
    add(plan, (struct step){.action = COPY, .path = path, .operand = source});
}

void plan_load(struct plan *plan, const char *path)
{
    add(plan, (struct step){.action = LOAD, .path = path});
}

void plan_move(struct plan *plan, const char *path, const char *destination)
{
    add(plan, (struct step){.action = MOVE, .path = path, .operand = destination});
}

static const char *describe(const struct step *step)
{
    switch (step->action) {
    case MAKE_FOLDER:
        return formatted("make the folder %s", step->path);
    case WRITE:
        return formatted("write %s", step->path);
    case COPY:
    case UPDATE:
        return strcmp(step->path, step->operand) == 0
                   ? formatted("rewrite %s to keep the order of the entries", step->path)
                   : formatted("copy %s to %s", step->operand, step->path);
    case LOAD:
        return formatted("load %s as a test", step->path);
    case LINK:
        return formatted("link %s to %s", step->path, step->operand);
    case MOVE:
        return formatted("move %s to %s", step->path, step->operand);
    default:
        return formatted("remove %s%s%s", step->path, step->why ? ": " : "",
                         step->why ? step->why : "");
    }
}

/* Only root can give a file away, and another user can still work in a directory of their own. */
static bool copy_permissions(int file, const struct stat *model)
{
    return (fchown(file, model->st_uid, model->st_gid) == 0 || errno == EPERM) &&
           fchmod(file, model->st_mode & ALLPERMS) == 0;
}

/* `model`, which may be NULL, gives the owner and the mode, and with `keep_times` the times. */
static bool write_file(const char *path, const char *bytes, size_t size, const struct stat *model,
                       bool keep_times)
{
    const char *draft = draft_of(path);
    unlink(draft);
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return false;
    const bool written =
        (!size || fwrite(bytes, size, 1, file) == 1) && fflush(file) == 0 &&
        (!model || copy_permissions(fileno(file), model)) &&
        (!keep_times ||
         futimens(fileno(file), (struct timespec[]){model->st_atim, model->st_mtim}) == 0) &&
        fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written && rename(draft, path) == 0;
}

static bool write_text(const char *path, const char *text)
{
    struct stat present;
    return write_file(path, text, strlen(text), stat(path, &present) == 0 ? &present : NULL, false);
}

static bool write_link(const char *path, const char *target)
{
    const char *draft = draft_of(path);
    unlink(draft);
    return symlink(target, draft) == 0 && rename(draft, path) == 0;
}

static bool copy_file(const char *path, const char *source, bool keep_attributes)
{
    struct stat status;
    if (stat(source, &status) != 0)
        return false;
    const struct mapped_file file = map_file(source);
    const bool copied =
        file.size == (size_t)status.st_size &&
        write_file(path, file.bytes, file.size, keep_attributes ? &status : NULL, keep_attributes);
    unmap_file(file);
    return copied;
}

static bool take(const struct step *step)
{
    switch (step->action) {
    case MAKE_FOLDER:
        return mkdir(step->path, 0755) == 0;
    case WRITE:
        return write_text(step->path, step->operand);
    case COPY:
        return link_target(step->operand) ? write_link(step->path, link_target(step->operand))
                                          : copy_file(step->path, step->operand, true);
    case UPDATE:
        return copy_file(step->path, step->operand, false);
    case LINK:
        return write_link(step->path, step->operand);
    case MOVE:
        return rename(step->path, step->operand) == 0;
    case LOAD:
        return os_library_open(step->path) != NULL;
    default:
        return remove(step->path) == 0;
    }
}

static void flush_folder_of(const char *path)
{
    const int folder = open(path_parent(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    fsync(folder);
    close(folder);
}

/* A folder that is missing is made by an earlier step, which has its own check. */
static const char *check_permission(const char *path)
{
    const char *folder = path_parent(path);
    if (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0 || errno == ENOENT)
        return NULL;
    const int error = errno;
    return formatted("cannot write to %s: %s\nnothing was changed%s", folder, strerror(error),
                     error == EACCES ? "; run the command again as root, with sudo" : "");
}

const char *plan_carry_out(const struct plan *plan, const struct os_registration *request)
{
    for (const struct step *step = plan->first; step && !request->dry_run; step = step->next) {
        const char *problem = check_permission(step->path);
        if (!problem && step->action == MOVE)
            problem = check_permission(step->operand);
        if (problem)
            return problem;
    }
    umask(022); /* every user's programs read these files */
    for (const struct step *step = plan->first; step; step = step->next) {
        const char *description = describe(step);
        request->say(description, request->data);
        if (request->dry_run)
            continue;
        if (!take(step))
            return formatted("cannot %s: %s\nno entry was lost; correct that and run the command "
                             "again, or run `clguard uninstall`",
                             description,
                             step->action == LOAD ? os_library_error() : strerror(errno));
        flush_folder_of(step->action == MOVE ? step->operand : step->path);
    }
    return NULL;
}
