#include "route/routing.h"

#include "kept/digest.h"
#include "problem/operations.h"
#include "route/cost_model.h"
#include "route/extremes.h"
#include "route/memory.h"
#include "route/shortcut.h"
#include "settings/settings.h"

/* What wrong predictions may cost: a share of the fallback's time, and past savings up to a limit.
 */
static const double ALLOWANCE_SHARE = 0.01, MOST_ALLOWANCE_SECONDS = 0.5;

/* A library's threads spin long after a call, which can halve the speed of ours and the program's.
 * So this share of the others' time or savings, whichever is less, may go on quick calls that would
 * wake them. */
static const double SPARE_SHARE = 0.2, MOST_SPARE_SECONDS = 5e-3;

/* The model counts as this many seconds of calls, so that a brief or cold one scales it little. */
static const double MODEL_WEIGHT_SECONDS = 20e-3;

/* Routing takes a microsecond or two, which shows in a call as brief as this. */
static const double BRIEF_SECONDS = 500e-6;

enum { MOST_REPEATS = 1 << 20, LONGEST_BAN_SHIFT = 12 };

struct decision {
    const struct call *call;
    const struct problem *problem;
    struct route *route;
    struct outlook outlook;
    /* Each executor's answer to `can`. */
    enum reason answers[EXECUTOR_COUNT];
    /* An executor to start, or FALLBACK, and how long this call may wait for it. */
    int to_start;
    double patience;
};

static bool awaits_start(enum reason answer) {
    return answer == REASON_too_little_work || answer == REASON_starting;
}

static bool is_able(enum reason answer) {
    return answer == REASON_NONE || awaits_start(answer);
}

/* False if the fallback has no rival. */
static bool ask_executors(struct decision *d) {
    int able = 0;
    for (int i = 0; i < EXECUTOR_COUNT; i++) {
        d->answers[i] = executors[i]->can(d->problem);
        d->outlook.is_ready[i] = d->answers[i] == REASON_NONE;
        able += is_able(d->answers[i]);
    }
    for (int i = 0; i < EXECUTOR_COUNT && able > 1; i++) {
        d->outlook.predictions[i] = (struct prediction){0};
        if (is_able(d->answers[i]))
            executors[i]->predict(d->problem, &d->outlook.predictions[i]);
    }
    return able > 1;
}

/* The kept operands that have all of `access` and none of `without`. */
static unsigned kept_operands(const struct problem *problem, unsigned access, unsigned without) {
    unsigned set = 0;
    for (int i = 0; i < KEEPABLE_OPERANDS && settings_get()->reuse != REUSE_OFF; i++)
        if ((problem->operands[i].access & (access | without)) == access &&
            problem_keeps(problem, i))
            set |= 1U << i;
    return set;
}

/* Outside the lock, since reading the program's memory may fault. */
static void take_fingerprints(const struct problem *problem, unsigned set,
                              uint64_t fingerprints[KEEPABLE_OPERANDS]) {
    for (int i = 0; i < KEEPABLE_OPERANDS; i++)
        fingerprints[i] = set >> i & 1 ? fingerprint_of(&problem->operands[i]) : 0;
}

static void sight(const struct operand *operand, uint64_t fingerprint, unsigned which,
                  struct outlook *outlook) {
    struct sighting *sighting = memory_of_matrix(operand);
    if (sighting->repeats < 0 || sighting->fingerprint != fingerprint) {
        *sighting = (struct sighting){.fingerprint = fingerprint};
        return;
    }
    /* It is uploaded again, however often it repeats. */
    if (operand_is_written(operand))
        return;
    sighting->repeats += sighting->repeats < MOST_REPEATS;
    outlook->repeats =
        (int)(outlook->repeating ? least(outlook->repeats, sighting->repeats) : sighting->repeats);
    outlook->repeating |= which;
    outlook->resident |= sighting->is_resident ? which : 0;
}

