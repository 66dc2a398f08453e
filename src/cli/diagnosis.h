/* What `clguard doctor` finds out. A string that a driver did not give is NULL. */
#ifndef CLGUARD_CLI_DIAGNOSIS_H
#define CLGUARD_CLI_DIAGNOSIS_H

#include "cli/cli.h"

struct found_device {
    const char *name, *type, *version, *driver_version;
    const char *kernel;  /* "ok", "failed", or "skipped" without a compiler */
    const char *problem; /* how it failed */
    struct found_device *next;
};

struct found_platform {
    const char *name, *vendor, *version;
    bool guarded; /* in a view */
    struct found_device *devices;
    struct found_platform *next;
};

enum entry_status {
    ENTRY_OK,
    ENTRY_GUARD,
    ENTRY_DUPLICATE,
    ENTRY_NO_PLATFORM,
    /* The rest are trouble. */
    ENTRY_UNREADABLE,
    ENTRY_MISSING,
    ENTRY_LOADER_ERROR,
    ENTRY_CRASH,
    ENTRY_HANG,
};

struct found_entry {
    const char *origin, *library, *file;
    enum entry_status status;
    const char *detail;
    bool is_redirected; /* it names a shim, and `library` is from the original entry */
    bool unguarded; /* programs reach it directly, although the guard is registered as a driver */
    struct found_platform *platforms;
    struct found_entry *next;
};

/* OpenCL as a program sees it through one library. */
struct view {
    const char *file;
    bool is_guard;
    const char *problem; /* why the platforms are unknown */
    struct found_platform *platforms;
    const char *default_platform;
};

struct diagnosis {
    struct found_entry *entries;
    struct view programs, under_run;
    const char *icd, *layer; /* where the guard is registered */
    const char *way_in;      /* "library", "icd" or "layer"; NULL if programs are not guarded */
    struct list trouble;
};

struct diagnosis diagnose(void);
const char *entry_status_name(enum entry_status status);

#endif
