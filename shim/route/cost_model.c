#include "route/cost_model.h"

#include <stdlib.h>

#include "problem/operations.h"
#include "route/extremes.h"

static const double CALL_SECONDS = 40e-6, LIBRARY_CALL_SECONDS = 25e-6;
static const double LINK_BYTES_PER_SECOND = 38e9, THREAD_BYTES_PER_SECOND = 7e9;
static const double DEVICE_BYTES_PER_SECOND = 1.5e12, SHARE_OF_PEAK = 0.75;
/* A tuned library on a recent core, in double precision. */
static const double CORE_MULTIPLY_ADDS_PER_SECOND = 25e9;
/* What a reduction to tridiagonal, bidiagonal or Hessenberg form can keep busy. */
static const double FEW_CORES = 4;
static const double CORE_BYTES_PER_SECOND = 15e9, MEMORY_BYTES_PER_SECOND = 200e9;

/* What any library spends on each column of a band, however short. */
static const double BAND_COLUMN_SECONDS = 3e-9, TRIDIAGONAL_ROW_SECONDS = 10e-9;
/* blaslift's threads: sharing out a job, and a solve's fetch of one element. */
static const double JOB_SECONDS = 5e-6, FETCH_SECONDS = 0.35e-9;
static const double KERNEL_BYTES_PER_SECOND = 12e9, ALL_KERNELS_BYTES_PER_SECOND = 110e9;
/* One thread's elimination: the latency of a column, and its rate in double precision. */
static const double PIVOT_SECONDS = 15e-9, ELIMINATION_MULTIPLY_ADDS_PER_SECOND = 5e9;

double work_of(const struct problem *problem) {
    return traits_of(problem)->work(problem);
}

static uint64_t half_octave(int64_t size) {
    if (size < 4)
        return (uint64_t)size;
    int octave = 63 - __builtin_clzll((uint64_t)size);
    return (uint64_t)(2 * octave + (size >> (octave - 1) & 1));
}

uint64_t class_of(const struct problem *problem) {
    const struct operand *a = problem_subject(problem), *c = &problem->c;
    const bool options[] = {problem->upper,
                            problem->right_side,
                            problem->op_a.transposed,
                            problem->op_b.transposed,
                            a->unit_diagonal,
                            operand_is_read(c),
                            problem->spectrum.in_a != VECTORS_NONE};
    const int64_t sizes[] = {a->rows,           a->columns, a->below + a->above,
                             c->rows,           c->columns, llabs(problem->b.row_step),
                             llabs(c->row_step)};
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        key = key << 1 | options[i];
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        key = key << 8 | half_octave(sizes[i]);
    return key;
}

static bool is_bound_by_memory(const struct problem *problem) {
    return work_of(problem) <
           8 * (double)problem_bytes(problem) / problem_subject(problem)->element_bytes;
}

uint64_t kind_of(const struct problem *problem) {
    bool is_bound = is_bound_by_memory(problem);
    /* A library's Level 3 routines share their kernel, and its LAPACK mostly waits for them. */
    if (problem_is_dense(problem) && !is_bound && !traits_of(problem)->is_spectral)
        return OPERATION_COUNT * 4;
    return (uint64_t)problem->operation * 4 + problem_is_dense(problem) * 2 + is_bound;
}

static double real_multiply_adds(const struct problem *problem) {
    return work_of(problem) * (precision_is_complex(problem->precision) ? 4 : 1);
}

static bool is_band(const struct problem *problem) {
    return problem->a.storage == STORAGE_BAND || problem_is_tridiagonal(problem);
}

double predict_library(const struct problem *problem, int threads) {
    /* No library shares out a solve with one vector. */
    if (problem_is_tridiagonal(problem) ||
        (problem_is_solve(problem) && (is_band(problem) || problem->c.columns == 1)))
        threads = 1;
    double share = traits_of(problem)->pace.library_share;
    double cores = share > 0 ? share * lesser(threads, FEW_CORES) : threads;
    double rate =
        cores * CORE_MULTIPLY_ADDS_PER_SECOND * (1 + precision_is_single(problem->precision));
    double bandwidth = lesser(threads * CORE_BYTES_PER_SECOND, MEMORY_BYTES_PER_SECOND);
    double columns = is_band(problem) ? (double)(problem->c.rows * problem->c.columns) : 0;
    if (problem_is_tridiagonal(problem))
        columns *= TRIDIAGONAL_ROW_SECONDS / BAND_COLUMN_SECONDS;
    return LIBRARY_CALL_SECONDS + real_multiply_adds(problem) / rate +
           (double)problem_bytes(problem) / bandwidth + columns * BAND_COLUMN_SECONDS +
           (double)operand_elements(problem_subject(problem)) *
               traits_of(problem)->pace.library_element_seconds;
}

