#include "route/router.h"

#include <math.h>

#include "kept/digest.h"
#include "problem/extremes.h"
#include "problem/operations.h"

/* The engine starts once calls that it would win this clearly have missed this much. Its start
 * takes a core from the program for a while. */
static const double CLEAR_WIN = 1.5, MISSED_SECONDS_TO_START = 0.03;

/* A card of unknown speed is measured once a fast one would have saved this many starts' time. */
static const double STARTS_MISSED_TO_MEASURE = 2;

/* A library's threads spin this long after a call, which can halve the speed of ours and the
 * program's. So a share of what other executors save may go on quick calls that would wake them. */
static const double SPINNING_SECONDS = 0.12, WAKING_SHARE = 0.2, MOST_WAKING_SECONDS = 5e-3;
/* They explain no more than this of a slow call. */
static const double MOST_SLOWDOWN_BY_SPINNING = 4;

/* A library with several threads takes this much longer beside a start. */
static const double SLOWDOWN_BESIDE_START = 1.5;

/* An upload multiplies by this what earlier ones have not won back. */
static const double DEBT_GROWTH = 4;

/* A library's call that takes this many times its prediction may have been held up. */
static const double DOUBTFUL_SLOWDOWN = 2;
/* No one-time work explains a call this long. */
static const double LONG_SECONDS = 1;

/* A coarse clock may show no time at all, and a factor of 0 stands for no timing. */
static const double LEAST_FACTOR = 1e-3;

/* A sighting is a hash of a matrix's place and fingerprint, and below it the calls since it last
 * changed, and whether it is on the GPU. Its upper bits depend on the place alone. */
enum { IS_RESIDENT = 1, ONE_REPEAT = 2, STATE_BITS = 20, PLACE_SHIFT = 48 };
static const uint64_t STATE_MASK = (1 << STATE_BITS) - 1;

static uint64_t identity_of(const struct operand *operand, uint64_t fingerprint) {
    const int64_t parts[] = {(intptr_t)operand->origin, operand->rows,  operand->columns,
                             operand->column_step,      operand->below, operand->above};
    uint64_t place = operand->unit_diagonal;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        place = mix_key(place, (uint64_t)parts[i]);
    return (place >> PLACE_SHIFT << PLACE_SHIFT |
            mix_key(place, fingerprint) >> (64 - PLACE_SHIFT)) &
           ~STATE_MASK;
}

static _Atomic uint64_t *sighting_of(struct router *router, uint64_t identity) {
    return &router->sightings[(identity >> PLACE_SHIFT) % SIGHTING_COUNT];
}

static bool is_kept_input(const struct problem *problem, int index) {
    return problem->operands[index].access == ACCESS_READ && problem_keeps(problem, index);
}

static void sight_inputs(struct router *router, const struct problem *problem,
                         const struct circumstances *circumstances, struct route *route) {
    struct history *history = &route->history;
    for (int i = 0; i < KEEPABLE_OPERANDS; i++) {
        const struct operand *operand = &problem->operands[i];
        if (!is_kept_input(problem, i))
            continue;
        uint64_t identity = route->sightings[i] =
            identity_of(operand, circumstances->fingerprint(operand));
        _Atomic uint64_t *sighting = sighting_of(router, identity);
        uint64_t seen = *sighting, state = seen & STATE_MASK;
        if (seen - state != identity) {
            *sighting = identity;
            continue;
        }
        state += state + ONE_REPEAT <= STATE_MASK ? ONE_REPEAT : 0;
        *sighting = identity | state;
        int repeats = (int)(state / ONE_REPEAT);
        history->repeats = history->repeating ? (int)least(history->repeats, repeats) : repeats;
        history->repeating |= 1U << i;
        history->resident |= (state & IS_RESIDENT) << i;
    }
}

/* The job's other callers are likely to be waiting with the same call. */
static double seconds_after_start(const struct problem *problem,
                                  const struct circumstances *circumstances,
                                  const struct route *route) {
    struct machine machine = route->machine;
    machine.backlog = (struct backlog){circumstances->other_callers, INFINITY};
    double bytes_up = rule_bytes_up(problem, route->history.resident);
    return greater(route->choice.seconds[EXECUTOR_GPU],
                   rule_estimate_gpu(problem, &machine, bytes_up).seconds);
}

/* Whether the calls that the GPU would have won are now worth its start. */
static bool has_missed_enough(struct router *router, const struct circumstances *circumstances,
                              double seconds) {
    double missed = router->missed_seconds + seconds;
    bool is_enough = missed >= (circumstances->start_holds_up ? circumstances->start_seconds
                                                              : MISSED_SECONDS_TO_START);
    router->missed_seconds = is_enough ? 0 : missed;
    return is_enough;
}

