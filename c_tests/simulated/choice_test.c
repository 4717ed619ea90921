/* Mode auto on fixed machine profiles. Each test has a process, since routing never forgets. */
#include <math.h>

#include "process/isolated.h"
#include "simulated/machine.h"

enum { CALLS = 20000, SETTLING = 2000 };
/* What a program may lose once routing has settled, and over a whole run. */
static const double SETTLED_LOSS = 1.03, WHOLE_LOSS = 1.05;

static struct profile as_predicted(double cpu, int uses) {
    return (struct profile){
        .cpu = cpu, .gpu_kept = 1, .gpu_new = predicted_new_ratio(), .uses = uses};
}

/* `best` is the faster side's time for a call, as a share of the CPU's. */
static void require_within(struct tally tally, double best, double loss) {
    double ratio = tally.seconds / (best * tally.cpu_only_seconds);
    REQUIRE(ratio <= loss, "%.3f times the best, with %d of %d calls on the GPU", ratio, tally.gpu,
            tally.calls);
}

static void require_settles(struct profile profile) {
    double gpu = profile.uses == 1 ? profile.gpu_new : profile.gpu_kept;
    simulate(profile, SETTLING);
    require_within(simulate(profile, CALLS), fmin(gpu / profile.cpu, 1), SETTLED_LOSS);
}

/* Starts the GPU by a program that gains from it. */
static void start_gpu(void) {
    require_settles(as_predicted(4, 0));
}

static double units(double seconds) {
    return seconds / predicted_kept_seconds();
}

static void a_long_call_is_timed_on_the_library_once(void) {
    const double unit = units(0.4);
    card_slowdown = 10 * unit;
    predicted_cpu = 1.8 * unit;
    struct tally tally = simulate(
        (struct profile){
            .cpu = 2.5 * unit, .gpu_kept = 1e9, .gpu_new = 1e9, .uses = 1, .threads = unit},
        10);
    assert_int_equal(tally.reasons[REASON_measuring], 1);
}

/* Such as a strided copy, whose first call faults in the whole of a new array. */
static void one_slow_first_call_does_not_condemn_the_library(void) {
    const double unit = units(20e-6);
    predicted_cpu = 3 * unit;
    struct profile warm = {
        .cpu = unit, .gpu_kept = 1e9, .gpu_new = 1e9, .uses = 1, .threads = 2 * unit};
    struct profile cold = warm;
    cold.cpu = units(0.05);
    card_slowdown = 1e9;
    simulate(cold, 1);
    require_within(simulate(warm, SETTLING), 1, WHOLE_LOSS);
}

static void a_fast_cpu_never_starts_the_gpu(void) {
    struct tally tally = simulate(as_predicted(0.5, 0), CALLS);
    assert_int_equal(tally.reasons[REASON_cpu_faster], CALLS - 1);
    assert_false(start.has_begun);
}

static void the_start_follows_a_tenth_of_a_second_of_calls_that_would_gain(void) {
    double seconds = 0;
    for (struct tally tally = {0}; tally.gpu == 0;) {
        REQUIRE(seconds < 0.13 + start.seconds, "the GPU is late");
        tally = simulate(as_predicted(20, 0), 1);
        seconds += tally.seconds;
    }
    assert_true(start.began_after >= 0.1);
    assert_false(start.was_waited_for);
}

static void time_outside_calls_does_not_count(void) {
    simulate(as_predicted(20, 0), 3);
    simulate_other_work(60);
    assert_int_equal(simulate(as_predicted(20, 0), 3).reasons[REASON_too_little_work], 3);
    assert_false(start.has_begun);
}

/* Ends once the GPU has been started, or would have saved that many seconds. */
static void run_calls_amid_other_work(double call_seconds, double pause, double saving) {
    while (!start.has_begun && saving > 0) {
        saving -=
            simulate(as_predicted(units(call_seconds), 0), 1).seconds - predicted_kept_seconds();
        simulate_other_work(pause);
    }
}

static void short_scattered_calls_must_have_missed_as_much_as_it_costs(void) {
    run_calls_amid_other_work(4e-3, 10e-3, 0.95 * start.seconds);
    assert_false(start.has_begun);
    run_calls_amid_other_work(4e-3, 10e-3, 0.2 * start.seconds);
    assert_true(start.has_begun);
}