double estimate_library(const struct problem *problem, int threads) {
    static const double more_for_each_column[OPERATION_COUNT] = {
        [OPERATION_PRODUCT] = 3e-9,   [OPERATION_TRIANGULAR_PRODUCT] = 3e-9,
        [OPERATION_SOLVE] = 6e-9,     [OPERATION_CHOLESKY_SOLVE] = 15e-9,
        [OPERATION_LU_SOLVE] = 25e-9, [OPERATION_BAND_CHOLESKY] = 20e-9};
    double columns =
        is_band(problem) ? (double)(problem->a.columns * most(problem->c.columns, 1)) : 0;
    return predict_library(problem, threads) + columns * more_for_each_column[problem->operation];
}

static double packing_rate(int threads) {
    return lesser(threads * THREAD_BYTES_PER_SECOND, LINK_BYTES_PER_SECOND);
}

/* The chunks of a wider band seldom agree, and then one thread does it all. */
static double elimination_seconds(const struct problem *problem, int threads) {
    enum { MOST_SHARED_WIDTH = 32 };
    double rate =
        ELIMINATION_MULTIPLY_ADDS_PER_SECOND * (1 + precision_is_single(problem->precision));
    return ((double)problem->a.columns * PIVOT_SECONDS + real_multiply_adds(problem) / rate) /
           (problem_factor_width(problem) <= MOST_SHARED_WIDTH ? threads : 1);
}

double predict_threads(const struct problem *problem, int threads) {
    const struct operand *b = &problem->b, *c = &problem->c;
    double bandwidth = lesser(threads * KERNEL_BYTES_PER_SECOND, ALL_KERNELS_BYTES_PER_SECOND);
    /* Slower than the threads can be, since the code that reads a quick copy next would find it in
     * other cores' caches. */
    if (problem->operation == OPERATION_COPY && b->row_step == 1 && c->row_step == 1)
        return CALL_SECONDS + (double)problem_bytes(problem) / packing_rate(threads);
    if (problem->operation == OPERATION_COPY)
        return JOB_SECONDS + (double)c->rows * 10 * FETCH_SECONDS / threads;
    double seconds =
        4 * JOB_SECONDS + (double)(problem_bytes(problem) + operand_bytes(c)) / bandwidth;
    if (problem_factors_band(problem))
        return 3 * seconds + elimination_seconds(problem, threads);
    if (problem_is_tridiagonal(problem) || (is_band(problem) && problem_is_solve(problem)))
        seconds += work_of(problem) * (1 + precision_is_complex(problem->precision)) *
                   FETCH_SECONDS / threads;
    return seconds;
}

/* A library's time on a narrow band goes into its columns, which one core does several times
 * faster. A solve that does not fade takes it two or three passes. */
bool threads_are_sure_to_win(const struct problem *problem, int threads) {
    enum { LEAST_BYTES = 1 << 20, LEAST_ROWS = 16 << 10 };
    if (problem_is_tridiagonal(problem))
        return problem->a.rows >= LEAST_ROWS && problem_bytes(problem) >= LEAST_BYTES &&
               threads > 1;
    int64_t width = problem->a.below + problem->a.above;
    if (!is_band(problem) || problem_bytes(problem) < LEAST_BYTES ||
        least(problem->a.rows, problem->a.columns) < LEAST_ROWS)
        return false;
    if (problem_factors_band(problem))
        return problem_factor_width(problem) <= 16 && width <= 48 && problem->c.columns <= threads;
    if (!problem_is_solve(problem))
        return width <= least(16 * threads, 64);
    return width <= least(2 * threads, 16) && threads > 1;
}

double predict_gpu_arithmetic(const struct problem *problem, struct card_speed speed) {
    const struct pace *pace = &traits_of(problem)->pace;
    const struct operand *subject = problem_subject(problem);
    double peak = precision_is_single(problem->precision) ? speed.in_single : speed.in_double;
    /* A card that is slow in this precision is held back by nothing else. */
    double rate = lesser(peak, pace->gpu_share * speed.in_single) * SHARE_OF_PEAK;
    return pace->gpu_call_seconds +
           (double)least(subject->rows, subject->columns) * pace->gpu_column_seconds +
           real_multiply_adds(problem) / rate +
           (double)operand_bytes(&problem->a) / DEVICE_BYTES_PER_SECOND;
}

void predict_gpu(const struct problem *problem, int threads, struct card_speed speed,
                 double seconds[INPUT_SETS]) {
    double fixed = CALL_SECONDS + predict_gpu_arithmetic(problem, speed);
    for (unsigned resident = 0; resident < INPUT_SETS; resident++)
        seconds[resident] = fixed;
    for (int i = 0; i < MOST_OPERANDS; i++) {
        const struct operand *operand = &problem->operands[i];
        double crossing = (double)operand_bytes(operand) / packing_rate(threads);
        for (unsigned resident = 0; resident < INPUT_SETS; resident++)
            seconds[resident] += crossing * ((operand_is_read(operand) && !(resident >> i & 1)) +
                                             operand_is_written(operand));
    }
}
