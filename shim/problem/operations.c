#include "problem/operations.h"

/* One pass over a for each vector of c. */
static double work_of_passes(const struct problem *problem) {
    double passes = (double)(problem->right_side ? problem->c.rows : problem->c.columns);
    return (double)operand_elements(&problem->a) * passes + (double)operand_elements(&problem->c);
}

static double work_of_two_solves(const struct problem *problem) {
    return 2 * work_of_passes(problem);
}

/* Only a triangle of c is computed. */
static double work_of_update(const struct problem *problem) {
    return work_of_passes(problem) * (problem->b.rows > 0 ? 1 : 0.5);
}

static double shorter_side(const struct problem *problem) {
    return (double)problem_order(problem);
}

static double cube(const struct problem *problem) {
    return shorter_side(problem) * shorter_side(problem) * shorter_side(problem);
}

/* Of turning a into a triangle by reflectors. Eliminations take half of that. */
static double work_of_reflecting(const struct problem *problem) {
    return shorter_side(problem) * (double)problem->a.rows * (double)problem->a.columns -
           cube(problem) / 3;
}

static double work_of_lu_factor(const struct problem *problem) {
    return work_of_reflecting(problem) / 2 + work_of_passes(problem);
}

static double work_of_dense_cholesky(const struct problem *problem) {
    return cube(problem) / 6 + work_of_two_solves(problem);
}

static double work_of_band_cholesky(const struct problem *problem) {
    double height = (double)problem_factor_width(problem) + 1;
    return height * height * ((double)problem->a.rows / 2 - height / 3) +
           work_of_two_solves(problem);
}

/* Halfway between no row swapped and all. */
static double work_of_band_lu(const struct problem *problem) {
    double across = (double)(problem->a.above + problem->given_above) / 2 + 1;
    return shorter_side(problem) * (double)(problem->a.below + 1) * across +
           work_of_passes(problem);
}

static double work_of_tridiagonal(const struct problem *problem) {
    bool factors = problem->operation == OPERATION_TRIDIAGONAL_FACTOR;
    return 4 * (double)(problem->a.rows * factors + operand_elements(&problem->c));
}

static double work_of_inverse(const struct problem *problem) {
    enum operation operation = problem->operation;
    return cube(problem) / 6 *
           (operation == OPERATION_LU_INVERSE         ? 4
            : operation == OPERATION_TRIANGLE_INVERSE ? 1
                                                      : 2);
}

static double work_of_pencil_reduction(const struct problem *problem) {
    return cube(problem) / 2;
}

static double work_of_one_pass(const struct problem *problem) {
    return (double)operand_elements(&problem->a);
}

/* An estimate takes about five solves. */
static double work_of_condition(const struct problem *problem) {
    return work_of_one_pass(problem) *
           (problem->operation == OPERATION_CHOLESKY_CONDITION ? 10 : 5);
}

static double work_of_least_squares(const struct problem *problem) {
    return work_of_reflecting(problem) + work_of_two_solves(problem);
}

/* In the iterative methods below, the multiples of n^3 follow libraries' times. */

static double work_of_least_norm(const struct problem *problem) {
    return work_of_least_squares(problem) + 4 * cube(problem);
}

static double work_of_svd(const struct problem *problem) {
    double vectors = (double)(operand_elements(&problem->b) + operand_elements(&problem->c));
    if (problem->spectrum.in_a != VECTORS_NONE)
        vectors += (double)operand_elements(&problem->a);
    return work_of_reflecting(problem) + 4 * cube(problem) + 1.5 * shorter_side(problem) * vectors;
}

static double work_of_hermitian_eigen(const struct problem *problem) {
    double share = problem_wants_vectors(problem)
                       ? (double)problem->spectrum.count / (double)most(problem->a.rows, 1)
                       : 0;
    return cube(problem) * (1.3 + share + (problem->spectrum.pencil ? 0.3 : 0));
}

static double work_of_general_eigen(const struct problem *problem) {
    return cube(problem) * (problem_wants_vectors(problem) ? 10 : 6);
}

// clang-format off
#define UNUSED {ACCESS_NONE, false}
#define INPUT {ACCESS_READ, false}
#define KEPT_INPUT {ACCESS_READ, true}
#define OUTPUT {ACCESS_WRITE, false}
#define KEPT_OUTPUT {ACCESS_WRITE, true}
#define IN_PLACE {ACCESS_BOTH, false}
#define KEPT_IN_PLACE {ACCESS_BOTH, true}

