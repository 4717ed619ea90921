/* What the router concludes from timings that may be spoilt. */
#include <string.h>

#include "route/router.h"
#include "simulated/hardware.h"
#include "simulated/sequence.h"
#include "support/harness.h"

static struct router router;
static struct rates gpu_rates;
static struct circumstances circumstances;
static double now;

static void begin(double untuned_library_rate) {
    memset(&router, 0, sizeof router);
    memset(&gpu_rates, 0, sizeof gpu_rates);
    circumstances = (struct circumstances){.machine = {16, 16, 16, MACHINES[0].card,
                                                       .untuned_library_rate = untuned_library_rate,
                                                       .gpu_rates = &gpu_rates},
                                           .gpu = GPU_READY};
    now = 10;
}

static struct problem product(int order) {
    static struct sequence sequence;
    sequence.step_count = 0;
    sequence_add(&sequence, "1 0 dgemm C--NN %d %d %d 0 0 0 0 0 0 0", order, order, order);
    return sequence.steps[0].problem;
}

static struct route route_of(int order) {
    const struct problem problem = product(order);
    return router_choose(&router, &problem, &circumstances);
}

/* In these, a factor is a multiple of the model's time. */
static void run_on_library(int order, double factor) {
    const struct route route = route_of(order);
    const double began = now;
    now += factor * route.choice.modelled[EXECUTOR_LIBRARY];
    router_note_library(&router, &route, began, now);
}

static double library_factor(int order) {
    const struct choice choice = route_of(order).choice;
    return choice.seconds[EXECUTOR_LIBRARY] / choice.modelled[EXECUTOR_LIBRARY];
}

/* Returns how many of the calls the GPU got before the rule left it. */
static int run_on_gpu(int order, double factor, int calls) {
    const struct problem problem = product(order);
    for (int call = 0; call < calls; call++) {
        const struct route route = route_of(order);
        if (route.choice.executor != EXECUTOR_GPU)
            return call;
        const double began = now;
        now += factor * route.choice.modelled[EXECUTOR_GPU];
        rates_add(&gpu_rates, router_time_gpu(&route, &problem, rule_bytes_up(&problem, 0),
                                              (struct backlog){0}, true, began, now));
        router_note_run(&router, &route, &problem, EXECUTOR_GPU, true, began, now, NULL);
    }
    return calls;
}

static void one_slow_call_says_little_of_larger_ones(const void *unused) {
    (void)unused;
    begin(0);
    run_on_library(400, 60);
    REQUIRE(library_factor(1600) < 3, "one slow call makes the library slow");
    run_on_library(400, 60);
    REQUIRE(library_factor(1600) > 10, "two slow calls do not");
}

static void slow_calls_of_two_sizes_bear_each_other_out(const void *unused) {
    (void)unused;
    begin(0);
    run_on_library(400, 8);
    run_on_library(630, 8);
    REQUIRE(library_factor(1000) > 7, "the second is doubted");
}

static void one_call_can_show_that_a_library_is_not_untuned(const void *unused) {
    (void)unused;
    begin(2e9);
    run_on_library(630, 3);
    REQUIRE(library_factor(1000) < 3.1, "the guess outweighs it");
}

static void spinning_threads_excuse_slow_calls_once(const void *unused) {
    (void)unused;
    begin(0);
    run_on_library(730, 1);
    REQUIRE(run_on_gpu(730, 3.9, 10) == 10, "the GPU is left before the threads have stopped");
    run_on_library(730, 1);
    REQUIRE(run_on_gpu(730, 3.9, 10) < 10, "it stays although they never stop");
}

static void they_do_not_excuse_very_slow_ones(const void *unused) {
    (void)unused;
    begin(0);
    run_on_library(730, 1);
    REQUIRE(run_on_gpu(730, 30, 10) < 5, "the GPU keeps them");
}

int main(void) {
    harness_add("held_up", "once", one_slow_call_says_little_of_larger_ones, NULL);
    harness_add("held_up", "two_sizes", slow_calls_of_two_sizes_bear_each_other_out, NULL);
    harness_add("held_up", "untuned", one_call_can_show_that_a_library_is_not_untuned, NULL);
    harness_add("spinning", "once", spinning_threads_excuse_slow_calls_once, NULL);
    harness_add("spinning", "very_slow", they_do_not_excuse_very_slow_ones, NULL);
    return harness_run("timings");
}
