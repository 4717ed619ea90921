/* Signs of a large condition number in a band's factor, and in a solution.
 * docs/internals/band-algorithms.md has the method. */
#ifndef BLASLIFT_CPU_KERNELS_CONDITION_H
#define BLASLIFT_CPU_KERNELS_CONDITION_H

#include "cpu/kernels/elimination.h"
#include "cpu/kernels/lanes.h"
#include "problem/problem.h"

/* Unknowns are found in blocks of this many, after those of the state. */
enum { GROWTH_BLOCK = 128 };
/* A vector of the latest unknowns would wait for their stores. */
enum { LATEST_UNKNOWNS = 4 };

/* Minus the sum of the `count` entries above a diagonal, each times its row's unknown. */
INLINE element less_column(const char *diagonal, int64_t spacing, const element *unknown,
                           int64_t count, bool is_scalar) {
    element sum = {0};
    if (!is_scalar && spacing == -ELEMENT_BYTES && count >= VECTOR_ELEMENTS + LATEST_UNKNOWNS) {
        vector sums = {0};
        for (; count >= VECTOR_ELEMENTS + LATEST_UNKNOWNS; count -= VECTOR_ELEMENTS)
            sums = multiply_add(sums, load(diagonal + count * spacing),
                                multiplier_of(load((char *)(unknown - count)), signs_for(false)));
#pragma GCC unroll 16
        for (int l = 0; l < VECTOR_REALS; l++)
            sum.part[l % PARTS] -= sums[l];
    }
#pragma GCC unroll 4
    for (; count > 0; count--)
        sum = less_product(sum, *(const element *)(diagonal + count * spacing), unknown[-count]);
    return sum;
}

INLINE element with_side(element x, int64_t row) {
    for (int p = 0; p < PARTS; p++)
        x.part[p] += BY_PRECISION(__builtin_copysignf, __builtin_copysign)(GROWTH_SIDE(row) / PARTS,
                                                                           x.part[p]);
    return x;
}

/* These two return the largest unknown. One that is not finite makes the last one so. */
INLINE real find_unknowns(const struct band_triangle *u, struct range columns, bool has_side,
                          element *restrict unknown, int64_t width, bool is_scalar) {
    const char *diagonal = u->diagonal + columns.begin * u->stride;
    real largest = 0;
    for (int64_t j = columns.begin; j < columns.end; j++, diagonal += u->stride, unknown++) {
        const int64_t count = is_scalar ? width : least(width, j);
        /* So that no unknown waits for a division. */
        const element inverse = quotient_of((element){{-1}}, *(const element *)diagonal);
        const element sum = less_column(diagonal, u->spacing, unknown, count, is_scalar);
        element x = less_product((element){0}, sum, inverse);
        *unknown = x = has_side ? with_side(x, j) : x;
        largest = largest > element_size(x) ? largest : element_size(x);
    }
    return largest;
}

/* Its state is the rows to come, in `row`. */
INLINE real sweep_rows(const struct band_triangle *l, struct range columns, bool has_side,
                       element *row, int64_t width, bool is_scalar) {
    const char *diagonal = l->diagonal + columns.begin * l->stride;
    const struct operand pivots = *l->pivots;
    real largest = 0;
    for (int64_t j = columns.begin; j < columns.end; j++, diagonal += l->stride, row++) {
        const int64_t reach = operand_index(&pivots, j) - 1 - j;
        row[width] = (element){0};
        const element x = has_side ? with_side(row[reach], j) : row[reach];
        if (reach > 0)
            row[reach] = row[0];
        const element *multipliers = (const element *)diagonal + 1;
        const int64_t count = is_scalar ? width : least(width, l->rows - 1 - j);
        const int64_t in_vectors = is_scalar ? 0 : count - count % VECTOR_ELEMENTS;
        subtract_multiple(row + 1, multipliers, x, in_vectors, is_scalar);
        subtract_multiple(row + 1 + in_vectors, multipliers + in_vectors, x, count - in_vectors,
                          true);
        largest = largest > element_size(x) ? largest : element_size(x);
    }
    return largest;
}

INLINE real follow_block(const struct band_triangle *factor, struct range block, bool has_side,
                         element *state, int64_t width, bool is_scalar) {
    return factor->pivots ? sweep_rows(factor, block, has_side, state, width, is_scalar)
                          : find_unknowns(factor, block, has_side, state + width, width, is_scalar);
}

#define EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)

INLINE real sum_of_sizes(const element *first, int64_t count) {
    real sum = count > 0 ? element_size(first[0]) : 0;
#pragma GCC unroll 6
    for (int64_t i = 1; i < count; i++)
        sum += element_size(first[i]);
    return sum;
}

INLINE bool is_heavy(const element *diagonal, int64_t multipliers) {
    return sum_of_sizes(diagonal + 1, multipliers) > 1 + 4 * EPSILON;
}

static bool has_heavy_column(const struct band_triangle *u, struct range columns) {
    for (int64_t j = columns.begin; j < columns.end; j++)
        if (is_heavy((const element *)(u->diagonal + j * u->stride),
                     least(u->multipliers, u->rows - 1 - j)))
            return true;
    return false;
}

