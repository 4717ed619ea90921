/* Seeded random loops of calls. Whatever their mix, mode auto's rule leaves a route that loses. */
#include <string.h>

#include "simulated/replay.h"
#include "support/harness.h"
#include "support/random.h"

enum { LOOPS = 120, MOST_PARTS = 5, MOST_CALLS = 20000 };

/* Between routes that are nearly as fast, noise can keep the rule on the slower for a while. */
static const double MOST_OVER_LIBRARY = 1.10, MOST_LOST_SECONDS = 0.2;

/* Long enough for a lasting loss to exceed what may be lost once. */
static const double LOOP_SECONDS = 5;

enum shape { VECTOR, FEW_COLUMNS, SQUARE, UPDATE, TRIANGLE, SOLVE, LU, CHOLESKY, EIGEN, SHAPES };
enum life { ONE_CALL, ONE_ROUND, FOR_EVER, LIVES };

struct part {
    enum shape shape;
    enum life life;
    int order, count, gap;
};

static void add_part(struct sequence *sequence, struct part part, int matrix) {
    const int n = part.order;
    const struct {
        const char *routine;
        int m, n, k, nrhs, beta;
    } calls[SHAPES] = {[VECTOR] = {"dgemv C--N", n, n},
                       [FEW_COLUMNS] = {"dgemm C--NN", n, 16, n},
                       [SQUARE] = {"dgemm C--NN", n, n, n},
                       [UPDATE] = {"dgemm C--NT", n, n, 64, .beta = 1},
                       [TRIANGLE] = {"dtrsv C-LN-N", .n = n},
                       [SOLVE] = {"dtrsm CLLN-N", n, n / 4},
                       [LU] = {"dgetrf C", n, n},
                       [CHOLESKY] = {"dpotrf C-L", .n = n},
                       [EIGEN] = {"dsyevd C-U---V", .n = n}};
    const enum shape s = part.shape;
    sequence_add(sequence, "%d %d %s %d %d %d 0 0 %d %d %d %d 0", part.count, part.gap,
                 calls[s].routine, calls[s].m, calls[s].n, calls[s].k, calls[s].nrhs, calls[s].beta,
                 s == VECTOR || s == TRIANGLE, s < LU ? matrix : 0);
}

static struct part random_part(uint64_t *random) {
    struct part part = {.shape = random_below(random, SHAPES)};
    part.life = random_below(random, LIVES);
    part.order = 400 + random_below(random, 200 << random_below(random, 5));
    part.count = 1 + random_below(random, part.shape < SQUARE ? 40 : 4);
    part.gap = 1 << random_below(random, 13);
    return part;
}

static void make_loop(struct sequence *sequence, const struct hardware *hardware,
                      uint64_t *random) {
    memset(sequence, 0, sizeof *sequence);
    sequence->callers = random_below(random, 4) ? 1 : 4 << 2 * random_below(random, 2);
    sequence->threads = 16 / sequence->callers;
    struct part parts[MOST_PARTS];
    const int part_count = 1 + random_below(random, MOST_PARTS);
    for (int i = 0; i < part_count; i++)
        parts[i] = random_part(random);
    double seconds = 0;
    for (int calls = 0; seconds < LOOP_SECONDS && calls * sequence->callers < MOST_CALLS &&
                        sequence->step_count + part_count <= MOST_STEPS;)
        for (int i = 0; i < part_count; i++) {
            const int index = sequence->step_count;
            const int matrices[LIVES] = {[ONE_ROUND] = 1 + index, [FOR_EVER] = 1 + i};
            add_part(sequence, parts[i], matrices[parts[i].life]);
            calls += parts[i].count;
            seconds +=
                parts[i].count * hardware_library_seconds(hardware, &sequence->steps[index].problem,
                                                          sequence->threads);
        }
}

static void never_keeps_losing(const void *hardware) {
    static struct sequence sequence;
    double sum_of_ratios = 0;
    for (int loop = 0; loop < LOOPS; loop++) {
        uint64_t random = random_at((uint64_t)loop);
        make_loop(&sequence, hardware, &random);
        double rule = replay_with_rule(&sequence, hardware);
        double library = replay_on_library(&sequence, hardware);
        REQUIRE(rule <= MOST_OVER_LIBRARY * library + MOST_LOST_SECONDS,
                "loop %d takes %.3f s, and %.3f s on the library alone", loop, rule, library);
        sum_of_ratios += rule / library;
    }
    REQUIRE(sum_of_ratios < LOOPS, "the loops take %.3f of the library's time",
            sum_of_ratios / LOOPS);
}

int main(void) {
    for (int i = 0; i < MACHINE_COUNT; i++)
        harness_add("loops", MACHINES[i].name, never_keeps_losing, &MACHINES[i]);
    return harness_run("loops");
}
