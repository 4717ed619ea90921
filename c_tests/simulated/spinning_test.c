/* Mode auto beside a library whose threads spin after its calls. */
#include "process/isolated.h"
#include "simulated/machine.h"

enum { ROUNDS = 200 };
static double quick_call_on_cpu = 0.5;

/* A call that takes the GPU 10 units. */
static void run_long_call(double on_cpu) {
    start.has_begun = true;
    card_slowdown = 1 / predicted_new_ratio();
    layout = 'C';
    simulate((struct profile){.cpu = on_cpu, .gpu_new = 10, .uses = 1}, 1);
}

/* They take the GPU one unit. Returns how many it got. */
static int run_quick_calls(int calls) {
    layout = 'R';
    return simulate((struct profile){.cpu = quick_call_on_cpu, .gpu_new = 1, .uses = 1}, calls).gpu;
}

static double quick_calls_on_gpu_per_round(double long_call_on_cpu, int quick_calls) {
    int on_gpu = 0;
    for (int round = 0; round < ROUNDS; round++) {
        run_long_call(long_call_on_cpu);
        on_gpu += run_quick_calls(quick_calls);
    }
    return (double)on_gpu / ROUNDS;
}

static void quick_calls_between_long_ones_leave_the_threads_asleep(void) {
    assert_true(quick_calls_on_gpu_per_round(100, 1) > 0.9);
}

static void even_those_that_the_gpu_could_never_win(void) {
    quick_call_on_cpu = 0.02;
    assert_true(quick_calls_on_gpu_per_round(100, 1) > 0.9);
}

static void that_costs_a_small_share_of_the_long_calls_time(void) {
    assert_true(quick_calls_on_gpu_per_round(100, 50) < 2.5);
}

static void and_less_than_they_save(void) {
    assert_true(quick_calls_on_gpu_per_round(12, 50) < 1);
}

static void little_is_saved_up_for_later(void) {
    for (int round = 0; round < ROUNDS; round++)
        run_long_call(100);
    assert_true(run_quick_calls(1000) * predicted_kept_seconds() < 10e-3);
}

static void a_library_without_threads_keeps_its_quick_calls(void) {
    library_spins = false;
    assert_true(quick_calls_on_gpu_per_round(100, 1) < 0.05);
}

static void a_library_that_speeds_up_is_still_found_out(void) {
    start.has_begun = true;
    struct profile profile = {.cpu = 4, .gpu_kept = 1, .gpu_new = predicted_new_ratio()};
    assert_true(simulate(profile, 2000).gpu > 1900);
    profile.cpu = 0.5;
    simulate(profile, 2000);
    assert_true(simulate(profile, 2000).gpu < 100);
}

int main(void) {
    library_spins = true;
    ADD_ISOLATED("spinning", quick_calls_between_long_ones_leave_the_threads_asleep);
    ADD_ISOLATED("spinning", even_those_that_the_gpu_could_never_win);
    ADD_ISOLATED("spinning", that_costs_a_small_share_of_the_long_calls_time);
    ADD_ISOLATED("spinning", and_less_than_they_save);
    ADD_ISOLATED("spinning", little_is_saved_up_for_later);
    ADD_ISOLATED("spinning", a_library_without_threads_keeps_its_quick_calls);
    ADD_ISOLATED("spinning", a_library_that_speeds_up_is_still_found_out);
    return harness_run("spinning");
}
