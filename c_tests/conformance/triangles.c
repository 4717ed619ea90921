/* A triangle is kept whole under a BLASLIFT_MEMORY that its square would exceed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/harness.h"
#include "support/random.h"
#include "support/shapes.h"

enum { OTHER_SIDE = 3 };
/* Over 4/3, or the three blocks of a call that is split would all be kept too. */
static const double SQUARE_OVER_CAP = 1.36;

/* Enough for several slabs, which are at least a panel wide. */
static int64_t memory_cap(void) {
    return harness_on_host_backend() ? 192 << 10 : 6 << 20;
}

static bool reads_a_triangle(const struct blas_routine *routine) {
    return takes(routine, ARG_uplo) && !takes(routine, ARG_k) && !is_band(routine);
}

static void kept_in_less_than_a_square(const void *data) {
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

int main(void) {
    harness_start();
    char cap[32];
    snprintf(cap, sizeof cap, "%lld", (long long)memory_cap());
    setenv("BLASLIFT_MEMORY", cap, 1);
    add_for_routines("triangles", kept_in_less_than_a_square, reads_a_triangle);
    return harness_run("triangles");
}
