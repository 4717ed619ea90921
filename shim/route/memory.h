/* What routing remembers, under one lock: classes of calls, kinds of work, and matrices. Old
 * entries give way to new ones, so a pointer lasts only until the next look-up in its table. */
#ifndef BLASLIFT_ROUTE_MEMORY_H
#define BLASLIFT_ROUTE_MEMORY_H

#include "route/choice.h"
#include "route/missed.h"

/* The real library's seconds over all its calls of one kind, and the model's for the same. */
struct scale {
    double measured, predicted;
};

/* A matrix as the last call on it left it. */
struct sighting {
    uint64_t fingerprint;
    /* The calls since it last changed; -1 if it has not been seen. */
    int repeats;
    bool is_resident;
    /* After a rejected result, the next `ban` calls skip the executors in `banned`, as bits. */
    unsigned banned;
    enum reason rejection;
    int rejections, ban;
};

struct totals {
    /* What the executors that have not started would have saved, by the calls that need at least
     * this library. */
    struct missed missed[VENDOR_COUNT];
    /* What wrong predictions may still cost. */
    double allowance_seconds;
    /* What other executors may still spend on calls that would wake the library's threads. */
    double spare_seconds;
};

/* Also holds signals, until the end of the call. */
struct totals *memory_lock(void);
void memory_unlock(void);

struct costs *memory_of_class(uint64_t key);
struct scale *memory_of_kind(uint64_t key);
struct sighting *memory_of_matrix(const struct operand *operand);

#endif
