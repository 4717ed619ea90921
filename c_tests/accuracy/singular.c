/* A band that is singular, or nearly so, is the real library's to solve. One that is not is solved
 * about as well as by the real library, in any units. */
#include "accuracy/singular.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accuracy/matrices.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/shapes.h"
#include "support/trial.h"

/* A real matrix, and the units of its rows and columns. */
struct system {
    int n, width;
    double *band;
    number *row_units, *column_units;
};

static double *at(const struct system *s, int i, int j) {
    return &s->band[(int64_t)j * (2 * s->width + 1) + s->width + i - j];
}

static struct system system_create(int n, int width) {
    struct system s = {n, width, allocate_zeroed((int64_t)n * (2 * width + 1), sizeof(double)),
                       allocate_zeroed(n, sizeof(number)), allocate_zeroed(n, sizeof(number))};
    for (int i = 0; i < n; i++)
        s.row_units[i] = s.column_units[i] = 1;
    return s;
}

static void system_free(struct system *s) {
    free(s->band);
    free(s->row_units);
    free(s->column_units);
}

/* Keeps the sum of each column. */
static void connect(struct system *s, int i, int j, double forward, double back) {
    *at(s, i, i) += forward, *at(s, j, i) -= forward;
    *at(s, j, j) += back, *at(s, i, j) -= back;
}

static bool is_definite(const struct blas_routine *routine) {
    return takes(routine, ARG_e) || takes(routine, ARG_uplo);
}

static bool is_single(const struct blas_routine *routine) {
    return types[routine->type].roundoff > 1e-10;
}

/* With any right-hand side all ones; or else such that each unknown is one in its own units. */
static struct trial open_system(const struct system *s, const struct blas_routine *routine,
                                char uplo, bool has_known_solution) {
    const int k = s->width;
    struct problem problem = problem_create(
        routine, (struct arguments){
                     .uplo = uplo, .m = s->n, .n = s->n, .k = k, .kl = k, .ku = k, .nrhs = 1});
    for (int i = 0; i < s->n; i++) {
        long double sum = 0;
        for (int j = (int)greatest(i - k, 0); j <= least(i + k, s->n - 1); j++) {
            number entry = *at(s, i, j) * s->row_units[i] * s->column_units[j];
            set_entry(&problem, i, j, i == j && is_definite(routine) ? creall(entry) : entry);
            sum += *at(s, i, j);
        }
        if (takes(routine, ARG_b))
            matrix_set(&problem.operands[ROLE_b], i, 0,
                       has_known_solution ? sum * s->row_units[i] : 1);
    }
    return trial_open(problem, NULL);
}

static bool was_handed_back(const struct trial *trial) {
    return strcmp(trial->route, "special_case") == 0 || strcmp(trial->route, "not_finite") == 0;
}

static void require_handed_back(struct trial *trial) {
    trial_call(trial, THE_SHIM);
    REQUIRE(was_handed_back(trial), "the route was %s", trial->route);
    trial_require_result_of_real_library(trial);
    trial_close(trial);
}

struct chain {
    const char *name;
    enum family family;
    int n;
    /* The rates in each half, and what leaks from the last state. */
    double forward[2], back[2], leak;
};

static const struct chain CHAINS[] = {
    {"queue", FAMILY_gbsv, 100001, {-0.9, -0.9}, {-1, -1}, 0},
    {"rod_of_two_metals", FAMILY_pbsv, 100001, {1e3, 1e-3}, {1e3, 1e-3}, 0},
    {"busy_queue", FAMILY_gtsv, 40000, {-100, -100}, {-101, -101}, 0},
    {"leaking_queue", FAMILY_gtsv, 40000, {-100, -100}, {-101, -101}, -1},
    {"leaking_queue_factors", FAMILY_gttrf, 40000, {-100, -100}, {-101, -101}, -1},
};

static void known_chain(const void *data) {
    const struct chain *chain = data;
    struct system s = system_create(chain->n, 1);
    for (int i = 0; i + 1 < s.n; i++)
        connect(&s, i, i + 1, chain->forward[i >= s.n / 2], chain->back[i >= s.n / 2]);
    *at(&s, s.n - 1, s.n - 1) += chain->leak;
    struct trial trial = open_system(&s, routine_of(chain->family, TYPE_D), 'L', false);
    require_handed_back(&trial);
    system_free(&s);
}

static double power_of_ten(uint64_t *state, double most_digits) {
    return pow(10, most_digits * random_signed(state));
}

