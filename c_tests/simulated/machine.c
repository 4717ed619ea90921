#include "simulated/machine.h"

#include <math.h>

#include "kept/digest.h"
#include "problem/operations.h"
#include "route/cost_model.h"
#include "route/routing.h"
#include "settings/settings.h"
#include "support/random.h"

enum { ORDER = 2000000, WIDTH = 16, CORES = 16 };
enum { THREADS = 1, GPU = 2 };

char layout = 'C';
bool is_dense, library_spins;
double predicted_cpu = 0.5, card_slowdown = 1;
struct simulated_start start = {.seconds = 0.35};

static const struct profile *running;
static double now, in_calls, start_ends_at;
static uint64_t content, content_on_gpu;

/* What routing asks of the rest of the core. */
uint64_t fingerprint_of(const struct operand *operand) {
    (void)operand;
    return content;
}
const struct settings *settings_get(void) {
    static const struct settings defaults = {.reuse = REUSE_AUTO};
    return &defaults;
}

static struct problem band_product(void) {
    struct operand vector = operand_rectangle(NULL, ORDER, 1, ORDER, sizeof(float));
    struct operand matrix = operand_rectangle(NULL, ORDER, ORDER, 2 * WIDTH, sizeof(float));
    matrix.storage = is_dense ? STORAGE_DENSE : STORAGE_BAND;
    struct problem problem = {
        .alpha = {1, 0}, .a = operand_within(matrix, WIDTH, WIDTH), .b = vector, .c = vector};
    problem_set_operation(&problem, OPERATION_PRODUCT);
    return problem;
}

static double predicted(unsigned resident) {
    struct problem problem = band_product();
    double seconds[INPUT_SETS];
    predict_gpu(&problem, CORES, (struct card_speed){33e12, 33e12}, seconds);
    return seconds[resident];
}

double predicted_kept_seconds(void) {
    return predicted(1);
}
double predicted_new_ratio(void) {
    return predicted(0) / predicted(1);
}

static enum reason library_can(const struct problem *problem) {
    (void)problem;
    return REASON_NONE;
}

static void library_predict(const struct problem *problem, struct prediction *prediction) {
    (void)problem;
    prediction->seconds[0] = predicted_cpu * predicted_kept_seconds();
    prediction->wakes_threads = library_spins;
}

static enum reason threads_can(const struct problem *problem) {
    (void)problem;
    return running->threads > 0 ? REASON_NONE : REASON_cpu_faster;
}

static void threads_predict(const struct problem *problem, struct prediction *prediction) {
    (void)problem;
    prediction->seconds[0] = running->threads * predicted_kept_seconds();
}

static enum reason gpu_can(const struct problem *problem) {
    if (now < start_ends_at)
        return REASON_starting;
    return start.has_begun && (start.has_dense || !problem_is_dense(problem))
               ? REASON_NONE
               : REASON_too_little_work;
}

static void gpu_predict(const struct problem *problem, struct prediction *prediction) {
    double slowdown = gpu_can(problem) == REASON_NONE ? card_slowdown : 1;
    for (unsigned resident = 0; resident < INPUT_SETS; resident++)
        prediction->seconds[resident] = slowdown * predicted(resident);
    prediction->keeps_inputs = true;
    prediction->start_seconds = now < start_ends_at ? start_ends_at - now : start.seconds;
}

static void gpu_start(const struct problem *problem, double patience) {
    if (now >= start_ends_at) {
        start.began_after = start.has_begun ? start.began_after : in_calls;
        start.has_begun = true;
        start.was_waited_for |= patience > 0;
        start.has_dense |= problem_is_dense(problem);
        start_ends_at = now + start.seconds;
    }
    now = fmin(start_ends_at, now + patience);
}

const struct executor *const executors[EXECUTOR_COUNT] = {
    &(const struct executor){.can = library_can, .predict = library_predict},
    &(const struct executor){.can = threads_can, .predict = threads_predict},
    &(const struct executor){.can = gpu_can, .predict = gpu_predict, .start = gpu_start}};

void simulate_other_work(double seconds) {
    now += seconds;
}

/* Within 3%, but one call in 50 is interrupted. */
static double noise(void) {
    static uint64_t state = 1;
    return random_below(&state, 50) == 0 ? 3 : 1 + 0.03 * random_signed(&state);
}

static void make_call(struct tally *tally) {
    const struct call call = {.routine = is_dense ? ROUTINE_sgemv : ROUTINE_sgbmv,
                              .layout = layout};
    const struct problem problem = band_product();
    double unit = predicted_kept_seconds() * noise(), began = now;
    struct route route = {0};
    enum reason reason = routing_choose(&call, &problem, &route);
    if (reason == REASON_NONE) {
        double on_gpu = content_on_gpu == content ? running->gpu_kept : running->gpu_new;
        double seconds = unit * (route.executor == GPU ? on_gpu : running->threads);
        now += seconds;
        content_on_gpu = route.executor == GPU ? content : content_on_gpu;
        reason = running->rejects ? REASON_inaccurate : REASON_NONE;
        routing_note_run(&route, &problem, reason, seconds, now);
        tally->gpu += route.executor == GPU;
        tally->threads += route.executor == THREADS;
    }
    if (reason != REASON_NONE) {
        now += unit * running->cpu;
        routing_note_fallback(&route, unit * running->cpu, now);
        tally->reasons[reason]++;
    }
    in_calls += now - began;
    tally->seconds += now - began;
    tally->cpu_only_seconds += unit * running->cpu;
}

struct tally simulate(struct profile profile, int calls) {
    struct tally tally = {.calls = calls};
    running = &profile;
    for (int call = 0, uses_left = 0; call < calls; call++, uses_left--) {
        if (content == 0 || (profile.uses && uses_left == 0)) {
            content++;
            bool repeats = !profile.rare_repeat || content % (uint64_t)profile.rare_repeat == 0;
            uses_left = repeats ? profile.uses : 1;
        }
        make_call(&tally);
    }
    running = NULL;
    return tally;
}
