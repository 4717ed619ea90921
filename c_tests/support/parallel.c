#include "support/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MAX_THREADS = 16, WORK_PER_THREAD = 30000, PIECES_PER_THREAD = 8 };

struct loop {
    range_body *body;
    void *context;
    int64_t count, piece;
    _Atomic int64_t next;
};

static void *run_pieces(void *argument) {
    struct loop *loop = argument;
    for (int64_t begin; (begin = atomic_fetch_add(&loop->next, loop->piece)) < loop->count;) {
        int64_t end = begin + loop->piece;
        loop->body(loop->context, begin, end < loop->count ? end : loop->count);
    }
    return NULL;
}

static int threads_for(double work) {
    cpu_set_t cores;
    if (work < 2 * WORK_PER_THREAD || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    int most = CPU_COUNT(&cores) < MAX_THREADS ? CPU_COUNT(&cores) : MAX_THREADS;
    return work / WORK_PER_THREAD < most ? (int)(work / WORK_PER_THREAD) : most;
}

void parallel_for(int64_t count, double work, range_body *body, void *context) {
    int wanted = threads_for(work), started = 0;
    struct loop loop = {body, context, count, count / (wanted * PIECES_PER_THREAD) + 1, 0};
    pthread_t threads[MAX_THREADS];
    while (started < wanted - 1 && pthread_create(&threads[started], NULL, run_pieces, &loop) == 0)
        started++;
    run_pieces(&loop);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
