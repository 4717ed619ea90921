/* What callers see besides the numbers: workspaces, ranges, empty and illegal calls. */
#include <math.h>
#include <string.h>

#include "blaslift.h"
#include "drivers/agreement.h"
#include "drivers/suites.h"
#include "support/harness.h"
#include "support/shapes.h"

enum { ROWS = 37, COLUMNS = 29, REFLECTORS_USED = 20 };

static int complaint;

void xerbla_(const char *name, const int *position, size_t length) {
    (void)name, (void)length;
    complaint = *position;
}

static struct trial open_call(const struct blas_routine *routine, int combination) {
    uint64_t state = seed_for(routine, __func__) + combination;
    struct arguments call = plain_arguments(COLUMNS, REFLECTORS_USED);
    call.m = (combination + routine->type) % 2 ? ROWS : COLUMNS / 2;
    call.itype = 1 + combination % 3;
    set_letters(routine, &call, combination);
    struct problem problem = gapped_problem(routine, call, &state);
    /* LAPACK's complex ?stedc works in Z, unused rows included. */
    if (routine->family == FAMILY_stedc && types[routine->type].is_complex)
        problem.arguments.ldz = call.n;
    return trial_open(problem, NULL);
}

static void agrees_with_the_library(const void *routine) {
    for (int i = 0; i < 2 * letter_combinations(routine); i++) {
        struct trial trial = open_call(routine, i / 2 + i % 2 * (letter_combinations(routine) | 1));
        require_agreement(&trial, 20);
        trial_require_route(&trial, trial_expected_route(&trial));
        trial_close(&trial);
    }
}

struct lengths {
    int work, rwork, iwork;
};

/* Those that the routine is told. */
static struct lengths first_elements(const struct trial *trial) {
    const struct arguments *call = &trial->problem.arguments;
    const struct blas_routine *routine = trial->problem.routine;
    return (struct lengths){
        (int)load_number(routine->type, call->work),
        takes(routine, ARG_lrwork) ? (int)load_number(routine->type % TYPE_C, call->rwork) : 0,
        takes(routine, ARG_liwork) ? *(int *)call->iwork : 0};
}

static void set_lengths(struct trial *trial, struct lengths lengths) {
    struct arguments *call = &trial->problem.arguments;
    call->lwork = lengths.work, call->lrwork = lengths.rwork, call->liwork = lengths.iwork;
    memset(call->work, 0, sizeof(double)), memset(call->rwork, 0, sizeof(double));
    *(int *)call->iwork = 0;
}

static struct lengths query(struct trial *trial, enum library library) {
    const struct blas_routine *routine = trial->problem.routine;
    int64_t calls = blaslift_counter(routine->name, "calls");
    set_lengths(trial, (struct lengths){-1, 1, 1});
    trial_prepare(trial);
    call_routine(library, routine, &trial->problem.arguments);
    trial_collect(trial);
    REQUIRE(blaslift_counter(routine->name, "calls") == calls, "a query was counted");
    REQUIRE(matrix_same_bits(&trial->results.of[ROLE_a], &trial->problem.operands[ROLE_a]),
            "a query changed A");
    return first_elements(trial);
}

static void workspaces_are_the_librarys(const void *routine) {
    for (int i = 0; i < letter_combinations(routine); i++) {
        struct trial trial = open_call(routine, i);
        struct lengths wanted = query(&trial, THE_REAL_LIBRARY), told = query(&trial, THE_SHIM);
        REQUIRE(memcmp(&wanted, &told, sizeof told) == 0, "the query's answer differs");
        set_lengths(&trial, wanted);
        trial_offload(&trial, 1, trial_require_right);
        told = first_elements(&trial);
        REQUIRE(memcmp(&wanted, &told, sizeof told) == 0, "WORK(1) is %d, not %d", told.work,
                wanted.work);
        trial_close(&trial);
    }
}

static bool library_accepts(struct trial *trial) {
    complaint = 0;
    trial_call(trial, THE_REAL_LIBRARY);
    return complaint == 0;
}

