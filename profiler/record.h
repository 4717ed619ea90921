/* What the profiler counts in each process, for the command to sum up. */
#ifndef BLASLIFT_PROFILER_RECORD_H
#define BLASLIFT_PROFILER_RECORD_H

#include <stdbool.h>
#include <stdint.h>

#include "profiler/spread.h"
#include "report/job_file.h"

/* The card to predict for. */
#define PROFILE_GPU_VARIABLE JOB_VARIABLE_PREFIX "GPU"

/* SciPy refers to thousands of functions, but a program calls few, and only those get a tally. */
enum { MOST_HOOKS = 4096, MOST_TALLIES = 512, PLAIN_NAME_SIZE = 24, MOST_SPREADS = 32 };

/* With blaslift: on this machine as it is, and with that card. */
enum scenario { HERE, WITH_GPU, SCENARIO_COUNT };
/* LEFT is for the large calls of a supported routine that would stay on the library. */
enum size_class { SMALL, LEFT, LARGE, SIZE_CLASS_COUNT };

/* Of one function's outermost calls. */
struct tally {
    /* Empty until it has been called. */
    char name[PLAIN_NAME_SIZE];
    bool is_supported;
    _Atomic int64_t begun, calls[SIZE_CLASS_COUNT], ns[SIZE_CLASS_COUNT];
};

/* Sums over the calls that would leave the library, in seconds. */
struct moved_calls {
    /* As measured: in all, divided by the threads that called meanwhile, and in one thread. */
    double before, before_per_thread, busiest_thread;
    /* As in struct outcome. */
    double after, waited, held;
    int ranks;
};

struct routine_spread {
    /* Empty while it is unused. */
    char name[PLAIN_NAME_SIZE];
    struct spread spread;
};

struct profile_record {
    /* Each thread's time in its calls, and at work between them. */
    _Atomic int64_t active_ns;
    /* What timing the calls added to that. */
    _Atomic int64_t overhead_ns;
    struct moved_calls moved[SCENARIO_COUNT];
    struct routine_spread spreads[MOST_SPREADS];
    /* Functions that could not be watched. */
    _Atomic int missed;
    struct tally tallies[MOST_TALLIES];
};

#endif
