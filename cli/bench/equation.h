/* What a right result satisfies, as terms that add up to zero. */
#ifndef BLASLIFT_BENCH_EQUATION_H
#define BLASLIFT_BENCH_EQUATION_H

#include "view.h"

/* weight · left · right, or weight · right where `left` has no operand. */
struct term {
    double weight;
    struct view left, right;
};

struct equation {
    const struct problem *problem;
    struct term terms[4];
    int term_count;
    /* For a solve with two factors, the first term is left · inner · right. */
    struct view inner;
    int64_t length; /* the most products in one row's sum */
};

struct equation equation_of(const struct problem *problem);

/* The sums of rows [begin, end) in one column of the output. The caller frees them. */
struct sum *equation_residuals(const struct equation *equation, int64_t column, int64_t begin,
                               int64_t end);

#endif