#define PRODUCT_PACE {.gpu_share = 1}
#define SOLVE_PACE {.gpu_share = 1, .gpu_call_seconds = 100e-6}
#define INVERSE_PACE \
    {.gpu_share = 0.35, .gpu_call_seconds = 500e-6, .gpu_column_seconds = 1e-6, \
     .library_element_seconds = 5e-9}
#define REFLECTING_PACE \
    {.gpu_share = 0.6, .gpu_call_seconds = 500e-6, .gpu_column_seconds = 2e-6, \
     .library_element_seconds = 10e-9}
#define QR_PACE \
    {.gpu_share = 0.3, .gpu_call_seconds = 700e-6, .gpu_column_seconds = 5e-6, \
     .library_element_seconds = 15e-9}
#define PIVOTED_QR_PACE \
    {.gpu_share = 0.012, .gpu_call_seconds = 700e-6, .gpu_column_seconds = 8e-6, \
     .library_element_seconds = 15e-9, .library_share = 0.3}
#define CONDITION_PACE \
    {.gpu_share = 0.005, .gpu_call_seconds = 800e-6, .gpu_column_seconds = 1.5e-6, \
     .library_element_seconds = 2.5e-9}
#define HERMITIAN_EIGEN_PACE \
    {.gpu_share = 0.075, .gpu_call_seconds = 1e-3, .gpu_column_seconds = 10e-6, \
     .library_element_seconds = 20e-9, .library_share = 0.95}
#define GENERAL_EIGEN_PACE \
    {.gpu_share = 0.015, .gpu_call_seconds = 5e-3, .gpu_column_seconds = 300e-6, \
     .library_element_seconds = 400e-9, .library_share = 0.5}
#define SVD_PACE \
    {.gpu_share = 0.1, .gpu_call_seconds = 3e-3, .gpu_column_seconds = 30e-6, \
     .library_element_seconds = 17e-9, .library_share = 0.95}

