/* Mode auto as a program sees it. */
#include <math.h>
#include <stdlib.h>

#include "blaslift.h"
#include "kept/band.h"
#include "process/isolated.h"
#include "timing/hold.h"
#include "timing/mode_auto.h"
#include "timing/slow_blas.h"
#include "timing/thread_states.h"

enum { ORDER = 256 };

static int64_t count(const char *key) {
    return blaslift_counter("sgbmv", key);
}

static void a_short_program_loads_no_backend(void) {
    slow_blas_microseconds = 1000;
    struct band band = band_new(ORDER);
    band_check(&band);
    band_check(&band);
    for (int i = 0; i < 3; i++)
        assert_true(band_check_counts(&band, "too_little_work"));
    assert_false(backend_is_loaded());
}

static void a_fast_library_keeps_its_calls(void) {
    enum { CALLS = 10000 };
    slow_blas_microseconds = 20;
    struct band band = band_new(8);
    for (int i = 0; i < CALLS; i++)
        band_check(&band);
    assert_true(count("cpu_faster") > CALLS / 2);
    assert_false(backend_is_loaded());
}

static void a_slow_library_loses_them_and_edits_count(void) {
    enum { CALLS = 100 };
    struct band band = band_on_gpu(ORDER);
    for (int i = 0; i < CALLS; i++) {
        float *element = &band.a[BAND_FIRST + 7 * i];
        if (i % 10 == 9)
            *element = band_other_value(*element);
        band_check(&band);
    }
    assert_true(count("gpu") > CALLS * 9 / 10);
    assert_true(count("reused") > CALLS / 2);
}

static void a_rejected_matrix_stops_being_tried_until_trials_succeed(void) {
    enum { CALLS = 200, FIRST_CALLS = 8 };
    static float x[ORDER], y[ORDER];
    struct band band = band_on_gpu(ORDER);
    for (int i = 0; i < ORDER; i++)
        x[i] = 1;
    band.a[ORDER / 2 * BAND_LDA + BAND_KU] = NAN;
    int64_t early_attempts = 0;
    for (int i = 0; i < CALLS; i++) {
        band_multiply(&band, x, y);
        assert_true(isnan(y[ORDER / 2]) && isfinite(y[0]));
        early_attempts = i < FIRST_CALLS ? count("not_finite") : early_attempts;
    }
    assert_in_range(early_attempts, 1, FIRST_CALLS - 1);
    assert_in_range(count("not_finite") - early_attempts, 0, CALLS / 20);
    band = band_at(band.a, ORDER);
    for (int calls = 0, in_a_row = 0; in_a_row < FIRST_CALLS; calls++) {
        REQUIRE(calls < MOST_CALLS_TO_SETTLE, "the GPU never got the calls back");
        in_a_row = band_check_counts(&band, "gpu") ? in_a_row + 1 : 0;
    }
}

static bool scales_on_gpu(float *x) {
    int64_t before = blaslift_counter("sscal", "gpu");
    sscal_(&(int){ORDER}, &(float){-1}, x, &(int){1});
    return blaslift_counter("sscal", "gpu") > before;
}

static void one_rejected_call_does_not_deter_the_next(void) {
    static float good[ORDER], bad[ORDER] = {NAN};
    slow_blas_microseconds = SLOW_BLAS_MICROSECONDS;
    for (int calls = 0; !scales_on_gpu(good); calls++) {
        REQUIRE(calls < MOST_CALLS_TO_SETTLE, "no call was offloaded");
        await_end_of_background_start();
    }
    assert_false(scales_on_gpu(bad));
    assert_int_equal(blaslift_counter("sscal", "not_finite"), 1);
    assert_true(scales_on_gpu(good));
}

static void a_second_threads_call_is_offloaded_while_the_first_is_held(void) {
    struct band first = band_on_gpu(ORDER), second = band_new(ORDER);
    int64_t offloaded = count("gpu"), forwarded = slow_blas_calls;
    pthread_t caller = hold_call_on_gpu(&first);
    CONTROL_SET(backend_controls()->holds, 0);
    band_check(&second);
    assert_int_equal(count("gpu"), offloaded + 1);
    finish_held_call(caller);
    assert_int_equal(count("gpu"), offloaded + 2);
    assert_int_equal(slow_blas_calls, forwarded);
}

static void it_is_in_mode_gpu_too(void) {
    setenv("BLASLIFT_MODE", "gpu", 1);
    a_second_threads_call_is_offloaded_while_the_first_is_held();
}

int main(void) {
    start_mode_auto_suite();
    ADD_ISOLATED("auto", a_short_program_loads_no_backend);
    ADD_ISOLATED("auto", a_fast_library_keeps_its_calls);
    ADD_ISOLATED("auto", a_slow_library_loses_them_and_edits_count);
    ADD_ISOLATED("auto", a_rejected_matrix_stops_being_tried_until_trials_succeed);
    ADD_ISOLATED("auto", one_rejected_call_does_not_deter_the_next);
    ADD_ISOLATED("auto", a_second_threads_call_is_offloaded_while_the_first_is_held);
    ADD_ISOLATED("auto", it_is_in_mode_gpu_too);
    return harness_run("auto");
}
