#include "profiler/study.h"

#include <pthread.h>
#include <string.h>

#include "abi/decode.h"
#include "cpu/counts.h"
#include "distributed/grid.h"
#include "loader/widths.h"
#include "os/caller_state.h"
#include "os/signals.h"
#include "os/stack.h"
#include "problem/extremes.h"
#include "problem/operand.h"
#include "profiler/callers.h"
#include "profiler/forecast.h"
#include "report/summary.h"

/* This makes a call large that cannot be described. */
static const double LARGE_SECONDS = 100e-6;
enum { DESCRIBING_STACK_BYTES = 32 << 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* This thread's time in the calls that would leave the library. */
static _Thread_local double moved_seconds[SCENARIO_COUNT];

/* It needs a routine of blaslift's, room on the stack, and proved widths. */
static bool can_decode(struct hook *hook) {
    if (hook->symbol < 0 || stack_room() < DESCRIBING_STACK_BYTES)
        return false;
    struct object library;
    if (!hook->is_examined && object_at((void *)hook->target.function, &library)) {
        char name[SYMBOL_NAME_SIZE];
        symbol_name(hook->symbol, name);
        hook->target.library_start = library.start;
        hook->target.integer_bytes =
            widths_prove(&library, name, signatures[routine_of(hook->symbol)].is_lapack);
        hook->is_examined = true;
    }
    return hook->target.integer_bytes;
}

/* CBLAS passes real scalars by value, in registers of their own. */
static struct call call_of(struct hook *hook, const word *words, const double *reals,
                           word *values) {
    const struct signature *signature = &signatures[routine_of(hook->symbol)];
    const bool is_cblas = spelling_is_cblas(spelling_of(hook->symbol));
    const bool is_complex = signature->precision == 'C' || signature->precision == 'Z';
    word *next = values;
    if (is_cblas && argument_kind(signature->arguments[0]) == KIND_LETTER)
        *next++ = *words++;
    for (const unsigned char *argument = signature->arguments; *argument; argument++) {
        bool is_real =
            !is_complex || signature->variant & (*argument == ARG_alpha ? REAL_ALPHA : REAL_BETA);
        *next++ = is_cblas && argument_kind(*argument) == KIND_SCALAR && is_real ? (word)reals++
                                                                                 : *words++;
    }
    return decode_call(hook->symbol, &hook->target, values);
}

int study_grid(struct hook *hook, const word *words, const double *reals) {
    struct caller_state caller;
    caller_state_save(&caller);
    int ranks = 0;
    if (can_decode(hook)) {
        word values[MAX_WORDS];
        const struct call call = call_of(hook, words, reals, values);
        struct grid grid;
        ranks = grid_find(&call, &grid) == REASON_NONE ? grid_size(&grid) : 0;
    }
    caller_state_restore(&caller);
    return ranks;
}

/* True if the call would leave the library in some scenario. */
static bool note_forecast(const struct problem *problem, const struct observed_call *observed,
                          struct profile_record *record) {
    struct outcome outcomes[SCENARIO_COUNT];
    bool is_moved = false;
    pthread_mutex_lock(&lock);
    forecast_call(problem, observed, outcomes);
    for (int i = 0; i < SCENARIO_COUNT; i++) {
        struct moved_calls *moved = &record->moved[i];
        if (outcomes[i].seconds == 0)
            continue;
        is_moved = true;
        moved_seconds[i] += observed->seconds;
        moved->before_per_thread += observed->seconds / observed->threads;
        moved->busiest_thread = greater(moved->busiest_thread, moved_seconds[i]);
        moved->after += outcomes[i].seconds;
        moved->waited += outcomes[i].waited;
        moved->held += outcomes[i].held;
        moved->ranks = ranks_on_this_node();
        moved->before += observed->seconds;
    }
    pthread_mutex_unlock(&lock);
    return is_moved;
}

__attribute__((noinline)) static enum size_class study_supported(const struct timed_call *timed,
                                                                 bool has_unusual_arithmetic,
                                                                 struct profile_record *record) {
    word values[MAX_WORDS];
    struct description description;
    const struct call call = call_of(timed->hook, timed->words, timed->reals, values);
    const enum size_class size = forecast_classify(&call, timed->enclosing, &description);
    if (size != LARGE)
        return size;
    signals_hold();
    const struct observed_call observed = {timed->began, timed->seconds,
                                           callers_since(timed->began), timed->grid_ranks};
    if (has_unusual_arithmetic || timed->grid_ranks == 0)
        return LEFT;
    return note_forecast(&description.problem, &observed, record) ? LARGE : LEFT;
}

static void note_sizes(const struct timed_call *timed, struct profile_record *record) {
    const struct hook *hook = timed->hook;
    struct spread_point point = {.ns = nanoseconds(timed->seconds)};
    for (int i = 0; i < hook->sizes.count; i++) {
        const word argument = timed->words[hook->sizes.first + i];
        point.sizes[i] = hook->target.integer_bytes != 8 ? size_in(&hook->sizes, argument)
                         : hook->sizes.are_values        ? argument
                                                         : *(const int64_t *)argument;
    }
    signals_hold();
    pthread_mutex_lock(&lock);
    struct routine_spread *place = record->spreads, *end = place + MOST_SPREADS;
    while (place < end && place->name[0] && strcmp(place->name, hook->name) != 0)
        place++;
    if (place < end) {
        memcpy(place->name, hook->name, sizeof place->name);
        memcpy(place->spread.names, hook->sizes.names, sizeof place->spread.names);
        spread_add(&place->spread, point);
    }
    pthread_mutex_unlock(&lock);
}

enum size_class study_call(const struct timed_call *timed, struct profile_record *record) {
    struct hook *hook = timed->hook;
    struct caller_state caller;
    caller_state_save(&caller);
    enum size_class size = timed->seconds < LARGE_SECONDS ? SMALL : hook->symbol < 0 ? LARGE : LEFT;
    if (can_decode(hook))
        size = study_supported(timed, caller.has_unusual_arithmetic, record);
    if (size != SMALL && timed->is_outermost && hook->sizes.count > 0 &&
        (hook->symbol < 0 || hook->target.integer_bytes))
        note_sizes(timed, record);
    caller_state_restore(&caller);
    signals_release();
    return size;
}

void study_start_again_in_child(void) {
    pthread_mutex_init(&lock, NULL);
    memset(moved_seconds, 0, sizeof moved_seconds);
}
