#include "route/choice.h"

#include <math.h>

#include "route/extremes.h"

/* A later executor must be this much faster, since using it also cools the caller's caches. */
static const double MARGIN = 1.1;
/* The share of the time that may be lost in timing the slower executors, in the long run. */
static const double TRIAL_SHARE = 0.01;
static const double DISTRUST = 3;
/* The most that waking another executor's threads is taken to cost. */
static const double SWITCH_SECONDS = 200e-6;
/* An executor that the model has this much faster is clearly ahead. */
static const double CLEAR_RATIO = 2;

/* The most that a library's first calls are taken to lose. */
static const double COLD_SECONDS = 0.1;
/* A call that is predicted to be quick may lose up to this much, once, to page faults: a strided
 * copy touches all of a new array. */
static const double QUICK_SECONDS = 1e-3, FAULT_SECONDS = 0.5;

/* A kept matrix is hashed and then armed before its calls reach their final speed. */
enum { CALLS_TO_SETTLE_NEW = 3, CALLS_TO_SETTLE_KEPT = 6, FALLBACK_TRIAL = 3, OTHER_TRIAL = 8 };

/* The timing with `rank` below it; or the least while there are few, since first calls pay for
 * one-time work. */
static double typical(const struct timings *timings, int settled_at, int rank) {
    int count = timings->count < RECENT_TIMINGS ? timings->count : RECENT_TIMINGS;
    float sorted[RECENT_TIMINGS] = {0};
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at > 0 && sorted[at - 1] > timings->recent[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = timings->recent[i];
    }
    return sorted[timings->count <= settled_at ? 0 : rank];
}

static int calls_to_settle(unsigned inputs) {
    return inputs ? CALLS_TO_SETTLE_KEPT : CALLS_TO_SETTLE_NEW;
}

static double modelled(const struct outlook *outlook, int executor, unsigned inputs) {
    const struct prediction *prediction = &outlook->predictions[executor];
    return prediction->seconds[prediction->keeps_inputs ? inputs : 0];
}

double estimate(const struct costs *costs, const struct outlook *outlook, int executor,
                unsigned inputs) {
    const struct prediction *prediction = &outlook->predictions[executor];
    inputs = prediction->keeps_inputs ? inputs : 0;
    const struct timings *timings = &costs->timings[executor][inputs];
    int settled_at = calls_to_settle(inputs);
    double predicted = prediction->seconds[inputs];
    /* Below the median, since the first call of a trial finds the library's threads asleep. */
    if (executor == FALLBACK)
        return timings->count ? typical(timings, settled_at, 1) * outlook->work : predicted;
    predicted *= outlook->is_trusting ? 1 : DISTRUST;
    if (timings->count == 0)
        return predicted;
    double measured = typical(timings, settled_at, RECENT_TIMINGS / 2) * outlook->work;
    return timings->count < settled_at ? lesser(measured, predicted) : measured;
}

bool is_hopeless(const struct costs *costs, const struct outlook *outlook, int executor,
                 unsigned inputs, int rival) {
    return executor > rival && costs->timings[rival][0].count > 0 &&
           modelled(outlook, executor, inputs) > 1.25 * estimate(costs, outlook, rival, 0);
}

/* Of those that are ready, other than `except`; or -1. */
static int fastest(const struct costs *costs, const struct outlook *outlook, unsigned inputs,
                   int except) {
    int best = -1;
    double best_seconds = 0;
    for (int executor = 0; executor < EXECUTOR_COUNT; executor++) {
        if (executor == except || !outlook->is_ready[executor])
            continue;
        double seconds = estimate(costs, outlook, executor, inputs);
        if (best < 0 || MARGIN * seconds < best_seconds)
            best = executor, best_seconds = seconds;
    }
    return best;
}

static double rivals_seconds(const struct costs *costs, const struct outlook *outlook, int executor,
                             unsigned inputs) {
    int rival = fastest(costs, outlook, inputs, executor);
    return rival < 0 ? INFINITY : estimate(costs, outlook, rival, inputs);
}

double saving_by(const struct costs *costs, const struct outlook *outlook, int executor,
                 unsigned inputs) {
    return greater(rivals_seconds(costs, outlook, executor, inputs) -
                       MARGIN * estimate(costs, outlook, executor, inputs),
                   0);
}

/* Its estimate then owes nothing to the model, which leans to the fast side. */
static bool has_settled(const struct costs *costs, const struct outlook *outlook, int executor) {
    unsigned inputs = outlook->predictions[executor].keeps_inputs ? outlook->resident : 0;
    return costs->timings[executor][inputs].count >= calls_to_settle(inputs);
}

bool needs_measuring(const struct costs *costs, const struct outlook *outlook, int executor) {
    double fallback = estimate(costs, outlook, FALLBACK, 0);
    double other = estimate(costs, outlook, executor, outlook->resident);
    double predicted = outlook->predictions[FALLBACK].seconds[0];
    if (!outlook->is_ready[FALLBACK])
        return false;
    if (fallback_timings(costs) == 1 && predicted < QUICK_SECONDS && fallback < FAULT_SECONDS)
        return true;
    double lead =
        fallback_timings(costs) > 0 && has_settled(costs, outlook, executor) ? MARGIN : CLEAR_RATIO;
    if (fallback >= LONG_CALL_SECONDS && lesser(fallback, predicted) > lead * other)
        return false;
    /* The first timings may be of a cold library, so the closer the case, the more it takes. */
    if (fallback > COLD_SECONDS + MARGIN * other)
        return fallback_timings(costs) == 0;
    return fallback_timings(costs) < (fallback > 8 * other ? 1 : fallback > 3 * other ? 2 : 4);
}

