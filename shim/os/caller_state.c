#include "os/caller_state.h"

#include <errno.h>

#ifdef __x86_64__
#include <xmmintrin.h>

static void save_arithmetic(struct caller_state *state) {
    const unsigned finite_traps = _MM_MASK_UNDERFLOW | _MM_MASK_INEXACT;
    state->control = _mm_getcsr();
    state->has_unusual_arithmetic =
        (state->control & _MM_ROUND_MASK) || (state->control & finite_traps) != finite_traps;
    _mm_setcsr((state->control & _MM_EXCEPT_MASK) | _MM_MASK_MASK);
}

static void restore_arithmetic(const struct caller_state *state) {
    _mm_setcsr(state->control);
}

#else
/* Weak, since the shim needs libc alone. A program without libm has no use for its environment. */
#pragma weak fegetenv
#pragma weak fesetenv
#pragma weak fegetround
#pragma weak fegetexcept

static void save_arithmetic(struct caller_state *state) {
    state->has_unusual_arithmetic = false;
    if (!fegetenv)
        return;
    fegetenv(&state->environment);
    state->has_unusual_arithmetic =
        fegetround() != FE_TONEAREST || (fegetexcept() & (FE_UNDERFLOW | FE_INEXACT)) > 0;
    fesetenv(FE_DFL_ENV);
}

static void restore_arithmetic(const struct caller_state *state) {
    if (fesetenv)
        fesetenv(&state->environment);
}
#endif

void caller_state_save(struct caller_state *state) {
    state->error_number = errno;
    save_arithmetic(state);
}

void caller_state_restore(const struct caller_state *state) {
    restore_arithmetic(state);
    errno = state->error_number;
}
