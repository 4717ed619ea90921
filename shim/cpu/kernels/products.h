/* Rows of a band's product with a vector, and the small solve that a dense triangle adds to that.
 */
#ifndef BLASLIFT_CPU_KERNELS_PRODUCTS_H
#define BLASLIFT_CPU_KERNELS_PRODUCTS_H

#include "cpu/kernels/vectors.h"
#include "os/bytes.h"

/* Up to here a vector of rows crosses few enough columns to stay in a register for all of them. */
enum { NARROW_BYTES = 1024, NARROW_COLUMNS = NARROW_BYTES / ELEMENT_BYTES + VECTOR_ELEMENTS };
enum { PREFETCH_BYTES = 3072 };

/* As integers, since a vector may begin outside the array. */
INLINE const char *band_at(const struct band *band, int64_t row, int64_t column) {
    return (const char *)((uintptr_t)band->origin +
                          (uintptr_t)(row + column * band->step) * ELEMENT_BYTES);
}

INLINE const char *offset_by(const char *address, int64_t bytes) {
    return (const char *)((uintptr_t)address + (uintptr_t)bytes);
}

INLINE void add_to(char *sums, vector values) {
    store(sums, load(sums) + values);
}

/* Each of these adds to `sums`, which begins at the first of the rows and has room to spare. */

static void add_narrow_rows(const struct band *band, struct range rows, const char *x, char *sums) {
    const struct multiplier signs = signs_for(band->usage.conjugated);
    const int64_t width = band->below + band->above + 1, pitch = band->step * ELEMENT_BYTES;
    const int64_t crossed = width + VECTOR_ELEMENTS - 1;
    selection inside[NARROW_COLUMNS + 1];
    for (int64_t c = 0; c < crossed; c++)
        inside[c] = select_elements(c - width + 1, c + 1);
    for (int64_t i = rows.begin; i < rows.end; i += VECTOR_ELEMENTS, sums += VECTOR_BYTES) {
        int64_t first = i - band->below;
        vector even = {0}, odd = {0};
        if (first < 0 || first + crossed > band->columns || i + VECTOR_ELEMENTS > band->rows) {
            for (int64_t j = most(first, 0); j < least(first + crossed, band->columns); j++) {
                struct range stored = rows_of_column(band, j);
                selection chosen = select_elements(stored.begin - i, stored.end - i);
                even = multiply_add(even, load_selected(band_at(band, i, j), chosen),
                                    multiplier_at(x + j * ELEMENT_BYTES, signs));
            }
            add_to(sums, even);
            continue;
        }
        const char *a = band_at(band, i, first), *factor = x + first * ELEMENT_BYTES;
        const char *ahead = offset_by(band_at(band, i, first + crossed), PREFETCH_BYTES);
        int64_t c = 0;
        for (; c + 1 < crossed; c += 2, a += 2 * pitch, factor += 2 * ELEMENT_BYTES) {
            if (c <= width) {
                __builtin_prefetch(offset_by(ahead, c * VECTOR_BYTES));
                __builtin_prefetch(offset_by(ahead, (c + 1) * VECTOR_BYTES));
            }
            even = multiply_add(even, load_selected(a, inside[c]), multiplier_at(factor, signs));
            odd = multiply_add(odd, load_selected(a + pitch, inside[c + 1]),
                               multiplier_at(factor + ELEMENT_BYTES, signs));
        }
        if (c < crossed)
            even = multiply_add(even, load_selected(a, inside[c]), multiplier_at(factor, signs));
        add_to(sums, even + odd);
    }
}

enum { COLUMNS_AT_ONCE = 4 };

