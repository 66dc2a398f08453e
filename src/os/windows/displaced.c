/* Here every loader takes its drivers from the registry, and does not sort them. */
#include "os/displaced.h"

const struct os_displaced *os_displaced_loader(void)
{
    static const struct os_displaced loader = {
        .has = {[LOADER_FILENAMES] = true, [LOADER_DEFAULT_PLATFORM] = true}};
    return &loader;
}

void os_set_calling_loader([[maybe_unused]] const void *address)
{
}
