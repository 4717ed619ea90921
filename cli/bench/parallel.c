#include "parallel.h"

#include <pthread.h>
#include <stdbool.h>

#include "os/resources.h"
#include "util.h"

enum { MAX_THREADS = 16 };

struct share {
    range_function *body;
    void *context;
    int64_t begin, end;
    pthread_t thread;
    bool has_thread;
};

static _Thread_local bool inside_loop;

int parallel_width(void) {
    static int width;
    if (!width)
        width = (int)lesser(resources_cores(), MAX_THREADS);
    return width;
}

static void *run_share(void *argument) {
    const struct share *share = argument;
    inside_loop = true;
    share->body(share->context, share->begin, share->end);
    inside_loop = false;
    return NULL;
}

void parallel_for(int64_t count, int64_t grain, range_function *body, void *context) {
    int64_t threads = count / greater(grain, 1);
    if (threads < 2 || inside_loop) {
        body(context, 0, count);
        return;
    }
    threads = lesser(threads, parallel_width());
    struct share shares[MAX_THREADS];
    for (int64_t t = 0; t < threads; t++) {
        struct share *share = &shares[t];
        *share = (struct share){.body = body,
                                .context = context,
                                .begin = count * t / threads,
                                .end = count * (t + 1) / threads};
        share->has_thread = t > 0 && pthread_create(&share->thread, NULL, run_share, share) == 0;
    }
    for (int64_t t = 0; t < threads; t++) {
        if (shares[t].has_thread)
            pthread_join(shares[t].thread, NULL);
        else
            run_share(&shares[t]);
    }
}
