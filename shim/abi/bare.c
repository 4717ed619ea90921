/* The Fortran entry points with no underscore, such as sgbmv and SGBMV. A program may well have
 * a dcopy of its own that takes other arguments, so none is read until the target is known. */
#include "abi/entry.h"
#include "abi/relay.h"

static any_function choose(int symbol, const void *caller, any_function routine) {
    struct target target = binding_target(symbol, caller);
    return target.is_namesake ? target.function : routine;
}

static inline any_function next_step(int symbol, const void *caller, any_function routine) {
    const struct target *known = binding_known_target(symbol, caller);
    if (__builtin_expect(known && !known->is_namesake, true))
        return routine;
    return choose(symbol, caller, routine);
}

// clang-format off
#define BARE(function, symbol, family, precision) \
    static FORTRAN_ENTRY(function##_routine, symbol, 32, family, precision) \
    EXPORTED intptr_t function(RELAY_PARAMETERS) { \
        return RELAY(intptr_t, next_step(symbol, CALLER, (any_function)function##_routine)); \
    }
#define IN_BOTH_CASES(name, NAME, family, precision, variant) \
    BARE(name, SYMBOL(SPELLING_LOWER, ROUTINE_##name), family, precision) \
    BARE(NAME, SYMBOL(SPELLING_UPPER, ROUTINE_##name), family, precision)
// clang-format on

ALL_ROUTINES(IN_BOTH_CASES)
