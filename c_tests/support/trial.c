#include "support/trial.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "blaslift.h"
#include "problem/reason.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

enum { INFO_UNSET = 12345 };

#define REASON_KEY(key, advice) #key,
static const char *const routes[] = {"gpu", CPU_REASONS(REASON_KEY)};

struct trial trial_open(struct problem problem, const enum place *places) {
    struct trial trial = {.problem = problem};
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (!problem.operands[role].data)
            continue;
        bool is_written = is_output(problem.routine, role);
        if (is_written) {
            trial.results.of[role] = problem.operands[role];
            matrix_allocate(&trial.results.of[role]);
        }
        const int *stride = problem_stride(&problem, role);
        trial.buffers[role] = buffer_create(problem.operands[role], stride ? *stride : 1,
                                            places ? places[role] : PLACE_ROOMY, is_written);
        trial.problem.arguments.arrays[role] = buffer_pointer(&trial.buffers[role]);
    }
    trial_reload_all(&trial);
    return trial;
}

struct trial trial_open_random(const struct blas_routine *routine, struct arguments arguments) {
    struct problem problem = problem_create(routine, arguments);
    problem_randomize(&problem, 1);
    return trial_open(problem, NULL);
}

void trial_close(struct trial *trial) {
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (trial->buffers[role].mapping)
            buffer_free(&trial->buffers[role]);
    results_free(&trial->results);
    problem_free(&trial->problem);
}

void trial_reload(struct trial *trial, enum role role) {
    buffer_write(&trial->buffers[role], &trial->problem.operands[role]);
}

void trial_reload_all(struct trial *trial) {
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (trial->buffers[role].mapping && !trial->buffers[role].is_output)
            trial_reload(trial, role);
}

void trial_prepare(struct trial *trial) {
    struct problem *problem = &trial->problem;
    char places[ROLE_COUNT + 1] = "";
    for (enum role role = 0; role < ROLE_COUNT; role++)
        places[role] =
            (char)(trial->buffers[role].mapping ? '0' + trial->buffers[role].place : '-');
    harness_context("%s; enum place by role: %s%s",
                    spell_call(problem->routine, problem->arguments), places, trial->note);
    problem->arguments.info = takes(problem->routine, ARG_info) ? INFO_UNSET : 0;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (trial->buffers[role].is_output)
            trial_reload(trial, role);
}

void trial_invoke(struct trial *trial, enum library library) {
    const char *name = trial->problem.routine->name;
    int64_t before[COUNT_OF(routes)], reused_before = blaslift_counter(name, "reused");
    int64_t copied_before = blaslift_counter(name, "threaded_copy");
    for (int i = 0; i < COUNT_OF(routes); i++)
        before[i] = blaslift_counter(name, routes[i]);

    call_routine(library, trial->problem.routine, &trial->problem.arguments);
    if (library != THE_SHIM)
        return;

    int64_t counted = 0;
    for (int i = 0; i < COUNT_OF(routes); i++) {
        int64_t rise = blaslift_counter(name, routes[i]) - before[i];
        counted += rise;
        if (rise)
            trial->route = routes[i];
    }
    /* The counter "threads" takes in the threaded copies. */
    counted -= blaslift_counter(name, "threaded_copy") - copied_before;
    REQUIRE(counted == 1, "one call was counted %lld times", (long long)counted);
    trial->reused = blaslift_counter(name, "reused") > reused_before;
}

void trial_collect(struct trial *trial) {
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (trial->buffers[role].is_output)
            buffer_take_output(&trial->buffers[role], &trial->results.of[role]);
        else
            buffer_require_unchanged(&trial->buffers[role]);
    }
}

void trial_call(struct trial *trial, enum library library) {
    trial_prepare(trial);
    trial_invoke(trial, library);
    trial_collect(trial);
}

const char *trial_expected_route(const struct trial *trial) {
    const struct blas_routine *routine = trial->problem.routine;
    const struct matrix *a = &trial->problem.operands[ROLE_a];
    int64_t width = least(takes(routine, ARG_kl) ? a->kl : a->kl + a->ku, a->rows - 1);
    bool is_narrow = case_of(routine)->least_width > greatest(width, 0);
    if (harness_on_threads() && is_band(routine) && is_factorization(routine) &&
        !takes(routine, ARG_kl) && width > 64)
        return "no_host_kernel";
    /* The real library does a part of these, and cannot reach device memory. */
    if (getenv("BLASLIFT_DEVICE_POINTERS") &&
        (takes(routine, ARG_balanc) ||
         (takes(routine, ARG_sort) && toupper(trial->problem.arguments.sort) == 'S')))
        return "special_case";
    return is_tridiagonal(routine) || is_function(routine) || is_narrow ? "threads"
                                                                        : harness_route();
}

void trial_require_route(const struct trial *trial, const char *route) {
    REQUIRE(strcmp(trial->route, route) == 0, "the route was %s, not %s", trial->route, route);
}