static void require_same_complaint(struct trial *trial, const char *route, int position) {
    complaint = 0;
    trial_call(trial, THE_SHIM);
    trial_require_route(trial, route);
    REQUIRE(complaint == position && trial->problem.arguments.info == -position,
            "xerbla got %d, not %d", complaint, position);
    REQUIRE(trial_results_equal(trial, trial->problem.operands), "an output changed");
}

/* Each length in turn is the greatest that the library refuses. */
static void short_workspaces_reach_xerbla(const void *data) {
    const struct blas_routine *routine = data;
    for (int i = 0; i < (harness_scale() == 0 ? 1 : letter_combinations(routine)); i++) {
        struct trial trial = open_call(routine, i);
        for (enum argument argument = ARG_lwork; argument <= ARG_liwork; argument++) {
            if (!takes(routine, argument))
                continue;
            int *length = integer_argument(&trial.problem.arguments, argument), ample = *length,
                refused = 0;
            /* ?gelsy accepts less than it needs, and then writes out of bounds. */
            const struct arguments *call = &trial.problem.arguments;
            int enough = routine->family == FAMILY_gelsy ? 3 * (int)least(call->m, call->n) : ample;
            for (int accepted = enough; accepted - refused > 1;) {
                *length = (accepted + refused) / 2;
                *(library_accepts(&trial) ? &accepted : &refused) = *length;
            }
            *length = refused;
            REQUIRE(!library_accepts(&trial), "the library takes a length of 0");
            require_same_complaint(&trial, "small_workspace", complaint);
            *length = ample;
        }
        trial_close(&trial);
    }
}

static void dependent_arguments(const void *unused) {
    (void)unused;
    static const struct {
        enum family family;
        int combination;
        enum argument argument;
        int value;
    } faults[] = {{FAMILY_orgqr, 0, ARG_n, ROWS + 1}, {FAMILY_orgqr, 0, ARG_k, COLUMNS + 1},
                  {FAMILY_ormqr, 0, ARG_k, ROWS + 1}, {FAMILY_sygvd, 0, ARG_itype, 4},
                  {FAMILY_syevr, 8, ARG_il, 0},       {FAMILY_syevr, 8, ARG_il, COLUMNS + 1},
                  {FAMILY_syevr, 8, ARG_iu, 1},       {FAMILY_syevr, 8, ARG_iu, COLUMNS + 1},
                  {FAMILY_gesvd, 2, ARG_jobvt, 'O'}};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        const struct blas_routine *routine = routine_of(faults[i].family, TYPE_D);
        struct trial trial = open_call(routine, faults[i].combination);
        char *letter = letter_argument(&trial.problem.arguments, faults[i].argument);
        if (letter)
            *letter = (char)faults[i].value;
        else
            *integer_argument(&trial.problem.arguments, faults[i].argument) = faults[i].value;
        require_same_complaint(&trial, "illegal_argument",
                               argument_position(routine - routines, faults[i].argument));
        trial_close(&trial);
    }
}

static void empty_calls(const void *routine) {
    static const enum argument sizes[] = {ARG_m, ARG_n, ARG_k, ARG_nrhs};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        /* A band of width 0 is a diagonal. */
        if (!takes(routine, sizes[i]) || (sizes[i] == ARG_k && takes(routine, ARG_w)))
            continue;
        struct trial trial = open_call(routine, 0);
        *integer_argument(&trial.problem.arguments, sizes[i]) = 0;
        trial_require_real_bits(&trial, NULL);
        REQUIRE(strcmp(trial.route, "gpu") != 0, "an empty call was offloaded");
        trial_close(&trial);
    }
}

