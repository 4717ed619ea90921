/* Band and tridiagonal factors are as backward stable as the real library's, serve its solvers, and
 * leave any matrix in trouble to it. */
#include "accuracy/factors.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "accuracy/matrices.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/shapes.h"

static const enum family DRIVERS[] = {FAMILY_gbsv, FAMILY_pbsv, FAMILY_gtsv, FAMILY_gttrf,
                                      FAMILY_ptsv};

/* Even, since a zero diagonal of odd order is singular. */
static int order_for(const struct hard_matrix *matrix) {
    int scale = harness_scale(), elements = scale == 0 ? 2600 : 5200 * scale * scale;
    return (int)greatest(elements / 2 / matrix->width, 4 * matrix->width) * 2;
}

static double error_by(struct trial *trial, enum library library) {
    trial_call(trial, library);
    REQUIRE(trial->problem.arguments.info == 0, "INFO is %d", trial->problem.arguments.info);
    return oracle_judge(&trial->problem, trial->results.of).error;
}

static void as_stable_as_lapack(const void *data) {
    const struct hard_matrix *matrix = data;
    for (int i = 0; i < COUNT_OF(DRIVERS) * PRECISION_COUNT; i++) {
        const struct blas_routine *routine =
            routine_of(DRIVERS[i / PRECISION_COUNT], i % PRECISION_COUNT);
        if (!fits_routine(matrix, routine) ||
            (harness_scale() == 0 && (i + matrix - hard_matrices) % 3))
            continue;
        struct arguments call = {
            .uplo = "UL"[(i + matrix - hard_matrices) % 2], .n = order_for(matrix), .nrhs = 1};
        struct trial trial = trial_open(hard_problem(matrix, routine, call), NULL);
        double ours = error_by(&trial, THE_SHIM);
        trial_require_route(&trial, trial_expected_route(&trial));
        /* Only an error that is not plainly small is worth the library's run. */
        double lapacks = ours <= 4 ? 0 : error_by(&trial, THE_REAL_LIBRARY);
        REQUIRE(ours <= 4 + 2 * lapacks, "an error of %.3g u, where LAPACK has %.3g u", ours,
                lapacks);
        trial_close(&trial);
    }
}

static struct trial open_named(const char *name, const struct blas_routine *routine, int n,
                               int nrhs) {
    struct arguments call = {.uplo = "UL"[routine->type % 2], .n = n, .nrhs = nrhs};
    return trial_open(hard_problem(hard_matrix_named(name), routine, call), NULL);
}

/* LAPACK's pivots exactly, where no near tie lets rounding choose. An exact tie goes to the first.
 */
static void same_pivots(const void *routine) {
    static const char *const names[] = {"random_1",       "insulated_end", "helmholtz_1d",
                                        "zero_diagonal",  "swapping_4",    "swapping_wide",
                                        "swapping_panels"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (!fits_routine(hard_matrix_named(names[i]), routine))
            continue;
        struct trial trial = open_named(names[i], routine, i < 5 ? 2100 : 200, 1);
        trial_offload(&trial, 1, trial_require_worst_case_bound);
        struct results ours = trial_copy_results(&trial);
        trial_call(&trial, THE_REAL_LIBRARY);
        REQUIRE(matrix_same_bits(&ours.of[ROLE_ipiv], &trial.results.of[ROLE_ipiv]),
                "the pivots of %s differ", names[i]);
        results_free(&ours);
        trial_close(&trial);
    }
}

/* Calls another routine on the trial's arrays. */
static void invoke_as(struct trial *trial, enum family family, enum library library) {
    const struct blas_routine *own = trial->problem.routine;
    trial->problem.routine = routine_of(family, own->type);
    trial_invoke(trial, library);
    REQUIRE(trial->problem.arguments.info == 0, "INFO is %d", trial->problem.arguments.info);
    trial->problem.routine = own;
}

/* In each pairing of libraries, the two halves of a driver give what the driver must. */
static void halves_serve_each_other(const void *data) {
    const struct blas_routine *routine = data;
    const enum family family = routine->family;
    const enum family factor = family == FAMILY_gbsv   ? FAMILY_gbtrf
                               : family == FAMILY_pbsv ? FAMILY_pbtrf
                                                       : FAMILY_pttrf;
    const enum family solve = family == FAMILY_gbsv   ? FAMILY_gbtrs
                              : family == FAMILY_pbsv ? FAMILY_pbtrs
                                                      : FAMILY_pttrs;
    static const char *const names[] = {"poisson_1d", "convection_strip", "poisson_wide",
                                        "swapping_wide", "swapping_panels"};
    for (int i = 0; i < 3 * COUNT_OF(names); i++) {
        if (!fits_routine(hard_matrix_named(names[i / 3]), routine))
            continue;
        struct trial trial = open_named(names[i / 3], routine, i < 3 ? 1100 : 150, 2);
        if (family == FAMILY_ptsv)
            trial.problem.arguments.uplo = 'L';
        trial_prepare(&trial);
        invoke_as(&trial, factor, i % 3 == 0 ? THE_REAL_LIBRARY : THE_SHIM);
        bool is_on_gpu = i % 3 == 2 && strcmp(trial.route, "gpu") == 0;
        invoke_as(&trial, solve, i % 3 == 1 ? THE_REAL_LIBRARY : THE_SHIM);
        REQUIRE(!is_on_gpu || trial.reused, "the factor was uploaded");
        trial_collect(&trial);
        trial_require_worst_case_bound(&trial);
        trial_close(&trial);
    }
}

