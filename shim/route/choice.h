/* The choice among executors for one class of calls. Pure: it reads no clock and no state but its
 * arguments. */
#ifndef BLASLIFT_ROUTE_CHOICE_H
#define BLASLIFT_ROUTE_CHOICE_H

#include "route/executor.h"

enum { RECENT_TIMINGS = 5 };

/* A call this long is not spent on measuring, if another executor is ahead of the library's model.
 */
static const double LONG_CALL_SECONDS = 5e-3;

/* Seconds for each unit of work. */
struct timings {
    float recent[RECENT_TIMINGS];
    unsigned char next, count;
};

struct costs {
    /* By executor, and by the set of inputs that it already had. */
    struct timings timings[EXECUTOR_COUNT][INPUT_SETS];
    /* Seconds saved up for timing an executor that is not in use; the one last put on such a
     * trial, and the calls left in it. */
    double credit;
    int on_trial, trial_calls;
    size_t trials[EXECUTOR_COUNT];
    /* Seconds lost on uploads that later calls have not won back. */
    double debt;
};

struct outlook {
    double work;
    struct prediction predictions[EXECUTOR_COUNT];
    /* The fallback is not, where another is sure to win. */
    bool is_ready[EXECUTOR_COUNT];
    /* The inputs that seem to be kept, and those that seem unchanged for `repeats` calls. */
    unsigned resident, repeating;
    int repeats;
    /* False once the others have lost more time to the fallback than they have saved: their
     * predictions then count for less. */
    bool is_trusting;
};

static inline int fallback_timings(const struct costs *costs) {
    return costs->timings[FALLBACK][0].count;
}

/* An executor's seconds if it already has these inputs: from timings, or else as predicted. */
double estimate(const struct costs *costs, const struct outlook *outlook, int executor,
                unsigned inputs);

/* True if even with these inputs kept, the executor could not be worth a trial against an
 * earlier one. */
bool is_hopeless(const struct costs *costs, const struct outlook *outlook, int executor,
                 unsigned inputs, int rival);

/* What it would save over the best other executor that is ready, or 0. */
double saving_by(const struct costs *costs, const struct outlook *outlook, int executor,
                 unsigned inputs);

/* True while the fallback must be timed before this executor may take its calls. */
bool needs_measuring(const struct costs *costs, const struct outlook *outlook, int executor);

/* One of those that are ready. For FALLBACK, `reason` is measuring or cpu_faster. */
int choose(struct costs *costs, const struct outlook *outlook, enum reason *reason);

/* The fastest of the others, if it takes less than that; or else FALLBACK. */
int stand_in(const struct costs *costs, const struct outlook *outlook, double spare_seconds);

/* `inputs` is empty for an executor that keeps none. */
void note_timing(struct costs *costs, int executor, unsigned inputs, double work, double seconds);

#endif