/* Of columns from j on that all have every one of the rows. */
INLINE void add_whole_columns(const struct band *band, struct range rows, int64_t j, const char *x,
                              char *sums, struct multiplier signs) {
    const int64_t pitch = band->step * ELEMENT_BYTES, count = range_size(rows);
    const char *a = band_at(band, rows.begin, j);
    struct multiplier factors[COLUMNS_AT_ONCE];
#pragma GCC unroll 4
    for (int c = 0; c < COLUMNS_AT_ONCE; c++)
        factors[c] = multiplier_at(x + (j + c) * ELEMENT_BYTES, signs);
    for (int64_t at = 0; at < count * ELEMENT_BYTES; at += VECTOR_BYTES) {
        vector sum = load(sums + at);
#pragma GCC unroll 4
        for (int c = 0; c < COLUMNS_AT_ONCE; c++) {
            __builtin_prefetch(offset_by(a, at + (c + COLUMNS_AT_ONCE) * pitch));
            sum = multiply_add(sum, load(a + at + c * pitch), factors[c]);
        }
        store(sums + at, sum);
    }
}

/* Column by column. The sums stay aligned, so that each store reaches the next column's load. */
static void add_wide_rows(const struct band *band, struct range rows, const char *x, char *sums) {
    enum { COLUMNS_AHEAD = 2 };
    const struct multiplier signs = signs_for(band->usage.conjugated);
    int64_t end = least(rows.end + band->above, band->columns);
    const bool fills_vectors = range_size(rows) % VECTOR_ELEMENTS == 0;
    const int64_t whole_end = least(rows.begin + band->above + 1, end);
    for (int64_t j = most(rows.begin - band->below, 0); j < end; j++) {
        struct range stored = rows_of_column(band, j);
        if (fills_vectors && stored.end >= rows.end && j + COLUMNS_AT_ONCE <= whole_end) {
            add_whole_columns(band, rows, j, x, sums, signs);
            j += COLUMNS_AT_ONCE - 1;
            continue;
        }
        int64_t first = most(stored.begin, rows.begin) - rows.begin;
        int64_t last = least(stored.end, rows.end) - rows.begin;
        const struct multiplier factor = multiplier_at(x + j * ELEMENT_BYTES, signs);
        const char *a = band_at(band, rows.begin, j);
        const char *ahead = band_at(band, rows.begin, j + COLUMNS_AHEAD);
        for (int64_t i = first - first % VECTOR_ELEMENTS; i < last; i += VECTOR_ELEMENTS) {
            int64_t at = i * ELEMENT_BYTES;
            __builtin_prefetch(offset_by(ahead, at));
            vector entries =
                i >= first && i + VECTOR_ELEMENTS <= last
                    ? load(offset_by(a, at))
                    : load_selected(offset_by(a, at), select_elements(first - i, last - i));
            store(sums + at, multiply_add(load(sums + at), entries, factor));
        }
    }
}

/* Of `whole` vectors and then the `tail`, whose lanes are still to be added up. */
INLINE vector dot(const char *a, const char *x, int64_t whole, selection tail,
                  struct multiplier signs) {
    int64_t end = whole * VECTOR_BYTES;
    __builtin_prefetch(offset_by(a, end + PREFETCH_BYTES));
    vector sum = multiply_add((vector){0}, load_selected(offset_by(a, end), tail),
                              multiplier_of(load_selected(offset_by(x, end), tail), signs));
    for (int64_t at = 0; at < end; at += VECTOR_BYTES) {
        __builtin_prefetch(offset_by(a, at + PREFETCH_BYTES));
        sum = multiply_add(sum, load(a + at), multiplier_of(load(x + at), signs));
    }
    return sum;
}