static bool is_brief_and_settled(const struct costs *costs, const struct outlook *outlook) {
    return fallback_timings(costs) >= RECENT_TIMINGS && costs->trial_calls == 0 &&
           estimate(costs, outlook, FALLBACK, 0) < BRIEF_SECONDS;
}

static double spare_seconds(const struct decision *d, const struct totals *totals) {
    return d->outlook.predictions[FALLBACK].wakes_threads ? totals->spare_seconds : 0;
}

static bool is_lost_cause(const struct decision *d) {
    unsigned inputs = kept_operands(d->problem, ACCESS_READ, ACCESS_WRITE);
    bool is_lost = spare_seconds(d, memory_lock()) <= 0;
    const struct costs *costs = memory_of_class(d->route->class_key);
    for (int i = FALLBACK + 1; i < EXECUTOR_COUNT; i++)
        is_lost &=
            !is_able(d->answers[i]) || (!d->outlook.predictions[i].is_sure &&
                                        is_hopeless(costs, &d->outlook, i, inputs, FALLBACK));
    if (is_lost && is_brief_and_settled(costs, &d->outlook))
        shortcut_allow(d->call);
    memory_unlock();
    return is_lost;
}

/* The functions from here to `decide` need the lock. */

/* A class that has not been timed goes by how the library did on other calls of its kind. */
static void expect_of_fallback(struct decision *d, const struct costs *costs) {
    struct route *route = d->route;
    const struct scale *scale = memory_of_kind(route->kind_key);
    route->is_timed = fallback_timings(costs) > 0;
    d->outlook.predictions[FALLBACK].seconds[0] =
        route->modelled_seconds * (route->is_timed ? 1
                                                   : (scale->measured + MODEL_WEIGHT_SECONDS) /
                                                         (scale->predicted + MODEL_WEIGHT_SECONDS));
    route->expected_seconds = estimate(costs, &d->outlook, FALLBACK, 0);
}

/* Returns why the executor does not get this call. */
static enum reason consider_start(struct decision *d, int executor, const struct costs *costs,
                                  const struct totals *totals) {
    struct route *route = d->route;
    const struct outlook *outlook = &d->outlook;
    route->meets_start = d->answers[executor] == REASON_starting;
    double saving = saving_by(costs, outlook, executor, outlook->repeating);
    if (saving == 0)
        return route->is_timed ? REASON_cpu_faster : d->answers[executor];
    route->missed_share = saving / estimate(costs, outlook, route->executor, route->resident);
    route->missed_library = problem_vendor_library(d->problem);
    double start_seconds = outlook->predictions[executor].start_seconds;
    bool is_due = missed_calls_for_start(&totals->missed[route->missed_library], start_seconds);
    double saving_now = saving_by(costs, outlook, executor, outlook->resident) *
                        (is_due || route->meets_start ? SLOWDOWN_BESIDE_START : 1);
    if (saving_now > start_seconds && !needs_measuring(costs, outlook, executor))
        d->patience = saving_now;
    else if (!is_due)
        return d->answers[executor];
    d->to_start = executor;
    route->meets_start = true;
    return REASON_starting;
}

static bool could_anyone_save(const struct decision *d, const struct costs *costs) {
    for (int i = FALLBACK + 1; i < EXECUTOR_COUNT; i++)
        if (is_able(d->answers[i]) && saving_by(costs, &d->outlook, i, d->outlook.repeating) > 0)
            return true;
    return false;
}

/* Returns why some executors are left out, or NONE. */
static enum reason apply_ban(struct decision *d) {
    struct sighting *subject = memory_of_matrix(problem_subject(d->problem));
    if (subject->ban == 0)
        return REASON_NONE;
    subject->ban--;
    for (int i = 0; i < EXECUTOR_COUNT; i++)
        d->outlook.is_ready[i] &= !(subject->banned >> i & 1);
    return subject->rejection;
}

/* Only a product's time does not depend on its data. Any other's timings can show the claim to be
 * wrong. */
