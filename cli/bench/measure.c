#include "measure.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "os/clock.h"
#include "util.h"

enum { LEAST_REPEATS = 3, MOST_REPEATS = 20000 };

const struct timing UNMEASURED = {.ms = NAN, .kernel_ms = NAN};

/* On 64-bit Linux ABIs each such argument takes one word, and surplus ones are ignored. */
int call_with_words(void *function, const intptr_t words[MAX_WORDS]) {
    typedef intptr_t W;
    const W *w = words;
    return ((int (*)(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W))function)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
        w[14], w[15]);
}

static struct lap call_fortran(const struct contender *self, struct problem *problem) {
    intptr_t words[MAX_WORDS];
    int count = 0;
    for (const enum field *field = problem->shape.routine->fields; *field; field++)
        words[count++] = (intptr_t)problem_argument(problem, *field);
    while (count < MAX_WORDS)
        words[count++] = 1; /* the hidden lengths of the letters */
    double start = clock_seconds();
    call_with_words(self->function, words);
    return (struct lap){clock_seconds() - start, NAN};
}

struct contender fortran_contender(const char *name, void *handle,
                                   const struct signature *routine) {
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%s_", routine->name);
    void *function = handle ? dlsym(handle, symbol) : NULL;
    return (struct contender){.name = name,
                              .call = call_fortran,
                              .function = function,
                              .slow_seconds = SLOW_PEER_SECONDS,
                              .failed = !function};
}

static bool is_out(const struct contender *contender) {
    return contender->wrong || contender->failed;
}

static void judge(struct contender *contender, const struct problem *problem, enum depth depth) {
    if (!is_out(contender))
        contender->wrong = !result_is_right(problem, depth, contender->name);
}

struct lap run_once(struct contender *contender, struct problem *problem, enum state state) {
    if (is_out(contender))
        return (struct lap){NAN, NAN};
    problem_rewrite(problem, state);
    struct lap lap = contender->call(contender, problem);
    contender->failed = isnan(lap.seconds);
    judge(contender, problem, SAMPLED);
    return lap;
}

static struct timing timing_of(const struct contender *contender, const struct lap *laps,
                               int repeats) {
    struct timing timing = UNMEASURED;
    timing.wrong = contender->wrong;
    if (is_out(contender))
        return timing;
    double *values = reallocate(NULL, repeats * sizeof *values);
    for (int i = 0; i < repeats; i++)
        values[i] = laps[i].seconds;
    timing.ms = 1e3 * median(values, repeats);
    for (int i = 0; i < repeats; i++)
        values[i] = laps[i].kernel_seconds;
    timing.kernel_ms = 1e3 * median(values, repeats);
    timing.repeats = repeats;
    free(values);
    return timing;
}

void measure(struct contender *contenders, int count, struct problem *problem, enum state state,
             double seconds, struct timing *timings) {
    struct lap *laps = reallocate(NULL, sizeof *laps * count * MOST_REPEATS);
    double start = clock_seconds();
    int repeats = 0;
    for (bool last = false; !last; repeats++) {
        double elapsed = clock_seconds() - start;
        last = repeats + 1 == MOST_REPEATS ||
               (repeats + 1 >= LEAST_REPEATS && elapsed + elapsed / repeats >= seconds);
        bool any_left = false;
        for (int i = 0; i < count; i++) {
            struct lap lap = run_once(&contenders[i], problem, state);
            laps[i * MOST_REPEATS + repeats] = lap;
            /* One stall among fast calls must not end the measurement. */
            last |= repeats == 0 && lap.seconds > contenders[i].slow_seconds;
            if (last)
                judge(&contenders[i], problem, THOROUGH);
            any_left |= !is_out(&contenders[i]);
        }
        last |= !any_left;
    }
    for (int i = 0; i < count; i++)
        timings[i] = timing_of(&contenders[i], &laps[i * MOST_REPEATS], repeats);
    free(laps);
}

struct timing measure_peer(struct contender *contender, struct problem *problem, enum state state,
                           double seconds, bool first_counts) {
    struct lap first = run_once(contender, problem, state);
    if (first_counts && first.seconds > 2 * contender->slow_seconds) {
        judge(contender, problem, THOROUGH);
        return timing_of(contender, &first, 1);
    }
    struct timing timing;
    measure(contender, 1, problem, state, seconds, &timing);
    return timing;
}

void wait_until_idle(void) {
    /* Longer than a scheduler tick, at which other threads' CPU time is counted. */
    const long nap_ns = 11000000;
    const int most_naps = process_status("Threads") == 1 ? 0 : 40;
    for (int nap = 0; nap < most_naps; nap++) {
        clock_t before = clock();
        nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
        if ((double)(clock() - before) / CLOCKS_PER_SEC < 0.2e-9 * (double)nap_ns)
            return;
    }
}