static void add_columns(const struct band *band, struct range columns, const char *x, char *sums) {
    const struct multiplier signs = signs_for(band->usage.conjugated);
    const int64_t width = band->below + band->above + 1, whole = (width - 1) / VECTOR_ELEMENTS;
    const selection tail = select_elements(0, width - whole * VECTOR_ELEMENTS);
    for (int64_t j = columns.begin; j < columns.end; j += VECTOR_ELEMENTS, sums += VECTOR_BYTES) {
        vector dots[VECTOR_ELEMENTS];
        int64_t top = j - band->above, last = j + VECTOR_ELEMENTS - 1;
        if (whole == 0 && top >= 0 && last < columns.end && last + band->below < band->rows) {
#pragma GCC unroll 16
            for (int c = 0; c < VECTOR_ELEMENTS; c++)
                dots[c] = dot(band_at(band, top + c, j + c), x + (top + c) * ELEMENT_BYTES, 0, tail,
                              signs);
            add_to(sums, sum_each(dots));
            continue;
        }
        for (int c = 0; c < VECTOR_ELEMENTS; c++) {
            struct range stored = rows_of_column(band, j + c);
            int64_t count = j + c < columns.end ? range_size(stored) : 0;
            dots[c] =
                dot(band_at(band, stored.begin, j + c), offset_by(x, stored.begin * ELEMENT_BYTES),
                    count / VECTOR_ELEMENTS, select_elements(0, count % VECTOR_ELEMENTS), signs);
        }
        add_to(sums, sum_each(dots));
    }
}

static void add_term(const struct band *band, struct range rows, const char *x, char *sums) {
    int64_t width = band->below + band->above + 1;
    if (width <= 0)
        return;
    if (band->usage.transposed)
        add_columns(band, rows, x, sums);
    else if (width * ELEMENT_BYTES <= NARROW_BYTES && width <= band->columns)
        add_narrow_rows(band, rows, x, sums);
    else
        add_wide_rows(band, rows, x, sums);
}

static void start_from_diagonal(const struct product *product, struct range rows, real *sums) {
    size_t bytes = (size_t)range_size(rows) * ELEMENT_BYTES;
    if (product->diagonal == DIAGONAL_NONE) {
        memset(sums, 0, bytes + VECTOR_BYTES);
        return;
    }
    memcpy(sums, product->x + rows.begin * ELEMENT_BYTES, bytes);
    memset((char *)sums + bytes, 0, VECTOR_BYTES);
    for (int64_t i = rows.begin; product->diagonal == DIAGONAL_REAL && i < rows.end; i++)
        for (int part = 0; part < PARTS; part++)
            *sums++ *= *(const real *)band_at(&product->terms[0], i, i);
}

static unsigned multiply(const struct product *product, struct range rows, char *scratch) {
    const struct operand *addend = &product->addend, *to = &product->to;
    const int64_t count = range_size(rows);
    char *sums = scratch, *gathered = scratch + (MOST_PRODUCT_ROWS + 16) * ELEMENT_BYTES;
    start_from_diagonal(product, rows, (real *)sums);
    for (int i = 0; i < product->term_count; i++)
        add_term(&product->terms[i], rows, product->x, sums);

    bool has_addend = !scalar_is(product->beta, 0);
    const char *old = has_addend ? operand_at(addend, rows.begin, 0) : NULL;
    if (has_addend && addend->row_step != 1) {
        copy_runs(gathered, ELEMENT_BYTES, old, addend->row_step * ELEMENT_BYTES, ELEMENT_BYTES,
                  count);
        old = gathered;
    }
    const struct multiplier signs = signs_for(false);
    const struct multiplier alpha =
        multiplier_for_all((real)product->alpha.real, (real)product->alpha.imaginary, signs);
    const struct multiplier beta =
        multiplier_for_all((real)product->beta.real, (real)product->beta.imaginary, signs);
    /* Minus zero, so that a product which is zero keeps its sign. */
    const vector nothing = -(vector){0};
    vector zeros = {0};
    for (int64_t i = 0, at = 0; i < count; i += VECTOR_ELEMENTS, at += VECTOR_BYTES) {
        vector result =
            product->term_count ? multiply_add(nothing, load(sums + at), alpha) : nothing;
        if (has_addend)
            result =
                multiply_add(result, load_selected(old + at, select_elements(0, count - i)), beta);
        zeros += result * 0;
        store(sums + at, result);
    }
    if (to->rows > 0)
        copy_runs(operand_at(to, rows.begin, 0), to->row_step * ELEMENT_BYTES, sums, ELEMENT_BYTES,
                  ELEMENT_BYTES, count);
    return is_all_zero(zeros) ? 0 : OBJECT_NOT_FINITE;
}

#endif
