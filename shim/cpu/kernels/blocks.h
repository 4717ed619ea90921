/* Solves for one vector, column by column: with a diagonal block of a triangle, and with a band
 * LU's swaps and multipliers. */
#ifndef BLASLIFT_CPU_KERNELS_BLOCKS_H
#define BLASLIFT_CPU_KERNELS_BLOCKS_H

#include "cpu/kernels/lanes.h"
#include "cpu/kernels/products.h"

/* Only the first lane counts. */
INLINE struct values value_at(const char *element, bool conjugated) {
    struct values x = {0};
    for (int p = 0; p < PARTS; p++)
        x.part[p] += p && conjugated ? -((const real *)element)[p] : ((const real *)element)[p];
    return x;
}

/* Two columns, or in a band enough to cover memory's latency. */
INLINE int64_t bytes_ahead(const struct band *band) {
    int64_t column = (band->step + 1) * ELEMENT_BYTES;
    return most(PREFETCH_BYTES / column, 2) * column;
}

/* What is stored beyond the last of x is what was there. */
INLINE void subtract_column(char *x, const char *column, int64_t count, const real *times_this,
                            struct multiplier signs, int64_t ahead) {
    const struct multiplier factor =
        multiplier_for_all(-times_this[0], -times_this[PARTS - 1], signs);
    for (int64_t i = 0, at = 0; i < count; i += VECTOR_ELEMENTS, at += VECTOR_BYTES) {
        __builtin_prefetch(offset_by(column, at + ahead));
        vector entries = load_selected(column + at, select_elements(0, count - i));
        store(x + at, multiply_add(load(x + at), entries, factor));
    }
}

static void sweep_in_order(const struct recurrence *sweep, char *x) {
    const struct band lower = sweep->band;
    const int64_t ahead = bytes_ahead(&lower);
    for (int64_t j = 0; j + 1 < lower.rows; j++) {
        const char *pivot =
            offset_by(sweep->pivots.origin, (j + sweep->width) * sweep->pivot_bytes);
        int64_t partner =
            sweep->pivot_bytes == 8 ? *(const int64_t *)pivot : *(const int32_t *)pivot;
        real value[PARTS];
        memcpy(value, x + (partner - 1) * ELEMENT_BYTES, ELEMENT_BYTES);
        if (partner - 1 != j) {
            memcpy(x + (partner - 1) * ELEMENT_BYTES, x + j * ELEMENT_BYTES, ELEMENT_BYTES);
            memcpy(x + j * ELEMENT_BYTES, value, ELEMENT_BYTES);
        }
        subtract_column(x + (j + 1) * ELEMENT_BYTES, band_at(&lower, j + 1, j),
                        range_size(rows_of_column(&lower, j)), value, signs_for(false), ahead);
    }
}

static unsigned solve_block(const struct band *triangle, bool is_unit, struct range block,
                            char *x) {
    const bool conjugated = triangle->usage.conjugated, transposed = triangle->usage.transposed;
    const bool is_lower = (triangle->above < 0) != transposed;
    const struct multiplier signs = signs_for(conjugated);
    double zero = 0;
    for (int64_t turn = 0; turn < range_size(block); turn++) {
        int64_t j = is_lower ? block.begin + turn : block.end - 1 - turn;
        struct range rest = rows_of_column(triangle, j);
        rest = (struct range){most(rest.begin, block.begin), least(rest.end, block.end)};
        const char *column = band_at(triangle, rest.begin, j);
        char *others = x + rest.begin * ELEMENT_BYTES;
        real *unknown = (real *)(x + j * ELEMENT_BYTES);
        int64_t whole = range_size(rest) / VECTOR_ELEMENTS,
                left = range_size(rest) % VECTOR_ELEMENTS;
        if (transposed) {
            vector sum = dot(column, others, whole, select_elements(0, left), signs);
#pragma GCC unroll 4
            for (int count = VECTOR_ELEMENTS / 2; count > 0; count /= 2)
                sum = SHUFFLE(sum, sum, EVEN_ELEMENT) + SHUFFLE(sum, sum, ODD_ELEMENT);
            for (int p = 0; p < PARTS; p++)
                unknown[p] -= sum[p];
        }
        if (!is_unit) {
            struct values diagonal = value_at(band_at(triangle, j, j), conjugated);
            struct divisor divisor = divisor_of(diagonal);
            struct values quotient = divide(value_at((char *)unknown, false), &divisor);
            for (int p = 0; p < PARTS; p++)
                unknown[p] = (real)quotient.part[p][0];
            zero += size_of(diagonal)[0] * 0;
        }
        zero += unknown[0] * 0 + unknown[PARTS - 1] * 0;
        if (!transposed)
            subtract_column(others, column, range_size(rest), unknown, signs,
                            (is_lower ? 1 : -1) * bytes_ahead(triangle));
    }
    return zero == 0 ? 0 : OBJECT_NOT_FINITE;
}

#endif
