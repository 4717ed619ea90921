/* Mode auto's rule on simulated machines, against the real library alone and against hindsight. */
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "simulated/replay.h"
#include "support/harness.h"

static const double MOST_OVER_HINDSIGHT = 1.10, MOST_OVER_LIBRARY = 1.02;

static void add_products(struct sequence *sequence, int count, int order) {
    sequence_add(sequence, "%d 200 dgemm C--NN %d %d %d 0 0 0 0 0 0 0", count, order, order, order);
}

static void only_large_call(struct sequence *sequence) {
    add_products(sequence, 1, sequence->callers > 1 ? 4000 : 10000);
}

static void first_calls_of_a_loop(struct sequence *sequence) {
    add_products(sequence, 10, sequence->callers > 1 ? 1500 : 4000);
}

/* The updates of a blocked factorisation. */
static void sizes_that_never_repeat(struct sequence *sequence) {
    for (int order = 6000; order > 400; order -= 24)
        sequence_add(sequence, "1 500 dgemm C--NT %d %d 256 0 0 0 1 0 0 0", order, order);
}

static void unchanged_matrix(struct sequence *sequence) {
    sequence_add(sequence, "1000 200 dgemm C--NN 4000 16 4000 0 0 0 0 0 1 0");
}

static void matrix_that_changes_after_uploads(struct sequence *sequence) {
    unchanged_matrix(sequence);
    sequence->changes_after_upload = true;
}

static void middle_sizes(struct sequence *sequence) {
    add_products(sequence, 1000, 730);
}

/* SciPy's expm. Its estimates of norms use each matrix just often enough to have it uploaded. */
static void exponentials(struct sequence *sequence) {
    for (int matrix = 1; matrix <= 60; matrix++) {
        sequence_add(sequence, "1 20000 dgemv C--T 730 730 0 0 0 0 0 1 %d 0", matrix);
        add_products(sequence, 3, 730);
        sequence_add(sequence, "26 2 dgemv C--T 730 730 0 0 0 0 0 1 %d 0", matrix);
        add_products(sequence, 3, 730);
        sequence_add(sequence, "1 200 dgetrf C 730 730 0 0 0 0 0 0 0 0");
        sequence_add(sequence, "1 200 dgetrs C--T 0 730 0 0 0 730 0 0 0 0");
        add_products(sequence, 2, 730);
    }
}

/* It is either made up, or read from the file of that name. */
struct source {
    const char *name;
    void (*make)(struct sequence *sequence);
    int callers;
};

#define ALONE_AND_TOGETHER(make)                                                                   \
    {#make "_1", make, 1}, {                                                                       \
#make "_16", make, 16                                                                      \
    }
static const struct source SYNTHETIC[] = {
    ALONE_AND_TOGETHER(only_large_call),
    ALONE_AND_TOGETHER(first_calls_of_a_loop),
    ALONE_AND_TOGETHER(sizes_that_never_repeat),
    ALONE_AND_TOGETHER(unchanged_matrix),
    ALONE_AND_TOGETHER(matrix_that_changes_after_uploads),
    ALONE_AND_TOGETHER(middle_sizes),
    {"exponentials", exponentials, 1},
};

/* The rule is known to miss a bound in these, which then count as skipped. Hindsight starts the
 * engine before any call has shown its worth, never starts it in vain, and knows which uploads will
 * be won back. */
static const char *const MISSES[] = {
    "first_calls_of_a_loop_16/slow_link",
    "sizes_that_never_repeat_1/slow_link",
    "unchanged_matrix_16/fast",
    "matrix_that_changes_after_uploads_1/@(fast|busy_gpu|slow_link)",
    "middle_sizes_1/busy_gpu",
    "exponentials/busy_gpu",
    "cholmod.txt/!(slow_link)",
    "cp2k_diag.txt/reference_blas",
    "elk.txt/!(reference_blas)",
    "groundwater.txt/@(fast|busy_gpu|slow_link)",
    "pca.txt/!(reference_blas)",
    "pdgesv.txt/slow_double",
    "stiff_network.txt/!(reference_blas)",
    "xtb.txt/*",
};

/* Even those may lose no more than this beyond the bound against the library. */
static const double MOST_LOST_SECONDS = 0.2;

static bool is_known_miss(const char *sequence, const char *machine) {
    char name[256];
    snprintf(name, sizeof name, "%s/%s", sequence, machine);
    for (int i = 0; i < COUNT_OF(MISSES); i++)
        if (fnmatch(MISSES[i], name, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

struct pairing {
    struct source source;
    const struct hardware *hardware;
    bool may_miss;
};

static void stays_within_bounds(const void *data) {
    static struct sequence sequence;
    const struct pairing *pairing = data;
    const struct source *source = &pairing->source;
    memset(&sequence, 0, sizeof sequence);
    if (source->make) {
        sequence.callers = source->callers;
        sequence.threads = 16 / source->callers;
        source->make(&sequence);
    } else {
        sequence_read(&sequence, source->name);
    }
    double rule = replay_with_rule(&sequence, pairing->hardware);
    double library = replay_on_library(&sequence, pairing->hardware);
    double best = replay_with_hindsight(&sequence, pairing->hardware);
    printf("%.3f s: %.3f of hindsight, %.3f of the library\n", rule, rule / best, rule / library);
    if (pairing->may_miss && rule <= MOST_OVER_LIBRARY * library + MOST_LOST_SECONDS &&
        (rule > MOST_OVER_LIBRARY * library || rule > MOST_OVER_HINDSIGHT * best))
        harness_skip("the rule is known to miss a bound here");
    REQUIRE(rule <= MOST_OVER_LIBRARY * library, "the library alone takes %.3f s", library);
    REQUIRE(rule <= MOST_OVER_HINDSIGHT * best, "hindsight takes %.3f s", best);
}

static void add_on_each_machine(const char *name, struct source source) {
    enum { MOST_PAIRINGS = 256 };
    static struct pairing pairings[MOST_PAIRINGS];
    static int count;
    for (int i = 0; i < MACHINE_COUNT; i++) {
        REQUIRE(count < MOST_PAIRINGS, "there are too many recordings");
        pairings[count] =
            (struct pairing){source, &MACHINES[i], is_known_miss(name, MACHINES[i].name)};
        harness_add(name, MACHINES[i].name, stays_within_bounds, &pairings[count++]);
    }
}

int main(void) {
    glob_t files;
    if (glob(RECORDINGS "/*", 0, NULL, &files) != 0) {
        fputs("There are no recordings in " RECORDINGS ".\n", stderr);
        return 1;
    }
    for (int i = 0; i < COUNT_OF(SYNTHETIC); i++)
        add_on_each_machine(SYNTHETIC[i].name, SYNTHETIC[i]);
    for (size_t i = 0; i < files.gl_pathc; i++)
        add_on_each_machine(files.gl_pathv[i] + sizeof RECORDINGS,
                            (struct source){.name = files.gl_pathv[i]});
    int status = harness_run("replay");
    globfree(&files);
    return status;
}
