/* Finds whether the application has a vectored exception handler. Windows has no function that
 * lists them, but the handle of a registration is its node in a circular list. */
#include "os/windows/win.h"

/* The nodes of the first and the last handler; both NULL if there is no handler. */
struct handler_list {
    const void *first, *last;
};

static _Atomic bool application_had_handler;
static const void *_Atomic first_after_loading, *_Atomic last_after_loading;
static _Atomic bool drivers_are_loaded;

static LONG CALLBACK ignore_exception([[maybe_unused]] EXCEPTION_POINTERS *exception)
{
    return EXCEPTION_CONTINUE_SEARCH;
}

/* Reads only the links of two temporary registrations, so it needs no lock on the list. */
static struct handler_list get_handler_list(void)
{
    static struct os_mutex lock;
    os_lock(&lock);
    LIST_ENTRY *front = AddVectoredExceptionHandler(TRUE, ignore_exception);
    LIST_ENTRY *back = AddVectoredExceptionHandler(FALSE, ignore_exception);
    struct handler_list list = {};
    if (front && back && front->Flink != back)
        list = (struct handler_list){front->Flink, back->Blink};
    if (front)
        RemoveVectoredExceptionHandler(front);
    if (back)
        RemoveVectoredExceptionHandler(back);
    os_unlock(&lock);
    return list;
}

enum os_fault_handler os_get_fault_handler(void)
{
    const struct handler_list list = get_handler_list();
    if (!list.first)
        return OS_HANDLER_NONE;
    const bool is_unchanged = list.first == first_after_loading && list.last == last_after_loading;
    return is_unchanged && !application_had_handler ? OS_HANDLER_DRIVER : OS_HANDLER_APPLICATION;
}

/* Vectored handlers do not replace each other, so only the state before loading is needed. */
void os_save_fault_handler(void)
{
    if (!drivers_are_loaded && get_handler_list().first)
        application_had_handler = true;
}

void os_mark_driver_fault_handlers(void)
{
    const struct handler_list list = get_handler_list();
    drivers_are_loaded = true;
    if (application_had_handler)
        return;
    first_after_loading = list.first;
    last_after_loading = list.last;
}
