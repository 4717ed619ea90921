/* Telling an untuned library from a tuned one, by a product and a clock that the test plays. */
#include <time.h>

#include "process/isolated.h"
#include "route/library_speed.h"

enum { SECOND = 1000000000 };

static int64_t now_ns = SECOND;
static struct library {
    double call_ns, multiply_add_ns;
    /* For an order of 48 or more. */
    double waking_ns;
} library;

int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = (struct timespec){now_ns / SECOND, now_ns % SECOND};
    return 0;
}

static void product(const char *transa, const char *transb, const int64_t *order) {
    (void)transa, (void)transb;
    const double n = (double)*order;
    now_ns += (int64_t)(library.call_ns + n * n * n * library.multiply_add_ns +
                        (n >= 48 ? library.waking_ns : 0));
}

static double untuned_rate_of(struct library played) {
    library = played;
    library_speed_follow((void *)product);
    return library_speed_if_untuned();
}

static void the_reference_blas_is_untuned(void) {
    assert_in_range(untuned_rate_of((struct library){50, 0.5, 0}), 1.9e9, 2e9);
}

static void threads_that_are_slow_to_wake_do_not_count(void) {
    assert_true(untuned_rate_of((struct library){300, 0.04, 8e6}) == 0);
}

static void a_costly_call_does_not_count(void) {
    assert_true(untuned_rate_of((struct library){5000, 0.04, 0}) == 0);
}

int main(void) {
    ADD_ISOLATED("speed", the_reference_blas_is_untuned);
    ADD_ISOLATED("speed", threads_that_are_slow_to_wake_do_not_count);
    ADD_ISOLATED("speed", a_costly_call_does_not_count);
    return harness_run("library_speed");
}