/* LAPACK's iterations may never end on such data, unless the order is at most 2. */
static void non_finite_data(const void *data) {
    const struct blas_routine *routine = data;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        struct trial trial = trial_open_random(routine, plain_arguments(2, 0));
        struct matrix *operand = &trial.problem.operands[role];
        if (problem_reads(&trial.problem, role) && operand->type != TYPE_INTEGER) {
            bool is_below = problem_content(&trial.problem, role) == REFLECTORS;
            matrix_set(operand, is_below, 0, routine->type % 2 ? NAN : INFINITY);
            trial_reload(&trial, role);
            trial_call(&trial, THE_SHIM);
            /* Such data is not even balanced. */
            trial_require_route(&trial, takes(routine, ARG_balanc) ? "special_case" : "not_finite");
        }
        trial_close(&trial);
    }
}

/* Z has room for just the vectors that are found, before an inaccessible page. */
static void range_fills_a_short_z(const void *routine) {
    struct problem problem = problem_create(routine, (struct arguments){.range = 'V', .n = ROWS});
    problem_randomize(&problem, 1);
    struct trial trial = trial_open(problem, NULL);
    trial_call(&trial, THE_REAL_LIBRARY);
    struct matrix z = problem.operands[ROLE_z];
    z.columns = (int64_t)matrix_get(&trial.results.of[ROLE_found], 0, 0);
    REQUIRE(z.columns > 0 && z.columns < 3 * ROWS / 4, "the range holds %lld values",
            (long long)z.columns);
    buffer_free(&trial.buffers[ROLE_z]);
    trial.buffers[ROLE_z] = buffer_create(z, ROWS, PLACE_BEFORE_GUARD, true);
    trial.problem.arguments.arrays[ROLE_z] = buffer_pointer(&trial.buffers[ROLE_z]);
    trial.results.of[ROLE_z].columns = z.columns;
    trial_offload(&trial, 1, trial_require_right);

    trial.problem.arguments.low = 1000, trial.problem.arguments.high = INFINITY;
    trial_offload(&trial, 1, trial_require_right);
    REQUIRE(matrix_get(&trial.results.of[ROLE_found], 0, 0) == 0, "an empty range has values");
    trial_close(&trial);
}

static void range_leaves_the_rest_of_w(const void *routine) {
    enum { MARK = 777 };
    for (const char *range = "VI"; *range; range++) {
        struct trial trial =
            trial_open_random(routine, (struct arguments){.range = *range, .n = ROWS});
        matrix_fill_with(&trial.problem.operands[ROLE_w], MARK);
        trial_offload(&trial, 1, trial_require_right);
        int64_t found = (int64_t)matrix_get(&trial.results.of[ROLE_found], 0, 0);
        REQUIRE(found > 0 && found < ROWS, "the range holds %lld values", (long long)found);
        for (int64_t i = found; i < ROWS; i++)
            REQUIRE(matrix_get(&trial.results.of[ROLE_w], 0, i) == MARK, "W(%lld) was written",
                    (long long)i + 1);
        trial_close(&trial);
    }
}

/* C programs pass null for what LAPACK does not reference. */
static void unreferenced_arguments(const void *routine) {
    struct trial trial = trial_open_random(routine, (struct arguments){.jobz = 'N', .n = ROWS});
    struct fortran_call call;
    trial_prepare(&trial);
    fortran_call_prepare(&call, routine, &trial.problem.arguments);
    const enum argument unused[] = {ARG_low, ARG_high, ARG_il, ARG_iu, ARG_z, ARG_isuppz};
    const struct blas_routine *syevr = routine;
    for (int i = 0; i < COUNT_OF(unused); i++)
        call.words[argument_position(syevr - routines, unused[i]) - 1] = 0;
    int64_t offloaded = blaslift_counter(syevr->name, "gpu");
    call_with_words(fortran_symbol(NULL, routine), call.words);
    REQUIRE(blaslift_counter(syevr->name, "gpu") == offloaded + 1, "it was not offloaded");
    trial_collect(&trial);
    trial_require_right(&trial);
    trial_close(&trial);
}

static void condition_numbers_are_forwarded(const void *routine) {
    struct trial trial = trial_open_random(
        routine, (struct arguments){.sense = 'E', .jobvl = 'V', .sort = 'S', .n = ROWS});
    trial_require_real_bits(&trial, "special_case");
    REQUIRE(trial.problem.arguments.info == 0, "INFO is %d", trial.problem.arguments.info);
    trial_close(&trial);
}

