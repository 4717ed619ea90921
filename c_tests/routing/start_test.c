/* When mode auto starts the GPU, and which calls wait for that. */
#include <stdlib.h>

#include "blaslift.h"
#include "process/isolated.h"
#include "routing/sparse_lu.h"
#include "timing/fake_clock.h"
#include "timing/hold.h"
#include "timing/mode_auto.h"
#include "timing/slow_blas.h"
#include "timing/thread_states.h"

/* Minutes on one core. */
enum { HUGE_ORDER = 40000 };

/* Briefer than a start, and long enough for the GPU to win. */
enum { MIDDLING_ORDER = 2500 };

/* The first two calls only show the library's speed. */
static void require_start_after(int missed_calls) {
    struct band band = band_new(256);
    band_check(&band);
    band_check(&band);
    for (int i = 0; i < missed_calls; i++)
        assert_true(band_check_counts(&band, "too_little_work"));
    assert_false(backend_is_loaded());
    for (int calls = 1; !band_check_counts(&band, "gpu"); calls++)
        REQUIRE(calls < 3, "the start is overdue");
}

static void it_begins_once_the_gpu_would_have_saved_a_little(void) {
    slow_blas_microseconds = 4000;
    require_start_after(6);
}

static void inside_it_begins_once_the_gpu_would_have_repaid_it(void) {
    harness_put_engine_inside();
    slow_blas_microseconds = 40000;
    require_start_after(6);
}

static void the_only_huge_call_waits_for_it(void) {
    hold_next_start();
    hold_release_at_next_wait();
    assert_true(sparse_lu_reaches_gpu("dgetrf", HUGE_ORDER, HUGE_ORDER));
}

static void a_middling_call_begins_it_and_goes_on(void) {
    hold_next_start();
    assert_false(sparse_lu_reaches_gpu("dgetrf", MIDDLING_ORDER, MIDDLING_ORDER));
    assert_int_equal(blaslift_counter("dgetrf", "starting"), 1);
    hold_await_arrival();
    hold_release();
}

/* Predictions scale by the calls that the library has run, so this is as good as having them. */
static void start_beside_forty_cores(void) {
    hold_next_start();
    slow_blas_microseconds = 4000;
    assert_false(sparse_lu_reaches_gpu("dgetrf", MIDDLING_ORDER, MIDDLING_ORDER));
    assert_false(sparse_lu_reaches_gpu("sgetrf", MIDDLING_ORDER, MIDDLING_ORDER));
    fake_clock_tick(0);
    hold_release();
    band_on_gpu(256);
}

static void a_card_that_is_fast_in_double_beats_many_cores(void) {
    start_beside_forty_cores();
    assert_true(sparse_lu_reaches_gpu("dgetrf", 4 * MIDDLING_ORDER, 4 * MIDDLING_ORDER));
}

static void a_card_that_is_slow_in_double_gets_only_single(void) {
    setenv("HOST_BACKEND_DOUBLE_SLOWDOWN", "64", 1);
    start_beside_forty_cores();
    assert_false(sparse_lu_reaches_gpu("dgetrf", 4 * MIDDLING_ORDER, 4 * MIDDLING_ORDER));
    assert_true(sparse_lu_reaches_gpu("sgetrf", 4 * MIDDLING_ORDER, 4 * MIDDLING_ORDER));
}

static void only_a_long_call_waits_for_one_under_way(void) {
    struct band band = hold_background_start();
    assert_true(band_check_counts(&band, "starting"));
    hold_release_at_next_wait();
    assert_true(sparse_lu_reaches_gpu("dgetrf", HUGE_ORDER, HUGE_ORDER));
}

static void *begin_start_and_end(void *band) {
    *(struct band *)band = hold_background_start();
    return NULL;
}

static void it_outlives_the_thread_that_began_it(void) {
    struct band band;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, begin_start_and_end, &band), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    hold_release();
    band_on_gpu(band.order);
    assert_int_equal(CONTROL_GET(backend_controls()->contexts), 1);
}

int main(void) {
    start_mode_auto_suite();
    setenv("BLASLIFT_MEMORY", SPARSE_LU_MEMORY, 1);
    ADD_ISOLATED("start", it_begins_once_the_gpu_would_have_saved_a_little);
    ADD_ISOLATED("start", inside_it_begins_once_the_gpu_would_have_repaid_it);
    ADD_ISOLATED("start", the_only_huge_call_waits_for_it);
    ADD_ISOLATED("start", a_middling_call_begins_it_and_goes_on);
    ADD_ISOLATED("start", a_card_that_is_fast_in_double_beats_many_cores);
    ADD_ISOLATED("start", a_card_that_is_slow_in_double_gets_only_single);
    ADD_ISOLATED("start", only_a_long_call_waits_for_one_under_way);
    ADD_ISOLATED("start", it_outlives_the_thread_that_began_it);
    return harness_run("start");
}
