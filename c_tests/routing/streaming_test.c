/* Operands larger than BLASLIFT_MEMORY pass through the device in pieces. */
#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "blaslift.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/shapes.h"

/* BLASLIFT_MEMORY, unless the environment sets it. */
#define CAP_TEXT "64k"
enum { CAP = 64 << 10 };

static int64_t elements_over_cap(const struct blas_routine *routine) {
    return 3 * (int64_t)CAP / (int64_t)types[routine->type].bytes;
}

/* Pivots tie all rows together, and a packed triangle has no blocks. */
static bool can_be_cut(const struct blas_routine *routine) {
    return !takes(routine, ARG_ipiv) && routine->family != FAMILY_tpsv &&
           !is_factorization(routine) && !is_driver(routine);
}

/* The real library may read past the end of an operand. */
static struct trial open_for_its_route(struct problem problem, uint64_t *state) {
    return can_be_cut(problem.routine) ? open_in_tight_places(problem, state)
                                       : trial_open(problem, NULL);
}

/* Of the others, compute-sanitizer would see only thousands of the real library's own calls. */
static bool suits_scale(const struct blas_routine *routine) {
    return harness_scale() > 0 || can_be_cut(routine);
}

/* Nor ?gbtrf: in a wide matrix, the real one clears storage that lies below the last row. */
static bool is_no_driver(const struct blas_routine *routine) {
    return !is_driver(routine) && routine->family != FAMILY_gbtrf && suits_scale(routine);
}

/* All drivers find out in one place that they do not fit. */
static bool stands_for_its_kind(const struct blas_routine *routine) {
    return !is_level3(routine) && suits_scale(routine) &&
           (is_no_driver(routine) ||
            (is_driver(routine) && routine->type == TYPE_D && routine->family <= FAMILY_geevx));
}

static void larger_than_memory(const void *data) {
    const struct blas_routine *routine = data;
    uint64_t state = seed_for(routine, __func__);
    const int widths[] = {7, 1, 2, 12};
    for (int i = 0; i < (harness_scale() == 0 ? 1 : COUNT_OF(widths)); i++) {
        struct problem problem =
            large_problem(routine, 2 * elements_over_cap(routine), widths[i], &state);
        struct trial trial = open_for_its_route(problem, &state);
        if (can_be_cut(routine)) {
            trial_offload(&trial, 1 + i % 2, trial_require_right);
        } else {
            trial_call(&trial, THE_SHIM);
            trial_require_route(&trial, "out_of_memory");
            trial_require_right(&trial);
        }
        trial_close(&trial);
    }
}

/* A wide band solve may not fit however it is cut. */
static void any_shape(const void *data) {
    const struct blas_routine *routine = data;
    uint64_t state = seed_for(routine, __func__);
    int first = random_below(&state, letter_combinations(routine));
    for (int i = 0; i < (random_problem_count(routine) + 3) / 4; i++) {
        struct problem problem =
            random_problem(routine, first + i, elements_over_cap(routine), &state);
        struct trial trial = open_for_its_route(problem, &state);
        trial_call(&trial, THE_SHIM);
        bool may_not_fit = !can_be_cut(routine) || (is_band(routine) && is_solve(routine));
        if (!may_not_fit || strcmp(trial.route, "out_of_memory") != 0)
            trial_require_route(&trial, "gpu");
        trial_require_right(&trial);
        trial_close(&trial);
    }
}

/* The last piece's objection must take back what the earlier pieces wrote. */
static void rejected_at_either_end(const void *data) {
    const struct blas_routine *routine = data;
    uint64_t state = seed_for(routine, __func__);
    for (int end = 0; end < 2; end++) {
        struct arguments call = plain_arguments((int)(elements_over_cap(routine) / 4), 3);
        set_letters(routine, &call, random_below(&state, letter_combinations(routine)));
        struct problem problem = gapped_problem(routine, call, &state);
        struct matrix *a = &problem.operands[ROLE_a];
        int64_t column = end ? a->columns - 5 : 4;
        matrix_set(a, matrix_rows(a, column).begin + 1, column, NAN);
        struct trial trial = trial_open(problem, NULL);
        trial_call(&trial, THE_SHIM);
        trial_require_route(&trial, "not_finite");
        trial_require_result_of_real_library(&trial);
        trial_close(&trial);
    }
}

/* Real LAPACK's own BLAS calls would be offloaded in turn, and round differently. */
static bool is_band_blas(const struct blas_routine *routine) {
    return is_band(routine) && !takes(routine, ARG_info);
}

