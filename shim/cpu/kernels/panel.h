/* A band LU's steps on a few of its columns, in place. An entry's updates are added up apart from
 * it, as in LAPACK's blocked routine, and it takes their sum when its value is needed. */
#ifndef BLASLIFT_CPU_KERNELS_PANEL_H
#define BLASLIFT_CPU_KERNELS_PANEL_H

#include "cpu/kernels/elimination.h"
#include "cpu/kernels/products.h"

enum { PANEL_VECTORS = PANEL_ROW_BYTES / VECTOR_BYTES };

typedef union {
    vector vectors[PANEL_VECTORS];
    element elements[PANEL_ROW_BYTES / ELEMENT_BYTES];
} panel_row;

INLINE element difference_of(element a, element b) {
    for (int p = 0; p < PARTS; p++)
        a.part[p] -= b.part[p];
    return a;
}

/* Turns the `count` entries under the diagonal into multipliers. Returns how far down the pivot
 * was.
 */
INLINE int64_t finish_column(element *restrict column, const panel_row *restrict sums, int64_t lane,
                             int64_t count) {
    int64_t reach = 0;
    real size = 0;
    for (int64_t i = 0; i <= count; i++) {
        column[i] = difference_of(column[i], sums[i].elements[lane]);
        if (__builtin_expect(element_size(column[i]) > size, 0))
            size = element_size(column[i]), reach = i;
    }
    const element pivot = column[reach], factor = quotient_of((element){{-1}}, pivot);
    column[reach] = column[0];
    column[0] = pivot;
    for (int64_t i = 1; i <= count; i++)
        column[i] = less_product((element){0}, column[i], factor);
    return reach;
}

/* Makes row j of U in the columns that step j reaches. False if it is zero there. */
INLINE bool finish_row(const struct panel *panel, int64_t j, int64_t reach, panel_row *sums,
                       panel_row *row) {
    const panel_row pivot_sums = sums[reach];
    sums[reach] = sums[0];
    bool has_entry = false;
    const int64_t end = least(panel->columns.end, j + panel->band.above + 1);
    for (int64_t c = most(panel->columns.begin, j + 1); c < end; c++) {
        element *entry = (element *)band_at(&panel->band, j, c);
        const int64_t lane = c - panel->columns.begin;
        const element value = difference_of(entry[reach], pivot_sums.elements[lane]);
        entry[reach] = *entry;
        *entry = row->elements[lane] = value;
        has_entry |= element_size(value) != 0;
    }
    return has_entry;
}

static unsigned step_panel(const struct panel *given, struct range steps) {
    const struct panel panel = *given;
    const struct multiplier signs = signs_for(false);
    for (int64_t j = steps.begin; j < steps.end; j++) {
        panel_row *sums = (panel_row *)panel.sums + (j - panel.first_row), row = {0};
        element *column = (element *)band_at(&panel.band, j, j);
        const int64_t count = least(panel.band.below, panel.band.rows - 1 - j);
        if (j >= panel.columns.begin) {
            const int64_t reach = finish_column(column, sums, j - panel.columns.begin, count);
            operand_set_index(panel.pivots, j, j + 1 + reach);
            if (!(element_size(*column) >= LEAST_NORMAL))
                return element_size(*column) < LEAST_NORMAL ? OBJECT_NEARLY_SINGULAR
                                                            : OBJECT_NOT_FINITE;
        }
        if (!finish_row(&panel, j, operand_index(panel.pivots, j) - 1 - j, sums, &row))
            continue;
        const panel_row factors = row;
#pragma GCC unroll 4
        for (int64_t i = 1; i <= count; i++) {
            const struct multiplier by = multiplier_at((const char *)&column[i], signs);
#pragma GCC unroll 4
            for (int v = 0; v < PANEL_VECTORS; v++)
                sums[i].vectors[v] = multiply_add(sums[i].vectors[v], factors.vectors[v], by);
        }
    }
    return 0;
}

#endif
