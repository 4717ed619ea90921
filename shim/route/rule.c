#include "route/rule.h"

#include <math.h>

#include "problem/extremes.h"
#include "problem/operations.h"

/* Leaving the library must gain this much, since it also cools the caller's caches. */
static const double MARGIN = 1.1;
/* An executor is tried only if it might be this near to the fastest, and for this share of the time
 * in the long run. */
static const double CLOSE = 1.5, TRIAL_SHARE = 0.005;
/* What an early trial may lose, of the time so far. */
static const double RETRIAL_SHARE = 0.05;
enum { FEWEST_CALLS_BETWEEN_TRIALS = 64, FIRST_RETRIAL = 16 };

/* The GPU's calls on kept matrices have rates of their own. So have those among more and more
 * others, since a GPU that somebody else uses too may serve one caller well and sixteen badly. */
enum { KEPT_ON_GPU = EXECUTOR_COUNT, NEXT_CROWDING = 4, WAY_SHIFT = 24 };

static unsigned crowding_of(struct backlog backlog) {
    return NEXT_CROWDING * ((backlog.calls >= 2) + (backlog.calls >= 4) + (backlog.calls >= 8));
}

static uint32_t key_of(const struct problem *problem, unsigned way) {
    return way << WAY_SHIFT | kind_and_size_of(problem);
}

uint32_t rule_key(const struct problem *problem, enum executor_id executor) {
    return key_of(problem, executor);
}

double rule_bytes_up(const struct problem *problem, unsigned resident) {
    double bytes = 0;
    for (int i = 0; i < MOST_OPERANDS; i++) {
        const struct operand *operand = &problem->operands[i];
        if (operand_is_read(operand) && !(resident >> i & 1) &&
            !(operand == &problem->c && problem_only_adds(problem)))
            bytes += (double)operand_bytes(operand);
    }
    return bytes;
}

struct gpu_estimate rule_estimate_gpu(const struct problem *problem, const struct machine *machine,
                                      double bytes_up) {
    double kept = greater(rule_bytes_up(problem, 0) - bytes_up, 0);
    struct traffic traffic = {.up = bytes_up, .hashed = machine->hashes_kept_matrices ? kept : 0};
    for (int i = 0; i < MOST_OPERANDS; i++)
        if (operand_is_written(&problem->operands[i]))
            traffic.down += (double)operand_bytes(&problem->operands[i]);
    struct gpu_time time = predict_gpu(problem, traffic, machine->transfer_threads, machine->card);
    /* Calls take turns in small parts, so none holds this one up for longer than its own length. */
    double waiting = lesser(machine->backlog.seconds, machine->backlog.calls * time.exclusive);
    unsigned way = kept > 2 * bytes_up ? KEPT_ON_GPU : EXECUTOR_GPU;
    double factor = 1;
    for (unsigned crowding = 0; crowding <= crowding_of(machine->backlog);
         crowding += NEXT_CROWDING)
        factor = rates_factor(machine->gpu_rates, key_of(problem, way + crowding), factor);
    return (struct gpu_estimate){key_of(problem, way + crowding_of(machine->backlog)),
                                 greater(time.alone, time.exclusive + waiting), time.exclusive,
                                 factor};
}

static void predict(const struct problem *problem, const struct machine *machine,
                    const bool can[EXECUTOR_COUNT], const struct history *history,
                    struct choice *choice) {
    for (int i = 0; i < EXECUTOR_COUNT; i++)
        choice->modelled[i] = choice->seconds[i] = choice->settled_seconds = INFINITY;
    for (int i = 0; i < EXECUTOR_GPU && can[i]; i++) {
        choice->modelled[i] = i == EXECUTOR_LIBRARY
                                  ? predict_library(problem, machine->library_threads)
                                  : predict_threads(problem, machine->kernel_threads);
        double guess = i == EXECUTOR_LIBRARY && machine->untuned_library_rate > 0
                           ? predict_untuned_library(problem, machine->untuned_library_rate)
                           : choice->modelled[i];
        choice->seconds[i] =
            choice->modelled[i] *
            rates_factor(machine->host_rates, key_of(problem, i), guess / choice->modelled[i]);
    }
    if (!can[EXECUTOR_GPU])
        return;
    struct gpu_estimate now =
        rule_estimate_gpu(problem, machine, rule_bytes_up(problem, history->resident));
    choice->modelled[EXECUTOR_GPU] = now.seconds;
    choice->exclusive_seconds = now.exclusive_seconds;
    choice->seconds[EXECUTOR_GPU] = choice->settled_seconds =
        now.seconds * now.factor + predict_gathering(problem, machine->library_threads);
    if (history->repeating == history->resident)
        return;
    struct gpu_estimate later =
        rule_estimate_gpu(problem, machine, rule_bytes_up(problem, history->repeating));
    choice->settled_seconds = later.seconds * later.factor;
}

