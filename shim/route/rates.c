#include "route/rates.h"

#include <stddef.h>

#include "problem/extremes.h"

enum { PLACES_TRIED = 8, FARTHEST_SIZE = 4 };

static size_t place_of(uint32_t key, size_t try) {
    return ((key * 0x9e3779b1U >> 16) + try) % RATE_COUNT;
}

const struct rate *rates_find(const struct rates *rates, uint32_t key) {
    for (size_t try = 0; rates && try < PLACES_TRIED; try++) {
        const struct rate *rate = &rates->rates[place_of(key, try)];
        if (rate->key == key || rate->key == 0)
            return rate->key == key ? rate : NULL;
    }
    return NULL;
}

struct rate *rates_take(struct rates *rates, uint32_t key) {
    for (size_t try = 0; try < PLACES_TRIED; try++) {
        struct rate *rate = &rates->rates[place_of(key, try)];
        uint32_t found = rate->key;
        if (found == key ||
            (found == 0 &&
             (atomic_compare_exchange_strong(&rate->key, &found, key) || found == key)))
            return rate;
    }
    struct rate *replaced = &rates->rates[place_of(key, 0)];
    replaced->factor = replaced->last_factor = 0;
    replaced->key = key;
    return replaced;
}

static double own_factor(const struct rates *rates, uint32_t key) {
    const struct rate *rate = rates_find(rates, key);
    return rate ? rate->factor : 0;
}

/* Much of what a smaller call loses is the same at any size. */
static double factor_from_smaller(double factor, uint32_t distance) {
    return factor > 1 ? 1 + (factor - 1) / distance : factor;
}

double rates_factor(const struct rates *rates, uint32_t key, double guess) {
    double factor = own_factor(rates, key);
    for (uint32_t distance = 1; factor == 0 && distance <= FARTHEST_SIZE; distance++) {
        factor = own_factor(rates, key + distance);
        if (factor == 0)
            factor = factor_from_smaller(own_factor(rates, key - distance), distance);
    }
    return factor > 0 ? factor : guess;
}

/* One slow call may have loaded kernels or met page faults, so it takes two in a row to raise a
 * factor. Calls that ran at the same time met the same hold-ups, and count as one. */
void rates_add(struct rates *rates, struct timing timing) {
    struct rate *rate = rates_take(rates, timing.key);
    double known = rate->factor, last = rate->last_factor;
    if (known == 0)
        known = last = timing.expected_factor > 0 ? timing.expected_factor
                       : last > 0                 ? lesser(last, timing.factor)
                                                  : timing.factor;
    else if (timing.began < rate->last_ended)
        return;
    double seen = lesser(timing.factor, greater(last, known));
    rate->factor = (float)(seen > 2 * known || known > 2 * seen ? seen : (known + seen) / 2);
    rate->last_factor = timing.factor;
    rate->last_ended = timing.ended;
}

void rates_add_doubtful(struct rates *rates, struct timing timing) {
    struct rate *rate = rates_take(rates, timing.key);
    rate->last_factor = timing.factor;
    rate->last_ended = timing.ended;
}