static const struct operation_traits operations[OPERATION_COUNT] = {
    [OPERATION_SCALE] = {
        {UNUSED, UNUSED, IN_PLACE}, .library = VENDOR_BLAS,
        work_of_passes, split_vectors, NULL, PRODUCT_PACE},
    [OPERATION_COPY] = {
        {UNUSED, INPUT, OUTPUT}, .only_moves = true, .library = VENDOR_NONE,
        work_of_passes, split_vectors, NULL, PRODUCT_PACE},
    [OPERATION_PRODUCT] = {
        {KEPT_INPUT, KEPT_INPUT, IN_PLACE}, .has_beta = true, .library = VENDOR_BLAS,
        work_of_passes, split_product, split_output, PRODUCT_PACE},
    [OPERATION_TRIANGULAR_PRODUCT] = {
        {KEPT_INPUT, UNUSED, IN_PLACE}, .library = VENDOR_BLAS,
        work_of_passes, split_triangle, NULL, PRODUCT_PACE},
    [OPERATION_SOLVE] = {
        {KEPT_INPUT, UNUSED, IN_PLACE}, .library = VENDOR_BLAS,
        work_of_passes, split_triangle, NULL, SOLVE_PACE},
    [OPERATION_RANK_UPDATE] = {
        {KEPT_INPUT, UNUSED, IN_PLACE}, .has_beta = true, .library = VENDOR_BLAS,
        work_of_update, split_update, split_output, PRODUCT_PACE},
    [OPERATION_RANK2_UPDATE] = {
        {KEPT_INPUT, KEPT_INPUT, IN_PLACE}, .has_beta = true, .library = VENDOR_BLAS,
        work_of_update, split_update, split_output, PRODUCT_PACE},
    [OPERATION_CHOLESKY_SOLVE] = {
        {KEPT_INPUT, UNUSED, IN_PLACE}, .library = VENDOR_BLAS,
        work_of_two_solves, split_triangle, NULL, SOLVE_PACE},
    [OPERATION_LU_SOLVE] = {
        {KEPT_INPUT, KEPT_INPUT, IN_PLACE}, .library = VENDOR_BLAS,
        work_of_passes, split_right_sides, NULL, SOLVE_PACE},
    [OPERATION_LU_FACTOR] = {
        {KEPT_IN_PLACE, KEPT_OUTPUT, IN_PLACE}, .library = VENDOR_SOLVER,
        work_of_lu_factor, NULL, NULL,
        {.gpu_share = 0.45, .gpu_call_seconds = 200e-6, .gpu_column_seconds = 2.3e-6,
         .library_element_seconds = 3e-9}},
    [OPERATION_DENSE_CHOLESKY] = {
        {KEPT_IN_PLACE, UNUSED, IN_PLACE}, .library = VENDOR_SOLVER,
        work_of_dense_cholesky, NULL, NULL,
        {.gpu_share = 0.6, .gpu_call_seconds = 300e-6, .gpu_column_seconds = 0.6e-6,
         .library_element_seconds = 3e-9}},
    [OPERATION_BAND_LU] = {
        {KEPT_IN_PLACE, KEPT_OUTPUT, IN_PLACE}, .library = VENDOR_NONE,
        work_of_band_lu, NULL, NULL,
        {.gpu_share = 0.08, .gpu_column_seconds = 1.7e-6, .library_element_seconds = 10e-9}},
    [OPERATION_BAND_CHOLESKY] = {
        {KEPT_IN_PLACE, UNUSED, IN_PLACE}, .library = VENDOR_NONE,
        work_of_band_cholesky, NULL, NULL,
        {.gpu_share = 0.08, .gpu_column_seconds = 0.4e-6, .library_element_seconds = 10e-9}},
    [OPERATION_TRIDIAGONAL_FACTOR] = {
        {IN_PLACE, OUTPUT, IN_PLACE, IN_PLACE, IN_PLACE, OUTPUT}, .library = VENDOR_NONE,
        work_of_tridiagonal, NULL, NULL, {.library_element_seconds = 7e-9}},
    [OPERATION_TRIDIAGONAL_SOLVE] = {
        {INPUT, INPUT, IN_PLACE, INPUT, INPUT, INPUT}, .library = VENDOR_NONE,
        work_of_tridiagonal, NULL, NULL, {0}},
    [OPERATION_NORM] = {
        {INPUT, UNUSED, UNUSED, OUTPUT}, .library = VENDOR_NONE, work_of_one_pass, NULL, NULL, {0}},
    [OPERATION_TRIANGLE_INVERSE] = {
        {IN_PLACE}, .library = VENDOR_BLAS, work_of_inverse, NULL, NULL, INVERSE_PACE},
    [OPERATION_CHOLESKY_INVERSE] = {
        {IN_PLACE}, .library = VENDOR_BLAS, work_of_inverse, NULL, NULL, INVERSE_PACE},
    [OPERATION_LU_INVERSE] = {
        {IN_PLACE, INPUT}, .library = VENDOR_BLAS, work_of_inverse, NULL, NULL, INVERSE_PACE},
    [OPERATION_QR_FACTOR] = {
        {IN_PLACE, UNUSED, UNUSED, OUTPUT}, .library = VENDOR_SOLVER,
        work_of_reflecting, NULL, NULL, QR_PACE},
    [OPERATION_QR_EXPAND] = {
        {IN_PLACE, UNUSED, UNUSED, INPUT}, .library = VENDOR_BLAS,
        work_of_reflecting, NULL, NULL, REFLECTING_PACE},
    [OPERATION_QR_PRODUCT] = {
        {KEPT_INPUT, UNUSED, IN_PLACE, INPUT}, .library = VENDOR_BLAS,
        work_of_two_solves, NULL, NULL,
        {.gpu_share = 0.6, .gpu_call_seconds = 500e-6, .gpu_column_seconds = 2e-6}},
    [OPERATION_LEAST_SQUARES] = {
        {IN_PLACE, UNUSED, IN_PLACE}, .library = VENDOR_SOLVER,
        work_of_least_squares, NULL, NULL, QR_PACE},
    [OPERATION_LEAST_NORM] = {
        {IN_PLACE, UNUSED, IN_PLACE, OUTPUT, OUTPUT}, .is_spectral = true, .library = VENDOR_SOLVER,
        work_of_least_norm, NULL, NULL, SVD_PACE},
    [OPERATION_SVD] = {
        {IN_PLACE, OUTPUT, OUTPUT, OUTPUT}, .is_spectral = true, .library = VENDOR_SOLVER,
        work_of_svd, NULL, NULL, SVD_PACE},
    [OPERATION_HERMITIAN_EIGEN] = {
        {IN_PLACE, IN_PLACE, OUTPUT, OUTPUT, OUTPUT, OUTPUT}, .is_spectral = true,
        .library = VENDOR_SOLVER, work_of_hermitian_eigen, NULL, NULL, HERMITIAN_EIGEN_PACE},
    [OPERATION_BAND_EIGEN] = {
        {IN_PLACE, OUTPUT, OUTPUT, OUTPUT, OUTPUT, OUTPUT}, .is_spectral = true,
        .library = VENDOR_SOLVER, work_of_hermitian_eigen, NULL, NULL, HERMITIAN_EIGEN_PACE},
    [OPERATION_TRIDIAGONAL_EIGEN] = {
        {IN_PLACE, INPUT, OUTPUT}, .is_spectral = true,
        .library = VENDOR_SOLVER, work_of_hermitian_eigen, NULL, NULL,
        {.gpu_share = 0.075, .gpu_call_seconds = 1e-3, .gpu_column_seconds = 14e-6}},
    [OPERATION_PENCIL_REDUCTION] = {
        {IN_PLACE, INPUT}, .library = VENDOR_BLAS, work_of_pencil_reduction, NULL, NULL, INVERSE_PACE},
    [OPERATION_GENERAL_EIGEN] = {
        {IN_PLACE, OUTPUT, OUTPUT, OUTPUT, OUTPUT, IN_PLACE}, .is_spectral = true,
        .library = VENDOR_SOLVER, work_of_general_eigen, NULL, NULL, GENERAL_EIGEN_PACE},
    [OPERATION_SCHUR] = {
        {IN_PLACE, OUTPUT, OUTPUT, OUTPUT, OUTPUT}, .is_spectral = true,
        .library = VENDOR_SOLVER, work_of_general_eigen, NULL, NULL, GENERAL_EIGEN_PACE},
    [OPERATION_INDEFINITE_FACTOR] = {
        {KEPT_IN_PLACE, KEPT_OUTPUT, IN_PLACE}, .library = VENDOR_BLAS,
        work_of_dense_cholesky, NULL, NULL,
        {.gpu_share = 0.03, .gpu_call_seconds = 1e-3, .gpu_column_seconds = 6e-6,
         .library_element_seconds = 15e-9, .library_share = 0.6}},
    [OPERATION_INDEFINITE_SOLVE] = {
        {KEPT_INPUT, KEPT_INPUT, IN_PLACE}, .library = VENDOR_BLAS, work_of_two_solves, NULL, NULL,
        {.gpu_share = 0.4, .gpu_call_seconds = 1e-3, .gpu_column_seconds = 1e-6,
         .library_share = 0.1}},
    [OPERATION_INDEFINITE_INVERSE] = {
        {IN_PLACE, INPUT}, .library = VENDOR_BLAS, work_of_inverse, NULL, NULL,
        {.gpu_share = 0.15, .gpu_call_seconds = 1e-3, .gpu_column_seconds = 1.5e-6,
         .library_element_seconds = 5e-9, .library_share = 0.15}},
    [OPERATION_LU_CONDITION] = {
        {KEPT_INPUT, UNUSED, UNUSED, OUTPUT}, .library = VENDOR_BLAS,
        work_of_condition, NULL, NULL, CONDITION_PACE},
    [OPERATION_CHOLESKY_CONDITION] = {
        {KEPT_INPUT, UNUSED, UNUSED, OUTPUT}, .library = VENDOR_BLAS,
        work_of_condition, NULL, NULL, CONDITION_PACE},
    [OPERATION_TRIANGLE_CONDITION] = {
        {KEPT_INPUT, UNUSED, UNUSED, OUTPUT}, .library = VENDOR_BLAS,
        work_of_condition, NULL, NULL, CONDITION_PACE},
    [OPERATION_PIVOTED_QR] = {
        {IN_PLACE, IN_PLACE, UNUSED, OUTPUT}, .library = VENDOR_BLAS,
        work_of_reflecting, NULL, NULL, PIVOTED_QR_PACE},
    [OPERATION_PIVOTED_LEAST_NORM] = {
        {IN_PLACE, IN_PLACE, IN_PLACE, UNUSED, OUTPUT}, .library = VENDOR_SOLVER,
        work_of_least_squares, NULL, NULL, PIVOTED_QR_PACE},
};
// clang-format on