static void a_busy_loop_after_such_calls_starts_it_as_soon_as_ever(void) {
    run_calls_amid_other_work(4e-3, 10e-3, 0.12);
    assert_false(start.has_begun);
    run_calls_amid_other_work(4e-3, 0, 0.12);
    assert_true(start.has_begun);
}

static void long_calls_count_however_far_apart(void) {
    run_calls_amid_other_work(40e-3, 60, 0.2);
    assert_true(start.has_begun);
}

static void a_narrow_win_starts_the_gpu_later(void) {
    struct profile narrow = as_predicted(1.5, 0);
    require_settles(narrow);
    assert_true(start.began_after > 0.25);
}

static void the_dense_library_waits_until_it_would_have_paid(void) {
    struct profile slow_cpu = as_predicted(20, 0);
    start_gpu();
    is_dense = true;
    int calls = (int)(units(0.08) / slow_cpu.cpu);
    assert_int_equal(simulate(slow_cpu, calls).reasons[REASON_too_little_work], calls);
    assert_false(start.has_dense);
    assert_true(simulate(slow_cpu, 10 * calls).gpu > 0);
}

static void an_only_call_that_is_predicted_to_beat_the_start_waits_for_it(void) {
    predicted_cpu = units(0.5);
    assert_int_equal(simulate(as_predicted(predicted_cpu, 1), 1).gpu, 1);
    assert_true(start.was_waited_for);
}

static void a_shorter_one_starts_nothing(void) {
    predicted_cpu = units(0.3);
    assert_int_equal(simulate(as_predicted(predicted_cpu, 1), 1).reasons[REASON_too_little_work],
                     1);
    assert_false(start.has_begun);
}

static void the_next_such_call_waits_rather_than_run_beside_the_start(void) {
    predicted_cpu = units(0.3);
    assert_int_equal(simulate(as_predicted(predicted_cpu, 1), 2).gpu, 1);
    assert_true(start.was_waited_for);
}

static void a_card_that_proves_slow_does_not_get_the_call(void) {
    predicted_cpu = units(0.5);
    card_slowdown = 2 * predicted_cpu / predicted_new_ratio();
    assert_int_equal(simulate(as_predicted(predicted_cpu, 1), 1).gpu, 0);
    assert_true(start.was_waited_for);
}

static void a_long_call_waits_for_a_start_that_is_under_way(void) {
    while (!start.has_begun)
        simulate(as_predicted(20, 0), 1);
    layout = 'R';
    predicted_cpu = units(2);
    assert_int_equal(simulate(as_predicted(predicted_cpu, 1), 1).gpu, 1);
}

static void a_call_that_outruns_the_model_is_not_repeated(void) {
    assert_int_equal(simulate(as_predicted(units(2), 1), 3).gpu, 2);
    assert_true(start.was_waited_for);
}

static void a_long_call_of_a_new_class_is_not_spent_on_measuring(void) {
    start_gpu();
    layout = 'R';
    predicted_cpu = 4 * predicted_new_ratio();
    assert_int_equal(simulate(as_predicted(predicted_cpu, 1), 5).gpu, 5);
}

static void only_one_is_if_the_gpu_wins_by_less_than_predicted(void) {
    start.has_begun = true;
    predicted_cpu = 4 * predicted_new_ratio();
    struct profile slow_link = as_predicted(predicted_cpu, 1);
    slow_link.gpu_new *= 3;
    assert_int_equal(simulate(slow_link, 10).gpu, 9);
}

/* The model alone would give the new class to the library. */
static void a_slow_library_is_known_by_its_other_calls(void) {
    predicted_cpu = predicted_new_ratio() / 2;
    struct profile slow = as_predicted(100 * predicted_cpu, 1);
    simulate(slow, 20);
    layout = 'R';
    assert_int_equal(simulate(slow, 1).gpu, 1);
}

static struct profile with_threads(double threads, struct profile profile) {
    profile.threads = threads;
    return profile;
}

static void threads_that_beat_the_gpu_keep_it_from_starting(void) {
    struct tally tally = simulate(with_threads(0.8, as_predicted(20, 0)), CALLS);
    require_within(tally, 0.8 / 20, SETTLED_LOSS);
    assert_false(start.has_begun);
}

