/* The choice of an executor, which docs/routing.md explains. Pure: it reads no clock and no state
 * but its arguments. */
#ifndef BLASLIFT_ROUTE_RULE_H
#define BLASLIFT_ROUTE_RULE_H

#include "route/cost_model.h"
#include "route/rates.h"

enum executor_id { EXECUTOR_LIBRARY, EXECUTOR_THREADS, EXECUTOR_GPU, EXECUTOR_COUNT };

/* The first operands are the ones that may be kept between calls. */
enum { KEEPABLE_OPERANDS = 2 };

/* The other calls that the engine has: how many, and their exclusive seconds. */
struct backlog {
    int calls;
    double seconds;
};

struct machine {
    int library_threads, kernel_threads, transfer_threads;
    struct card_speed card;
    struct backlog backlog;
    bool hashes_kept_matrices;
    /* Multiply-adds a second, or 0 for a tuned library. */
    double untuned_library_rate;
    /* This process's for the library and the threads, and the engine's for the GPU, or NULL. */
    const struct rates *host_rates, *gpu_rates;
};

/* What earlier calls tell of this one. */
struct history {
    /* As bits: the inputs that seem to be on the GPU, and those that seem unchanged for `repeats`
     * calls. */
    unsigned resident, repeating;
    int repeats;
    /* What waking the library's threads would cost the calls on other executors. */
    double waking_seconds;
};

struct choice {
    enum executor_id executor;
    /* The fastest without the GPU. */
    enum executor_id on_host;
    /* For each: the model's seconds, and the prediction, which is infinite if it cannot. */
    double modelled[EXECUTOR_COUNT], seconds[EXECUTOR_COUNT];
    /* The GPU's, once the unchanged inputs are there. */
    double settled_seconds;
    double exclusive_seconds;
    /* It is not the fastest, and has the call only to be timed. A retrial is one of the few that
     * come early. */
    bool is_trial, is_retrial;
};

struct choice rule_choose(const struct problem *problem, const struct machine *machine,
                          const bool can[EXECUTOR_COUNT], const struct history *history);

uint32_t rule_key(const struct problem *problem, enum executor_id executor);

/* The model's times for a call with that traffic, and the factor by which such calls miss them. */
struct gpu_estimate {
    uint32_t key;
    double seconds, exclusive_seconds, factor;
};
struct gpu_estimate rule_estimate_gpu(const struct problem *problem, const struct machine *machine,
                                      double bytes_up);

/* What a call uploads if those inputs are there already. */
double rule_bytes_up(const struct problem *problem, unsigned resident);

#endif
