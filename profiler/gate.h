/* The way of every watched call. Most tiny ones go straight to the real function, having written
 * only to their own thread's memory. The others go to the timer. */
#ifndef BLASLIFT_PROFILER_GATE_H
#define BLASLIFT_PROFILER_GATE_H

#include "abi/binding.h"
#include "profiler/sizes.h"

struct hook {
    /* The gate reads sizes only once this is set, which is after a call has returned. */
    _Alignas(128) _Atomic unsigned char sampler;
    /* A bit for each word that is a size. */
    _Atomic unsigned size_words;
    /* The caller is itself a BLAS or LAPACK. */
    bool is_inside;
    struct size_places sizes;
    struct target target;
    char name[PLAIN_NAME_SIZE];
    /* The shim's number for it, or -1. */
    int symbol;
    _Atomic bool is_examined;
    /* From 1, once it has had an outermost call. */
    _Atomic int tally_number;
};

#define GATE_SHARED extern __attribute__((visibility("hidden")))
GATE_SHARED struct hook hooks[MOST_HOOKS];
/* Of the outermost timed call under way, or 0. After a longjmp, until a call comes from as high
 * up. */
GATE_SHARED _Thread_local uintptr_t outer_frame;

/* Connects the stubs to the gate, and the gate to `timer`. */
void gate_open(any_function timer);

bool gate_finds_tiny(const struct hook *hook, const word *words);

/* After a tiny call has returned: from now on, the gate may pass such calls. */
void gate_admit(struct hook *hook);

/* After a tiny outermost call that was timed. Returns how many untimed calls it stands for. */
int gate_take_sample(const struct hook *hook, bool was_slow);

/* In a child, whose parent counts the calls before the fork. */
void gate_forget_calls(void);

#endif
