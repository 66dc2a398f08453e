/* A DLL's imports cannot be interposed. isolate/includes.c finds the device paths in a source. */
#include "os/open_filter.h"

void os_begin_open_filter(void)
{
}

bool os_end_open_filter(void)
{
    return false;
}
