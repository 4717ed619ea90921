#include "accuracy/matrices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/random.h"

static double noise_at(int64_t row, int64_t column) {
    uint64_t state = random_seed_at(7, row, column);
    return random_signed(&state);
}

#define ENTRY(name)                                                                                \
    static long double name(const struct hard_matrix *m, __attribute__((unused)) int64_t order,    \
                            int64_t i, int64_t j)

/* Five points on a strip as wide as the band, or three on a line. The parameter shifts it: down for
 * Helmholtz, and up for Crank-Nicolson. */
ENTRY(shifted_laplacian) {
    if (i == j)
        return (m->width > 1 ? 4 : 2) + m->parameter;
    return llabs(i - j) == m->width || (llabs(i - j) == 1 && i / m->width == j / m->width) ? -1 : 0;
}

/* The conductivity jumps by up to that factor either way. It has few digits, so sums are exact. */
static long double conductivity(const struct hard_matrix *m, int64_t edge) {
    return roundl(32 * powl(m->parameter, noise_at(edge / 5, 0))) + 1;
}

ENTRY(varying_poisson) {
    return i == j ? conductivity(m, i) + conductivity(m, i + 1) : -conductivity(m, greatest(i, j));
}

/* Every step is a tie between two pivots. */
ENTRY(insulated_end) {
    return shifted_laplacian(m, order, i, j) - (i == 0 && j == 0);
}

/* Central differences at that cell Péclet number. Over 1, the diagonal does not dominate. */
ENTRY(convection) {
    struct hard_matrix diffusion = {.width = m->width};
    long double entry = shifted_laplacian(&diffusion, order, i, j);
    return entry * (1 + (i > j ? m->parameter : i < j ? -m->parameter : 0));
}

/* The identity plus the parameter times D'D, for differences D of the band's width. */
ENTRY(whittaker) {
    static const int differences[][4] = {{1}, {1, -1}, {1, -2, 1}, {1, -3, 3, -1}};
    long double sum = 0;
    for (int64_t r = greatest(greatest(i, j) - m->width, 0);
         r <= least(least(i, j), order - 1 - m->width); r++)
        sum += differences[m->width][i - r] * differences[m->width][j - r];
    return (i == j) + m->parameter * sum;
}

ENTRY(beam) {
    (void)m;
    return (long double[]){6, -4, 1}[llabs(i - j)];
}

/* The parameter scales the diagonal, so a small one swaps at every step. */
ENTRY(uniform) {
    return noise_at(i, j) * (i == j ? m->parameter : 1);
}

/* Dominant but for a few stretches, which the fade test can miss. */
ENTRY(patchy) {
    return shifted_laplacian(m, order, i, j) - (i == j && i * 32 / order % 13 == 3) * m->parameter;
}

