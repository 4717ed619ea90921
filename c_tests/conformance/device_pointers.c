/* With BLASLIFT_DEVICE_POINTERS=1, any operand may be in the program's own device memory. A CPU
 * library that was handed such an address would crash, on either backend. */
#include <math.h>
#include <stdlib.h>

#include "bench/cases/algebra.h"
#include "support/device.h"
#include "support/harness.h"
#include "support/known_values.h"
#include "support/random.h"
#include "support/shapes.h"

enum { ORDER = 21, WIDTH = 3 };

static bool is_referenced(const struct problem *problem, enum role role) {
    if (!problem->operands[role].data)
        return false;
    if (problem_content(problem, role) == PIVOTS)
        return problem->arguments.n > 1 && problem->operands[ROLE_a].kl > 0;
    return matrix_span(&problem->operands[role]).end > 0 && role != ROLE_isuppz;
}

/* At least one referenced operand is on the device. */
static struct trial open_mixed(struct problem problem, uint64_t *state) {
    static const enum place choices[] = {PLACE_ROOMY, PLACE_ROOMY, PLACE_DEVICE, PLACE_MANAGED};
    enum place places[ROLE_COUNT];
    enum role role;
    for (role = 0; role < ROLE_COUNT; role++)
        places[role] = choices[random_below(state, COUNT_OF(choices))];
    do
        role = random_below(state, ROLE_COUNT);
    while (!is_referenced(&problem, role));
    places[role] = PLACE_DEVICE;
    return trial_open(problem, places);
}

static struct problem small_problem(const struct blas_routine *routine, uint64_t seed) {
    struct arguments call = wide_enough(routine, plain_arguments(ORDER, WIDTH));
    set_letters(routine, &call, random_below(&seed, letter_combinations(routine)));
    call.diag = 'N';
    return gapped_problem(routine, call, &seed);
}

/* MIN_BYTES keeps its default here, so small calls prove that device operands pass at any size. */
static void random_shapes(const void *routine) {
    uint64_t state = seed_for(routine, __func__);
    int first = random_below(&state, letter_combinations(routine));
    for (int i = 0; i < random_problem_count(routine) / 3 + 1; i++) {
        int64_t elements = i == 0 ? 1 : random_problem_elements();
        struct trial trial =
            open_mixed(random_problem(routine, first + i, elements, &state), &state);
        trial_offload(&trial, 1 + i % 2, trial_require_right);
        trial_close(&trial);
    }
}

/* Each of several outputs goes back to where it lives. */
static void every_mix(const void *routine) {
    const int all = case_of(routine)->outputs;
    for (int mix = all; mix > 0; mix = (mix - 1) & all) {
        struct problem problem = small_problem(routine, mix);
        enum place places[ROLE_COUNT];
        bool has_device_operand = false;
        for (enum role role = 0; role < ROLE_COUNT; role++) {
            places[role] = mix >> role & 1 ? PLACE_DEVICE : PLACE_ROOMY;
            has_device_operand |= mix >> role & 1 && is_referenced(&problem, role);
        }
        struct trial trial = trial_open(problem, places);
        trial_offload(&trial, has_device_operand ? 2 : 0, trial_require_right);
        trial_close(&trial);
    }
}

/* No hash or page tracking sees a write on the device, so nothing may be kept from there. */
static void edits_on_the_device(const void *routine) {
    static const enum place places[ROLE_COUNT] = {
        [ROLE_a] = PLACE_DEVICE, [ROLE_ipiv] = PLACE_DEVICE};
    uint64_t state = seed_for(routine, __func__);
    struct arguments call = plain_arguments(is_band(routine) ? 3000 : 30, WIDTH);
    struct trial trial = trial_open(gapped_problem(routine, call, &state), places);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (places[role] != PLACE_DEVICE || !trial.problem.operands[role].data)
            continue;
        trial_offload(&trial, 3, trial_require_right);
        problem_randomize_operand(&trial.problem, role, random_next(&state));
        trial_reload(&trial, role);
    }
    trial_offload(&trial, 1, trial_require_right);
    trial_close(&trial);
}

enum oddity { ZERO_ALPHA, NAN_ALPHA, NAN_DATA, SINGULAR, EMPTY, ZERO_INCREMENT, ODDITY_COUNT };

