/* A triangle is kept under a BLASLIFT_MEMORY that only just holds its square. */
#include <math.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/random.h"
#include "support/shapes.h"

enum { OTHER_SIDE = 3, UNUSED = 0x5a, MOST_STACK_BYTES = 32 << 10 };
static const double SQUARE_OVER_CAP = 0.8;

/* Enough for several panels. */
static int64_t memory_cap(void) {
    return harness_on_host_backend() ? 192 << 10 : 6 << 20;
}

static bool reads_a_triangle(const struct blas_routine *routine) {
    return takes(routine, ARG_uplo) && !takes(routine, ARG_k) && !is_band(routine) &&
           has_input_matrix(routine);
}

static void kept_in_its_square(const void *data) {
    const struct blas_routine *routine = data;
    uint64_t state = seed_for(routine, __func__);
    double square = SQUARE_OVER_CAP * (double)memory_cap() / (double)types[routine->type].bytes;
    /* The real precisions share out the combinations of flags, and so do the complex ones. */
    int count = (letter_combinations(routine) + 1) / 2;
    for (int i = 0; i < (harness_scale() == 0 ? 1 : count); i++) {
        struct arguments call = plain_arguments((int)sqrt(square) + random_below(&state, 4), 0);
        set_letters(routine, &call, (int)routine->type * count + i);
        if (is_level3(routine))
            *(call.side == 'L' ? &call.n : &call.m) = 1 + random_below(&state, OTHER_SIDE);
        call.nrhs = 1 + random_below(&state, OTHER_SIDE);
        if (random_below(&state, 3) == 0)
            call.beta = 0;
        struct trial trial = open_in_tight_places(gapped_problem(routine, call, &state), &state);
        trial_offload(&trial, 2, trial_require_right);
        bool was_kept = trial.reused;
        trial_close(&trial);
        REQUIRE(was_kept, "the triangle was uploaded again");
    }
}

static char stack[1 << 20];

/* Returns the top of the stack that the call uses. */
static void *invoke(void *trial) {
    trial_invoke(trial, THE_SHIM);
    return __builtin_frame_address(0);
}

/* Most of the 128 KiB of stack that a call insists on are for CUDA. */
static void needs_little_stack(const void *unused) {
    (void)unused;
    bool has_plain_frames = harness_on_host_backend() && harness_scale() > 0;
    if (!has_plain_frames)
        harness_skip("CUDA and the sanitizers need more stack");
    struct arguments call = plain_arguments(150, 0);
    const struct blas_routine *routine = routine_of(FAMILY_trsv, TYPE_D);
    set_letters(routine, &call, 1);
    struct trial trial = trial_open_random(routine, call);
    trial_offload(&trial, 1, trial_require_right);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memset(stack, UNUSED, sizeof stack), sizeof stack);
    trial_prepare(&trial);
    REQUIRE(pthread_create(&thread, &attributes, invoke, &trial) == 0, "no thread started");
    void *top;
    pthread_join(thread, &top);
    pthread_attr_destroy(&attributes);
    trial_collect(&trial);
    trial_require_route(&trial, "gpu");
    trial_require_right(&trial);
    trial_close(&trial);
    ptrdiff_t used = (char *)top - (stack + strspn(stack, (char[]){UNUSED, 0}));
    REQUIRE(used < MOST_STACK_BYTES, "the call used %td bytes of stack", used);
}

int main(void) {
    char cap[32];
    snprintf(cap, sizeof cap, "%lld", (long long)memory_cap());
    setenv("BLASLIFT_MEMORY", cap, 1);
    harness_start_long_suite();
    add_for_routines("triangles", kept_in_its_square, reads_a_triangle);
    harness_add("triangles", "little_stack", needs_little_stack, NULL);
    return harness_run("triangles");
}
