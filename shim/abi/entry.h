/* The parts that entry points are made of. */
#ifndef BLASLIFT_ABI_ENTRY_H
#define BLASLIFT_ABI_ENTRY_H

#include "abi/passage.h"

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

enum { BYTES_S = 4, BYTES_D = 8, BYTES_C = 8, BYTES_Z = 16 };

/* Where a small call goes at once, or NULL if it must take the long way. */
static inline const struct target *small_call_target(int symbol, const void *caller,
                                                     uint64_t bytes) {
    bool is_small = bytes < atomic_load_explicit(&dispatch_gate, memory_order_relaxed);
    return __builtin_expect(is_small, true) ? binding_known_target(symbol, caller) : NULL;
}

// clang-format off

/* The family's parameter names, each after a comma. */
#define AFTER_COMMA(field) , field
#define NAMES(family) PARAMETERS_##family(AFTER_COMMA)

/* EACH(F, context, a, b) is F(context, a), F(context, b). */
#define EACH(F, ...) \
    FIFTEENTH(__VA_ARGS__, EACH_13, EACH_12, EACH_11, EACH_10, EACH_9, EACH_8, EACH_7, EACH_6, \
              EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, )(F, __VA_ARGS__)
#define FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, chosen, ...) chosen
#define EACH_1(F, context, a) F(context, a)
#define EACH_2(F, context, a, ...) F(context, a), EACH_1(F, context, __VA_ARGS__)
#define EACH_3(F, context, a, ...) F(context, a), EACH_2(F, context, __VA_ARGS__)
#define EACH_4(F, context, a, ...) F(context, a), EACH_3(F, context, __VA_ARGS__)
#define EACH_5(F, context, a, ...) F(context, a), EACH_4(F, context, __VA_ARGS__)
#define EACH_6(F, context, a, ...) F(context, a), EACH_5(F, context, __VA_ARGS__)
#define EACH_7(F, context, a, ...) F(context, a), EACH_6(F, context, __VA_ARGS__)
#define EACH_8(F, context, a, ...) F(context, a), EACH_7(F, context, __VA_ARGS__)
#define EACH_9(F, context, a, ...) F(context, a), EACH_8(F, context, __VA_ARGS__)
#define EACH_10(F, context, a, ...) F(context, a), EACH_9(F, context, __VA_ARGS__)
#define EACH_11(F, context, a, ...) F(context, a), EACH_10(F, context, __VA_ARGS__)
#define EACH_12(F, context, a, ...) F(context, a), EACH_11(F, context, __VA_ARGS__)
#define EACH_13(F, context, a, ...) F(context, a), EACH_12(F, context, __VA_ARGS__)

#define NAME_ALONE(context, field) field
#define ARGUMENTS(family) EACH(NAME_ALONE, family NAMES(family))

/* Fortran passes everything by address. Only the integers among them are read here. */
#define FORTRAN_PARAMETER(bits, field) const int##bits##_t *field
#define FORTRAN_PARAMETERS(bits, family) EACH(FORTRAN_PARAMETER, bits NAMES(family))
#define POINTED_TO(field) ((uint64_t)*(field))

/* The hidden string lengths are not declared: the tail call leaves them, or the part of the
 * caller's frame that lies where they would, untouched. */
#define FORTRAN_ENTRY(entry, symbol, bits, family, precision) \
    void entry(FORTRAN_PARAMETERS(bits, family)) { \
        const struct target *small = small_call_target( \
            symbol, CALLER, ELEMENTS_##family(POINTED_TO) * BYTES_##precision); \
        small ? ((__typeof__(entry) *)small->function)(ARGUMENTS(family)) \
              : passage_fortran(symbol, CALLER, ARGUMENTS(family)); \
    }

// clang-format on

#endif
