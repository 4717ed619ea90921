/* A call as mathematics: an operation on an array of operands. The core and the backends know
 * nothing else of a routine. */
#ifndef BLASLIFT_PROBLEM_PROBLEM_H
#define BLASLIFT_PROBLEM_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define FOR_KERNELS_TOO __host__ __device__
#else
#define FOR_KERNELS_TOO
#endif

enum precision { PRECISION_S, PRECISION_D, PRECISION_C, PRECISION_Z };

enum storage { STORAGE_DENSE, STORAGE_BAND, STORAGE_PACKED_UPPER, STORAGE_PACKED_LOWER };

/* A value has the problem's precision, a real is a value's real part, and an index has the width of
 * the caller's integers. */
enum element_type { ELEMENT_VALUE, ELEMENT_REAL, ELEMENT_INDEX };

enum operand_access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_BOTH };

/* Each needs the one before. */
enum vendor_library { VENDOR_NONE, VENDOR_BLAS, VENDOR_SOLVER, VENDOR_COUNT };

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
    unsigned char type;   /* enum element_type */
    unsigned char access; /* enum operand_access */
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
    OPERATION_LU_FACTOR,          /* a = L and U, b = the pivots; then c as in LU_SOLVE, if any */
    OPERATION_DENSE_CHOLESKY,     /* a = its factor; then c as in CHOLESKY_SOLVE, if any */
    OPERATION_BAND_LU,            /* as LU_FACTOR, with the multipliers left unswapped */
    OPERATION_BAND_CHOLESKY,      /* as DENSE_CHOLESKY */
    /* In these two, a is the main diagonal, d the one below it, and e and f those above. If it is
     * Hermitian, a is real, the factors are L D L', and with `upper` d is conjugated. */
    OPERATION_TRIDIAGONAL_FACTOR, /* as BAND_LU; without b, d takes the place of f */
    OPERATION_TRIDIAGONAL_SOLVE,  /* as LU_SOLVE */
    OPERATION_NORM,               /* d = a norm of a */
    /* From here on, the dense drivers. Their outputs are LAPACK's. */
    OPERATION_TRIANGLE_INVERSE, /* a = a^-1 */
    OPERATION_CHOLESKY_INVERSE, /* a = a triangle of the inverse of the matrix that a factors */
    OPERATION_LU_INVERSE,       /* a = (P L U)^-1, with the pivots in b */
    OPERATION_QR_FACTOR,        /* a = R and Q's reflectors, d = their factors tau */
    OPERATION_QR_EXPAND,        /* a = the first columns of the Q in a and d */
    OPERATION_QR_PRODUCT,       /* c = op(Q) c, with Q in a and d */
    OPERATION_LEAST_SQUARES,    /* c = op(a)^+ c at full rank, a = its QR or LQ factors */
    OPERATION_LEAST_NORM,       /* c = a^+ c, d = the singular values, e = the rank */
    OPERATION_SVD,              /* a is b diag(d) c; b and c are each optional */
    /* d = eigenvalues, c = vectors, e = how many; f = their support if it has 2n rows, else IFAIL
     */
    OPERATION_HERMITIAN_EIGEN,
    OPERATION_BAND_EIGEN, /* the same; b = what turns a into the tridiagonal that it becomes */
    OPERATION_TRIDIAGONAL_EIGEN, /* a = the eigenvalues of the diagonals in a and b; c = vectors */
    OPERATION_PENCIL_REDUCTION,  /* a = the matrix with the eigenvalues of a and the factor in b */
    /* d = eigenvalues, and b = their imaginary parts if a is real; c and e = right and left
     * vectors, of the matrix that gebal turned into a if f has its SCALE */
    OPERATION_GENERAL_EIGEN,
    OPERATION_SCHUR,              /* a = its Schur form, c = the vectors; b and d as above; e = 0 */
    OPERATION_INDEFINITE_FACTOR,  /* as LU_FACTOR, by Bunch and Kaufman's method */
    OPERATION_INDEFINITE_SOLVE,   /* as LU_SOLVE */
    OPERATION_INDEFINITE_INVERSE, /* as LU_INVERSE */
    /* d = LAPACK's estimate of 1 / the condition number. The first two have the norm in alpha. */
    OPERATION_LU_CONDITION,
    OPERATION_CHOLESKY_CONDITION,
    OPERATION_TRIANGLE_CONDITION,
    OPERATION_PIVOTED_QR,         /* as QR_FACTOR; b = JPVT */
    OPERATION_PIVOTED_LEAST_NORM, /* c = a^+ c, e = the rank, a = its factors; b = JPVT */
    OPERATION_COUNT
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

/* The vectors that a decomposition leaves in a. Eigenvectors are right ones. */
enum vectors { VECTORS_NONE, VECTORS_LEFT, VECTORS_RIGHT };

