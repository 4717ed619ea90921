/* Child processes that measure one peer each. They wait for requests, so one runs at a time. */
#ifndef BLASLIFT_BENCH_WORKER_H
#define BLASLIFT_BENCH_WORKER_H

#include <sys/types.h>

#include "nvidia.h"

enum task { OPEN_LIBRARY, MEASURE_LIBRARY, DESCRIBE_GPU, MEASURE_CUBLAS, MEASURE_NVBLAS };

/* Pointers in a request must be older than the worker, which is a copy of this process. */
struct request {
    enum task task;
    struct library_choice library;
    bool start_cublas;
    struct shape shape;
    double seconds, limit;
    char cpu_blas[PATH_MAX];
};

struct reply {
    struct library library;
    struct gpu_facts gpu;
    struct timing timings[STATE_COUNT];
};

struct worker {
    const char *name;
    pid_t process; /* 0 once it has ended */
    int socket;
};

/* Call before this process loads a library or starts a thread. */
struct worker worker_start(const char *name);

/* If the worker has ended, everything in the reply is unmeasured. */
struct reply worker_ask(struct worker *worker, const struct request *request);

void worker_stop(struct worker *worker);

#endif
