#include "route/cost_model.h"

#include "problem/extremes.h"
#include "problem/operations.h"

static const double CALL_SECONDS = 40e-6, LIBRARY_CALL_SECONDS = 25e-6, VOTES_SECONDS = 200e-6;
/* Of one thread that packs, and of all that copy within the host. */
static const double THREAD_BYTES_PER_SECOND = 7e9, COPY_BYTES_PER_SECOND = 38e9;
/* What both directions of the link carry together, as a multiple of one. */
static const double DUPLEX_SHARE = 1.4;
static const double DEVICE_BYTES_PER_SECOND = 1.5e12, SHARE_OF_PEAK = 0.75;
/* A tuned library on a recent core, in double precision. */
static const double CORE_MULTIPLY_ADDS_PER_SECOND = 25e9;
/* ScaLAPACK's ranks spend at least half of their time on messages, or waiting for each other. */
static const double DISTRIBUTED_SHARE = 0.5;
/* What a reduction to tridiagonal, bidiagonal or Hessenberg form can keep busy. */
static const double FEW_CORES = 4;
static const double CORE_BYTES_PER_SECOND = 15e9, MEMORY_BYTES_PER_SECOND = 200e9;

/* What any library spends on each column of a band, however short. */
static const double BAND_COLUMN_SECONDS[OPERATION_COUNT] = {
    [OPERATION_PRODUCT] = 6e-9,       [OPERATION_TRIANGULAR_PRODUCT] = 6e-9,
    [OPERATION_SOLVE] = 9e-9,         [OPERATION_CHOLESKY_SOLVE] = 18e-9,
    [OPERATION_LU_SOLVE] = 28e-9,     [OPERATION_BAND_LU] = 20e-9,
    [OPERATION_BAND_CHOLESKY] = 23e-9};
static const double TRIDIAGONAL_ROW_SECONDS = 10e-9;
/* An eigenproblem's, for each n^2, each n^2 and diagonal, and each n^3. */
static const double TRIDIAGONAL_VALUE_SECONDS = 7e-9, BAND_REDUCTION_SECONDS = 0.5e-9,
                    ROTATING_SECONDS = 0.2e-9;
/* blaslift's threads: sharing out a job, a solve's fetch of one element, and one row's turn. */
static const double JOB_SECONDS = 5e-6, FETCH_SECONDS = 0.35e-9, PIPELINE_ROW_SECONDS = 100e-9;
static const double KERNEL_BYTES_PER_SECOND = 12e9, ALL_KERNELS_BYTES_PER_SECOND = 110e9;
/* One thread's elimination: the latency of a column and of each multiplier, and its rate in double
 * precision. */
static const double PIVOT_SECONDS = 15e-9, MULTIPLIER_SECONDS = 6e-9,
                    ELIMINATION_MULTIPLY_ADDS_PER_SECOND = 5e9;

double work_of(const struct problem *problem) {
    return traits_of(problem)->work(problem);
}

static bool is_bound_by_memory(const struct problem *problem) {
    return work_of(problem) <
           8 * (double)problem_bytes(problem) / problem_subject(problem)->element_bytes;
}

static double real_multiply_adds(const struct problem *problem) {
    return work_of(problem) * (precision_is_complex(problem->precision) ? 4 : 1);
}

static bool is_band(const struct problem *problem) {
    return (problem->a.storage == STORAGE_BAND && !problem_is_driver(problem)) ||
           problem_is_tridiagonal(problem);
}

/* Whether it is the plainer of the two cases that its operation has. */
static bool is_plain(const struct problem *problem) {
    enum { MOST_NARROW_WIDTH = 32 };
    if (problem->operation == OPERATION_COPY)
        return problem->b.row_step == 1 && problem->c.row_step == 1;
    if (is_band(problem))
        return problem->a.below + problem->a.above <= MOST_NARROW_WIDTH;
    return traits_of(problem)->is_spectral ? !problem_wants_vectors(problem)
                                           : is_bound_by_memory(problem);
}

uint32_t kind_and_size_of(const struct problem *problem) {
    const bool options[] = {is_band(problem),
                            is_plain(problem),
                            problem->symmetry != SYMMETRY_NONE,
                            problem->spectrum.library_rotates,
                            problem->is_distributed,
                            precision_is_single(problem->precision),
                            precision_is_complex(problem->precision)};
    uint32_t kind = problem->operation + 1;
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        kind = kind << 1 | options[i];
    uint64_t work = (uint64_t)lesser(work_of(problem), 0x1p62) | 1;
    return kind << 8 | (uint32_t)(64 + (63 - __builtin_clzll(work)) / 2);
}

