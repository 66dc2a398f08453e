/* What a shim gets from clguard's clGetExtensionFunctionAddress. Installed shims outlive an upgrade
 * of the library, so a change of these types needs a new SHIM_INTERFACE_NAME. */
#ifndef CLGUARD_SHIM_SHIM_H
#define CLGUARD_SHIM_SHIM_H

#include "os/compiler.h"

#define SHIM_INTERFACE_NAME "clIcdShimInterface1CLGUARD"

struct shim_interface {
    /* Whether clguard serves the .icd file `entry_path`. `loader` is an address in the loader that
     * has opened the shim. Loads no driver. */
    bool (*attach)(const void *loader, const char *entry_path);
    /* clIcdGetPlatformIDsKHR for that entry. */
    int (*get_platform_ids)(const char *entry_path, unsigned num_entries, void *platforms,
                            unsigned *num_platforms);
};

#endif