const struct operation_traits *traits_of(const struct problem *problem) {
    return &operations[problem->operation];
}

void problem_set_operation(struct problem *problem, enum operation operation) {
    const struct operation_traits *traits = &operations[operation];
    problem->operation = operation;
    for (int i = 0; i < MOST_OPERANDS; i++)
        problem->operands[i].access =
            problem->operands[i].rows > 0 ? traits->roles[i].access : ACCESS_NONE;
    if (traits->has_beta && scalar_is(problem->beta, 0))
        problem->c.access &= ACCESS_WRITE;
    const struct spectrum *spectrum = &problem->spectrum;
    if (traits->is_spectral && spectrum->in_a == VECTORS_NONE && !spectrum->leaves_form)
        problem->a.access &= ACCESS_READ;
    if (spectrum->multiplies_c && problem->c.access)
        problem->c.access = ACCESS_BOTH;
}

int problem_split(const struct problem *problem, splitter *split,
                  struct problem parts[MOST_PARTS]) {
    int count = split ? split(problem, parts) : 0;
    for (int i = 0; i < count; i++)
        problem_set_operation(&parts[i], parts[i].operation);
    return count;
}

enum vendor_library problem_vendor_library(const struct problem *problem) {
    return problem_is_dense(problem) ? traits_of(problem)->library : VENDOR_NONE;
}

