/* The calling thread's floating-point environment. <fenv.h> would need libm, and on Windows it does
 * not cover both x87 and SSE. On other processors than x86 and AArch64 these functions do nothing.
 */
#ifndef CLGUARD_OS_FLOAT_STATE_H
#define CLGUARD_OS_FLOAT_STATE_H

#include "os/compiler.h"

#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__)

enum { X87_TRAP_MASKS = 0x3F, SSE_TRAP_MASKS = 0x1F80 };

struct os_float_state {
    struct {
        uint32_t words[7];
    } x87;
    uint32_t mxcsr;
};

static inline bool os_has_float_traps(void)
{
    uint16_t control_word = 0;
    uint32_t mxcsr = 0;
    __asm__ volatile("fnstcw %0; stmxcsr %1" : "=m"(control_word), "=m"(mxcsr));
    return (~control_word & X87_TRAP_MASKS) || (~mxcsr & SSE_TRAP_MASKS);
}

/* Saves the environment in `saved`, and disables all traps. */
static inline void os_mask_float_traps(struct os_float_state *saved)
{
    /* fnstenv also masks all x87 exceptions. */
    __asm__ volatile("fnstenv %0; stmxcsr %1" : "=m"(saved->x87), "=m"(saved->mxcsr));
    const uint32_t masked = saved->mxcsr | SSE_TRAP_MASKS;
    __asm__ volatile("ldmxcsr %0" : : "m"(masked));
}

/* Restores the modes and the exception flags. */
static inline void os_restore_float_state(const struct os_float_state *saved)
{
    __asm__ volatile("fnclex; fldenv %0; ldmxcsr %1" : : "m"(saved->x87), "m"(saved->mxcsr));
}

#else

struct os_float_state {
    uint64_t control, status;
};

#ifdef __aarch64__
enum { FPCR_TRAP_ENABLES = 0x9F00 };
#endif

static inline bool os_has_float_traps(void)
{
#ifdef __aarch64__
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control & FPCR_TRAP_ENABLES;
#else
    return false;
#endif
}

static inline void os_restore_float_state([[maybe_unused]] const struct os_float_state *saved)
{
#ifdef __aarch64__
    __asm__ volatile("msr fpsr, %0; msr fpcr, %1" : : "r"(saved->status), "r"(saved->control));
#endif
}

static inline void os_mask_float_traps([[maybe_unused]] struct os_float_state *saved)
{
#ifdef __aarch64__
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(saved->control), "=r"(saved->status));
    os_restore_float_state(
        &(struct os_float_state){saved->control & ~(uint64_t)FPCR_TRAP_ENABLES, saved->status});
#endif
}

#endif

#endif