static void the_gpu_takes_kept_matrices_from_the_threads_and_leaves_new_ones(void) {
    for (int uses = 0; uses <= 1; uses++) {
        struct profile profile = with_threads(4, as_predicted(20, uses));
        simulate(profile, SETTLING);
        require_within(simulate(profile, CALLS), (uses ? 4.0 : 1.0) / 20, SETTLED_LOSS);
    }
}

static void a_slow_cpu_loses_even_new_matrices(void) {
    require_settles(as_predicted(4 * predicted_new_ratio(), 1));
}

static void a_slow_link_is_crossed_for_a_kept_matrix(void) {
    require_settles((struct profile){.cpu = 5, .gpu_kept = 1, .gpu_new = 100});
}

static void a_slow_link_is_not_crossed_for_new_matrices(void) {
    double predicted = predicted_new_ratio();
    require_settles((struct profile){2 * predicted, 1, 5 * predicted, .uses = 1});
}

static void a_prediction_ten_times_too_hopeful(void) {
    struct profile profile = {.cpu = 3, .gpu_kept = 10, .gpu_new = 10 * predicted_new_ratio()};
    struct tally whole = simulate(profile, SETTLING);
    assert_true(whole.gpu > 0);
    require_within(whole, 1, WHOLE_LOSS);
    require_settles(profile);
}

static void the_gpu_slows_down_and_recovers(void) {
    require_settles(as_predicted(4, 0));
    require_settles((struct profile){.cpu = 4, .gpu_kept = 8, .gpu_new = 80});
    simulate(as_predicted(4, 0), SETTLING);
    require_settles(as_predicted(4, 0));
}

static void the_cpu_speeds_up_and_slows_down(void) {
    require_settles(as_predicted(4, 0));
    require_settles(as_predicted(0.5, 0));
    require_settles(as_predicted(4, 0));
}

static void the_matrix_starts_and_stops_changing(void) {
    require_settles(as_predicted(4, 0));
    require_settles(as_predicted(4, 1));
    require_settles(as_predicted(4, 0));
}

/* Uploads of matrices that were then kept also paid for memory, and for waking the copy threads. */
static void slow_first_uploads_do_not_outvote_later_ones(void) {
    struct profile warm = as_predicted(3 * predicted_new_ratio(), 1), cold = warm;
    cold.gpu_new = 1.2 * warm.cpu;
    cold.uses = 0;
    while (simulate(cold, 1).gpu == 0)
        continue;
    simulate(cold, 20);
    cold.uses = 20;
    simulate(cold, 20);
    assert_int_equal(simulate(warm, 30).gpu, 30);
}

/* As while a start or the library's spinning threads hold the cores. */
static void spoilt_first_timings_are_soon_repeated(void) {
    struct profile calm = as_predicted(6, 0), spoilt = calm;
    spoilt.gpu_kept = 1.5 * calm.cpu;
    while (simulate(spoilt, 1).gpu == 0)
        continue;
    while (simulate(spoilt, 1).gpu == 1)
        continue;
    assert_in_range(simulate(calm, 100).gpu, 75, 100);
}

static void long_calls_beside_a_start_count_as_timings(void) {
    predicted_cpu = predicted_new_ratio();
    struct profile close = as_predicted(2.5 * predicted_cpu, 1);
    /* Another class asks for the start. */
    while (!start.has_begun)
        simulate(as_predicted(20, 0), 1);
    layout = 'R';
    struct tally tally = simulate(close, 50);
    assert_true(tally.reasons[REASON_starting] >= 4 && tally.gpu > 0);
    assert_int_equal(tally.reasons[REASON_measuring], 0);
}

/* Such as a solve whose right-hand side is zero. */
static void one_quick_first_call_is_soon_outvoted(void) {
    simulate(as_predicted(0.1, 0), 1);
    assert_int_equal(simulate(as_predicted(20, 0), 10).reasons[REASON_cpu_faster], 3);
}

/* The worst program for rent-or-buy changes its matrix just after each upload. */
static void uploads_that_never_pay_are_given_up(void) {
    start_gpu();
    for (int uses = 2; uses <= 12; uses++) {
        harness_context("%d uses of each matrix", uses);
        require_within(simulate(as_predicted(4, uses), CALLS), 1, SETTLED_LOSS);
    }
    require_settles(as_predicted(4, 0));
}