void trial_require_right(const struct trial *trial) {
    oracle_require_right(&trial->problem, trial->results.of);
}

/* A sum has k + 1 terms for each triangular factor, and the bounds of the factors add up. */
void trial_require_worst_case_bound(const struct trial *trial) {
    struct verdict verdict = oracle_judge(&trial->problem, trial->results.of);
    REQUIRE(verdict.error <= 2.0 * (double)verdict.terms,
            "backward error of %.3g u, over %lld u, in row %lld", verdict.error,
            2 * (long long)verdict.terms, (long long)verdict.row);
}

uint64_t trial_digest(const struct trial *trial, uint64_t digest) {
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct matrix *result = &trial->results.of[role];
        const uint32_t *words = (const uint32_t *)result->data;
        size_t bytes = matrix_room(result) * types[result->type].bytes;
        for (size_t i = 0; i < bytes / sizeof *words; i++)
            digest = random_next(&digest) ^ words[i];
    }
    return digest;
}

const struct matrix *trial_result(const struct trial *trial) {
    return &trial->results.of[trial->problem.output];
}

bool trial_results_equal(const struct trial *trial, const struct matrix *others) {
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (trial->buffers[role].is_output &&
            !matrix_same_bits(&trial->results.of[role], &others[role]))
            return false;
    return true;
}

struct results trial_copy_results(const struct trial *trial) {
    struct results copy = trial->results;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (copy.of[role].data) {
            matrix_allocate(&copy.of[role]);
            matrix_copy(&copy.of[role], &trial->results.of[role]);
        }
    }
    return copy;
}

void results_free(struct results *results) {
    for (enum role role = 0; role < ROLE_COUNT; role++)
        free(results->of[role].data);
}

void trial_offload(struct trial *trial, int calls, void (*check)(const struct trial *trial)) {
    struct results checked = {0};
    for (int call = 0; call < calls; call++) {
        trial_call(trial, THE_SHIM);
        trial_require_route(trial, trial_expected_route(trial));
        REQUIRE(trial->problem.arguments.info == 0, "INFO is %d", trial->problem.arguments.info);
        if (call > 0 && trial_results_equal(trial, checked.of))
            continue;
        results_free(&checked);
        check(trial);
        checked = trial_copy_results(trial);
    }
    results_free(&checked);
}

void trial_require_real_bits(struct trial *trial, const char *route) {
    trial_call(trial, THE_SHIM);
    if (route)
        trial_require_route(trial, route);
    trial_require_result_of_real_library(trial);
}

void trial_require_result_of_real_library(struct trial *trial) {
    struct results ours = trial_copy_results(trial);
    int info = trial->problem.arguments.info;

    trial_call(trial, THE_REAL_LIBRARY);
    bool is_same = trial_results_equal(trial, ours.of);
    results_free(&ours);
    REQUIRE(is_same, "the result by route %s differs from the real library's", trial->route);
    REQUIRE(info == trial->problem.arguments.info, "INFO is %d, but the real library gives %d",
            info, trial->problem.arguments.info);
}

bool trial_may_be_summed_on_host(const struct trial *trial) {
    const struct blas_routine *routine = trial->problem.routine;
    number beta = trial->problem.arguments.beta;
    bool is_real = cimagl(beta) == 0 || routine->type == TYPE_S || routine->type == TYPE_D ||
                   (routine->variant & REAL_BETA);
    return !harness_on_threads() && is_level3(routine) && takes(routine, ARG_beta) && beta != 0 &&
           is_real;
}

static bool agree(long double ours, long double theirs, long double tolerance) {
    if (!isfinite(theirs))
        return isnan(theirs) ? isnan(ours) : ours == theirs;
    return fabsl(ours - theirs) <= tolerance * (1 + fabsl(theirs));
}

void trial_require_values_of_real_library(struct trial *trial) {
    struct results copy = trial_copy_results(trial);
    trial_call(trial, THE_REAL_LIBRARY);
    const struct matrix *ours = &copy.of[trial->problem.output], *theirs = trial_result(trial);
    const long double tolerance = ours->type == TYPE_S || ours->type == TYPE_C ? 1e-5 : 1e-13;
    for (int64_t j = 0; j < ours->columns; j++)
        for (int64_t i = matrix_rows(ours, j).begin; i < matrix_rows(ours, j).end; i++) {
            number x = matrix_get(ours, i, j), y = matrix_get(theirs, i, j);
            REQUIRE(agree(creall(x), creall(y), tolerance) &&
                        agree(cimagl(x), cimagl(y), tolerance),
                    "element (%lld, %lld) is %Lg%+Lgi, but the real library gives %Lg%+Lgi",
                    (long long)i, (long long)j, creall(x), cimagl(x), creall(y), cimagl(y));
        }
    results_free(&copy);
}
