/* Undoes a driver's replacement of the application's signal dispositions. */
#ifndef CLGUARD_OS_SIGNAL_STATE_H
#define CLGUARD_OS_SIGNAL_STATE_H

struct os_signal_state;

/* Must precede a driver call. NULL if out of memory, or if the system has no signals. */
struct os_signal_state *os_save_signals(void);

/* Must follow that call, and frees `saved`, which may be NULL. Restores each saved disposition that
 * a handler in a driver's module has replaced, except SIG_DFL and those of fault signals. Modules
 * that were loaded since os_save_signals count as a driver's from now on. */
void os_restore_signals(struct os_signal_state *saved);

/* Counts the module that contains `address` as a driver's. */
void os_add_driver_module(const void *address);

#endif