struct spectrum {
    enum vectors in_a;
    /* a becomes its Schur or tridiagonal form. */
    bool leaves_form;
    /* c becomes its product with the vectors. */
    bool multiplies_c;
    /* The real library would make the vectors by one rotation after another. */
    bool library_rotates;
    /* LAPACK's ITYPE, or 0. With it, b is positive definite and becomes its Cholesky factor. */
    int pencil;
    /* The eigenvalues that are wanted: those in (low, high], or else `count` of them from
     * `first` on. By value, the run finds out how many they are. */
    bool is_by_value;
    /* In GENERAL_EIGEN, these are the rows that gebal scaled. */
    int64_t first, count;
    /* In a solution of least norm, `low` is RCOND. */
    double low, high;
};

enum norm { NORM_ONE, NORM_INFINITY, NORM_LARGEST, NORM_FROBENIUS };

enum { MOST_OPERANDS = 6 };

/* A band LU on the GPU has fewer subdiagonals than the first. A triangle that the host's kernels
 * solve with, or make, has at most the second. */
enum { MOST_WINDOW_ROWS = 4608, MOST_WIDTH = 1000 };
/* Beyond this, LAPACK factors a band in blocks, and is far more accurate than plain steps. */
enum { MOST_UNBLOCKED_WIDTH = 64 };
/* This many right-hand sides fill the lanes of a few of the host's threads, with no seams to check.
 */
enum { MANY_SIDES = 64 };

struct problem {
    enum operation operation;
    enum precision precision;
    enum symmetry symmetry;
    /* Which triangle holds the triangular or symmetric operand. */
    bool upper;
    bool right_side;
    /* The operands are copies, in shared memory, of matrices that a job's ranks hold in parts. */
    bool is_distributed;
    struct usage op_a, op_b;
    struct scalar alpha, beta;
    /* In a band solve cut into pieces: the leading unknowns, in the order of solving, that c
     * already holds. */
    int64_t solved_rows;
    /* In BAND_LU: a's diagonals above the main one that hold the matrix. The others are unset. */
    int64_t given_above;
    struct spectrum spectrum;
    enum norm norm;
    /* An unused operand has no rows and no access. */
    union {
        struct operand operands[MOST_OPERANDS];
        struct {
            struct operand a, b, c, d, e, f;
        };
    };
};

static inline bool operand_is_read(const struct operand *operand) {
    return operand->access & ACCESS_READ;
}

static inline bool operand_is_written(const struct operand *operand) {
    return operand->access & ACCESS_WRITE;
}

static inline bool operand_is_packed(const struct operand *operand) {
    return operand->storage == STORAGE_PACKED_UPPER || operand->storage == STORAGE_PACKED_LOWER;
}

static inline bool operand_is_rectangle(const struct operand *operand) {
    return !operand->unit_diagonal && operand->below >= operand->rows - 1 &&
           operand->above >= operand->columns - 1;
}

/* Where a column's row 0 is, or would be, in elements from the origin. Unsigned, since an operand
 * that is not referenced may be absurd. */
FOR_KERNELS_TOO static inline uint64_t operand_column_offset(const struct operand *operand,
                                                             int64_t column) {
    if (operand->storage == STORAGE_PACKED_UPPER)
        return (uint64_t)(column * (column + 1) / 2);
    if (operand->storage == STORAGE_PACKED_LOWER)
        return (uint64_t)(column * (2 * operand->rows - column - 1) / 2);
    return (uint64_t)column * (uint64_t)operand->column_step;
}

static inline bool precision_is_complex(enum precision precision) {
    return precision == PRECISION_C || precision == PRECISION_Z;
}

static inline bool precision_is_single(enum precision precision) {
    return precision == PRECISION_S || precision == PRECISION_C;
}

static inline bool scalar_is(struct scalar value, double real) {
    return value.real == real && value.imaginary == 0;
}

static inline bool problem_is_solve(const struct problem *problem) {
    return problem->operation == OPERATION_SOLVE ||
           problem->operation == OPERATION_CHOLESKY_SOLVE ||
           problem->operation == OPERATION_LU_SOLVE ||
           problem->operation == OPERATION_TRIDIAGONAL_SOLVE;
}

static inline bool problem_is_tridiagonal(const struct problem *problem) {
    return problem->operation == OPERATION_TRIDIAGONAL_FACTOR ||
           problem->operation == OPERATION_TRIDIAGONAL_SOLVE;
}

static inline bool problem_factors_band(const struct problem *problem) {
    return problem->operation == OPERATION_BAND_LU || problem->operation == OPERATION_BAND_CHOLESKY;
}