/* False if the routine has no such case. */
static bool make_odd(struct problem *problem, enum oddity oddity) {
    const struct blas_routine *routine = problem->routine;
    struct arguments *call = &problem->arguments;
    switch (oddity) {
    case ZERO_ALPHA:
    case NAN_ALPHA:
        call->alpha = oddity == ZERO_ALPHA ? 0 : NAN;
        return takes(routine, ARG_alpha);
    case NAN_DATA:
        matrix_set(&problem->operands[problem_source(problem)], 0, 0, NAN);
        return true;
    case SINGULAR:
        if ((!is_solve(routine) && !is_factorization(routine)) ||
            problem->operands[ROLE_a].columns < ORDER)
            return false;
        matrix_set(&problem->operands[ROLE_a], ORDER / 2, ORDER / 2, 0);
        for (int i = 0; problem_content(problem, ROLE_a) == GENERAL && i < ORDER; i++)
            matrix_set(&problem->operands[ROLE_a], i, ORDER / 2, 0);
        return true;
    case EMPTY:
        call->n = 0;
        return true;
    default:
        call->incx = 0;
        return !has_matrix(routine);
    }
}

/* Not bit for bit: a CPU library's rounding may depend on alignment and strides. */
static void require_alike(const struct matrix *ours, const struct matrix *real) {
    for (int64_t column = 0; column < real->columns; column++) {
        struct range rows = matrix_rows(real, column);
        for (int64_t row = rows.begin; row < rows.end; row++) {
            number got = matrix_get(ours, row, column), expected = matrix_get(real, row, column);
            long double limit = 1000 * types[real->type].roundoff * (1 + modulus(expected));
            bool is_alike = isfinite(modulus(expected)) ? modulus(got - expected) <= limit
                                                        : !isfinite(modulus(got));
            REQUIRE(is_alike, "row %lld, column %lld is %Lg, but %Lg from the real library",
                    (long long)row, (long long)column, creall(got), creall(expected));
        }
    }
}

static void special_cases(const void *routine) {
    uint64_t state = seed_for(routine, __func__);
    for (enum oddity oddity = 0; oddity < ODDITY_COUNT; oddity++) {
        uint64_t seed = random_next(&state);
        struct trial trials[] = {[THE_SHIM] = open_mixed(small_problem(routine, seed), &state),
                                 [THE_REAL_LIBRARY] =
                                     trial_open(small_problem(routine, seed), NULL)};
        bool applies = true;
        for (enum library library = THE_SHIM; library <= THE_REAL_LIBRARY; library++) {
            struct trial *trial = &trials[library];
            if (!(applies = make_odd(&trial->problem, oddity)))
                break;
            trial_reload_all(trial);
            trial_call(trial, library);
        }
        if (applies) {
            for (enum role role = 0; role < ROLE_COUNT; role++)
                require_alike(&trials[THE_SHIM].results.of[role],
                              &trials[THE_REAL_LIBRARY].results.of[role]);
            REQUIRE(trials[0].problem.arguments.info == trials[1].problem.arguments.info,
                    "INFO differs from the real library's");
        }
        trial_close(&trials[THE_SHIM]);
        trial_close(&trials[THE_REAL_LIBRARY]);
    }
}

/* A band that would go to the host's kernels if it were in host memory. */
static void narrow_factorization(const void *routine) {
    uint64_t state = seed_for(routine, __func__);
    for (int i = 0; i < 4; i++) {
        struct arguments call = plain_arguments(ORDER, i / 2 * WIDTH);
        set_letters(routine, &call, i);
        struct trial trial = open_mixed(gapped_problem(routine, call, &state), &state);
        trial_call(&trial, THE_SHIM);
        REQUIRE(trial.problem.arguments.info == 0, "INFO is %d", trial.problem.arguments.info);
        trial_require_right(&trial);
        trial_close(&trial);
    }
}

