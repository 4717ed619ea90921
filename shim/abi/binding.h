/* Which real function each symbol leads to, for each calling object. Reading takes no lock. */
#ifndef BLASLIFT_ABI_BINDING_H
#define BLASLIFT_ABI_BINDING_H

#include <stdatomic.h>
#include <stddef.h>

#include "abi/spelling.h"

typedef void (*any_function)(void);

struct target {
    any_function function;
    int integer_bytes;
    /* It only shares a bare name with the routine, and may take any arguments. */
    bool is_namesake;
    uintptr_t library_start, library_end;
};

/* Never freed, since any thread may be reading it. */
struct binding {
    /* The return addresses that it serves. The length is 0 once that code has been unloaded. */
    uintptr_t start;
    _Atomic uintptr_t length;
    struct binding *_Atomic next;
    struct target target;
};

extern __attribute__((visibility("hidden"))) struct binding *_Atomic bindings[SYMBOL_COUNT];

/* NULL until binding_target has seen this symbol from this object. */
ALWAYS_INLINE const struct target *binding_known_target(int symbol, const void *caller) {
    const struct binding *binding = atomic_load_explicit(&bindings[symbol], memory_order_acquire);
    for (; binding; binding = atomic_load_explicit(&binding->next, memory_order_acquire)) {
        uintptr_t length = atomic_load_explicit(&binding->length, memory_order_relaxed);
        if (__builtin_expect((uintptr_t)caller - binding->start < length, true))
            return &binding->target;
    }
    return NULL;
}

/* Looks it up if need be. Ends the process if there is no real library. */
struct target binding_target(int symbol, const void *caller);

/* The target if it is a namesake, or else NULL. */
any_function binding_namesake(int symbol, const void *caller);

#endif