/* The rows or columns that each step of a band's factorisation changes. */
static inline int64_t problem_factor_width(const struct problem *problem) {
    return problem->a.below + (problem->operation == OPERATION_BAND_LU ? 0 : problem->a.above);
}

static inline bool problem_is_wide_lu(const struct problem *problem) {
    return problem->operation == OPERATION_BAND_LU && problem->a.below > MOST_UNBLOCKED_WIDTH;
}

/* What is left of a band's or a tridiagonal's driver once the factors are made. */
static inline struct problem problem_after_factoring(struct problem problem) {
    problem.operation = problem.operation == OPERATION_BAND_LU ? OPERATION_LU_SOLVE
                        : problem.operation == OPERATION_BAND_CHOLESKY
                            ? OPERATION_CHOLESKY_SOLVE
                            : OPERATION_TRIDIAGONAL_SOLVE;
    return problem;
}

/* A band or a tridiagonal that magnifies errors by more than this is so near to singular that
 * rounding decides its INFO and its solution. */
static inline double problem_condition_limit(const struct problem *problem) {
    int64_t width = 1;
    if (problem->a.storage == STORAGE_BAND)
        width = problem->a.below > 0 ? problem->a.below : problem->a.above;
    double limit = precision_is_single(problem->precision) ? 0x1p19 : 0x1p48;
    /* A longer sum's error grows about as the root of its length. */
    for (; width >= 4; width /= 4)
        limit /= 2;
    return limit;
}

/* The same for the growth of a solve with U. Cholesky's two have equal shares. */
static inline double problem_growth_limit(const struct problem *problem) {
    double limit = problem_condition_limit(problem), root = 1;
    while (root * root < limit)
        root *= 2;
    return problem->operation == OPERATION_BAND_LU ? limit : root;
}

/* An LU's L multiplies the growth of its U by what it has beyond a random walk of `order` steps. */
#define GROWTH_IS_WITHIN(of_u, of_l, limit, order)                                                 \
    ((of_u) <= (limit) && (of_u) * (of_l) * (of_u) * (of_l) <= (limit) * (limit) * (order))

/* The size of a row's right-hand side in the solve that measures that growth. It is irregular, so
 * that a regular matrix's terms do not cancel. */
#define GROWTH_SIDE(row) (1 + (float)((row)*157 & 255) / 512)
#define MOST_GROWTH_SIDE 1.5

static inline bool problem_is_update(const struct problem *problem) {
    return problem->operation == OPERATION_RANK_UPDATE ||
           problem->operation == OPERATION_RANK2_UPDATE;
}

static inline bool problem_is_driver(const struct problem *problem) {
    return problem->operation >= OPERATION_TRIANGLE_INVERSE;
}

static inline bool problem_wants_vectors(const struct problem *problem) {
    return problem->spectrum.in_a != VECTORS_NONE || problem->c.rows > 0 ||
           problem->operation == OPERATION_SCHUR ||
           (problem->operation == OPERATION_GENERAL_EIGEN && problem->e.rows > 0);
}

/* The GPU works on the dense matrix that its few diagonals stand for. */
static inline bool problem_is_expanded(const struct problem *problem) {
    return problem->operation == OPERATION_BAND_EIGEN ||
           problem->operation == OPERATION_TRIDIAGONAL_EIGEN;
}

/* Only as many of c's columns, and of d's and f's rows, as the run finds are written. The others
 * need not exist in the caller's memory. */
static inline bool problem_may_shorten(const struct problem *problem,
                                       const struct operand *operand) {
    return problem->spectrum.is_by_value &&
           (operand == &problem->c || operand == &problem->d || operand == &problem->f);
}

/* What a call is about: a, or else the output. */
static inline const struct operand *problem_subject(const struct problem *problem) {
    return problem->a.rows > 0 ? &problem->a : &problem->c;
}

/* Its shorter side. */
static inline int64_t problem_order(const struct problem *problem) {
    const struct operand *subject = problem_subject(problem);
    return problem_is_expanded(problem) || subject->rows < subject->columns ? subject->rows
                                                                            : subject->columns;
}

/* How the first (0) or second (1) triangular solve of a Cholesky solve uses a. */
static inline struct usage cholesky_stage(const struct problem *problem, int stage) {
    bool is_adjoint = problem->upper == (stage == 0);
    struct usage usage = {is_adjoint, is_adjoint && precision_is_complex(problem->precision)};
    return usage;
}

/* Band operations run on our own kernels; the rest need the vendor's libraries. */
static inline bool problem_is_dense(const struct problem *problem) {
    return problem_is_driver(problem) ||
           (problem->operation != OPERATION_COPY && problem->operation != OPERATION_NORM &&
            problem->a.storage != STORAGE_BAND && !problem_is_tridiagonal(problem));
}

#endif
