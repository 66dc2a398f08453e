/* The files of an .icd entry that `clguard install --icd` has redirected to a shim:
 *
 *   VENDORS/NAME.icd                   names the shim
 *   VENDORS/NAME.icd.clguard           the original entry
 *   VENDORS/clguard.d/ARCH/NAME.icd.so the shim
 *   VENDORS/clguard.d/libOpenCL.so.1   a symbolic link to clguard
 *
 * The shim includes this header, so it must not include the C library's. */
#ifndef CLGUARD_OS_SHIM_PATHS_H
#define CLGUARD_OS_SHIM_PATHS_H

#include "os/compiler.h"

#define SHIM_DIRECTORY "clguard.d"
#define SHIM_SUFFIX ".so"
#define SHIM_LIBRARY_LINK "libOpenCL.so.1"
/* The original entry, which a package manager's update of the entry supersedes. */
#define SAVED_SUFFIX ".clguard"
/* The same, if the administrator had edited it: the package manager would not have replaced it. */
#define EDITED_SUFFIX ".clguard-edited"
/* Where package managers put the update of a configuration file that differs from theirs. */
#define UPDATE_SUFFIXES ".dpkg-dist", ".rpmnew", ".pacnew"

enum { SHIM_PATH_SIZE = 4096 };

/* Stores "VENDORS/NAME.icd" in `entry_path`. Returns false if `library` is not a shim's path. */
bool os_get_shim_entry(const char *library, char entry_path[SHIM_PATH_SIZE]);

/* Stores in `saved_path` the file whose contents `entry_path` would have without clguard. Returns
 * false if there is none. */
bool os_find_saved_entry(const char *entry_path, char saved_path[SHIM_PATH_SIZE]);

#endif
