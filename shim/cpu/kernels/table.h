/* The host's kernels. kernels.c is compiled once for each precision and instruction set, and each
 * gives one table. A kernel works on a part of a problem, on one thread, in that thread's scratch.
 */
#ifndef BLASLIFT_CPU_KERNELS_TABLE_H
#define BLASLIFT_CPU_KERNELS_TABLE_H

#include "problem/operand.h"

/* Element (i, j) lies i + j * step elements from the origin, and is referenced if i - j is from
 * -above to below. A negative one leaves out the diagonal. */
struct band {
    const char *origin;
    int64_t rows, columns, step, below, above;
    struct usage usage;
};

static inline struct band band_of(const struct operand *a, struct usage usage) {
    return (struct band){a->origin, a->rows, a->columns, a->column_step, a->below, a->above, usage};
}

static inline struct band without_diagonal(struct band band, bool upper) {
    *(upper ? &band.below : &band.above) = -1;
    return band;
}

static inline struct range rows_of_column(const struct band *band, int64_t column) {
    return (struct range){most(column - band->above, 0),
                          least(column + band->below + 1, band->rows)};
}

static inline void band_prefetch(const struct band *band, struct range columns, int64_t size) {
    for (int64_t j = columns.begin; j < columns.end; j++) {
        const struct range rows = rows_of_column(band, j);
        for (int64_t at = rows.begin * size; at < rows.end * size + 63; at += 64)
            __builtin_prefetch(band->origin + j * band->step * size + at, 0, 2);
    }
    /* GCC drops the calls of a function that only prefetches. */
    __asm__ volatile("");
}

/* What to add for a diagonal that the terms leave out. */
enum diagonal { DIAGONAL_NONE, DIAGONAL_UNIT, DIAGONAL_REAL };

enum { MOST_PRODUCT_ROWS = 4096 };

/* to = alpha (terms + diagonal) x + beta addend */
struct product {
    struct band terms[2];
    int term_count;
    enum diagonal diagonal;
    /* With no gaps. */
    const char *x;
    struct scalar alpha, beta;
    /* Without rows, `to` is not written and the result is only checked. */
    struct operand addend, to;
};

/* A linear recurrence. Each step takes one input and some coefficients, updates a state of `width`
 * values, and gives one output. */
enum recurrence_kind {
    SUBSTITUTION,   /* with a triangular band; the state is the last unknowns */
    FORWARD_SWEEP,  /* a band LU's swaps and multipliers; the state is the rows to come */
    BACKWARD_SWEEP, /* their transpose */
};

/* Step t has its element `stride` bytes after that of step t - 1, if t is in `steps`. */
struct sequence {
    char *origin;
    int64_t stride;
    struct range steps;
};

struct recurrence {
    enum recurrence_kind kind;
    int64_t order, width, steps;
    /* The diagonal, whether or not it is used. Coefficient d lies d * `spacing` bytes from it,
     * and the second `skew` further. */
    struct sequence diagonal;
    int64_t spacing, skew;
    bool is_unit, conjugated;
    /* Any pivots of a substitution say in which rows its second coefficient counts. */
    struct sequence pivots, input, output;
    int pivot_bytes;
    /* If set, the reals that the inputs are divided by. */
    struct sequence divisors;
    /* If it has an origin, the same coefficients as a band without its diagonal. */
    struct band band;
};

/* Pivots of this size are not row numbers, but say how far down the swap reaches. */
enum { REACH_BYTES = 1 };

enum { LANES = 8, MOST_MAPPED_WIDTH = 32 };

/* A state's values are doubles, or pairs of them, whatever the data's precision. */
enum pass {
    /* From the `starts`; or after a warm-up from zero, which then sets them. Sets the `ends`. */
    PASS_SOLVE,
    /* With no input, from the `starts`, and adds to the output. Sets the `ends`. */
    PASS_CORRECT,
    /* With no input or output, from the `starts`. Sets the `ends`. */
    PASS_FADE,
    /* Sets the `ends` from a zero start, and the `maps`: the end for each unit start, with no
     * input.
     */
    PASS_MAP,
};

/* Runs of one recurrence that share a vector's lanes: its chunks, or its right-hand sides. */
struct lanes {
    const struct recurrence *recurrence;
    enum pass pass;
    /* Under LANES only without starts, ends or maps. */
    int count;
    int64_t first_steps[LANES], length, warm_up;
    /* Added to the addresses of inputs and outputs. */
    int64_t input_shifts[LANES], output_shifts[LANES];
    /* Lane after lane. NULL starts are zero, and NULL ends are not wanted. */
    double *starts, *ends, *maps;
};

/* Columns of a band as LAPACK stores them, with no gaps, and zeros outside the matrix. */
struct elimination {
    /* If not, it is Cholesky's, and the band is a triangle. */
    bool is_lu;
    int64_t below, above;
    /* The top diagonals, which an LU clears as it reaches them. */
    int64_t fill;
};

/* The first `count` of them are finished by `steps` steps, which also change those that follow. */
struct columns {
    char *values;
    /* Where the next columns will come from, and where these will go. */
    const char *source, *destination;
    int64_t count, steps;
    /* How far down each step's swap reached. */
    int32_t *reaches;
};

/* A few columns of a band LU, so that a row of them fills a cache line. */
enum { PANEL_ROW_BYTES = 64 };

struct panel {
    struct band band;
    const struct operand *pivots;
    struct range columns;
    /* For each row from the first, what the steps so far would have subtracted from it. */
    int64_t first_row;
    char *sums;
};