/* Whether no column of L is heavy, and each of U adds up to at most that share of its pivot. */
INLINE bool are_dominant(const struct columns *columns, int64_t below, int64_t above, real share) {
    const element *column = (const element *)columns->values;
    for (int64_t j = 0; j < columns->steps; j++, column += below + above + 1) {
        const real re = MAGNITUDE(column[above].part[0]);
        const real im = MAGNITUDE(column[above].part[PARTS - 1]);
        if (!(sum_of_sizes(column, above) <= share * (re > im ? re : im)) ||
            is_heavy(column + above, below))
            return false;
    }
    return true;
}

/* U's unknowns are then at most a geometric series of the largest side. */
static void summarise_columns(const struct elimination *band, const struct columns *columns,
                              double growth_limit, struct column_summary *summary) {
    const int64_t below = band->below, above = band->above;
    const element *pivot = (const element *)columns->values + above;
    real largest = (real)summary->largest_pivot;
    for (int64_t j = 0; j < columns->steps; j++, pivot += below + above + 1)
        largest = largest > element_size(*pivot) ? largest : element_size(*pivot);
    summary->largest_pivot = largest;
    /* A lower Cholesky factor holds U by rows. And the solve must not have overflowed. */
    summary->is_in_doubt |=
        (!band->is_lu && below > 0) || largest * growth_limit > LARGEST_REAL / 4;
    if (summary->is_in_doubt)
        return;
    const real share =
        (real)(1 - MOST_GROWTH_SIDE / growth_limit) - 4 * EPSILON * (real)(above + 4);
    summary->is_in_doubt =
        !(below == 1 && above == 2   ? are_dominant(columns, 1, 2, share)
          : below == 2 && above == 4 ? are_dominant(columns, 2, 4, share)
          : below == 3 && above == 6 ? are_dominant(columns, 3, 6, share)
                                     : are_dominant(columns, below, above, share));
}

static struct growth follow_growth(const struct band_triangle *factor, struct range columns,
                                   const char *start, char *end, char *scratch) {
    const struct band_triangle u = *factor;
    const size_t state_bytes = (size_t)u.width * ELEMENT_BYTES;
    element *const state = (element *)scratch;
    struct growth growth = {0};
    if (start)
        memcpy(state, start, state_bytes);
    else
        memset(state, 0, state_bytes);
    for (int64_t first = columns.begin; first < columns.end && !growth.has_faded;
         first += GROWTH_BLOCK) {
        const struct range block = {first, least(first + GROWTH_BLOCK, columns.end)};
        const int64_t inner = first >= u.width && block.end + u.width <= u.rows ? u.width : 0;
        const real largest = inner == 1   ? follow_block(&u, block, !start, state, 1, true)
                             : inner == 2 ? follow_block(&u, block, !start, state, 2, true)
                             : inner == 3 ? follow_block(&u, block, !start, state, 3, true)
                             : inner == 6 ? follow_block(&u, block, !start, state, 6, true)
                             : inner == 4 ? follow_block(&u, block, !start, state, 4, true)
                                          : follow_block(&u, block, !start, state, u.width, false);
        if (!(largest <= LARGEST_REAL))
            return (struct growth){.largest = __builtin_inf()};
        growth.largest = largest > growth.largest ? largest : growth.largest;
        if (!start && u.multipliers > 1 && !growth.has_heavy_column)
            growth.has_heavy_column = has_heavy_column(&u, block);
        memmove(state, state + range_size(block), state_bytes);
        growth.has_faded = start != NULL;
        for (int64_t i = 0; growth.has_faded && i < u.width; i++)
            growth.has_faded = element_size(state[i]) < 1;
    }
    if (end)
        memcpy(end, state, state_bytes);
    return growth;
}

static struct solution_sizes measure_solution(const struct solution *s, struct range rows) {
    const int pivot_parts = IS_COMPLEX && !s->has_real_pivots ? 2 : 1;
    doubles sizes[4] = {0};
    integers firsts;
    for (int l = 0; l < VECTOR_LANES; l++)
        firsts[l] = l;
    const integers in_values = firsts * ELEMENT_BYTES, in_pivots = firsts * s->pivot_stride;
    for (int64_t side = 0; side < s->x.columns; side++) {
        const char *xs = operand_at(&s->x, 0, side), *bs = operand_at(&s->b, 0, side);
        for (int64_t i = rows.begin; i < rows.end; i += VECTOR_LANES) {
            const struct position at = {&firsts, i, i + VECTOR_LANES <= rows.end};
            const doubles x =
                size_of(fetch(at, rows, xs + i * ELEMENT_BYTES, &in_values, PARTS, ZERO));
            const doubles b =
                size_of(fetch(at, rows, bs + i * ELEMENT_BYTES, &in_values, PARTS, ZERO));
            doubles pivot = s->common_pivot > 0
                                ? (doubles){0} + s->common_pivot
                                : size_of(fetch(at, rows, s->pivots + i * s->pivot_stride,
                                                &in_pivots, pivot_parts, ONE));
            if (s->has_roots)
                pivot *= pivot;
            sizes[0] = larger(sizes[0], x);
            sizes[1] = larger(sizes[1], x * pivot);
            sizes[2] = larger(sizes[2], b / pivot);
            sizes[3] = larger(sizes[3], b);
        }
    }
    struct solution_sizes all = {0};
    for (int l = 0; l < VECTOR_LANES; l++)
        widen_sizes(
            &all, &(struct solution_sizes){{sizes[0][l], sizes[1][l]}, {sizes[2][l], sizes[3][l]}});
    return all;
}

#endif
