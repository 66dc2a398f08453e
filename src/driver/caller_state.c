#include "driver/caller_state.h"

#include "os/signal_state.h"

#include <stddef.h>

/* A copy, not a pointer into the stack: an exception or longjmp may leave the driver call. */
static thread_local struct float_scope scope;

void caller_state_save_float(struct caller_state *state)
{
    *state = (struct caller_state){.outer_scope = scope};
    scope = (struct float_scope){.is_active = true};
    os_mask_float_traps(&scope.application_state);
}

void caller_state_save_all(struct caller_state *state)
{
    caller_state_save_float(state);
    state->signals = os_save_signals();
}

void caller_state_restore(const struct caller_state *state)
{
    os_restore_signals(state->signals);
    os_restore_float_state(&scope.application_state);
    scope = state->outer_scope;
}

void caller_state_enter_callback(void)
{
    if (scope.is_active && scope.callback_depth++ == 0)
        os_restore_float_state(&scope.application_state);
}

void caller_state_leave_callback(void)
{
    if (scope.is_active && --scope.callback_depth == 0)
        os_mask_float_traps(&scope.application_state);
}
