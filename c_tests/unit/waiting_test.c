/* Busy waits, under a scheduler and a clock that the test plays. */
#include <sched.h>
#include <time.h>

#include "os/threads.h"
#include "process/isolated.h"

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND };

static int64_t now_ns = SECOND, yield_ns;
static int yields;

int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = (struct timespec){now_ns / SECOND, now_ns % SECOND};
    return 0;
}

int sched_yield(void) {
    now_ns += yield_ns;
    yields++;
    return 0;
}

static int yields_in_a_long_wait(int64_t each_ns) {
    yield_ns = each_ns;
    yields = 0;
    for (unsigned turns = 0; turns < 1000;)
        threads_relax(&turns);
    return yields;
}

static void threads_that_give_way_in_turn_are_no_crowd(void) {
    assert_true(yields_in_a_long_wait(MILLISECOND / 10) > 10);
    assert_false(threads_are_crowded());
}

static void a_lost_time_slice_is_not_lost_again_for_a_while(void) {
    assert_int_equal(yields_in_a_long_wait(4 * MILLISECOND), 1);
    now_ns += SECOND / 10;
    assert_true(threads_are_crowded());
    assert_int_equal(yields_in_a_long_wait(0), 0);
    now_ns += SECOND;
    assert_false(threads_are_crowded());
    assert_true(yields_in_a_long_wait(0) > 10);
}

int main(void) {
    ADD_ISOLATED("waiting", threads_that_give_way_in_turn_are_no_crowd);
    ADD_ISOLATED("waiting", a_lost_time_slice_is_not_lost_again_for_a_while);
    return harness_run("waiting");
}
