/* The state that a helper inherits from the application. */
#include "os/posix/process_state.h"

#include "os/posix/proc_file.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's setresuid and setresgid change every thread, so the system calls are made directly. */
#ifdef SYS_setresuid32
enum { SYSCALL_SETRESUID = SYS_setresuid32, SYSCALL_SETRESGID = SYS_setresgid32 };
#else
enum { SYSCALL_SETRESUID = SYS_setresuid, SYSCALL_SETRESGID = SYS_setresgid };
#endif

struct credentials {
    uid_t uids[3]; /* real, effective, saved */
    gid_t gids[3];
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3];
};

static struct credentials get_credentials(void)
{
    struct credentials own = {.header.version = _LINUX_CAPABILITY_VERSION_3};
    getresuid(&own.uids[0], &own.uids[1], &own.uids[2]);
    getresgid(&own.gids[0], &own.gids[1], &own.gids[2]);
    syscall(SYS_capget, &own.header, own.capabilities);
    return own;
}

static void parse_file_ids(const char *line, void *data)
{
    struct file_ids *ids = data;
    const char *last_field = strrchr(line, '\t');
    if (last_field && strncmp(line, "Uid:", 4) == 0)
        ids->uid = (uid_t)strtoul(last_field, NULL, 10);
    else if (last_field && strncmp(line, "Gid:", 4) == 0)
        ids->gid = (gid_t)strtoul(last_field, NULL, 10);
}

struct file_ids get_file_ids(void)
{
    /* setfsuid would tell too, but common seccomp profiles kill on it. */
    struct file_ids ids = {geteuid(), getegid()};
    proc_visit_lines("/proc/thread-self", "status", parse_file_ids, &ids);
    return ids;
}

static bool unify_ids(long syscall_number, const id_t ids[3], id_t id)
{
    return (ids[0] == id && ids[1] == id && ids[2] == id) ||
           syscall(syscall_number, id, id, id) == 0;
}

bool drop_unused_privileges(struct file_ids ids)
{
    struct credentials own = get_credentials();
    if (!unify_ids(SYSCALL_SETRESGID, own.gids, ids.gid) ||
        !unify_ids(SYSCALL_SETRESUID, own.uids, ids.uid))
        return false;
    own = get_credentials();
    bool has_unused = false;
    for (size_t i = 0; i < COUNT(own.capabilities); i++) {
        has_unused |= own.capabilities[i].permitted != own.capabilities[i].effective;
        own.capabilities[i].permitted = own.capabilities[i].effective;
    }
    /* execve gives root every capability back, unless no_new_privs is set. Other users keep the
     * set-uid tools that drivers run, such as nvidia-modprobe. */
    return (!has_unused || syscall(SYS_capset, &own.header, own.capabilities) == 0) &&
           (own.uids[1] != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
}

/* FNV-1a. */
static void hash_bytes(uint64_t *hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *hash = (*hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
}

static void hash_inode(uint64_t *hash, const char *directory, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    hash_bytes(hash, &status.st_dev, sizeof status.st_dev);
    hash_bytes(hash, &status.st_ino, sizeof status.st_ino);
}

static void hash_status_line(const char *line, void *hash)
{
    static const char *const prefixes[] = {
        "Umask:", "Uid:", "Gid:", "Groups:", "Cap", "NoNewPrivs:", "Seccomp"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (strncmp(line, prefixes[i], strlen(prefixes[i])) == 0)
            hash_bytes(hash, line, strlen(line));
}

uint64_t hash_privileges(const char *task_directory)
{
    static const char *const links[] = {"root", "ns/mnt", "ns/user"};
    uint64_t hash = 1;
    proc_visit_lines(task_directory, "status", hash_status_line, &hash);
    for (size_t i = 0; i < COUNT(links); i++)
        hash_inode(&hash, task_directory, links[i]);
    return hash;
}

uint64_t os_hash_process_state(void)
{
    uint64_t hash = hash_privileges("/proc/thread-self");
    /* These two are also available without /proc. */
    const struct credentials own = get_credentials();
    hash_bytes(&hash, &own, sizeof own);
    hash_inode(&hash, "", "");
    for (unsigned resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit = {};
        getrlimit(resource, &limit);
        hash_bytes(&hash, &limit, sizeof limit);
    }
    return hash;
}