static bool is_sure_to_win(const struct decision *d, const struct costs *costs, int executor) {
    const struct outlook *outlook = &d->outlook;
    bool is_product = d->problem->operation == OPERATION_PRODUCT ||
                      d->problem->operation == OPERATION_TRIANGULAR_PRODUCT;
    bool is_disproved =
        !is_product && costs->timings[executor][0].count > 1 &&
        estimate(costs, outlook, executor, 0) > estimate(costs, outlook, FALLBACK, 0);
    return outlook->is_ready[executor] && outlook->predictions[executor].is_sure && !is_disproved;
}

static enum reason decide(struct decision *d, const struct totals *totals) {
    struct route *route = d->route;
    struct costs *costs = memory_of_class(route->class_key);
    d->outlook.is_trusting = totals->allowance_seconds >= 0;
    expect_of_fallback(d, costs);
    enum reason rejection = apply_ban(d);
    d->outlook.is_ready[FALLBACK] = true;
    for (int i = FALLBACK + 1; i < EXECUTOR_COUNT; i++)
        if (is_sure_to_win(d, costs, i)) {
            d->outlook.is_ready[FALLBACK] = false;
            route->second = i;
        }
    enum reason reason;
    route->executor = choose(costs, &d->outlook, &reason);
    if (route->executor == FALLBACK && reason == REASON_cpu_faster) {
        route->executor = stand_in(costs, &d->outlook, spare_seconds(d, totals));
        route->stands_in = route->executor != FALLBACK;
    }
    route->keeps_inputs = d->outlook.predictions[route->executor].keeps_inputs;
    route->resident = route->keeps_inputs ? d->outlook.resident : 0;
    for (int i = 0; i < EXECUTOR_COUNT; i++)
        if (awaits_start(d->answers[i]))
            reason = consider_start(d, i, costs, totals);
    if (route->executor != FALLBACK || rejection != REASON_NONE)
        return route->executor != FALLBACK ? REASON_NONE : rejection;
    if (reason == REASON_cpu_faster && is_brief_and_settled(costs, &d->outlook) &&
        !could_anyone_save(d, costs))
        shortcut_allow(d->call);
    return reason;
}

static struct route route_of(const struct decision *d) {
    uint64_t library = (uintptr_t)d->call->library;
    uint64_t spelling = (uint64_t)d->call->routine * 2 + (d->call->layout == 'R');
    return (struct route){.class_key =
                              mix_key(mix_key(library, spelling), class_of(d->problem)) | 1,
                          .kind_key = mix_key(library, kind_of(d->problem)),
                          .work = work_of(d->problem),
                          .modelled_seconds = d->outlook.predictions[FALLBACK].seconds[0]};
}

enum reason routing_choose(const struct call *call, const struct problem *problem,
                           struct route *route) {
    struct decision d = {.call = call, .problem = problem, .route = route};
    if (!ask_executors(&d))
        return d.answers[EXECUTOR_COUNT - 1];
    *route = route_of(&d);
    d.outlook.work = route->work;
    if (is_lost_cause(&d))
        return REASON_cpu_faster;

    unsigned sighted = kept_operands(problem, ACCESS_READ, 0);
    uint64_t fingerprints[KEEPABLE_OPERANDS];
    take_fingerprints(problem, sighted, fingerprints);
    const struct totals *totals = memory_lock();
    for (int i = 0; i < KEEPABLE_OPERANDS; i++)
        if (sighted >> i & 1)
            sight(&problem->operands[i], fingerprints[i], 1U << i, &d.outlook);
    enum reason reason = decide(&d, totals);
    memory_unlock();
    if (d.to_start == FALLBACK)
        return reason;
    executors[d.to_start]->start(problem, d.patience);
    if (d.patience == 0)
        return reason;

    /* The start may have failed, or found a slower card than was guessed. */
    if (!ask_executors(&d)) {
        *route = (struct route){0};
        return d.answers[EXECUTOR_COUNT - 1];
    }
    *route = route_of(&d);
    reason = decide(&d, memory_lock());
    memory_unlock();
    return reason;
}

