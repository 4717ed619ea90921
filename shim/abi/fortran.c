/* The Fortran entry points, such as sgbmv_, sgbmv_64_ and scipy_sgbmv_. */
#include "abi/entry.h"

// clang-format off
#define SPELLED(spelling, prefix, suffix, bits, name, family, precision) \
    EXPORTED FORTRAN_ENTRY(prefix##name##suffix, SYMBOL(SPELLING_##spelling, ROUTINE_##name), \
                           bits, family, precision)
#define IN_EVERY_SPELLING(name, NAME, family, precision, variant) \
    FORTRAN_SPELLINGS(SPELLED, name, family, precision)
// clang-format on

ALL_ROUTINES(IN_EVERY_SPELLING)
