/* Threads for filling and checking. They live for one loop, so none runs during a timed call. */
#ifndef BLASLIFT_BENCH_PARALLEL_H
#define BLASLIFT_BENCH_PARALLEL_H

#include <stdint.h>

typedef void range_function(void *context, int64_t begin, int64_t end);

/* The most threads that a loop uses. */
int parallel_width(void);

/* Covers [0, count) with at least `grain` items to a thread. A nested loop runs serially. */
void parallel_for(int64_t count, int64_t grain, range_function *body, void *context);

#endif