/* ?gtsv leaves ?gttrf's U, and solves as ?gttrs does in either library. */
static void gtsv_matches_its_halves(const void *data) {
    const struct blas_routine *gtsv = data;
    static const int orders[] = {1, 2, 3, 9, 2100};
    for (int i = 0; i < COUNT_OF(orders); i++) {
        struct trial whole = open_named("random_1", gtsv, orders[i], 2);
        struct trial halves =
            open_named("random_1", routine_of(FAMILY_gttrf, gtsv->type), orders[i], 2);
        trial_offload(&whole, 1, trial_require_right);
        trial_offload(&halves, 1, trial_require_right);
        const struct matrix *of = whole.results.of, *factors = halves.results.of;
        REQUIRE(matrix_same_bits(&of[ROLE_d], &factors[ROLE_d]) &&
                    matrix_same_bits(&of[ROLE_du], &factors[ROLE_du]) &&
                    matrix_same_bits(&factors[ROLE_du2], &of[ROLE_dl]),
                "U differs");
        REQUIRE(orders[i] == 1 ||
                    matrix_get(&of[ROLE_dl], 0, orders[i] - 2) ==
                        matrix_get(&whole.problem.operands[ROLE_dl], 0, orders[i] - 2),
                "the last of dl changed");

        struct problem problem =
            problem_create(routine_of(FAMILY_gttrs, gtsv->type), whole.problem.arguments);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            if (problem.operands[role].data)
                matrix_copy(&problem.operands[role],
                            role == ROLE_b ? &whole.problem.operands[role] : &factors[role]);
        struct trial solve = trial_open(problem, NULL);
        for (enum library library = THE_SHIM; library <= THE_REAL_LIBRARY; library++) {
            trial_call(&solve, library);
            matrix_copy(&whole.results.of[ROLE_b], trial_result(&solve));
            trial_require_right(&whole);
        }
        trial_close(&solve);
        trial_close(&halves);
        trial_close(&whole);
    }
}

enum trouble {
    ZERO_COLUMN,
    FLOATING_PAIR,
    NEGATIVE_DIAGONAL,
    NAN_BELOW,
    INFINITE_DIAGONAL,
    NAN_SIDE,
    TROUBLE_COUNT
};

/* False if the routine has no such trouble. */
static bool make_trouble(struct problem *problem, enum trouble trouble, int64_t j, int64_t width) {
    const int64_t other = j > 0 ? j - 1 : 1;
    for (int64_t i = -width; trouble <= FLOATING_PAIR && i <= width; i++)
        for (int64_t cut = 0; cut <= trouble; cut++) {
            set_entry(problem, (cut ? other : j) + i, cut ? other : j, 0);
            set_entry(problem, cut ? other : j, (cut ? other : j) + i, 0);
        }
    for (int corner = 0; trouble == FLOATING_PAIR && corner < 4; corner++)
        set_entry(problem, corner / 2 ? j : other, corner % 2 ? j : other,
                  corner % 3 ? -0.3L : 0.3L);
    if (trouble == NEGATIVE_DIAGONAL || trouble == INFINITE_DIAGONAL)
        set_entry(problem, j, j, trouble == NEGATIVE_DIAGONAL ? -3 : INFINITY);
    if (trouble == NAN_BELOW)
        set_entry(problem, j, other, NAN), set_entry(problem, other, j, NAN);
    if (trouble == NAN_SIDE && takes(problem->routine, ARG_b))
        matrix_set(&problem->operands[ROLE_b], j, 0, NAN);
    if (trouble == NEGATIVE_DIAGONAL)
        return !fits_routine(hard_matrix_named("random_1"), problem->routine);
    return trouble != NAN_SIDE || takes(problem->routine, ARG_b);
}

