/* One model of every operand: dense, band, packed or a vector, of any element type. It shares no
 * code with the shim, so that the two cannot share a mistake. */
#ifndef BLASLIFT_TESTS_MATRIX_H
#define BLASLIFT_TESTS_MATRIX_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef long double complex number;

/* Unlike `real + I * imaginary`, this keeps a NaN in one part out of the other. */
static inline number make_number(long double real, long double imaginary) {
    union {
        long double parts[2];
        number whole;
    } both = {{real, imaginary}};
    return both.whole;
}

enum type { TYPE_S, TYPE_D, TYPE_C, TYPE_Z, TYPE_INTEGER };
enum { PRECISION_COUNT = TYPE_INTEGER };

struct type_traits {
    char letter;
    size_t bytes, alignment;
    bool is_complex;
    long double roundoff, least_normal, largest;
};

extern const struct type_traits types[];

number load_number(enum type type, const void *from);
void store_number(enum type type, void *to, number value);

enum storage { STORAGE_DENSE, STORAGE_BAND, STORAGE_PACKED, STORAGE_VECTOR };
enum mirror { MIRROR_NONE, MIRROR_SYMMETRIC, MIRROR_HERMITIAN };

/* A vector is one row, whose increment is the stride between columns. */
struct matrix {
    enum type type;
    enum storage storage;
    enum mirror mirror;
    int64_t rows, columns;
    /* The stored diagonals below and above the main one; a triangle has 0 for one of them. */
    int64_t kl, ku;
    /* The main diagonal is not referenced. */
    bool unit;
    int64_t stride;
    char *data;
};

/* Indices from `begin` up to, but without, `end`. */
struct range {
    int64_t begin, end;
};

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* The referenced rows of a column, which are adjacent in memory. */
struct range matrix_rows(const struct matrix *matrix, int64_t column);
int64_t matrix_offset(const struct matrix *matrix, int64_t row, int64_t column);
number matrix_get(const struct matrix *matrix, int64_t row, int64_t column);
void matrix_set(struct matrix *matrix, int64_t row, int64_t column, number value);

/* The offsets from the first to the last referenced element, of a column or of all. */
struct range matrix_column_span(const struct matrix *matrix, int64_t column);
struct range matrix_span(const struct matrix *matrix);

int64_t matrix_least_stride(const struct matrix *matrix);

/* Gives the matrix zeroed storage, to be freed by the caller. */
void matrix_allocate(struct matrix *matrix);

/* Sets each referenced element. `entry` is called from several threads. */
typedef number entry_function(const void *context, int64_t row, int64_t column);
void matrix_fill(struct matrix *matrix, entry_function *entry, const void *context);
void matrix_fill_with(struct matrix *matrix, number value);

/* These touch only referenced elements. The two matrices differ at most in stride. */
void matrix_copy(struct matrix *to, const struct matrix *from);
bool matrix_same_bits(const struct matrix *a, const struct matrix *b);

#endif
