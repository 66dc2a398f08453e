/* Windows chains console control handlers, so a driver's does not replace the application's. */
#include "os/signal_state.h"

#include <stddef.h>

struct os_signal_state *os_save_signals(void)
{
    return NULL;
}

void os_restore_signals([[maybe_unused]] struct os_signal_state *saved)
{
}

void os_add_driver_module([[maybe_unused]] const void *address)
{
}