/* syevr's Z need have room only for the vectors that are found, on the CPU's route too. */
static void short_z_is_forwarded(const void *routine) {
    struct problem problem = problem_create(
        routine, (struct arguments){.range = 'V', .n = ORDER, .low = -1, .high = -1e-30});
    /* The value 0 lies within rounding of the bound, which leaves the call to the CPU. */
    for (int i = 0; i < ORDER; i++)
        matrix_set(&problem.operands[ROLE_a], i, i, i < 2 ? -0.5 : i - 2);
    struct trial trial = trial_open(problem, NULL);
    struct matrix z = problem.operands[ROLE_z];
    z.columns = trial.results.of[ROLE_z].columns = 2;
    buffer_free(&trial.buffers[ROLE_z]);
    trial.buffers[ROLE_z] = buffer_create(z, ORDER, PLACE_DEVICE, true);
    trial.problem.arguments.arrays[ROLE_z] = buffer_pointer(&trial.buffers[ROLE_z]);
    trial_call(&trial, THE_SHIM);
    trial_require_route(&trial, "special_case");
    trial_require_right(&trial);
    trial_close(&trial);
}

static void empty_range(const void *routine) {
    static const enum place places[ROLE_COUNT] = {[ROLE_w] = PLACE_DEVICE, [ROLE_z] = PLACE_DEVICE};
    struct problem problem = problem_create(
        routine, (struct arguments){.range = 'V', .n = ORDER, .low = 100, .high = 200});
    problem_randomize(&problem, 1);
    struct trial trial = trial_open(problem, places);
    trial_offload(&trial, 1, trial_require_right);
    trial_close(&trial);
}

/* The right input arrives only with a copy that is still queued when the call is made. */
static void after_work_on_the_default_stream(const void *routine) {
    if (harness_on_host_backend())
        harness_skip("host.so has no streams");
    struct problem problem = small_problem(routine, 1);
    enum role source = problem_source(&problem);
    enum place places[ROLE_COUNT] = {0};
    places[source] = PLACE_DEVICE;
    struct trial trial = trial_open(problem, places);
    /* The first call's loading of kernels would outlast the pause, or wait for it. */
    trial_offload(&trial, 1, trial_require_right);

    const struct buffer *buffer = &trial.buffers[source];
    size_t bytes = buffer_inner_bytes(buffer);
    void *right = device_allocate(bytes, false), *zeros = calloc(1, bytes);
    REQUIRE(zeros, "no memory");
    trial_prepare(&trial);
    device_copy(right, buffer->device, bytes);
    device_copy(buffer->device, zeros, bytes);
    free(zeros);
    device_copy_late(buffer->device, right, bytes);
    trial_invoke(&trial, THE_SHIM);
    trial_collect(&trial);
    trial_require_route(&trial, trial_expected_route(&trial));
    trial_require_right(&trial);
    device_free(right);
    trial_close(&trial);
}

/* LAPACK's iterations may also never end on a NaN. */
static bool has_one_right_result(const struct blas_routine *routine) {
    return !takes(routine, ARG_s) && !takes(routine, ARG_w) && !takes(routine, ARG_z);
}

/* A driver has up to 63 mixes, and only real and complex data differ in their outputs. */
static bool stands_for_its_outputs(const struct blas_routine *routine) {
    return is_factorization(routine) &&
           (!is_driver(routine) || routine->type == TYPE_D || routine->type == TYPE_C);
}

static bool is_double(const struct blas_routine *routine) {
    return routine->type == TYPE_D;
}

int main(void) {
    harness_start();
    setenv("BLASLIFT_DEVICE_POINTERS", "1", 1);
    unsetenv("BLASLIFT_MIN_BYTES");
    add_known_values(PLACE_DEVICE);
    add_for_routines("random", random_shapes, NULL);
    add_for_routines("mixes", every_mix, stands_for_its_outputs);
    add_for_routines("edits", edits_on_the_device, has_input_matrix);
    add_for_routines("special", special_cases, has_one_right_result);
    add_for_family("narrow", narrow_factorization, FAMILY_pbtrf);
    add_for_family("narrow", narrow_factorization, FAMILY_gbsv);
    add_for_family("narrow", narrow_factorization, FAMILY_gttrf);
    add_for_family("narrow", narrow_factorization, FAMILY_ptsv);
    add_for_family("short_z", short_z_is_forwarded, FAMILY_syevr);
    add_for_family("empty_range", empty_range, FAMILY_sygvx);
    add_for_routines("ordering", after_work_on_the_default_stream, is_double);
    return harness_run("device_pointers");
}