/* Up to that many digits either way, with random signs or phases. */
static void choose_units(struct system *s, const struct blas_routine *routine, double row_digits,
                         double column_digits, uint64_t *state) {
    for (int i = 0; i < s->n; i++) {
        const double angle = M_PI * random_signed(state);
        const number phase = types[routine->type].is_complex ? make_number(cos(angle), sin(angle))
                                                             : copysign(1, angle);
        s->row_units[i] = phase * power_of_ten(state, row_digits);
        s->column_units[i] = is_definite(routine)
                                 ? conjl(s->row_units[i])
                                 : conjl(phase) * power_of_ten(state, column_digits);
    }
}

/* The states from `first` up to `end` exchange with each other alone. The rates change by up to
 * `digits`, from state to state or from stretch to stretch. */
static void add_generator(struct system *s, int first, int end, bool is_symmetric, double digits,
                          uint64_t *state) {
    const int stretch = random_below(state, 2) ? 1 : 1 + random_below(state, end - first);
    const bool is_whole = random_below(state, 3) == 0;
    const double drift = is_symmetric ? 1 : power_of_ten(state, power_of_ten(state, 2) / 100);
    double rate = 1;
    for (int i = first; i < end; i++) {
        if ((i - first) % stretch == 0)
            rate = power_of_ten(state, digits);
        /* Whole numbers keep the real library's arithmetic exact. */
        const double forward = is_whole ? ceil(100 * rate) : rate;
        const double back = is_whole ? ceil(forward * drift) : forward * drift;
        if (i + 1 < end)
            connect(s, i, i + 1, forward, back);
        if (s->width > 1 && i + s->width < end)
            connect(s, i, i + s->width, forward, back);
    }
}

static void transpose(struct system *s) {
    for (int j = 0; j < s->n; j++)
        for (int i = j + 1; i <= least(j + s->width, s->n - 1); i++) {
            const double lower = *at(s, i, j);
            *at(s, i, j) = *at(s, j, i), *at(s, j, i) = lower;
        }
}

/* The widest are the GPU's, and the last is for the host's wide LU too. */
static struct system of_random_shape(const struct blas_routine *routine, uint64_t *state) {
    static const int widths[] = {1, 1, 2, 3, 7, 34, 34, 41, 66};
    const int choices = COUNT_OF(widths) - is_definite(routine);
    const int width = is_band(routine) ? widths[random_below(state, choices)] : 1;
    return system_create(3 * width + 6 + random_below(state, width > 7 ? 100 : 4000 / width),
                         width);
}

static int case_count(void) {
    return harness_scale() == 0 ? 2 : 8 * harness_scale() * harness_scale();
}

static void random_generators(const void *data) {
    const struct blas_routine *routine = data;
    const double digits = is_single(routine) ? 3 : 8;
    for (int turn = 0; turn < case_count(); turn++) {
        uint64_t state = random_seed_at(seed_for(routine, "generators"), turn, 0);
        struct system s = of_random_shape(routine, &state);
        /* Some lie between two dominant blocks. */
        const int first = random_below(&state, 2) * random_below(&state, s.n / 3);
        const int end = s.n - (first > 0) * random_below(&state, s.n / 3);
        const bool is_symmetric = is_definite(routine) || random_below(&state, 3) == 0;
        add_generator(&s, first, end, is_symmetric, digits * random_below(&state, 3) / 2, &state);
        add_generator(&s, 0, first + (first == 0), true, 0, &state);
        for (int i = 0; i < s.n; i++)
            *at(&s, i, i) += i < first || i >= end;
        if (random_below(&state, 2))
            transpose(&s);
        if (random_below(&state, 2))
            choose_units(&s, routine, digits * random_below(&state, 2),
                         digits * random_below(&state, 2), &state);
        struct trial trial = open_system(&s, routine, "UL"[turn % 2], random_below(&state, 2));
        snprintf(trial.note, sizeof trial.note, "; turn %d", turn);
        require_handed_back(&trial);
        system_free(&s);
    }
}

static double solution_error(struct trial *trial, const struct system *s, enum library library) {
    trial_call(trial, library);
    REQUIRE(trial->problem.arguments.info == 0, "INFO is %d", trial->problem.arguments.info);
    double error = 0;
    for (int i = 0; i < s->n; i++)
        error = fmax(
            error,
            (double)cabsl(matrix_get(&trial->results.of[ROLE_b], i, 0) * s->column_units[i] - 1));
    return error / (double)types[trial->problem.routine->type].roundoff;
}

