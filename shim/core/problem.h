/* A call as mathematics: an operation on up to three operands. The core and the backends know
 * nothing else of a routine. */
#ifndef BLASLIFT_CORE_PROBLEM_H
#define BLASLIFT_CORE_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum precision { PRECISION_S, PRECISION_D, PRECISION_C, PRECISION_Z };

enum storage { STORAGE_DENSE, STORAGE_BAND, STORAGE_PACKED_UPPER, STORAGE_PACKED_LOWER };

/* A matrix, or a vector as one column. Unless it is packed, element (i, j) lies
 * i * row_step + j * column_step elements from `origin`; for a band, column_step is lda - 1.
 * Only elements with -above <= i - j <= below are referenced, less a unit diagonal. */
struct operand {
    char *origin;
    int64_t rows, columns;
    int64_t row_step, column_step;
    int64_t below, above;
    int element_bytes;
    enum storage storage;
    bool unit_diagonal;
};

/* With `right_side`, op(a) multiplies or divides from the right instead. */
enum operation {
    OPERATION_SCALE,              /* c = alpha c */
    OPERATION_COPY,               /* c = b */
    OPERATION_PRODUCT,            /* c = alpha op(a) op(b) + beta c */
    OPERATION_TRIANGULAR_PRODUCT, /* c = alpha op(a) c */
    OPERATION_SOLVE,              /* c = alpha op(a)^-1 c, with a triangular */
    OPERATION_RANK_UPDATE,        /* c = alpha op(a) op(a)' + beta c */
    OPERATION_RANK2_UPDATE,       /* c = alpha op(a) op(b)' + alpha' op(b) op(a)' + beta c */
    OPERATION_CHOLESKY_SOLVE,     /* c = (a' a)^-1 c, or (a a')^-1 c with a lower */
    OPERATION_LU_SOLVE,           /* c = op(P L U)^-1 c, with L and U in a and the pivots in b */
};

/* Of c in a rank update, and otherwise of a. */
enum symmetry { SYMMETRY_NONE, SYMMETRY_SYMMETRIC, SYMMETRY_HERMITIAN };

/* Two bits, since a row-major conjugate transpose is conjugation alone. */
struct usage {
    bool transposed, conjugated;
};

struct scalar {
    double real, imaginary;
};

struct problem {
    enum operation operation;
    enum precision precision;
    enum symmetry symmetry;
    /* Which triangle holds the triangular or symmetric operand. */
    bool upper;
    bool right_side;
    struct usage op_a, op_b;
    struct scalar alpha, beta;
    /* In a band solve cut into pieces: the leading unknowns, in the order of solving, that c
     * already holds. */
    int64_t solved_rows;
    /* c is the only output. An unused operand has no rows. */
    struct operand a, b, c;
};

static inline bool precision_is_complex(enum precision precision) {
    return precision == PRECISION_C || precision == PRECISION_Z;
}

static inline bool scalar_is(struct scalar value, double real) {
    return value.real == real && value.imaginary == 0;
}

static inline bool problem_is_solve(const struct problem *problem) {
    return problem->operation == OPERATION_SOLVE ||
           problem->operation == OPERATION_CHOLESKY_SOLVE ||
           problem->operation == OPERATION_LU_SOLVE;
}

static inline bool problem_is_update(const struct problem *problem) {
    return problem->operation == OPERATION_RANK_UPDATE ||
           problem->operation == OPERATION_RANK2_UPDATE;
}

static inline bool problem_reads_output(const struct problem *problem) {
    if (problem->operation == OPERATION_PRODUCT || problem_is_update(problem))
        return !scalar_is(problem->beta, 0);
    return problem->operation != OPERATION_COPY;
}

/* Band operations run on our own kernels; the rest need the vendor's dense library. */
static inline bool problem_is_dense(const struct problem *problem) {
    return problem->operation != OPERATION_COPY && problem->a.storage != STORAGE_BAND;
}

#endif