/* Upload once the calls that it would have sped up have paid for it. The debt raises that bar until
 * it is beyond the life of matrices that change too soon. */
static bool upload_pays(const struct choice *choice, double on_host, int repeats, double debt) {
    double saving = on_host - MARGIN * choice->settled_seconds;
    return saving > 0 && repeats * saving >= choice->seconds[EXECUTOR_GPU] - on_host + debt;
}

static bool may_be_close(const struct choice *choice, int tried) {
    return lesser(choice->seconds[tried], choice->modelled[tried]) <=
           CLOSE * choice->seconds[choice->executor];
}

static bool is_trial_due(const struct choice *choice, int tried, uint32_t calls,
                         double waking_seconds) {
    double best = choice->seconds[choice->executor];
    double loss = choice->seconds[tried] - best + (tried == EXECUTOR_LIBRARY ? waking_seconds : 0);
    double period = greater(loss / best / TRIAL_SHARE, FEWEST_CALLS_BETWEEN_TRIALS);
    return calls % (uint32_t)lesser(period, 1e9) == 0;
}

/* Timings are often spoilt, so where they belie the model, the first trials come sooner. A tuned
 * library's need no bound, since they cannot make a program slower than it is alone. */
static bool is_retrial_due(const struct choice *choice, int tried, uint32_t calls,
                           const struct machine *machine) {
    bool is_power_of_four = (calls & (calls - 1)) == 0 && (calls & 0x55555555);
    if (calls < FIRST_RETRIAL || !is_power_of_four)
        return false;
    double best = choice->seconds[choice->executor], seconds = choice->seconds[tried];
    if (tried == EXECUTOR_LIBRARY && machine->untuned_library_rate == 0)
        return CLOSE * choice->modelled[tried] < seconds;
    return CLOSE * choice->modelled[tried] < best && seconds - best < RETRIAL_SHARE * calls * best;
}

static void consider_trials(struct choice *choice, const struct rate *past,
                            const struct machine *machine, double waking_seconds) {
    for (int tried = 0; tried < EXECUTOR_COUNT && !choice->is_trial; tried++) {
        if (tried == (int)choice->executor || !may_be_close(choice, tried))
            continue;
        /* Each has its turn in another call. */
        const uint32_t calls = past->calls - (uint32_t)tried;
        const uint32_t since = tried == EXECUTOR_LIBRARY ? past->calls_when_last_chosen : 0;
        choice->is_retrial = is_retrial_due(choice, tried, calls - since, machine);
        choice->is_trial = choice->is_retrial || is_trial_due(choice, tried, calls, waking_seconds);
        if (choice->is_trial)
            choice->executor = tried;
    }
}

struct choice rule_choose(const struct problem *problem, const struct machine *machine,
                          const bool can[EXECUTOR_COUNT], const struct history *history) {
    struct choice choice = {0};
    predict(problem, machine, can, history, &choice);
    const double *seconds = choice.seconds;
    const struct rate *past = rates_find(machine->host_rates, key_of(problem, EXECUTOR_LIBRARY));
    double library = seconds[EXECUTOR_LIBRARY] + history->waking_seconds;
    choice.on_host =
        MARGIN * seconds[EXECUTOR_THREADS] < library ? EXECUTOR_THREADS : EXECUTOR_LIBRARY;
    double on_host = choice.on_host == EXECUTOR_LIBRARY ? library : seconds[EXECUTOR_THREADS];
    bool gpu_wins = MARGIN * seconds[EXECUTOR_GPU] < on_host ||
                    upload_pays(&choice, seconds[choice.on_host], history->repeats,
                                past ? past->upload_debt : 0);
    choice.executor = gpu_wins ? EXECUTOR_GPU : choice.on_host;
    if (past && past->calls > EXECUTOR_COUNT)
        consider_trials(&choice, past, machine, history->waking_seconds);
    return choice;
}