/* Rotations are applied on one core. */
static double rotating_seconds(const struct problem *problem) {
    double n = (double)problem_order(problem);
    return problem->spectrum.library_rotates
               ? ROTATING_SECONDS * n * n * n * (1 + precision_is_complex(problem->precision))
               : 0;
}

/* The library makes a band tridiagonal on one core, and makes the vectors of that by products. */
static double band_spectrum_seconds(const struct problem *problem, int threads) {
    double n = (double)problem_order(problem);
    double width =
        problem->a.storage == STORAGE_BAND ? (double)(problem->a.below + problem->a.above) : 0;
    double products = problem_wants_vectors(problem) ? n / 4 : 0;
    return rotating_seconds(problem) +
           n * n *
               (TRIDIAGONAL_VALUE_SECONDS + width * BAND_REDUCTION_SECONDS +
                products / (threads * CORE_MULTIPLY_ADDS_PER_SECOND));
}

bool is_serial_in_library(const struct problem *problem) {
    switch (problem->operation) {
    case OPERATION_NORM:
    case OPERATION_LU_CONDITION:
    case OPERATION_CHOLESKY_CONDITION:
    case OPERATION_TRIANGLE_CONDITION:
        return true;
    case OPERATION_INDEFINITE_SOLVE:
        return problem->c.columns == 1;
    default:
        return problem_is_tridiagonal(problem) ||
               (problem_is_solve(problem) && (is_band(problem) || problem->c.columns == 1));
    }
}

double predict_library(const struct problem *problem, int threads) {
    if (problem_is_expanded(problem))
        return LIBRARY_CALL_SECONDS + band_spectrum_seconds(problem, threads);
    if (is_serial_in_library(problem))
        threads = 1;
    double share = traits_of(problem)->pace.library_share;
    double cores = share > 0 ? share * lesser(threads, FEW_CORES) : threads;
    cores *= problem->is_distributed && threads > 1 ? DISTRIBUTED_SHARE : 1;
    double rate =
        cores * CORE_MULTIPLY_ADDS_PER_SECOND * (1 + precision_is_single(problem->precision));
    double bandwidth = lesser(threads * CORE_BYTES_PER_SECOND, MEMORY_BYTES_PER_SECOND);
    double columns =
        is_band(problem) ? (double)problem->a.rows * (double)most(problem->c.columns, 1) : 0;
    double column_seconds = problem_is_tridiagonal(problem)
                                ? TRIDIAGONAL_ROW_SECONDS
                                : BAND_COLUMN_SECONDS[problem->operation];
    return LIBRARY_CALL_SECONDS + real_multiply_adds(problem) / rate +
           (double)problem_bytes(problem) / bandwidth + columns * column_seconds +
           rotating_seconds(problem) +
           (double)operand_elements(problem_subject(problem)) *
               traits_of(problem)->pace.library_element_seconds;
}

double predict_untuned_library(const struct problem *problem, double rate) {
    double alone = predict_library(problem, 1);
    return problem_is_expanded(problem) ? alone
                                        : greater(alone, real_multiply_adds(problem) / rate);
}

/* The chunks of a wider band seldom agree, and then one thread does it all. The panels of a wide LU
 * share all but the search for the pivot and the step itself. */
static double elimination_seconds(const struct problem *problem, int threads) {
    enum { MOST_SHARED_WIDTH = 32 };
    double rate =
        ELIMINATION_MULTIPLY_ADDS_PER_SECOND * (1 + precision_is_single(problem->precision));
    double columns = (double)problem->a.columns, width = (double)problem_factor_width(problem);
    double alone = columns * PIVOT_SECONDS + real_multiply_adds(problem) / rate;
    if (problem_is_wide_lu(problem))
        return greater(alone / threads, columns * width * MULTIPLIER_SECONDS);
    return width <= MOST_SHARED_WIDTH ? alone / threads : alone;
}

