/* Spreads the oracle's loops over the cores, since GPU-sized cases would take minutes on one. */
#ifndef BLASLIFT_TESTS_PARALLEL_H
#define BLASLIFT_TESTS_PARALLEL_H

#include <stdint.h>

typedef void range_body(void *context, int64_t begin, int64_t end);

/* Covers [0, count) with calls of `body`. `work` is the loop's rough number of element visits;
 * small loops stay on the calling thread. */
void parallel_for(int64_t count, double work, range_body *body, void *context);

#endif
