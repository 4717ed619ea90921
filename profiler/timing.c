#include "profiler/timing.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "abi/stubs.h"
#include "os/clock.h"
#include "problem/extremes.h"
#include "profiler/callers.h"
#include "profiler/forecast.h"
#include "profiler/study.h"
#include "report/summary.h"

/* No call that blaslift would take is briefer. */
static const double WORTH_DESCRIBING_SECONDS = 5e-6;
/* A tiny call that takes longer may have been interrupted, which the untimed ones were not. */
static const double SLOW_SAMPLE_SECONDS = 50e-6;
/* Reading a thread's CPU time takes a system call. */
static const double SAMPLING_SECONDS = 1e-3;

/* The first is for measuring the profiler itself. */
static int hook_count = 1;

static struct profile_record unshared;
static struct profile_record *_Atomic record;
/* What timing adds to a call: in all, and between the two readings of the clock. */
static double overhead_seconds, inner_overhead_seconds;

static _Thread_local struct {
    /* The innermost of blaslift's routines that is under way. */
    int routine;
    int64_t inner_calls;
    /* When its activity was last counted, its CPU time then, and its time in calls since. */
    double sampled, cpu_seconds, call_seconds;
} thread;

static struct profile_record *counting_record(void) {
    struct profile_record *known = record;
    if (known)
        return known;
    struct profile_record *mine = job_file_map(PROFILE_JOB_VARIABLE, sizeof *mine);
    /* The command may find no trace of this process. */
    if (!mine)
        dprintf(STDERR_FILENO,
                "blaslift: process %d cannot write its counts, so the profile leaves it out\n",
                getpid());
    atomic_compare_exchange_strong(&record, &known, mine ? mine : &unshared);
    return record;
}

static void add(_Atomic int64_t *count, int64_t amount) {
    atomic_fetch_add_explicit(count, amount, memory_order_relaxed);
}

/* A thread that only waits between its calls is no caller meanwhile. */
static void count_activity(struct profile_record *counts, double seconds, double ended) {
    thread.call_seconds += seconds;
    if (ended - thread.sampled < SAMPLING_SECONDS)
        return;
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    double cpu_seconds = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
    double busy = thread.sampled > 0 ? cpu_seconds - thread.cpu_seconds : 0;
    add(&counts->active_ns, nanoseconds(busy > thread.call_seconds ? busy : thread.call_seconds));
    thread.sampled = ended, thread.cpu_seconds = cpu_seconds, thread.call_seconds = 0;
}

static struct tally *tally_of(struct hook *hook) {
    static _Atomic int taken;
    static struct tally unread;
    if (!hook->tally_number &&
        atomic_compare_exchange_strong(&hook->tally_number, &(int){0}, ++taken) &&
        hook->tally_number > MOST_TALLIES)
        timing_note_missed();
    const int number = hook->tally_number;
    return number > MOST_TALLIES ? &unread : &counting_record()->tallies[number - 1];
}

static void begin_outermost(struct hook *hook, uintptr_t frame) {
    struct tally *tally = tally_of(hook);
    if (!tally->name[0]) {
        tally->is_supported = hook->symbol >= 0;
        memcpy(tally->name, hook->name, sizeof tally->name);
    }
    add(&tally->begun, 1);
    outer_frame = frame;
    thread.routine = NO_ROUTINE;
    thread.inner_calls = 0;
}

static void count_outermost(struct hook *hook, double ended, double seconds, enum size_class size,
                            int untimed) {
    struct profile_record *counts = counting_record();
    struct tally *tally = tally_of(hook);
    seconds += untimed * lesser(seconds, SLOW_SAMPLE_SECONDS);
    const double overhead = overhead_seconds * (double)(1 + thread.inner_calls);
    add(&tally->calls[size], 1 + untimed);
    if (untimed)
        add(&tally->begun, untimed);
    add(&tally->ns[size], nanoseconds(seconds));
    add(&counts->overhead_ns, nanoseconds(overhead));
    count_activity(counts, seconds + overhead, ended);
}

/* LAPACK's longest signature has 36 words, with the lengths of its letters. Any floating-point
 * result fits this one's registers. */
// clang-format off
#define TEN(T, n) T w##n##0, T w##n##1, T w##n##2, T w##n##3, T w##n##4, T w##n##5, T w##n##6, T w##n##7, T w##n##8, T w##n##9
#define EVERY_WORD(T) TEN(T, 0), TEN(T, 1), TEN(T, 2), TEN(T, 3)
// clang-format on
typedef double _Complex any_routine(RELAY_PARAMETERS(EVERY_WORD));