static void matrices_that_last_are_uploaded_each_time(void) {
    start_gpu();
    require_within(simulate(as_predicted(4, 100), CALLS), 0.25, 1.6);
}

/* Such a trial is priced for a kept matrix, and then meets new ones. */
static void trials_stay_cheap_when_repeats_are_rare(void) {
    start_gpu();
    struct profile profile = {.cpu = 2, .gpu_kept = 1, .gpu_new = 60, .uses = 2, .rare_repeat = 10};
    require_within(simulate(profile, 10 * CALLS), 1, SETTLED_LOSS);
}

static void rejected_results_are_seldom_tried_again(void) {
    struct profile profile = as_predicted(4, 0);
    profile.rejects = true;
    struct tally tally = simulate(profile, CALLS);
    assert_in_range(tally.gpu, 2, 12);
    require_within(tally, 1, SETTLED_LOSS);
}

int main(void) {
    ADD_ISOLATED("start", a_fast_cpu_never_starts_the_gpu);
    ADD_ISOLATED("start", a_long_call_is_timed_on_the_library_once);
    ADD_ISOLATED("start", the_start_follows_a_tenth_of_a_second_of_calls_that_would_gain);
    ADD_ISOLATED("start", time_outside_calls_does_not_count);
    ADD_ISOLATED("start", short_scattered_calls_must_have_missed_as_much_as_it_costs);
    ADD_ISOLATED("start", a_busy_loop_after_such_calls_starts_it_as_soon_as_ever);
    ADD_ISOLATED("start", long_calls_count_however_far_apart);
    ADD_ISOLATED("start", a_narrow_win_starts_the_gpu_later);
    ADD_ISOLATED("start", the_dense_library_waits_until_it_would_have_paid);
    ADD_ISOLATED("start", an_only_call_that_is_predicted_to_beat_the_start_waits_for_it);
    ADD_ISOLATED("start", a_shorter_one_starts_nothing);
    ADD_ISOLATED("start", the_next_such_call_waits_rather_than_run_beside_the_start);
    ADD_ISOLATED("start", a_card_that_proves_slow_does_not_get_the_call);
    ADD_ISOLATED("start", a_long_call_waits_for_a_start_that_is_under_way);
    ADD_ISOLATED("start", a_call_that_outruns_the_model_is_not_repeated);
    ADD_ISOLATED("predicts", a_long_call_of_a_new_class_is_not_spent_on_measuring);
    ADD_ISOLATED("predicts", only_one_is_if_the_gpu_wins_by_less_than_predicted);
    ADD_ISOLATED("start", long_calls_beside_a_start_count_as_timings);
    ADD_ISOLATED("predicts", a_slow_library_is_known_by_its_other_calls);
    ADD_ISOLATED("three_ways", threads_that_beat_the_gpu_keep_it_from_starting);
    ADD_ISOLATED("three_ways", the_gpu_takes_kept_matrices_from_the_threads_and_leaves_new_ones);
    ADD_ISOLATED("settles", a_slow_cpu_loses_even_new_matrices);
    ADD_ISOLATED("settles", a_slow_link_is_crossed_for_a_kept_matrix);
    ADD_ISOLATED("settles", a_slow_link_is_not_crossed_for_new_matrices);
    ADD_ISOLATED("settles", a_prediction_ten_times_too_hopeful);
    ADD_ISOLATED("settles", matrices_that_last_are_uploaded_each_time);
    ADD_ISOLATED("settles", slow_first_uploads_do_not_outvote_later_ones);
    ADD_ISOLATED("settles", one_quick_first_call_is_soon_outvoted);
    ADD_ISOLATED("settles", one_slow_first_call_does_not_condemn_the_library);
    ADD_ISOLATED("reconsiders", spoilt_first_timings_are_soon_repeated);
    ADD_ISOLATED("reconsiders", the_gpu_slows_down_and_recovers);
    ADD_ISOLATED("reconsiders", the_cpu_speeds_up_and_slows_down);
    ADD_ISOLATED("reconsiders", the_matrix_starts_and_stops_changing);
    ADD_ISOLATED("losses", uploads_that_never_pay_are_given_up);
    ADD_ISOLATED("losses", trials_stay_cheap_when_repeats_are_rare);
    ADD_ISOLATED("losses", rejected_results_are_seldom_tried_again);
    return harness_run("choice");
}