/* Each column waits for the one before, so a narrower band leaves the GPU nothing to share out. */
bool problem_is_for_host_only(const struct problem *problem) {
    enum { LEAST_WIDTH = 32 };
    return problem_is_tridiagonal(problem) || problem->operation == OPERATION_NORM ||
           (problem_factors_band(problem) && problem_factor_width(problem) < LEAST_WIDTH);
}

/* cuSOLVER overflows its indices from here on. A triangle's indices are those of its square. */
static const double SOLVER_ELEMENTS = 0x1p31;

static bool is_too_large(const struct problem *problem) {
    if (problem->operation == OPERATION_BAND_LU)
        return problem->a.below >= MOST_WINDOW_ROWS;
    double rows = (double)problem->a.rows, columns = (double)problem->a.columns;
    double order = (double)problem_order(problem);
    /* Its eigensolvers index a workspace of four squares. */
    double squares = traits_of(problem)->is_spectral ? 4 : 1;
    return problem_vendor_library(problem) == VENDOR_SOLVER &&
           (rows * columns >= SOLVER_ELEMENTS || squares * order * order >= SOLVER_ELEMENTS);
}

enum reason problem_gpu_objection(const struct problem *problem) {
    return problem_is_for_host_only(problem) ? REASON_cpu_faster
           : is_too_large(problem)           ? REASON_too_large
                                             : REASON_NONE;
}

bool problem_has_host_kernel(const struct problem *p) {
    if (p->operation == OPERATION_COPY || p->operation == OPERATION_SCALE ||
        p->operation == OPERATION_NORM || problem_is_tridiagonal(p))
        return true;
    if (problem_is_driver(p))
        return false;
    if (p->operation == OPERATION_BAND_CHOLESKY && problem_factor_width(p) > MOST_UNBLOCKED_WIDTH)
        return false;
    if (p->a.storage == STORAGE_BAND)
        return !(problem_is_solve(p) || problem_factors_band(p)) ||
               most(p->a.below, p->a.above) <= MOST_WIDTH;
    return p->operation == OPERATION_SOLVE && p->a.storage == STORAGE_DENSE && p->c.columns == 1 &&
           !p->right_side && scalar_is(p->alpha, 1);
}

size_t problem_weight(const struct problem *problem, bool may_use_threads) {
    if (problem_is_expanded(problem))
        return (size_t)problem->a.rows * (size_t)problem->a.rows * (size_t)problem->a.element_bytes;
    return problem->operation == OPERATION_COPY && may_use_threads
               ? operand_touched_bytes(&problem->b) + operand_touched_bytes(&problem->c)
               : problem_bytes(problem);
}

bool problem_keeps(const struct problem *problem, int index) {
    const struct operand *operand = &problem->operands[index];
    bool is_vector = index > 0 && operand->columns == 1 && operand->type != ELEMENT_INDEX;
    return traits_of(problem)->roles[index].is_kept && !is_vector && operand_elements(operand) > 0;
}

bool problem_only_adds(const struct problem *problem) {
    return traits_of(problem)->has_beta && operand_is_read(&problem->c) && problem->c.columns > 1 &&
           problem->beta.imaginary == 0;
}

bool problem_overwrites(const struct problem *problem, const struct operand *operand) {
    if (operand->rows == 0 || problem_may_shorten(problem, operand))
        return false;
    for (int i = 0; i < MOST_OPERANDS; i++) {
        const struct operand *output = &problem->operands[i];
        if (output != operand && operand_is_written(output) &&
            !problem_may_shorten(problem, output) && operands_overlap(output, operand))
            return true;
    }
    return false;
}

size_t problem_bytes(const struct problem *problem) {
    size_t bytes = 0;
    for (int i = 0; i < MOST_OPERANDS; i++)
        bytes += operand_bytes(&problem->operands[i]);
    return bytes;
}
