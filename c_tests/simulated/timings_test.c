/* What the router concludes from timings that may be spoilt. */
#include <math.h>
#include <stdio.h>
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

static struct problem problem_of(const char *line) {
    static struct sequence sequence;
    sequence.step_count = 0;
    sequence_add(&sequence, "%s", line);
    return sequence.steps[0].problem;
}

static struct problem product(int order) {
    char line[80];
    snprintf(line, sizeof line, "1 0 dgemm C--NN %d %d %d 0 0 0 0 0 0 0", order, order, order);
    return problem_of(line);
}

static struct route route_of(int order) {
    const struct problem problem = product(order);
    return router_choose(&router, &problem, &circumstances);
}

/* In these, a factor is a multiple of the model's time. */
static void run_product(int order, const struct route *route, enum executor_id executor,
                        double factor) {
    const double began = now;
    now += factor * route->choice.modelled[executor];
    if (executor == EXECUTOR_LIBRARY) {
        router_note_library(&router, route, began, now);
        return;
    }
    const struct problem problem = product(order);
    rates_add(&gpu_rates, router_time_gpu(route, &problem, rule_bytes_up(&problem, 0),
                                          (struct backlog){0}, true, began, now));
    router_note_run(&router, route, &problem, executor, true, began, now, NULL);
}

static void run_on_library(int order, double factor) {
    const struct route route = route_of(order);
    run_product(order, &route, EXECUTOR_LIBRARY, factor);
}

static enum executor_id run_as_routed(int order, double on_library, double on_gpu) {
    const struct route route = route_of(order);
    const enum executor_id executor = route.choice.executor;
    run_product(order, &route, executor, executor == EXECUTOR_GPU ? on_gpu : on_library);
    return executor;
}

static double library_factor(int order) {
    const struct choice choice = route_of(order).choice;
    return choice.seconds[EXECUTOR_LIBRARY] / choice.modelled[EXECUTOR_LIBRARY];
}

/* Returns how many of the calls the GPU got before the rule left it. */
static int run_on_gpu(int order, double factor, int calls) {
    int call = 0;
    while (call < calls && run_as_routed(order, 1, factor) == EXECUTOR_GPU)
        call++;
    return call;
}

static void one_slow_call_changes_no_prediction(const void *threads) {
    begin(0);
    circumstances.machine.library_threads = *(const int *)threads;
    run_on_library(230, 250);
    REQUIRE(library_factor(230) == 1 && library_factor(730) == 1, "it makes the library slow");
    run_on_library(230, 1.5);
    run_on_library(230, 250);
    REQUIRE(library_factor(230) < 1.6, "slow calls add up although a quick one came between");
}

static void an_old_slow_call_bears_out_no_new_ones(const void *unused) {
    (void)unused;
    begin(0);
    run_on_library(230, 250);
    now += 1;
    run_on_library(230, 1);
    run_on_library(230, 250);
    run_on_library(230, 250);
    REQUIRE(library_factor(230) < 1.1, "the factor is %g", library_factor(230));
}

/* Calls of several shapes share a rate. */
static void quick_calls_do_not_hide_slow_ones(const void *unused) {
    (void)unused;
    begin(0);
    for (const double began = now; now - began < 0.2;)
        for (int call = 0; call < 6; call++)
            run_on_library(230, call < 3 ? 1 : 10);
    REQUIRE(library_factor(230) > 9, "the factor is %g", library_factor(230));
}

/* As when NumPy's library has left its threads spinning, and SciPy's is called. */
static void slow_calls_count_once_other_threads_would_have_stopped(const void *unused) {
    (void)unused;
    begin(0);
    for (const double began = now; now - began < 0.1;)
        run_on_library(230, 60);
    REQUIRE(library_factor(230) == 1, "they count at once");
    for (const double began = now; now - began < 0.05;)
        run_on_library(230, 60);
    REQUIRE(library_factor(230) > 59 && library_factor(730) > 10, "they never count");
}

static void two_slow_calls_count_as_the_quicker(const void *unused) {
    (void)unused;
    begin(0);
    circumstances.machine.library_threads = 1;
    run_on_library(400, 5);
    run_on_library(400, 60);
    REQUIRE(fabs(library_factor(400) - 5) < 0.01, "the factor is %g", library_factor(400));
}

static void long_calls_count_sooner(const void *unused) {
    (void)unused;
    begin(0);
    run_on_library(2000, 10);
    run_on_library(2000, 10);
    REQUIRE(library_factor(2000) > 9.9, "two calls give a factor of %g", library_factor(2000));
    begin(0);
    run_on_library(4000, 10);
    REQUIRE(library_factor(4000) > 9.9, "the factor is %g", library_factor(4000));
}

