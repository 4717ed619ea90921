/* The CBLAS entry points, such as cblas_sgbmv and scipy_cblas_sgbmv64_. All of a routine's
 * spellings share one signature, since integers of either width travel as words. */
#include "abi/entry.h"

// clang-format off

/* A real scalar comes by value, and a complex one by address. */
#define SCALAR_S(is_real) float
#define SCALAR_D(is_real) double
#define SCALAR_C(is_real) __typeof__(__builtin_choose_expr(is_real, 0.0F, (word)0))
#define SCALAR_Z(is_real) __typeof__(__builtin_choose_expr(is_real, 0.0, (word)0))

/* TYPE_OF(name, field) is word, unless a SCALAR_ macro for the field puts another type second. */
#define SCALAR_alpha(name) , name##_alpha
#define SCALAR_beta(name) , name##_beta
#define SECOND(first, second, ...) second
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define TYPE_OF(name, field) SECOND_OF(SCALAR_##field(name), word, )

/* The routines that take a matrix start with a letter, and CBLAS puts a layout before that. */
#define LAYOUT_n(...)
#define LAYOUT_side(...) __VA_ARGS__,
#define LAYOUT_trans LAYOUT_side
#define LAYOUT_uplo LAYOUT_side
#define LAYOUT_BEFORE(first) LAYOUT_##first
#define LAYOUT_OF(first) LAYOUT_BEFORE(first)
#define LAYOUT(family, text) LAYOUT_OF(SECOND_OF(NAMES(family), ))(text)

#define PARAMETER(name, field) TYPE_OF(name, field) field
#define CBLAS_PARAMETERS(name, family) LAYOUT(family, word layout) EACH(PARAMETER, name NAMES(family))
#define CBLAS_ARGUMENTS(family) LAYOUT(family, layout) ARGUMENTS(family)
#define AS_WORD(context, field) _Generic((field), word: (field), default: (word)&(field))
#define CBLAS_WORDS(family) LAYOUT(family, layout) EACH(AS_WORD, family NAMES(family))
/* The core may have replaced the arrays. */
#define FORWARDED(call, field) _Generic((call).field, void *: (word)(call).field, default: (field))
#define CBLAS_FORWARDED(call, family) LAYOUT(family, layout) EACH(FORWARDED, call NAMES(family))

/* Only typed code can hand on floating-point values, so each routine has its own long way. */
#define PASSAGE(name, family) \
    __attribute__((noinline)) static void \
    name##_passage(int symbol, const void *caller, CBLAS_PARAMETERS(name, family)) { \
        struct passage passage; \
        any_function real = passage_begin(&passage, symbol, caller, (word[]){CBLAS_WORDS(family)}); \
        if (real) \
            ((name##_function *)real)(CBLAS_FORWARDED(passage.call, family)), passage_end(&passage); \
    }

#define LOW_32(field) ((uint64_t)(uint32_t)(field))
#define LOW_64(field) ((uint64_t)(field))
#define SPELLED(spelling, prefix, suffix, bits, name, family, precision) \
    EXPORTED void prefix##name##suffix(CBLAS_PARAMETERS(name, family)) { \
        int symbol = SYMBOL(SPELLING_##spelling, ROUTINE_##name); \
        const struct target *small = small_call_target( \
            symbol, CALLER, ELEMENTS_##family(LOW_##bits) * BYTES_##precision); \
        small ? ((name##_function *)small->function)(CBLAS_ARGUMENTS(family)) \
              : name##_passage(symbol, CALLER, CBLAS_ARGUMENTS(family)); \
    }

#define IN_EVERY_SPELLING(name, NAME, family, precision, variant) \
    typedef SCALAR_##precision((variant) & REAL_ALPHA) name##_alpha; \
    typedef SCALAR_##precision((variant) & REAL_BETA) name##_beta; \
    typedef void name##_function(CBLAS_PARAMETERS(name, family)); \
    PASSAGE(name, family) \
    CBLAS_SPELLINGS(SPELLED, name, family, precision)

// clang-format on

BLAS_ROUTINES(IN_EVERY_SPELLING)