/* Changing executors costs something even where their times are equal. */
static double trial_call_cost(const struct costs *costs, const struct outlook *outlook, int tried,
                              unsigned inputs) {
    double best = rivals_seconds(costs, outlook, tried, outlook->repeating);
    return greater(estimate(costs, outlook, tried, inputs) - best,
                   lesser(best / 2, SWITCH_SECONDS));
}

/* First timings are often spoilt by a start, or by the library's threads, which spin after each of
 * its calls. So where they deny a clear lead in the model, the first few trials come sooner. */
static double eagerness(const struct costs *costs, const struct outlook *outlook, int tried,
                        int chosen) {
    static const double factors[] = {32, 8, 2};
    double predicted = modelled(outlook, tried, outlook->repeating);
    bool is_denied = tried > chosen &&
                     CLEAR_RATIO * predicted < estimate(costs, outlook, chosen, 0) &&
                     saving_by(costs, outlook, tried, outlook->repeating) == 0;
    return is_denied && costs->trials[tried] < sizeof factors / sizeof *factors
               ? factors[costs->trials[tried]]
               : 1;
}

/* The others take turns. A trial pays call by call, so one that overruns its price puts off the
 * next. */
static void consider_trial(struct costs *costs, const struct outlook *outlook, int chosen) {
    for (int turn = 1; turn <= EXECUTOR_COUNT; turn++) {
        int other = (costs->on_trial + turn) % EXECUTOR_COUNT;
        if (other == chosen || !outlook->is_ready[other] ||
            is_hopeless(costs, outlook, other, outlook->repeating, chosen))
            continue;
        int calls = other == FALLBACK ? FALLBACK_TRIAL : OTHER_TRIAL;
        double upload = estimate(costs, outlook, other, outlook->resident) -
                        estimate(costs, outlook, other, outlook->repeating);
        double price =
            calls * trial_call_cost(costs, outlook, other, outlook->repeating) + greater(upload, 0);
        if (costs->credit * eagerness(costs, outlook, other, chosen) >= price) {
            costs->trials[other]++;
            costs->credit = price;
            costs->on_trial = other;
            costs->trial_calls = calls;
        }
        return;
    }
}

/* What a call that uploads its inputs loses; negative if it wins all the same. */
static double upload_loss(const struct costs *costs, const struct outlook *outlook, int executor) {
    return estimate(costs, outlook, executor, outlook->resident) -
           rivals_seconds(costs, outlook, executor, outlook->resident);
}

/* Rent or buy: upload once the calls that it would have sped up have paid for it. The debt raises
 * that bar until it is beyond the life of matrices that change too soon. */
static bool upload_pays(const struct costs *costs, const struct outlook *outlook, int executor) {
    if (!outlook->is_ready[executor] || !outlook->predictions[executor].keeps_inputs)
        return false;
    double saving = saving_by(costs, outlook, executor, outlook->repeating);
    return saving > 0 &&
           outlook->repeats * saving >= upload_loss(costs, outlook, executor) + costs->debt;
}

int choose(struct costs *costs, const struct outlook *outlook, enum reason *reason) {
    int challenger = fastest(costs, outlook, outlook->resident, FALLBACK);
    *reason = REASON_measuring;
    if (challenger >= 0 && needs_measuring(costs, outlook, challenger))
        return FALLBACK;
    if (costs->trial_calls > 0 && outlook->is_ready[costs->on_trial] &&
        fastest(costs, outlook, 0, costs->on_trial) >= 0) {
        costs->trial_calls--;
        costs->credit -= trial_call_cost(costs, outlook, costs->on_trial, outlook->resident);
        return costs->on_trial;
    }
    int chosen = fastest(costs, outlook, outlook->resident, -1);
    for (int executor = chosen + 1; executor < EXECUTOR_COUNT; executor++)
        if (upload_pays(costs, outlook, executor))
            chosen = executor;
    if (outlook->predictions[chosen].keeps_inputs)
        costs->debt = greater(costs->debt + upload_loss(costs, outlook, chosen), 0);
    consider_trial(costs, outlook, chosen);
    *reason = REASON_cpu_faster;
    return chosen;
}

int stand_in(const struct costs *costs, const struct outlook *outlook, double spare_seconds) {
    int other = fastest(costs, outlook, outlook->resident, FALLBACK);
    return other >= 0 && estimate(costs, outlook, other, outlook->resident) < spare_seconds
               ? other
               : FALLBACK;
}

void note_timing(struct costs *costs, int executor, unsigned inputs, double work, double seconds) {
    struct timings *timings = &costs->timings[executor][inputs];
    timings->recent[timings->next] = (float)(seconds / work);
    timings->next = (timings->next + 1) % RECENT_TIMINGS;
    timings->count += timings->count <= CALLS_TO_SETTLE_KEPT;
    costs->credit += TRIAL_SHARE * seconds;
    if (executor == FALLBACK || timings->count != calls_to_settle(inputs))
        return;
    /* The first calls' one-time work must not stay in the median. */
    float best = (float)typical(timings, timings->count, 0);
    for (int i = 0; i < RECENT_TIMINGS; i++)
        timings->recent[i] = best;
}
