/* The loader that the application uses, or would have used if clguard had not replaced it. */
#ifndef CLGUARD_OS_DISPLACED_H
#define CLGUARD_OS_DISPLACED_H

#include "os/compiler.h"

/* A loader has a feature if its file contains the name of the variable. */
#define LOADER_FEATURES(FEATURE)                                                                   \
    FEATURE(LOADER_FILENAMES, "OCL_ICD_FILENAMES")                                                 \
    FEATURE(LOADER_VENDORS, "OCL_ICD_VENDORS")                                                     \
    FEATURE(LOADER_VENDOR_PATH, "OPENCL_VENDOR_PATH")                                              \
    FEATURE(LOADER_PLATFORM_SORT, "OCL_ICD_PLATFORM_SORT")                                         \
    FEATURE(LOADER_DEFAULT_PLATFORM, "OCL_ICD_DEFAULT_PLATFORM")                                   \
    FEATURE(LOADER_PYOPENCL_HOME, "PYOPENCL_HOME")

enum loader_feature {
#define FEATURE(name, variable) name,
    LOADER_FEATURES(FEATURE)
#undef FEATURE
        LOADER_FEATURE_COUNT
};

struct os_displaced {
    bool has[LOADER_FEATURE_COUNT];
    bool lists_duplicates; /* a driver that two entries name is listed twice */
    char *vendor_folder;   /* built into that loader; NULL if it is the usual one */
};

/* The result of the first call is cached. Thread-safe. */
const struct os_displaced *os_displaced_loader(void);

/* Selects the loader that contains `address`, which is calling clguard as a driver or a layer.
 * Has no effect after the first call of either function. */
void os_set_calling_loader(const void *address);

#endif