/* Chunks fetch more slowly as their rows grow. The threads of a wide band take turns. */
static double substitution_seconds(const struct problem *problem, int threads) {
    enum { CHEAP_ROW_BYTES = 128 };
    const struct operand *a = &problem->a, *c = &problem->c;
    int64_t width = problem_is_tridiagonal(problem) ? 1 : most(a->below, a->above);
    if (width > MOST_UNBLOCKED_WIDTH && c->columns < MANY_SIDES)
        return work_of(problem) / (double)width * PIPELINE_ROW_SECONDS;
    return work_of(problem) * (1 + precision_is_complex(problem->precision)) * FETCH_SECONDS *
           (c->columns < MANY_SIDES
                ? greater((double)(width * a->element_bytes) / CHEAP_ROW_BYTES, 1)
                : 1) /
           threads;
}

bool suits_threads(const struct problem *problem) {
    return problem->operation != OPERATION_LU_SOLVE || problem->c.columns >= MANY_SIDES ||
           most(problem->a.below, problem->a.above) <= MOST_UNBLOCKED_WIDTH;
}

double predict_threads(const struct problem *problem, int threads) {
    const struct operand *b = &problem->b, *c = &problem->c;
    double bandwidth = lesser(threads * KERNEL_BYTES_PER_SECOND, ALL_KERNELS_BYTES_PER_SECOND);
    /* Slower than the threads can be, since the code that reads a quick copy next would find it in
     * other cores' caches. */
    if (problem->operation == OPERATION_COPY && b->row_step == 1 && c->row_step == 1)
        return CALL_SECONDS + (double)problem_bytes(problem) /
                                  lesser(threads * THREAD_BYTES_PER_SECOND, COPY_BYTES_PER_SECOND);
    if (problem->operation == OPERATION_COPY)
        return JOB_SECONDS + (double)c->rows * 10 * FETCH_SECONDS / threads;
    double seconds =
        4 * JOB_SECONDS + (double)(problem_bytes(problem) + operand_bytes(c)) / bandwidth;
    if (problem_factors_band(problem))
        return 3 * seconds + elimination_seconds(problem, threads);
    if (problem_is_tridiagonal(problem) || (is_band(problem) && problem_is_solve(problem)))
        seconds += substitution_seconds(problem, threads);
    return seconds;
}

double predict_gathering(const struct problem *problem, int ranks) {
    double bytes = 0;
    for (int i = 0; problem->is_distributed && i < MOST_OPERANDS; i++) {
        const struct operand *operand = &problem->operands[i];
        bytes += (double)operand_bytes(operand) *
                 (operand_is_read(operand) + operand_is_written(operand));
    }
    return bytes > 0 ? VOTES_SECONDS +
                           bytes / lesser(ranks * THREAD_BYTES_PER_SECOND, COPY_BYTES_PER_SECOND)
                     : 0;
}

double predict_gpu_arithmetic(const struct problem *problem, struct card_speed speed) {
    const struct pace *pace = &traits_of(problem)->pace;
    double peak = precision_is_single(problem->precision) ? speed.in_single : speed.in_double;
    if (!precision_is_single(problem->precision) &&
        problem_vendor_library(problem) == VENDOR_BLAS && !is_bound_by_memory(problem))
        peak = greater(peak, speed.in_emulated);
    /* A card that is slow in this precision is held back by nothing else. */
    double rate = lesser(peak, pace->gpu_share * speed.in_single) * SHARE_OF_PEAK;
    return pace->gpu_call_seconds + (double)problem_order(problem) * pace->gpu_column_seconds +
           real_multiply_adds(problem) / rate +
           (double)operand_bytes(&problem->a) / DEVICE_BYTES_PER_SECOND;
}

struct gpu_time predict_gpu(const struct problem *problem, struct traffic traffic, int threads,
                            struct card_speed speed) {
    double arithmetic = predict_gpu_arithmetic(problem, speed), bytes = traffic.up + traffic.down;
    double hashing =
        traffic.hashed / lesser(threads * KERNEL_BYTES_PER_SECOND, ALL_KERNELS_BYTES_PER_SECOND);
    double on_link = greater(greater(traffic.up, traffic.down), bytes / DUPLEX_SHARE) / speed.link;
    return (struct gpu_time){.alone = CALL_SECONDS + greater(arithmetic, hashing) +
                                      bytes / lesser(threads * THREAD_BYTES_PER_SECOND, speed.link),
                             .exclusive = CALL_SECONDS / 2 + greater(arithmetic, on_link)};
}