static double _Complex timed_call(RELAY_PARAMETERS(EVERY_WORD)) {
    struct hook *hook = &hooks[entered_stub];
    const uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
    const bool is_outermost = frame >= outer_frame;
    if (is_outermost) {
        begin_outermost(hook, frame);
        callers_enter();
    }
    const int64_t calls_before = is_outermost ? 0 : ++thread.inner_calls;
    const int enclosing = thread.routine;
    const word words[] = {EVERY_WORD()};
    const double reals[] = {RELAY_REALS()};
    const int grid_ranks = hook->symbol >= 0 && routine_is_distributed(routine_of(hook->symbol))
                               ? study_grid(hook, words, reals)
                               : 1;
    /* blaslift would see the calls inside one that it lacks or must forward. */
    thread.routine = hook->symbol < 0 || !grid_ranks ? enclosing : (int)routine_of(hook->symbol);
    const double began = clock_seconds();
    const double _Complex result =
        ((any_routine *)hook->target.function)(EVERY_WORD(), RELAY_REALS());
    const double ended = clock_seconds();
    thread.routine = enclosing;
    double seconds = ended - began - inner_overhead_seconds -
                     overhead_seconds * (double)(thread.inner_calls - calls_before);
    seconds = seconds > 0 ? seconds : 0;

    const bool is_tiny = gate_finds_tiny(hook, words);
    enum size_class size = SMALL;
    if (is_tiny)
        gate_admit(hook);
    else if (seconds >= WORTH_DESCRIBING_SECONDS)
        size = study_call(&(struct timed_call){hook, words, reals, began, seconds, is_outermost,
                                               enclosing, grid_ranks},
                          counting_record());
    if (is_outermost) {
        outer_frame = 0;
        callers_leave(size != SMALL, ended);
        count_outermost(hook, ended, seconds, size,
                        is_tiny ? gate_take_sample(hook, seconds > SLOW_SAMPLE_SECONDS) : 0);
    }
    return result;
}

static void do_nothing(void) {}

/* The least of a few rounds, since a round may be interrupted. */
static void measure_overhead(void) {
    enum { ROUNDS = 5, CALLS = 200 };
    double least_in_all = 1, least_inside = 1;
    hooks[0] = (struct hook){.target.function = do_nothing, .symbol = -1};
    record = &unshared;
    for (int round = 0; round < ROUNDS; round++) {
        unshared.tallies[0].ns[SMALL] = 0;
        double began = clock_seconds();
        for (int call = 0; call < CALLS; call++)
            stub_numbered(0)();
        double in_all = (clock_seconds() - began) / CALLS,
               inside = 1e-9 * (double)unshared.tallies[0].ns[SMALL] / CALLS;
        least_in_all = in_all < least_in_all ? in_all : least_in_all;
        least_inside = inside < least_inside ? inside : least_inside;
    }
    overhead_seconds = least_in_all;
    inner_overhead_seconds = least_inside;
    thread.sampled = thread.call_seconds = 0;
    record = NULL;
}

static void start_again_in_child(void) {
    record = NULL;
    thread.sampled = thread.call_seconds = 0;
    gate_forget_calls();
    callers_forget_others();
    study_start_again_in_child();
}

void timing_begin(void) {
    if (stubs_destination)
        return;
    gate_open((any_function)timed_call);
    measure_overhead();
    pthread_atfork(NULL, NULL, start_again_in_child);
    counting_record();
}

void timing_note_missed(void) {
    counting_record()->missed++;
}

void *timing_wrap(void *real, const char *plain_name, int shim_symbol, struct size_places sizes,
                  bool is_inside) {
    int number = 1;
    while (number < hook_count &&
           ((void *)hooks[number].target.function != real || hooks[number].symbol != shim_symbol ||
            hooks[number].is_inside != is_inside || strcmp(hooks[number].name, plain_name) != 0))
        number++;
    if (number == MOST_HOOKS) {
        timing_note_missed();
        return real;
    }
    if (number == hook_count) {
        struct hook *hook = &hooks[hook_count++];
        hook->target.function = (any_function)real;
        hook->symbol = shim_symbol;
        hook->sizes = sizes;
        hook->is_inside = is_inside;
        snprintf(hook->name, sizeof hook->name, "%s", plain_name);
    }
    return (void *)stub_numbered(number);
}
