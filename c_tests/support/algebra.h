/* Products of matrices in long double, each element with the scale of its rounding error. */
#ifndef BLASLIFT_TESTS_ALGEBRA_H
#define BLASLIFT_TESTS_ALGEBRA_H

#include "support/matrix.h"

struct term {
    number value;
    /* The value that the same sum would have if every term were replaced by its modulus. */
    long double size;
};

/* A matrix as a formula sees it: stored elements, or else `terms` that were computed. */
struct factor {
    const struct matrix *stored;
    struct term *terms;
    int64_t rows, columns;
    /* The diagonals that are not zero, after any transposition or mirroring. */
    int64_t kl, ku;
    bool transposed, conjugated, unit;
    /* No element's size counts as less. */
    long double least_size;
};

long double modulus(number value);
void add_scaled(struct term *sum, number scale, struct term term);

/* A vector becomes a column. */
struct factor factor_of(const struct matrix *matrix);
/* Applies N, T or C. */
struct factor factor_with(char trans, struct factor factor);
struct factor factor_upper(struct factor factor);
struct factor factor_unit_lower(struct factor factor);

struct term factor_entry(const struct factor *factor, int64_t row, int64_t column);
struct term product_entry(const struct factor *left, const struct factor *right, int64_t row,
                          int64_t column);
int64_t product_length(const struct factor *left, const struct factor *right);

/* Replaces `right` by left * right, or by its own terms if `left` is NULL. The caller frees the
 * last `terms`. */
void factor_multiply(const struct factor *left, struct factor *right);

#endif
