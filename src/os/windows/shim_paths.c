/* Windows has no .icd files, and so no shims. */
#include "os/shim_paths.h"

// NOLINTBEGIN(readability-non-const-parameter)
bool os_get_shim_entry([[maybe_unused]] const char *library,
                       [[maybe_unused]] char entry_path[SHIM_PATH_SIZE])
{
    return false;
}

bool os_find_saved_entry([[maybe_unused]] const char *entry_path,
                         [[maybe_unused]] char saved_path[SHIM_PATH_SIZE])
{
    return false;
}
// NOLINTEND(readability-non-const-parameter)