/* Only the engine can show that a card which counts as slow is not. */
static bool is_worth_measuring(struct router *router, const struct problem *problem,
                               const struct circumstances *circumstances,
                               const struct route *route) {
    if (!circumstances->possible_card || circumstances->gpu != GPU_OFF)
        return false;
    struct machine machine = route->machine;
    machine.card = *circumstances->possible_card;
    double bytes_up = rule_bytes_up(problem, route->history.repeating);
    double on_gpu = rule_estimate_gpu(problem, &machine, bytes_up).seconds;
    double on_host = route->choice.seconds[route->choice.on_host];
    if (CLEAR_WIN * on_gpu >= on_host)
        return false;
    double missed = router->possibly_missed_seconds + on_host - on_gpu;
    bool is_enough = missed >= STARTS_MISSED_TO_MEASURE * circumstances->start_seconds;
    router->possibly_missed_seconds = is_enough ? 0 : missed;
    return is_enough;
}

static void consider_start(struct router *router, const struct problem *problem,
                           const struct circumstances *circumstances, struct route *route) {
    struct choice *choice = &route->choice;
    const bool needs_start = circumstances->gpu == GPU_OFF || circumstances->gpu == GPU_STARTING;
    double on_host = choice->seconds[choice->on_host];
    route->misses_gpu = needs_start && CLEAR_WIN * choice->settled_seconds < on_host;
    route->starts_gpu = route->misses_gpu && circumstances->gpu == GPU_OFF &&
                        has_missed_enough(router, circumstances, on_host - choice->settled_seconds);
    route->starts_gpu |= is_worth_measuring(router, problem, circumstances, route);
    route->patience = 0;
    if (choice->executor != EXECUTOR_GPU)
        return;
    if (route->library_spins && (route->starts_gpu || circumstances->gpu == GPU_STARTING))
        on_host *= SLOWDOWN_BESIDE_START;
    double saving = on_host - (needs_start ? seconds_after_start(problem, circumstances, route)
                                           : choice->seconds[EXECUTOR_GPU]);
    route->patience = saving > circumstances->start_seconds ? saving : 0;
    if (!needs_start)
        return;
    route->starts_gpu |= route->patience > 0;
    choice->executor = choice->on_host;
    choice->is_trial = choice->is_retrial = false;
}

void router_choose_again(struct router *router, const struct problem *problem,
                         const struct circumstances *circumstances, struct route *route) {
    const bool can[] = {true, circumstances->has_host_kernel && suits_threads(problem),
                        circumstances->gpu != GPU_UNUSABLE};
    route->machine = circumstances->machine;
    route->machine.host_rates = &router->rates;
    route->choice = rule_choose(problem, &route->machine, can, &route->history);
    consider_start(router, problem, circumstances, route);
}

struct route router_choose(struct router *router, const struct problem *problem,
                           const struct circumstances *circumstances) {
    const struct machine *machine = &circumstances->machine;
    struct route route = {.key = rule_key(problem, EXECUTOR_LIBRARY),
                          .library_spins = problem_is_dense(problem) && !problem->is_distributed &&
                                           !is_serial_in_library(problem) &&
                                           machine->library_threads > 1 &&
                                           machine->untuned_library_rate == 0};
    route.rate = rates_take(&router->rates, route.key);
    route.rate->calls++;
    route.history.waking_seconds = route.library_spins ? router->waking_seconds : 0;
    if (circumstances->gpu != GPU_UNUSABLE && circumstances->fingerprint)
        sight_inputs(router, problem, circumstances, &route);
    router_choose_again(router, problem, circumstances, &route);
    return route;
}

/* One of the library's threads may have waited for a core that ours, or another library's, spun on.
 * Believing that would take away the very calls that could correct it. */
static bool may_be_held_up(const struct route *route, double began, double ended) {
    struct rate *rate = route->rate;
    if (ended - began <= DOUBTFUL_SLOWDOWN * route->choice.seconds[EXECUTOR_LIBRARY]) {
        if (began > rate->slow_until + SPINNING_SECONDS)
            rate->slow_since = 0;
        return false;
    }
    if (rate->slow_since == 0)
        rate->slow_since = ended;
    rate->slow_until = ended;
    return ended - began <= LONG_SECONDS &&
           (began < rate->slow_since ||
            (route->library_spins && ended < rate->slow_since + SPINNING_SECONDS));
}