/* One library factors, and the other goes on with its factors in the same arrays. */
static void factors_serve_the_other_library(const void *data) {
    const struct blas_routine *sysv = data;
    const struct blas_routine *first = routine_of(FAMILY_sysv, TYPE_S);
    const struct blas_routine *sytrf = routine_of(FAMILY_sytrf, TYPE_S) + (sysv - first),
                              *sytrs = routine_of(FAMILY_sytrs, TYPE_S) + (sysv - first),
                              *sytri = routine_of(FAMILY_sytri, TYPE_S) + (sysv - first);
    for (int i = 0; i < 4; i++) {
        const enum library factoring = i / 2 ? THE_SHIM : THE_REAL_LIBRARY,
                           using = i / 2 ? THE_REAL_LIBRARY : THE_SHIM;
        /* More than one panel of either library. */
        struct arguments call = {.uplo = "UL"[i % 2], .n = 75, .nrhs = 3};
        struct trial trial = trial_open_random(sysv, call),
                     inverse = trial_open_random(sytri, call);
        trial_prepare(&trial);
        trial.problem.routine = sytrf;
        trial_invoke(&trial, factoring);
        trial.problem.routine = sytrs;
        trial_invoke(&trial, using);
        trial.problem.routine = sysv;
        trial_collect(&trial);
        trial_require_route(&trial, "gpu");
        trial_require_right(&trial);

        matrix_copy(&inverse.problem.operands[ROLE_a], &trial.results.of[ROLE_a]);
        matrix_copy(&inverse.problem.operands[ROLE_ipiv], &trial.results.of[ROLE_ipiv]);
        trial_reload_all(&inverse);
        trial_call(&inverse, using);
        if (using == THE_SHIM)
            trial_require_route(&inverse, "gpu");
        trial_require_right(&inverse);
        trial_close(&trial);
        trial_close(&inverse);
    }
}

/* Factors that are only read may be kept. */
static void edits_are_seen(const void *routine) {
    struct trial trial = open_call(routine, 0);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (!problem_reads(&trial.problem, role))
            continue;
        trial_offload(&trial, 2, trial_require_right);
        problem_randomize_operand(&trial.problem, role, role);
        trial_reload(&trial, role);
        require_agreement(&trial, 20);
    }
    trial_close(&trial);
}

static bool only_reads_factors(const struct blas_routine *routine) {
    return is_driver(routine) && !is_factorization(routine);
}

static bool has_workspace(const struct blas_routine *routine) {
    return takes(routine, ARG_lwork);
}

void add_contract(void) {
    add_for_routines("agreement", agrees_with_the_library, is_driver);
    add_for_family("agreement", agrees_with_the_library, FAMILY_lange);
    add_for_family("agreement", agrees_with_the_library, FAMILY_lansy);
    add_for_routines("workspace/query", workspaces_are_the_librarys, has_workspace);
    add_for_routines("workspace/short", short_workspaces_reach_xerbla, has_workspace);
    harness_add("illegal", "dependent", dependent_arguments, NULL);
    add_for_routines("edits", edits_are_seen, only_reads_factors);
    add_for_routines("empty", empty_calls, is_driver);
    add_for_routines("non_finite", non_finite_data, is_driver);
    add_for_family("short_z", range_fills_a_short_z, FAMILY_syevr);
    add_for_family("short_z", range_fills_a_short_z, FAMILY_sygvx);
    add_for_family("short_w", range_leaves_the_rest_of_w, FAMILY_syevr);
    add_for_family("unreferenced", unreferenced_arguments, FAMILY_syevr);
    add_for_family("sense", condition_numbers_are_forwarded, FAMILY_geevx);
    add_for_family("sense", condition_numbers_are_forwarded, FAMILY_geesx);
    add_for_family("other_library", factors_serve_the_other_library, FAMILY_sysv);
}