// clang-format off
const struct hard_matrix hard_matrices[] = {
    {"spline",              shifted_laplacian, 1,  true,  2,     0,   0},
    {"crank_nicolson",      shifted_laplacian, 1,  true,  0.01,  0,   0},
    {"poisson_1d",          shifted_laplacian, 1,  true,  0,     0,   600},
    {"insulated_end",       insulated_end,     1,  true,  0,     0,   300},
    {"varying_poisson",     varying_poisson,   1,  true,  100,   8,   200},
    {"patchy",              patchy,            1,  true,  1,     0,   0},
    {"helmholtz_1d",        shifted_laplacian, 1,  false, -0.01, 0,   2100},
    {"zero_diagonal",       shifted_laplacian, 1,  false, -2,    0,   0},
    {"convection_1d",       convection,        1,  false, 30,    0,   0},
    {"random_1",            uniform,           1,  false, 1,     0,   0},
    {"swapping_1",          uniform,           1,  false, 0.01,  0,   150},
    {"biharmonic",          beam,              2,  true,  0,     0,   40},
    {"whittaker_1e4",       whittaker,         2,  true,  1e4,   1e2, 0},
    {"whittaker_1e8",       whittaker,         2,  true,  1e8,   1e3, 0},
    {"whittaker_third",     whittaker,         3,  true,  1e8,   1e2, 0},
    {"random_3",            uniform,           3,  false, 1,     0,   0},
    {"swapping_4",          uniform,           4,  false, 0,     0,   0},
    {"patchy_strip",        patchy,            5,  true,  1,     0,   0},
    {"poisson_strip",       shifted_laplacian, 9,  true,  0,     0,   0},
    {"helmholtz_strip",     shifted_laplacian, 9,  false, -0.5,  0,   0},
    {"convection_strip",    convection,        12, false, 30,    0,   0},
    {"random_17",           uniform,           17, false, 1,     0,   0},
    {"poisson_wide",        shifted_laplacian, 34, true,  0,     0,   0},
    {"helmholtz_wide",      shifted_laplacian, 34, false, -0.5,  0,   0},
    {"convection_wide",     convection,        34, false, 30,    0,   0},
    {"swapping_wide",       uniform,           40, false, 0,     0,   0},
    {"convection_panels",   convection,        65, false, 30,    0,   0},
    {"swapping_panels",     uniform,           70, false, 0,     0,   0},
};
// clang-format on

const int hard_matrix_count = COUNT_OF(hard_matrices);

const struct hard_matrix *hard_matrix_named(const char *name) {
    const struct hard_matrix *matrix = hard_matrices;
    while (strcmp(matrix->name, name) != 0)
        matrix++;
    return matrix;
}

bool fits_routine(const struct hard_matrix *matrix, const struct blas_routine *routine) {
    bool needs_definite = takes(routine, ARG_e) || takes(routine, ARG_uplo);
    return (is_band(routine) || (is_tridiagonal(routine) && matrix->width == 1)) &&
           is_factorization(routine) && (matrix->is_definite || !needs_definite);
}

void set_entry(struct problem *problem, int64_t row, int64_t column, number value) {
    const struct blas_routine *routine = problem->routine;
    struct matrix *a = &problem->operands[ROLE_a];
    if (least(row, column) < 0 || greatest(row, column) >= problem->arguments.n)
        return;
    if (is_band(routine)) {
        if (row - column <= a->kl && column - row <= a->ku)
            matrix_set(a, row, column, value);
        return;
    }
    enum role role = row == column           ? ROLE_d
                     : row < column          ? ROLE_du
                     : takes(routine, ARG_e) ? ROLE_e
                                             : ROLE_dl;
    if (takes(routine, array_of(role)))
        matrix_set(&problem->operands[role], 0, least(row, column), value);
}

static number phase_at(int64_t index) {
    double angle = M_PI * noise_at(index, -1);
    return make_number(cos(angle), sin(angle));
}

struct problem hard_problem(const struct hard_matrix *matrix, const struct blas_routine *routine,
                            struct arguments call) {
    struct hard_matrix chosen = *matrix;
    const bool is_single = types[routine->type].roundoff > 1e-10;
    if (is_single && matrix->in_single)
        chosen.parameter = matrix->in_single;
    if (matrix->longest)
        call.n = (int)least(call.n, is_single ? matrix->longest : 30 * matrix->longest);
    call.m = call.n;
    call.k = call.kl = call.ku = matrix->width;
    struct problem problem = problem_create(routine, call);
    problem_randomize(&problem, 1);
    number *phases = allocate_zeroed(call.n, sizeof *phases);
    for (int64_t i = 0; i < call.n; i++)
        phases[i] = types[routine->type].is_complex ? phase_at(i) : 1;
    for (int64_t j = 0; j < call.n; j++)
        for (int64_t i = greatest(j - matrix->width, 0); i <= least(j + matrix->width, call.n - 1);
             i++)
            set_entry(&problem, i, j,
                      chosen.entry(&chosen, call.n, i, j) *
                          (i == j ? 1 : phases[i] * conjl(phases[j])));
    free(phases);
    return problem;
}
