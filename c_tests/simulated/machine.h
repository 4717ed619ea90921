/* A simulated program and machine around the real routing code. No clock is read. */
#ifndef BLASLIFT_TESTS_MACHINE_H
#define BLASLIFT_TESTS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "problem/reason.h"

/* The program repeats one band product. Times are multiples of what the cost model predicts for
 * that product with its matrix kept. */
struct profile {
    double cpu, gpu_kept, gpu_new;
    /* The calls that each matrix serves; 0 for all of them. If `rare_repeat` is set, only every
     * so many'th matrix serves that many, and the rest one. */
    int uses, rare_repeat;
    /* What the GPU says of its results. */
    bool rejects;
    /* What the host's threads take, and are predicted to; 0 if they cannot run it. */
    double threads;
};

struct tally {
    double seconds, cpu_only_seconds;
    int calls, gpu, threads, reasons[REASON_COUNT];
};

/* The model's seconds for the product, which are the unit of a profile, and its ratio of a new
 * matrix's time to a kept one's. */
double predicted_kept_seconds(void);
double predicted_new_ratio(void);

/* Makes more calls, with seeded noise on every time. Routing remembers the earlier ones. */
struct tally simulate(struct profile profile, int calls);

/* Time that the program spends outside the BLAS. */
void simulate_other_work(double seconds);

/* Of the calls: another one makes another class. */
extern char layout;
/* Set, the product needs the dense library. */
extern bool is_dense;
/* Set, the real library leaves threads spinning. */
extern bool library_spins;
/* What the model says of the real library, in a profile's unit. */
extern double predicted_cpu;
/* The card turns out this many times slower than was guessed before its start. */
extern double card_slowdown;

extern struct simulated_start {
    /* Its length, which a call that waits for it loses. */
    double seconds;
    bool has_begun, was_waited_for, has_dense;
    /* The seconds spent in calls when it began. */
    double began_after;
} start;

#endif
