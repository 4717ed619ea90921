/* The geometry of operands: which elements a call references, and where they lie. */
#ifndef BLASLIFT_PROBLEM_OPERAND_H
#define BLASLIFT_PROBLEM_OPERAND_H

#include "problem/problem.h"
#include "problem/touched.h"

/* From `begin` up to, but not including, `end`. */
struct range {
    int64_t begin, end;
};

struct span {
    char *begin, *end;
};

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static inline int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}
static inline int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return most(low, least(value, high));
}
static inline int64_t range_size(struct range range) {
    return most(range.end - range.begin, 0);
}

/* Every element referenced, columns `column_step` apart. */
struct operand operand_rectangle(void *origin, int64_t rows, int64_t columns, int64_t column_step,
                                 int element_bytes);

/* The same operand, referencing at most these diagonals. */
struct operand operand_within(struct operand operand, int64_t below, int64_t above);

/* A block of an operand that is not packed. It must meet the band, or be empty. */
struct operand operand_block(const struct operand *operand, struct range rows,
                             struct range columns);

/* What is left of a list of reals or indices, or of eigenvectors, if only `found` exist. */
static inline struct operand operand_shortened(const struct operand *operand, int64_t found) {
    struct range rows = {0, operand->rows}, columns = {0, operand->columns};
    struct range *counted = operand->type == ELEMENT_VALUE ? &columns : &rows;
    counted->end = clamp(found, 0, counted->end);
    return operand_block(operand, rows, columns);
}

char *operand_at(const struct operand *operand, int64_t row, int64_t column);

/* Of a list of indices, such as pivots. */
static inline int64_t operand_index(const struct operand *list, int64_t i) {
    return list->element_bytes == 8 ? ((const int64_t *)list->origin)[i]
                                    : ((const int32_t *)list->origin)[i];
}

static inline void operand_set_index(const struct operand *list, int64_t i, int64_t value) {
    if (list->element_bytes == 8)
        ((int64_t *)list->origin)[i] = value;
    else
        ((int32_t *)list->origin)[i] = (int32_t)value;
}

/* The columns with a referenced element, and the referenced rows of one column. */
struct range operand_columns(const struct operand *operand);
struct range operand_rows_of(const struct operand *operand, int64_t column);

/* Of the referenced elements. */
int64_t operand_elements(const struct operand *operand);
static inline size_t operand_bytes(const struct operand *operand) {
    return (size_t)operand_elements(operand) * (size_t)operand->element_bytes;
}

/* More than that for a strided vector. */
static inline size_t operand_touched_bytes(const struct operand *operand) {
    return (size_t)operand_elements(operand) *
           touched_bytes((uint64_t)operand->row_step, (uint64_t)operand->element_bytes);
}

/* From the first referenced byte to the last. */
struct span operand_span(const struct operand *operand);

/* Never false for operands that share a byte. Blocks of one array that only interleave, as in
 * LAPACK's factorisations, are told apart. */
bool operands_overlap(const struct operand *a, const struct operand *b);

/* The same bytes, read the same way. */
bool operands_equal(const struct operand *a, const struct operand *b);

#endif