static void require_as_accurate(const struct system *s, const struct blas_routine *routine,
                                char uplo, bool must_be_taken) {
    struct trial trial = open_system(s, routine, uplo, true);
    const double ours = solution_error(&trial, s, THE_SHIM);
    if (must_be_taken)
        trial_require_route(&trial, trial_expected_route(&trial));
    const double lapacks = solution_error(&trial, s, A_SEPARATE_LAPACK);
    REQUIRE(ours <= 10 * fmax(lapacks, 1), "an error of %.3g u, where LAPACK has %.3g u", ours,
            lapacks);
    trial_close(&trial);
}

static void random_units(const void *data) {
    const struct blas_routine *routine = data;
    if (harness_scale() == 0)
        harness_skip("sanitizers do not follow a separate LAPACK");
    for (int turn = 0; turn < case_count(); turn++) {
        uint64_t state = random_seed_at(seed_for(routine, "units"), turn, 0);
        struct system s = of_random_shape(routine, &state);
        add_generator(&s, 0, s.n, is_definite(routine), 0.5, &state);
        for (int i = 0; i < s.n; i++)
            *at(&s, i, i) *= 1.0625;
        /* Those that span more than the precision may be taken for singular. */
        const bool is_mild = turn % 2 == 0;
        const double digits = (is_mild ? 1 : 5) * (is_single(routine) ? 0.5 : 2);
        choose_units(&s, routine, digits, digits, &state);
        require_as_accurate(&s, routine, "UL"[turn / 2 % 2], is_mild);
        system_free(&s);
    }
}

/* Five points, or three on a line, with a fixed value all around. */
static struct system poisson(int n, int width) {
    struct system s = system_create(n, width);
    for (int i = 0; i + 1 < n; i++) {
        if (width > 1 && (i + 1) % width != 0)
            connect(&s, i, i + 1, 1, 1);
        if (i + width < n)
            connect(&s, i, i + width, 1, 1);
    }
    for (int i = 0; i < n; i++)
        *at(&s, i, i) = width > 1 ? 4 : 2;
    return s;
}

/* Each entry takes a hundred small updates of one sign, which a blocked LAPACK sums apart. */
static void poisson_strip(const void *routine) {
    if (harness_scale() == 0)
        harness_skip("a shorter strip would not show it");
    struct system s = poisson(8000, 100);
    require_as_accurate(&s, routine, 'L', true);
    system_free(&s);
}

/* Its pivots are sound, but its condition is over 1/u in single precision. */
static void long_rod(const void *routine) {
    struct system s = poisson(9000, 1);
    struct trial trial = open_system(&s, routine, 'U', false);
    if (is_single(routine)) {
        require_handed_back(&trial);
    } else {
        trial_offload(&trial, 1, trial_require_worst_case_bound);
        trial_close(&trial);
    }
    system_free(&s);
}

/* Its U is the identity, so only its L shows the condition. */
static void growing_solution(const void *data) {
    const struct blas_routine *routine = data;
    struct system s = system_create(200, 34);
    for (int j = 0; j < s.n; j++) {
        *at(&s, j, j) = 1;
        for (int i = j + 1; i <= least(j + s.width, s.n - 1); i++)
            *at(&s, i, j) = -0.25;
    }
    struct trial trial = open_system(&s, routine, 'L', false);
    require_handed_back(&trial);
    system_free(&s);
}

void add_singular_tests(void) {
    static const enum family drivers[] = {FAMILY_gbsv, FAMILY_pbsv, FAMILY_gtsv, FAMILY_ptsv};
    static const enum family factors[] = {FAMILY_gbtrf, FAMILY_pbtrf, FAMILY_gttrf, FAMILY_pttrf};
    for (int i = 0; i < COUNT_OF(CHAINS); i++)
        harness_add("singular/chain", CHAINS[i].name, known_chain, &CHAINS[i]);
    for (int i = 0; i < COUNT_OF(drivers); i++) {
        add_for_family("singular/generators", random_generators, drivers[i]);
        add_for_family("singular/generators", random_generators, factors[i]);
        add_for_family("singular/long_rod", long_rod, drivers[i]);
        add_for_family("units/random", random_units, drivers[i]);
    }
    add_for_family("singular/growing", growing_solution, FAMILY_gbsv);
    add_for_family("singular/growing", growing_solution, FAMILY_gbtrf);
    harness_add("units/strip", "sgbsv", poisson_strip, routine_of(FAMILY_gbsv, TYPE_S));
}