static void library_is_soon_tried_again_after_a_slow_spell(const void *gpu_factor) {
    begin(0);
    for (int call = 0; call < 5000; call++)
        run_on_library(230, 1);
    while (library_factor(230) < 2)
        run_on_library(230, 200);
    const int calls = run_on_gpu(230, *(const double *)gpu_factor, 1000);
    REQUIRE(calls > 0 && calls < 20, "the GPU gets %d calls first", calls);
}

/* Beside the spinning threads, the GPU is slower than the library. */
static void retrials_thin_out_and_leave_the_gpu_its_excuse(const void *unused) {
    (void)unused;
    begin(0);
    while (library_factor(230) < 2)
        run_on_library(230, 3);
    int on_library = 0;
    for (int call = 0; call < 100; call++)
        on_library += run_as_routed(230, 3, 3.9) == EXECUTOR_LIBRARY;
    REQUIRE(on_library == 2, "the library gets %d calls", on_library);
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

static void they_excuse_them_again_after_a_rest(const void *unused) {
    (void)unused;
    begin(0);
    for (int round = 0; round < 3; round++) {
        run_on_library(730, 1);
        REQUIRE(run_on_gpu(730, 3.9, 10) == 10, "the GPU is left in round %d", round);
        now += 1;
        run_on_gpu(730, 1, 1);
    }
}

static void they_do_not_excuse_very_slow_ones(const void *unused) {
    (void)unused;
    begin(0);
    run_on_library(730, 1);
    const int calls = run_on_gpu(730, 30, 10);
    REQUIRE(calls > 0 && calls < 5, "the GPU gets %d calls", calls);
}

/* Large products gain on the GPU between the calls of `line`. Returns how many of those it gets. */
static int calls_on_gpu_among_products(const char *line, int calls) {
    const struct problem problem = problem_of(line);
    int on_gpu = 0;
    begin(0);
    for (int call = 0; call < calls; call++) {
        REQUIRE(run_on_gpu(4000, 1, 3) == 3, "the products are not on the GPU");
        on_gpu += router_choose(&router, &problem, &circumstances).choice.executor == EXECUTOR_GPU;
    }
    return on_gpu;
}

static void trials_seldom_wake_the_threads(const void *unused) {
    (void)unused;
    const int on_gpu = calls_on_gpu_among_products("1 0 dgemv C--N 730 730 0 0 0 0 0 1 0 0", 1000);
    REQUIRE(on_gpu >= 997, "the library gets %d calls", 1000 - on_gpu);
}

static void a_call_that_wakes_none_stays_in_the_library(const void *line) {
    REQUIRE(calls_on_gpu_among_products(line, 3) == 0, "it follows the products");
}

int main(void) {
    harness_add("held_up", "one_thread", one_slow_call_changes_no_prediction, &(int){1});
    harness_add("held_up", "many_threads", one_slow_call_changes_no_prediction, &(int){16});
    harness_add("held_up", "for_a_while", slow_calls_count_once_other_threads_would_have_stopped,
                NULL);
    harness_add("held_up", "twice", two_slow_calls_count_as_the_quicker, NULL);
    harness_add("held_up", "long", long_calls_count_sooner, NULL);
    harness_add("held_up", "long_ago", an_old_slow_call_bears_out_no_new_ones, NULL);
    harness_add("held_up", "mixed", quick_calls_do_not_hide_slow_ones, NULL);
    harness_add("retrial", "slow_gpu", library_is_soon_tried_again_after_a_slow_spell,
                &(double){8});
    harness_add("retrial", "quick_gpu", library_is_soon_tried_again_after_a_slow_spell,
                &(double){1});
    harness_add("retrial", "thins_out", retrials_thin_out_and_leave_the_gpu_its_excuse, NULL);
    harness_add("held_up", "untuned", one_call_can_show_that_a_library_is_not_untuned, NULL);
    harness_add("spinning", "once", spinning_threads_excuse_slow_calls_once, NULL);
    harness_add("spinning", "again", they_excuse_them_again_after_a_rest, NULL);
    harness_add("spinning", "very_slow", they_do_not_excuse_very_slow_ones, NULL);
    harness_add("waking", "trials", trials_seldom_wake_the_threads, NULL);
    harness_add("waking", "dsytrs", a_call_that_wakes_none_stays_in_the_library,
                "1 0 dsytrs C-L 0 730 0 0 0 1 0 0 0 0");
    harness_add("waking", "dtrsv", a_call_that_wakes_none_stays_in_the_library,
                "1 0 dtrsv C-LN-N 0 730 0 0 0 0 0 1 0 0");
    harness_add("waking", "dpocon", a_call_that_wakes_none_stays_in_the_library,
                "1 0 dpocon C-L 0 730 0 0 0 0 0 0 0 0");
    return harness_run("timings");
}
