/* An operand as the matrix that it stands for, read in double precision. */
#ifndef BLASLIFT_BENCH_VIEW_H
#define BLASLIFT_BENCH_VIEW_H

#include <complex.h>
#include <math.h>

#include "problem.h"

struct view {
    const struct operand *operand;
    bool is_double, is_complex;
    int64_t lower, upper; /* the stored diagonals that count */
    bool transposed, conjugated;
    bool unit_diagonal, real_diagonal;
    bool mirrored;  /* the other triangle is this one's transpose */
    bool hermitian; /* and conjugated */
    bool original;  /* the values from before the call */
    const int *row_order;
};

/* A sum, and the sum of its terms' magnitudes, to which its rounding error is proportional. */
struct sum {
    double complex value;
    double scale;
};

/* The right-hand vector of a product: a column of a view, or else sums from row `first` on. */
struct column {
    const struct view *view;
    int64_t index;
    const struct sum *sums;
    int64_t first;
};

struct view view_of(const struct problem *problem, enum operand_id id);

/* Applies a BLAS letter: N, T or C. */
struct view view_op(struct view view, int64_t trans);

struct extent {
    int64_t rows, columns, lower, upper;
};

/* The shape after transposing and mirroring. */
struct extent view_extent(const struct view *view);

/* The most elements in a row. */
int64_t view_width(const struct view *view);

struct sum view_element(const struct view *view, int64_t i, int64_t j);

/* Adds rows [begin, end) of weight · matrix · column to sums[0 … end - begin). */
void add_product(struct sum *sums, int64_t begin, int64_t end, double weight,
                 const struct view *matrix, struct column column);

static inline struct sum sum_of(double complex value) {
    return (struct sum){value, fabs(creal(value)) + fabs(cimag(value))};
}

static inline void add_term(struct sum *sum, struct sum left, struct sum right) {
    sum->value += left.value * right.value;
    sum->scale += left.scale * right.scale;
}

#endif
