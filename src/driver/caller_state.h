/* Keeps the application's floating-point environment and signal dispositions apart from a driver's.
 * A driver's compiler and kernels expect no floating-point traps, and its threads inherit those of
 * the thread that creates them. */
#ifndef CLGUARD_DRIVER_CALLER_STATE_H
#define CLGUARD_DRIVER_CALLER_STATE_H

#include "os/float_state.h"

struct float_scope {
    struct os_float_state application_state;
    bool is_active;
    unsigned callback_depth;
};

struct caller_state {
    struct float_scope outer_scope;
    struct os_signal_state *signals;
};

/* These enclose a driver call, and may nest. The first disables floating-point traps; the second
 * restores the whole environment, including its flags. */
void caller_state_save_float(struct caller_state *state);
void caller_state_restore(const struct caller_state *state);

/* As caller_state_save_float, and caller_state_restore also restores signal dispositions. This
 * makes about 60 system calls. */
void caller_state_save_all(struct caller_state *state);

/* These enclose a callback of the application. If it runs inside such a driver call, it gets the
 * application's floating-point environment, and its changes to that persist. */
void caller_state_enter_callback(void);
void caller_state_leave_callback(void);

#endif
