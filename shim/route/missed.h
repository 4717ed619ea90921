/* The savings that were missed for want of a start, and whether they call for one. */
#ifndef BLASLIFT_ROUTE_MISSED_H
#define BLASLIFT_ROUTE_MISSED_H

#include <stdbool.h>

#include "route/extremes.h"

struct missed {
    double seconds;
    /* The part that has not faded, as of the clock's `at`. */
    double recent_seconds, at;
};

/* Short calls amid other work find the threads asleep and their outputs unmapped, so they save much
 * less than predicted. Each pause takes this share of itself off the recent savings, up to a limit.
 */
static const double FADING_SHARE = 0.5, MOST_FADING_SECONDS = 5e-3;
static const double MISSED_SECONDS_TO_START = 0.1;

/* The library takes this much longer beside a start, so a call gains more by waiting for one that
 * comes anyway. */
static const double SLOWDOWN_BESIDE_START = 1.4;

/* For a call from `began` to `ended`. Those of several threads may overlap. */
static inline void missed_add(struct missed *missed, double seconds, double began, double ended) {
    double fading = began > missed->at ? FADING_SHARE * (began - missed->at) : 0;
    double left = missed->recent_seconds - lesser(fading, MOST_FADING_SECONDS);
    *missed = (struct missed){missed->seconds + seconds, greater(left, 0) + seconds, ended};
}

static inline bool missed_calls_for_start(const struct missed *missed, double start_seconds) {
    return missed->recent_seconds >= MISSED_SECONDS_TO_START ||
           (missed->seconds >= MISSED_SECONDS_TO_START && missed->seconds >= start_seconds);
}

#endif
