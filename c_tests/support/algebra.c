#include "support/algebra.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "support/harness.h"
#include "support/parallel.h"

long double modulus(number value) {
    long double real = creall(value), imaginary = cimagl(value);
    /* Squares of doubles fit a long double's range, and cabsl is ten times slower. */
    return imaginary == 0 ? fabsl(real) : sqrtl(real * real + imaginary * imaginary);
}

void add_scaled(struct term *sum, number scale, struct term term) {
    sum->value += scale * term.value;
    sum->size += modulus(scale) * term.size;
}

struct factor factor_with(char trans, struct factor factor) {
    if (toupper(trans) == 'N')
        return factor;
    struct factor result = factor;
    result.rows = factor.columns, result.columns = factor.rows;
    result.kl = factor.ku, result.ku = factor.kl;
    result.transposed ^= true;
    result.conjugated ^= toupper(trans) == 'C';
    return result;
}

struct factor factor_of(const struct matrix *matrix) {
    struct factor factor = {.stored = matrix,
                            .rows = matrix->rows,
                            .columns = matrix->columns,
                            .kl = matrix->kl,
                            .ku = matrix->ku};
    if (matrix->mirror != MIRROR_NONE)
        factor.kl = factor.ku = matrix->kl + matrix->ku;
    return factor_with(matrix->storage == STORAGE_VECTOR ? 'T' : 'N', factor);
}

struct factor factor_upper(struct factor factor) {
    factor.kl = 0;
    return factor;
}

struct factor factor_unit_lower(struct factor factor) {
    factor.ku = 0;
    factor.unit = true;
    return factor;
}

struct term factor_entry(const struct factor *factor, int64_t row, int64_t column) {
    const struct matrix *stored = factor->stored;
    if (!stored)
        return factor->terms[row + column * factor->rows];
    if (row == column && factor->unit)
        return (struct term){1, 1};

    int64_t i = factor->transposed ? column : row, j = factor->transposed ? row : column;
    bool is_mirrored = i - j > stored->kl || j - i > stored->ku;
    number value = matrix_get(stored, is_mirrored ? j : i, is_mirrored ? i : j);
    bool is_hermitian = stored->mirror == MIRROR_HERMITIAN;
    if (is_hermitian && i == j)
        value = creall(value);
    if (factor->conjugated != (is_hermitian && is_mirrored))
        value = conjl(value);
    long double size = modulus(value);
    return (struct term){value, size < factor->least_size ? factor->least_size : size};
}

struct term product_entry(const struct factor *left, const struct factor *right, int64_t row,
                          int64_t column) {
    int64_t begin = greatest(0, greatest(row - left->kl, column - right->ku));
    int64_t end = least(left->columns, least(row + left->ku, column + right->kl) + 1);
    struct term sum = {0};
    for (int64_t i = begin; i < end; i++) {
        struct term a = factor_entry(left, row, i), b = factor_entry(right, i, column);
        sum.value += a.value * b.value;
        sum.size += a.size * b.size;
    }
    return sum;
}

int64_t product_length(const struct factor *left, const struct factor *right) {
    return least(left->columns, least(left->kl + left->ku, right->kl + right->ku) + 1);
}

struct multiplication {
    const struct factor *left, *right;
    struct term *terms;
};

static void multiply_entries(void *context, int64_t begin, int64_t end) {
    const struct multiplication *job = context;
    for (int64_t i = begin; i < end; i++) {
        int64_t row = i % job->right->rows, column = i / job->right->rows;
        job->terms[i] = job->left ? product_entry(job->left, job->right, row, column)
                                  : factor_entry(job->right, row, column);
    }
}

void factor_multiply(const struct factor *left, struct factor *right) {
    int64_t rows = right->rows, columns = right->columns, count = rows * columns;
    struct multiplication job = {left, right, malloc((count + 1) * sizeof(struct term))};
    REQUIRE(job.terms, "no memory for the oracle");
    parallel_for(count, (double)(count * (left ? product_length(left, right) : 1)),
                 multiply_entries, &job);
    free(right->terms);
    *right = (struct factor){
        .terms = job.terms, .rows = rows, .columns = columns, .kl = rows, .ku = columns};
}
