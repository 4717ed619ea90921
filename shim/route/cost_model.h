/* How long a problem takes on each executor, from its work and its bytes. Pure. Each time leans to
 * the fast side, so that an executor which might win gets timed. */
#ifndef BLASLIFT_ROUTE_COST_MODEL_H
#define BLASLIFT_ROUTE_COST_MODEL_H

#include "engine/backend.h"

/* Multiply-adds, roughly. */
double work_of(const struct problem *problem);

/* Equal for problems on which an executor is likely to be equally far from the model, and 1 more
 * for those with four times the work. It is never 0, and has at most 24 bits. */
uint32_t kind_and_size_of(const struct problem *problem);

/* No library shares out a norm, or a solve with one vector, of which condition estimates consist.
 */
bool is_serial_in_library(const struct problem *problem);
double predict_library(const struct problem *problem, int threads);
/* On one core, at that many multiply-adds a second. */
double predict_untuned_library(const struct problem *problem, double rate);
/* Whether they can gain at all. The library sweeps a wide band's L as fast as they can, and then
 * calls tbsv, which they may take. */
bool suits_threads(const struct problem *problem);
double predict_threads(const struct problem *problem, int threads);

/* In mode auto, a distributed call on fewer bytes does not repay its votes. */
enum { LEAST_AUTO_BYTES = 4 << 20 };

/* Copying a distributed problem to shared memory and back; 0 for any other. */
double predict_gathering(const struct problem *problem, int ranks);

/* The kernels alone. */
double predict_gpu_arithmetic(const struct problem *problem, struct card_speed speed);

/* A call's bytes: those that cross the link, and those of kept matrices that are hashed. */
struct traffic {
    double up, down, hashed;
};

struct gpu_time {
    double alone;
    /* The part for which it keeps the GPU or the link from other callers. */
    double exclusive;
};

/* `threads` pack the operands. */
struct gpu_time predict_gpu(const struct problem *problem, struct traffic traffic, int threads,
                            struct card_speed speed);

#endif
