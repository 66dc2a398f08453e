/* Here drivers and layers register only through files. */
#include "os/os.h"

const char *const os_vendor_folder = "/etc/OpenCL/vendors";
const char *const os_layer_folder = "/etc/OpenCL/layers";

void os_list_registered_drivers([[maybe_unused]] os_visit_fn visit, [[maybe_unused]] void *data)
{
}

void os_list_registered_layers([[maybe_unused]] os_visit_fn visit, [[maybe_unused]] void *data)
{
}

bool os_is_listed_by_loader([[maybe_unused]] const char *library)
{
    return false;
}
