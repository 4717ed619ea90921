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
    replaced->factor = 0;
    replaced->key = key;
    return replaced;
}

static double own_factor(const struct rates *rates, uint32_t key) {
    const struct rate *rate = rates_find(rates, key);
    return rate ? rate->factor : 0;
}

/* Much of what a smaller call loses is the same at any size. A hold-up is so altogether, and each
 * size has four times the work of the last. */
static double factor_from_smaller(const struct rate *smaller, uint32_t distance, double guess) {
    if (!smaller)
        return 0;
    double factor = smaller->factor;
    if (factor <= 1)
        return factor;
    double if_lasting = 1 + (factor - 1) / distance;
    double if_held_up = guess + (factor - guess) / (1U << 2 * distance);
    return smaller->is_doubtful ? lesser(if_held_up, if_lasting) : if_lasting;
}

double rates_factor(const struct rates *rates, uint32_t key, double guess) {
    double factor = own_factor(rates, key);
    for (uint32_t distance = 1; factor == 0 && distance <= FARTHEST_SIZE; distance++) {
        factor = own_factor(rates, key + distance);
        if (factor == 0)
            factor = factor_from_smaller(rates_find(rates, key - distance), distance, guess);
    }
    return factor > 0 ? factor : guess;
}

/* One slow call may have loaded kernels or met page faults, so it takes two in a row to raise a
 * factor. Calls that ran at the same time met the same hold-ups, and count as one. */
void rates_add(struct rates *rates, struct timing timing) {
    struct rate *rate = rates_take(rates, timing.key);
    double known = rate->factor, last = rate->last_factor;
    if (known == 0)
        known = last = timing.expected_factor > 0 ? timing.expected_factor : timing.factor;
    else if (timing.began < rate->last_ended)
        return;
    rate->is_doubtful = false;
    double seen = lesser(timing.factor, greater(last, known));
    rate->factor = (float)(seen > 2 * known || known > 2 * seen ? seen : (known + seen) / 2);
    rate->last_factor = timing.factor;
    rate->last_ended = timing.ended;
}

void rates_doubt(struct rates *rates, uint32_t key) {
    struct rate *rate = rates_take(rates, key);
    double beside = greater(own_factor(rates, key - 1), own_factor(rates, key + 1));
    rate->is_doubtful = rate->factor > 2 * beside;
}