/* Bytes that a kernel may read, and write back, beyond what it is given. */
enum { SLACK_BYTES = 64 };

/* A value as the sum of a high and a low one. */
struct wide_number {
    double high[2], low[2];
};

/* An error, in roundings: a chunk's own part, and the gain on the error with which it starts. */
struct error_bound {
    double own, gain;
};

/* What a tridiagonal's elimination knows of one chunk. Its window is the two entries of the row
 * that is left from the steps so far. */
struct link {
    struct wide_number start[2], end[2];
    /* For each unit start, and up to one factor: the end, then what divides it if the last step
     * does not swap. The gain divides it if all steps do. */
    struct wide_number map[2][3], gain;
    /* What an elimination in the data's precision could leave in the window at the end, and the
     * sum of its pivots' relative errors. */
    struct error_bound end_error, pivot_errors;
};

struct tridiagonal {
    int64_t order;
    /* Then it has no swaps, a real diagonal, and an upper one that mirrors the lower. */
    bool is_definite;
    /* Double data is eliminated in twice its digits, as single data always is. */
    bool is_wide;
    const char *lower, *diagonal, *upper;
    /* L, U's three diagonals, and the pivots. Those that are NULL are left out. */
    char *multipliers, *factor[3], *pivots;
    int pivot_bytes;
};

enum link_pass {
    LINK_WARM_UP, /* sets the starts from that many rows before them */
    LINK_MAP,     /* sets the maps */
    LINK_FACTOR,  /* from the starts; writes the factors, and sets the ends */
};

/* LANES chunks, which begin `spacing` rows apart. */
struct links {
    const struct tridiagonal *matrix;
    enum link_pass pass;
    int64_t first, spacing, length;
    struct link *each;
};

/* A band's triangular factor. A diagonal entry lies `stride` bytes after the one before, and the
 * entry d from it d * `spacing` bytes further. */
struct band_triangle {
    const char *diagonal;
    int64_t stride, spacing, width, rows;
    /* If set, the entries are an LU's multipliers. If not, those of a column of U, or a row of L.
     */
    const struct operand *pivots;
    /* With an LU's U, how many multipliers lie below its diagonal. */
    int64_t multipliers;
};

struct growth {
    /* Of the unknowns. It is never NaN. */
    double largest;
    bool has_faded;
    /* The multipliers of some column add up to more than 1. Otherwise L magnifies nothing. */
    bool has_heavy_column;
};

/* What finished columns of a factor show while they are in the cache. */
struct column_summary {
    double largest_pivot;
    /* Their sums do not prove that solves with the factors stay within the limit of growth. */
    bool is_in_doubt;
};

struct solution {
    struct operand x, b;
    const char *pivots;
    int64_t pivot_stride;
    /* If not zero, this size stands for every pivot's, and they are not read. */
    double common_pivot;
    /* Cholesky's factor holds the roots of its pivots. */
    bool has_real_pivots, has_roots;
};

/* The largest entries: first in the units of x, then in those of b. A row's pivot converts them. */
struct solution_sizes {
    double x[2], b[2];
};

static inline void widen_sizes(struct solution_sizes *sizes, const struct solution_sizes *other) {
    for (int i = 0; i < 2; i++) {
        sizes->x[i] = other->x[i] > sizes->x[i] ? other->x[i] : sizes->x[i];
        sizes->b[i] = other->b[i] > sizes->b[i] ? other->b[i] : sizes->b[i];
    }
}

/* As bits. */
enum objection {
    OBJECT_NOT_FINITE = 1,
    OBJECT_BAD_PIVOT = 2,
    OBJECT_CANCELLED = 4,
    OBJECT_NEARLY_SINGULAR = 8,
};

struct kernels {
    /* At most MOST_PRODUCT_ROWS. Each returns its objections. */
    unsigned (*multiply)(const struct product *product, struct range rows, char *scratch);
    unsigned (*run_lanes)(const struct lanes *lanes, char *scratch);
    /* These two work in place, and need SLACK_BYTES after x. The first takes a diagonal block of a
     * triangle, which is given without its diagonal; the second a forward sweep whose pivots are
     * known to be legal. */
    unsigned (*solve_block)(const struct band *triangle, bool is_unit, struct range block, char *x);
    void (*sweep)(const struct recurrence *sweep, char *x);
    unsigned (*eliminate)(const struct elimination *band, const struct columns *columns,
                          char *scratch);
    /* Repeats the steps of earlier columns, and takes those of the panel's own. */
    unsigned (*step_panel)(const struct panel *panel, struct range steps);
    /* Adds columns that `eliminate` has finished. */
    void (*summarise_columns)(const struct elimination *band, const struct columns *columns,
                              double growth_limit, struct column_summary *summary);
    unsigned (*run_links)(const struct links *links);
    /* Sets all starts but the first from the maps, as if the step before each did not swap; or,
     * once the ends from those starts are known, as they are. */
    void (*carry_links)(struct link *links, int64_t count, bool knows_ends);
    /* Solves with L or with U transposed, and leaves the state, of `width` values, in any `end`.
     * From a `start` it has no right-hand side, and stops once that has faded. From none, each
     * row's is about its pivot, with the sign that makes the unknown larger. */
    struct growth (*follow_growth)(const struct band_triangle *factor, struct range columns,
                                   const char *start, char *end, char *scratch);
    struct solution_sizes (*measure_solution)(const struct solution *solution, struct range rows);
};

#endif
