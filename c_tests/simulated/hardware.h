/* What calls really take on a simulated machine. The rule's model is not used. */
#ifndef BLASLIFT_TESTS_HARDWARE_H
#define BLASLIFT_TESTS_HARDWARE_H

#include "route/rule.h"

struct hardware {
    const char *name;
    struct card_speed card;
    /* It has one thread and no blocking, which the rule is not told. */
    bool has_reference_blas;
    /* Another program has every other time slice, and is not in the engine's backlog. */
    bool is_gpu_busy;
};

enum { MACHINE_COUNT = 5 };
extern const struct hardware MACHINES[MACHINE_COUNT];

int hardware_transfer_threads(int threads);
double hardware_library_seconds(const struct hardware *hardware, const struct problem *problem,
                                int threads);
/* Infinite if there is no host kernel. */
double hardware_threads_seconds(const struct problem *problem, int threads);

/* `resident` has a bit for each input that is on the GPU. */
struct traffic hardware_traffic(const struct problem *problem, unsigned resident);
struct gpu_time hardware_gpu_time(const struct hardware *hardware, const struct problem *problem,
                                  int threads, struct traffic traffic);

#endif