/* Row-major calls alone conjugate a matrix without transposing it. */
enum { ROW_MAJOR = 101, CONJ_TRANS = 113, UPPER = 121, NON_UNIT = 131 };
enum { BAND_ORDER = 3000, DENSE_ORDER = 130, WIDTH = 3, BAND_LDA = 2 * WIDTH + 1 };
typedef double complex z;

static void call_row_major(void *library, const char *symbol, int uplo, const z *a, const z *x,
                           z *y) {
    const z alpha = 0.75 - 0.5 * I, beta = -1.25 + 0.25 * I;
    const int n = BAND_ORDER, m = DENSE_ORDER;
    void *function = dlsym(library, symbol);
    REQUIRE(function, "there is no %s", symbol);
#define PRODUCT_TAIL const z *, const z *, int, const z *, int, const z *, z *, int
    if (strstr(symbol, "gbmv"))
        ((void (*)(int, int, int, int, int, int, PRODUCT_TAIL))function)(
            ROW_MAJOR, CONJ_TRANS, n, n - 9, WIDTH + 1, WIDTH - 1, &alpha, a, BAND_LDA, x, 1, &beta,
            y, -1);
    else if (strstr(symbol, "gemv"))
        ((void (*)(int, int, int, int, PRODUCT_TAIL))function)(ROW_MAJOR, CONJ_TRANS, m, m - 9,
                                                               &alpha, a, m, x, 1, &beta, y, -1);
    else if (strstr(symbol, "hbmv"))
        ((void (*)(int, int, int, int, PRODUCT_TAIL))function)(ROW_MAJOR, uplo, n, WIDTH, &alpha, a,
                                                               BAND_LDA, x, 1, &beta, y, -1);
    else if (strstr(symbol, "hemv"))
        ((void (*)(int, int, int, PRODUCT_TAIL))function)(ROW_MAJOR, uplo, m, &alpha, a, m, x, 1,
                                                          &beta, y, -1);
    else if (strstr(symbol, "ztb"))
        ((void (*)(int, int, int, int, int, int, const z *, int, z *, int))function)(
            ROW_MAJOR, uplo, CONJ_TRANS, NON_UNIT + 1, n, WIDTH, a, BAND_LDA, y, -1);
    else
        ((void (*)(int, int, int, int, int, const z *, int, z *, int))function)(
            ROW_MAJOR, uplo, CONJ_TRANS, NON_UNIT + 1, m, a, m, y, -1);
}

static void fill(z *values, int count, double scale, uint64_t *state) {
    for (int i = 0; i < count; i++) {
        double real = random_signed(state);
        values[i] = scale * (real + I * random_signed(state));
    }
}

static void row_major(const void *data) {
    static z a[BAND_ORDER * BAND_LDA], x[BAND_ORDER], ours[BAND_ORDER], theirs[BAND_ORDER];
    const char *symbol = data, *name = symbol + strlen("cblas_");
    void *real = real_library_of(routine_of(FAMILY_gemv, TYPE_Z));
    if (!dlsym(real, symbol))
        harness_skip("the real BLAS has no CBLAS");
    uint64_t state = 1;
    for (int uplo = UPPER; uplo <= UPPER + 1; uplo++) {
        fill(a, COUNT_OF(a), 0.05, &state);
        fill(x, BAND_ORDER, 1, &state);
        fill(ours, BAND_ORDER, 1, &state);
        memcpy(theirs, ours, sizeof ours);
        int64_t before = blaslift_counter(name, "gpu");
        call_row_major(RTLD_DEFAULT, symbol, uplo, a, x, ours);
        REQUIRE(blaslift_counter(name, "gpu") == before + 1, "the call was not offloaded");
        /* The real CBLAS may call back into the shim, but with a plain column-major problem. */
        call_row_major(real, symbol, uplo, a, x, theirs);
        for (int i = 0; i < BAND_ORDER; i++)
            REQUIRE(cabs(ours[i] - theirs[i]) < 1e-12, "element %d differs, with uplo %d", i, uplo);
    }
}

int main(void) {
    static const char *const symbols[] = {"cblas_zgbmv", "cblas_zgemv", "cblas_zhbmv",
                                          "cblas_zhemv", "cblas_ztbmv", "cblas_ztbsv",
                                          "cblas_ztrmv", "cblas_ztrsv"};
    setenv("BLASLIFT_MEMORY", CAP_TEXT, 0);
    harness_start_long_suite();
    add_for_routines("larger", larger_than_memory, stands_for_its_kind);
    add_for_routines("any_shape", any_shape, is_no_driver);
    add_for_routines("rejected", rejected_at_either_end, is_band_blas);
    for (int i = 0; i < COUNT_OF(symbols); i++)
        harness_add("row_major", symbols[i], row_major, symbols[i]);
    return harness_run("streaming");
}
