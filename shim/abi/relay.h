/* Handing on a call without knowing its signature.
 *
 * 64-bit calling conventions fill integer and floating-point registers independently, so a
 * function that takes all of both, and passes them on, passes on any arguments. Where the
 * compiler is sure to jump (sources.cmake gives the flags), stack arguments and the result stay in
 * place too. Elsewhere enough words are copied for the longest BLAS signature. */
#ifndef BLASLIFT_ABI_RELAY_H
#define BLASLIFT_ABI_RELAY_H

#include <stdint.h>

// clang-format off
#define RELAY_6_WORDS(T) T w0, T w1, T w2, T w3, T w4, T w5
#define RELAY_8_WORDS(T) RELAY_6_WORDS(T), T w6, T w7
#define RELAY_REALS(T) T r0, T r1, T r2, T r3, T r4, T r5, T r6, T r7

#if defined(__x86_64__) && !defined(BLASLIFT_RELAY_BY_COPY)
#define RELAY_WORDS RELAY_6_WORDS
#define RELAY_RESULT(call) (call)
#elif defined(__aarch64__) && !defined(BLASLIFT_RELAY_BY_COPY)
#define RELAY_WORDS RELAY_8_WORDS
#define RELAY_RESULT(call) (call)
#else
#define RELAY_WORDS(T) \
    RELAY_8_WORDS(T), T w8, T w9, T w10, T w11, T w12, T w13, T w14, T w15, T w16, T w17
/* A jump would store the surplus words back into the caller's frame, so the barrier forbids it. */
#define RELAY_RESULT(call) \
    __extension__({ __auto_type result = (call); __asm__ volatile("" ::: "memory"); result; })
#endif

#define RELAY_PARAMETERS RELAY_WORDS(intptr_t), RELAY_REALS(double)

/* Calls `function`. The `result` type is intptr_t for integers, pointers and nothing, and
 * double _Complex for any floating-point value. */
#define RELAY(result, function) \
    RELAY_RESULT(((result(*)(RELAY_PARAMETERS))(function))(RELAY_WORDS(), RELAY_REALS()))
// clang-format on

#endif
