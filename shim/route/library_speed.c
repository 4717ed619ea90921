#include "route/library_speed.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "os/clock.h"
#include "problem/extremes.h"

/* A tuned library may seem slow at either order: at the small one for the cost of a call, and at
 * the other for waking its threads, as MKL does. */
enum { SMALL_ORDER = 24, ORDER = 64, TRIES = 3 };
static const double SLOWEST_TUNED_RATE = 6e9;

typedef void product(const char *, const char *, const int64_t *, const int64_t *, const int64_t *,
                     const void *, const void *, const int64_t *, const void *, const int64_t *,
                     const void *, void *, const int64_t *, size_t, size_t);

static void *_Atomic followed;
static _Atomic bool has_others;

void library_speed_follow(void *dgemm) {
    void *earlier = NULL;
    if (!dgemm || (!atomic_compare_exchange_strong(&followed, &earlier, dgemm) && earlier != dgemm))
        has_others = true;
}

/* The arguments are legal whatever the widths of the library's integers and reals. */
static double measure_rate(product *dgemm, int64_t order) {
    static _Alignas(64) char factor[ORDER * ORDER * 16], result[sizeof factor], zero[16];
    memset(factor, 0x3f, sizeof factor);
    double seconds = 1;
    for (int try = 0; try < TRIES; try++) {
        double began = clock_seconds();
        dgemm("N", "N", &order, &order, &order, factor, factor, &order, factor, &order, zero,
              result, &order, 1, 1);
        seconds = lesser(seconds, clock_seconds() - began);
    }
    return (double)(order * order * order) / seconds;
}

double library_speed_if_untuned(void) {
    static _Atomic bool is_timed;
    static _Atomic double rate;
    if (has_others || !followed)
        return 0;
    if (!is_timed && !atomic_exchange(&is_timed, true)) {
        double best = measure_rate((product *)followed, SMALL_ORDER);
        if (best < SLOWEST_TUNED_RATE)
            best = greater(best, measure_rate((product *)followed, ORDER));
        rate = best < SLOWEST_TUNED_RATE ? best : 0;
    }
    return rate;
}
