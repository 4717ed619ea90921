/* How long calls have really taken, as multiples of the model's time. Any thread may use a table,
 * and none takes a lock: a race can only lose a timing. */
#ifndef BLASLIFT_ROUTE_RATES_H
#define BLASLIFT_ROUTE_RATES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { RATE_COUNT = 1024 };

/* Of one executor, on one kind and size of problem. */
struct rate {
    _Atomic uint32_t key; /* 0 while it is unused */
    /* The factor is 0 until a timing has counted. */
    _Atomic float factor, last_factor;
    _Atomic double last_ended;

    /* Only the library's rates use the rest. The calls so far, wherever they ran, and how many
     * there had been when the library last got one that was no trial. */
    _Atomic uint32_t calls, calls_when_last_chosen;
    /* The seconds lost on uploads that later calls have not won back. */
    _Atomic float upload_debt;
    /* Since when other executors have had such calls only beside its spinning threads, or 0. */
    _Atomic double beside_spinning_since;
    /* The ends of the first and last of its recent calls that were far slower than predicted. The
     * first is 0 if there are none. */
    _Atomic double slow_since, slow_until;
};

struct rates {
    struct rate rates[RATE_COUNT];
};

/* Keys of the next smaller and larger size differ by 1. */
struct timing {
    uint32_t key;
    float factor;
    /* What the factor was taken to be. If this is 0, a first timing needs no second to bear it out.
     */
    float expected_factor;
    double began, ended;
};

/* NULL if there is none. */
const struct rate *rates_find(const struct rates *rates, uint32_t key);
struct rate *rates_take(struct rates *rates, uint32_t key);

/* Of that key, or else of a size near it; `guess` if there is neither. */
double rates_factor(const struct rates *rates, uint32_t key, double guess);

void rates_add(struct rates *rates, struct timing timing);

/* A timing that changes no factor, but can bear out the next one. */
void rates_add_doubtful(struct rates *rates, struct timing timing);

#endif
