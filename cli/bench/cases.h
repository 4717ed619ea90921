/* Turns the names of sets, and shapes such as "stbsv:n=1e6,k=1/4", into cases. */
#ifndef BLASLIFT_BENCH_CASES_H
#define BLASLIFT_BENCH_CASES_H

#include "layout.h"

struct cases {
    struct shape *shapes;
    int count;
    bool overhead;
};

/* Quits with a usage error if `text` is neither a set nor a shape. */
void cases_add(struct cases *cases, const char *text);

/* The first case of a shape. */
struct shape shape_from(const char *text);

#endif
