/* A case, and how its operands lie in memory. */
#ifndef BLASLIFT_BENCH_LAYOUT_H
#define BLASLIFT_BENCH_LAYOUT_H

#include <stdint.h>

#include "signature.h"

struct shape {
    const struct signature *routine;
    char label[160];
    int64_t of[FIELD_COUNT]; /* letters and integers; 0 where the routine has no such field */
    double alpha, beta;
};

enum storage { ABSENT, VECTOR, DENSE, BAND, PACKED };

/* In the order of their fields. */
enum operand_id { OPERAND_A, OPERAND_B, OPERAND_C, OPERAND_X, OPERAND_Y, OPERAND_COUNT };

struct layout {
    enum storage storage;
    int64_t rows, columns;
    int64_t lower, upper; /* the stored diagonals below and above the main one */
    int64_t ld;
    int64_t origin, row_step, column_step; /* in elements; see element_index */
    int64_t span;                          /* elements from the first to the last, gaps included */
    bool is_read, is_written;
};

void lay_out(const struct shape *shape, struct layout layouts[OPERAND_COUNT]);

/* The operand that the routine writes. */
enum operand_id output_of(const struct signature *routine);

struct traffic {
    double allocated;                          /* bytes of host memory */
    double referenced;                         /* bytes that the routine reads or writes */
    double matrix_up, others_up, results_down; /* bytes that must cross the link */
};

struct traffic traffic_of(const struct shape *shape);

static inline int64_t element_index(const struct layout *layout, int64_t i, int64_t j) {
    if (layout->storage != PACKED)
        return layout->origin + i * layout->row_step + j * layout->column_step;
    return layout->upper ? i + j * (j + 1) / 2 : i + j * (2 * layout->rows - j - 1) / 2;
}

#endif