void router_note_library(struct router *router, const struct route *route, double began,
                         double ended) {
    const float factor = (float)((ended - began) / route->choice.modelled[EXECUTOR_LIBRARY]);
    const struct timing timing = {route->key, factor, 0, began, ended};
    if (may_be_held_up(route, began, ended))
        rates_add_doubtful(&router->rates, timing);
    else if (factor > 0)
        rates_add(&router->rates, timing);
    if (!route->choice.is_trial)
        route->rate->calls_when_last_chosen = route->rate->calls;
    /* Retrials are too few to keep the threads spinning. */
    if (route->choice.is_retrial)
        route->rate->beside_spinning_since = 0;
    if (route->library_spins)
        router->waking_seconds = 0;
}

static bool is_beside_spinning(const struct route *route, double began) {
    return route->library_spins && !route->choice.is_trial &&
           began - route->rate->last_ended < SPINNING_SECONDS;
}

/* If the library has had another such call meanwhile, its threads spin whatever the route. */
static bool is_spinning_to_end(const struct rate *rate) {
    return rate->beside_spinning_since == 0 || rate->last_ended <= rate->beside_spinning_since;
}

/* A call that was handed back costs the library's time as well. One that ran beside threads which
 * will soon stop spinning is slower than the next ones will be. */
static struct timing timing_of(const struct route *route, uint32_t key, double expected,
                               double modelled, bool is_delivered, double began, double ended) {
    double seconds = ended - began + (is_delivered ? 0 : route->choice.seconds[EXECUTOR_LIBRARY]);
    double factor = greater(seconds / modelled, LEAST_FACTOR);
    if (is_delivered && is_beside_spinning(route, began) && is_spinning_to_end(route->rate))
        factor = lesser(factor, greater(expected, factor / MOST_SLOWDOWN_BY_SPINNING));
    return (struct timing){key, (float)factor, seconds > LONG_SECONDS ? 0 : (float)expected, began,
                           ended};
}

struct timing router_time_gpu(const struct route *route, const struct problem *problem,
                              double bytes_up, struct backlog backlog, bool is_delivered,
                              double began, double ended) {
    /* Calls that came later held it up too. */
    struct machine machine = route->machine;
    machine.backlog = backlog.seconds > machine.backlog.seconds ? backlog : machine.backlog;
    struct gpu_estimate estimate = rule_estimate_gpu(problem, &machine, bytes_up);
    return timing_of(route, estimate.key, estimate.factor, estimate.seconds, is_delivered, began,
                     ended);
}

static void note_kept(struct router *router, const struct route *route,
                      const struct problem *problem,
                      uint64_t (*fingerprint)(const struct operand *operand)) {
    for (int i = 0; i < KEEPABLE_OPERANDS; i++) {
        const struct operand *operand = &problem->operands[i];
        bool is_kept_output = operand_is_written(operand) && problem_keeps(problem, i);
        uint64_t identity =
            is_kept_output ? identity_of(operand, fingerprint(operand)) : route->sightings[i];
        _Atomic uint64_t *sighting = sighting_of(router, identity);
        if (identity)
            *sighting = identity | (is_kept_output ? 0 : *sighting & STATE_MASK) | IS_RESIDENT;
    }
}

void router_note_run(struct router *router, const struct route *route,
                     const struct problem *problem, enum executor_id executor, bool is_delivered,
                     double began, double ended,
                     uint64_t (*fingerprint)(const struct operand *operand)) {
    const struct choice *choice = &route->choice;
    if (executor == EXECUTOR_THREADS)
        rates_add(&router->rates,
                  timing_of(route, rule_key(problem, executor),
                            choice->seconds[executor] / choice->modelled[executor],
                            choice->modelled[executor], is_delivered, began, ended));
    if (!is_delivered)
        return;
    if (!is_beside_spinning(route, began))
        route->rate->beside_spinning_since = 0;
    else if (route->rate->beside_spinning_since == 0)
        route->rate->beside_spinning_since = began;
    double seconds = ended - began, saving = choice->seconds[EXECUTOR_LIBRARY] - seconds;
    double waking =
        router->waking_seconds + (saving > 0 ? WAKING_SHARE * lesser(saving, seconds) : saving);
    router->waking_seconds = greater(lesser(waking, MOST_WAKING_SECONDS), 0);
    if (executor != EXECUTOR_GPU)
        return;
    double loss = choice->seconds[EXECUTOR_GPU] - choice->seconds[choice->on_host];
    /* Uploads that are never won back must thin out geometrically, or their losses stay large. */
    bool is_for_later =
        loss > 0 && !choice->is_trial && choice->settled_seconds < choice->seconds[choice->on_host];
    double debt = route->rate->upload_debt * (is_for_later ? DEBT_GROWTH : 1);
    route->rate->upload_debt = (float)greater(debt + loss, 0);
    if (fingerprint)
        note_kept(router, route, problem, fingerprint);
}
