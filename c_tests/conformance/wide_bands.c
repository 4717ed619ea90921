/* The kernels for wide bands, at the widths where one gives way to the next. */
#include <math.h>

#include "conformance/suites.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/shapes.h"

static void offload(enum family family, enum type type, struct arguments call) {
    uint64_t state = random_seed_at(family, call.kl, call.n);
    struct trial trial =
        open_in_tight_places(gapped_problem(routine_of(family, type), call, &state), &state);
    trial_offload(&trial, 1, trial_require_right);
    trial_close(&trial);
}

/* Few columns keep it quick, while every row of the window is in use. */
static void tall_factors(const void *data) {
    static const int widths[] = {255, 256, 767, 768, 2303, 2304, 4607};
    const struct blas_routine *routine = data;
    for (int i = 0; i < COUNT_OF(widths); i += harness_scale() == 0 ? 3 : 1) {
        int n = harness_scale() > 1 ? 300 : 37;
        offload(FAMILY_gbtrf, routine->type,
                (struct arguments){.m = widths[i] + n - 3, .n = n, .kl = widths[i], .ku = 21});
    }
}

static void too_wide(const void *routine) {
    struct trial trial =
        trial_open_random(routine, (struct arguments){.m = 4609, .n = 1, .kl = 4608});
    trial_require_real_bits(&trial, "too_large");
    trial_close(&trial);
}

static void sweeps(const void *data) {
    static const int widths[] = {159, 160, 767, 768};
    const struct blas_routine *routine = data;
    for (int i = 0; i < (harness_scale() == 0 ? 2 : COUNT_OF(widths)) * 3; i++) {
        int kl = widths[i / 3];
        if (harness_scale() > 1 || (i + routine->type) % (kl < 200 ? 1 : 4) == 0)
            offload(FAMILY_gbtrs, routine->type,
                    (struct arguments){
                        .trans = "NTC"[i % 3], .n = kl + 41, .kl = kl, .ku = 2, .nrhs = 1 + i % 2});
    }
}

static void illegal_pivot(const void *routine) {
    struct trial trial =
        trial_open_random(routine, (struct arguments){.n = 200, .kl = 170, .ku = 2, .nrhs = 1});
    matrix_set(&trial.problem.operands[ROLE_ipiv], 0, 5, 200);
    trial_reload(&trial, ROLE_ipiv);
    trial_call(&trial, THE_SHIM);
    trial_require_route(&trial, "special_case");
    trial_close(&trial);
}

/* The real precisions share out the combinations of flags, and so do the complex ones. */
static void substitutions(const void *data) {
    static const int widths[] = {65, 531, 128, 200};
    const struct blas_routine *routine = data;
    const int count = (letter_combinations(routine) + 1) / 2;
    for (int i = 0; i < (harness_scale() == 0 ? 1 : count); i++) {
        const int width = widths[i % COUNT_OF(widths)];
        struct arguments call = plain_arguments(width + 150 + 37 * i, width);
        call.kl = i % 2 ? 2 : width;
        set_letters(routine, &call, (int)routine->type * count + i);
        offload(routine->family, routine->type, call);
    }
}

static void late_infinity(const void *routine) {
    struct arguments call = plain_arguments(900, 400);
    set_letters(routine, &call, 0);
    struct trial trial = trial_open_random(routine, call);
    matrix_set(&trial.problem.operands[ROLE_x], 450, 0, INFINITY);
    trial_reload(&trial, ROLE_x);
    trial_require_real_bits(&trial, "not_finite");
    trial_close(&trial);
}

/* Tall, square and wide, with a last panel that is not full, and enough panels for two rounds. */
static void panels(const void *data) {
    static const struct arguments shapes[] = {
        {.m = 66, .n = 66, .kl = 65, .ku = 0},    {.m = 300, .n = 141, .kl = 130, .ku = 5},
        {.m = 90, .n = 333, .kl = 70, .ku = 99},  {.m = 200, .n = 1, .kl = 100, .ku = 3},
        {.m = 1030, .n = 9, .kl = 1000, .ku = 0}, {.m = 2101, .n = 2101, .kl = 67, .ku = 2}};
    const struct blas_routine *routine = data;
    for (int i = 0; i < COUNT_OF(shapes) - (harness_scale() == 0); i++)
        offload(FAMILY_gbtrf, routine->type, shapes[i]);
}

static bool substitutes_with_band(const struct blas_routine *routine) {
    return routine->family == FAMILY_tbsv || routine->family == FAMILY_pbtrs ||
           routine->family == FAMILY_gbtrs;
}

void add_wide_bands(void) {
    if (harness_on_threads()) {
        add_for_routines("wide_band/substitutions", substitutions, substitutes_with_band);
        add_for_family("wide_band/late_infinity", late_infinity, FAMILY_tbsv);
        add_for_family("wide_band/panels", panels, FAMILY_gbtrf);
        return;
    }
    add_for_family("wide_band/tall", tall_factors, FAMILY_gbtrf);
    add_for_family("wide_band/sweeps", sweeps, FAMILY_gbtrs);
    harness_add("wide_band/too_wide", "sgbtrf", too_wide, routine_of(FAMILY_gbtrf, TYPE_S));
    harness_add("wide_band/illegal_pivot", "dgbtrs", illegal_pivot,
                routine_of(FAMILY_gbtrs, TYPE_D));
}