/* At both ends, and around seams. */
static void trouble_anywhere(const void *data) {
    const struct blas_routine *routine = data;
    static const char *const names[] = {"spline", "poisson_1d", "patchy_strip", "poisson_wide",
                                        "convection_panels"};
    uint64_t turn = routine->type;
    for (int i = 0; i < COUNT_OF(names); i++) {
        const struct hard_matrix *matrix = hard_matrix_named(names[i]);
        const int n = matrix->longest      ? 528
                      : matrix->width == 1 ? 1056
                      : matrix->width < 32 ? 300
                                           : 108;
        const int places[] = {0,     1,         n / 8, n / 8 + 1, n / 3 - 1,
                              n / 3, n / 3 + 2, n / 2, n - 2,     n - 1};
        for (int k = 0; fits_routine(matrix, routine) && k < COUNT_OF(places) * TROUBLE_COUNT;
             k++) {
            /* The precisions share out the cases. */
            if ((turn++ + k / TROUBLE_COUNT) % (harness_scale() == 0 ? 16 : 4))
                continue;
            struct trial trial = open_named(names[i], routine, n, 1);
            snprintf(trial.note, sizeof trial.note, "; enum trouble %d in row %d",
                     k % TROUBLE_COUNT, places[k / TROUBLE_COUNT]);
            if (make_trouble(&trial.problem, k % TROUBLE_COUNT, places[k / TROUBLE_COUNT],
                             matrix->width)) {
                trial_require_real_bits(&trial, NULL);
                if (strcmp(trial.route, "special_case") != 0)
                    trial_require_route(&trial, "not_finite");
            }
            trial_close(&trial);
        }
    }
}

/* Exactly singular, though no library's last pivot need be exactly zero. */
static void insulated_at_both_ends(const void *routine) {
    const struct hard_matrix *matrix = hard_matrix_named("varying_poisson");
    struct trial trial = open_named(matrix->name, routine, 2100, 1);
    struct problem *problem = &trial.problem;
    uint64_t state = 1;
    double before = 0;
    for (int64_t j = 0; j < problem->arguments.n; j++) {
        double after = j + 1 < problem->arguments.n ? 1 + (double)(state = state * 37 % 11) : 0;
        set_entry(problem, j, j, before + after);
        set_entry(problem, j + 1, j, -after), set_entry(problem, j, j + 1, -after);
        before = after;
    }
    trial_require_real_bits(&trial, NULL);
    trial_close(&trial);
}

/* Swaps shrink the row that they carry until single precision loses it, and then let it grow. */
static void carried_row_underflows(const void *data) {
    const struct blas_routine *routine = data;
    struct trial trial = open_named("poisson_1d", routine, 400, 1);
    for (int64_t j = 0; j < 400; j++) {
        set_entry(&trial.problem, j, j, 0);
        set_entry(&trial.problem, j + 1, j, 4);
        set_entry(&trial.problem, j, j + 1, j < 200 ? 1 : 16);
    }
    trial_reload_all(&trial);
    trial_call(&trial, THE_REAL_LIBRARY);
    int info = trial.problem.arguments.info;
    trial_call(&trial, THE_SHIM);
    REQUIRE(trial.problem.arguments.info == info, "INFO is %d, not %d",
            trial.problem.arguments.info, info);
    trial_close(&trial);
}

/* Enough that each lane takes a whole side. */
static void many_sides(const void *routine) {
    struct trial trial = open_named("varying_poisson", routine, 90, 67);
    trial_offload(&trial, 1, trial_require_right);
    trial_close(&trial);
}

uint64_t digest_of_factors(void) {
    static const char *const names[] = {"crank_nicolson", "helmholtz_1d", "whittaker_1e4",
                                        "random_3", "patchy_strip"};
    uint64_t digest = 0;
    for (int i = 0; i < COUNT_OF(names) * COUNT_OF(DRIVERS); i++) {
        const struct blas_routine *routine =
            routine_of(DRIVERS[i % COUNT_OF(DRIVERS)], i / 2 % PRECISION_COUNT);
        if (!fits_routine(hard_matrix_named(names[i / COUNT_OF(DRIVERS)]), routine))
            continue;
        struct trial trial = open_named(names[i / COUNT_OF(DRIVERS)], routine, 2100, 1);
        trial_call(&trial, THE_SHIM);
        digest = trial_digest(&trial, digest);
        trial_close(&trial);
    }
    return digest;
}

void add_factor_tests(void) {
    add_for_family("factors/underflow", carried_row_underflows, FAMILY_gttrf);
    for (int i = 0; i < hard_matrix_count; i++)
        harness_add("factors", hard_matrices[i].name, as_stable_as_lapack, &hard_matrices[i]);
    for (int i = 0; i < COUNT_OF(DRIVERS); i++) {
        add_for_family("factors/trouble", trouble_anywhere, DRIVERS[i]);
        add_for_family("factors/singular", insulated_at_both_ends, DRIVERS[i]);
        if (DRIVERS[i] != FAMILY_gttrf)
            add_for_family("factors/many_sides", many_sides, DRIVERS[i]);
        if (DRIVERS[i] != FAMILY_gttrf)
            add_for_family("factors/halves",
                           DRIVERS[i] == FAMILY_gtsv ? gtsv_matches_its_halves
                                                     : halves_serve_each_other,
                           DRIVERS[i]);
    }
    harness_add("factors/pivots", "dgbtrf", same_pivots, routine_of(FAMILY_gbtrf, TYPE_D));
    harness_add("factors/pivots", "dgttrf", same_pivots, routine_of(FAMILY_gttrf, TYPE_D));
}