static void add_allowance(struct totals *totals, double seconds) {
    totals->allowance_seconds += seconds;
    if (totals->allowance_seconds > MOST_ALLOWANCE_SECONDS)
        totals->allowance_seconds = MOST_ALLOWANCE_SECONDS;
}

static void add_spare(struct totals *totals, const struct route *route, double seconds) {
    double saving = route->expected_seconds - seconds;
    if (route->stands_in)
        totals->spare_seconds -= seconds;
    else if (saving > 0)
        totals->spare_seconds += SPARE_SHARE * lesser(saving, seconds);
    if (totals->spare_seconds > MOST_SPARE_SECONDS)
        totals->spare_seconds = MOST_SPARE_SECONDS;
}

static void add_missed(struct totals *totals, const struct route *route, double seconds,
                       double now) {
    for (int library = 0; library <= (int)route->missed_library && route->missed_share > 0;
         library++)
        missed_add(&totals->missed[library], route->missed_share * seconds, now - seconds, now);
}

static void note_outcome(const struct problem *problem, int executor, enum reason outcome) {
    struct sighting *subject = memory_of_matrix(problem_subject(problem));
    if (outcome == REASON_NONE) {
        subject->banned &= ~(1U << executor);
        subject->rejections = subject->banned ? subject->rejections : 0;
        return;
    }
    subject->banned |= 1U << executor;
    subject->rejection = outcome;
    subject->rejections = (int)least(subject->rejections + 2, LONGEST_BAN_SHIFT);
    subject->ban = (1 << subject->rejections) - 1;
}

void routing_note_run(const struct route *route, const struct problem *problem, enum reason outcome,
                      double seconds, double now) {
    bool is_delivered = outcome == REASON_NONE;
    seconds += is_delivered ? 0 : route->expected_seconds;
    unsigned inputs = route->keeps_inputs ? kept_operands(problem, ACCESS_READ, ACCESS_WRITE) : 0;
    unsigned outputs =
        route->keeps_inputs && is_delivered ? kept_operands(problem, ACCESS_WRITE, 0) : 0;
    uint64_t fingerprints[KEEPABLE_OPERANDS];
    take_fingerprints(problem, outputs, fingerprints);

    struct totals *totals = memory_lock();
    /* Filed under what was expected, so that misleading hints correct themselves. */
    note_timing(memory_of_class(route->class_key), route->executor, route->resident, route->work,
                seconds);
    add_missed(totals, route, seconds, now);
    add_allowance(totals, route->expected_seconds - seconds);
    add_spare(totals, route, seconds);
    for (int i = 0; i < KEEPABLE_OPERANDS; i++) {
        if (outputs >> i & 1)
            *memory_of_matrix(&problem->operands[i]) =
                (struct sighting){.fingerprint = fingerprints[i]};
        if ((inputs | outputs) >> i & 1)
            memory_of_matrix(&problem->operands[i])->is_resident = is_delivered;
    }
    note_outcome(problem, route->executor, outcome);
    memory_unlock();
}

void routing_note_fallback(const struct route *route, double seconds, double now) {
    struct totals *totals = memory_lock();
    /* A short call that ran beside a start tells of that, and not of the library. */
    if (!route->meets_start || !route->is_timed || route->expected_seconds >= LONG_CALL_SECONDS)
        note_timing(memory_of_class(route->class_key), FALLBACK, 0, route->work, seconds);
    if (!route->meets_start) {
        struct scale *scale = memory_of_kind(route->kind_key);
        scale->measured += seconds;
        scale->predicted += route->modelled_seconds;
    }
    add_missed(totals, route, seconds, now);
    add_allowance(totals, ALLOWANCE_SHARE * seconds);
    memory_unlock();
}
