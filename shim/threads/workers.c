#include "threads/workers.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/threads.h"

static const double SPIN_SECONDS = 2e-3, CROWDED_SPIN_SECONDS = 30e-6;
#ifndef WORKERS_IDLE_SECONDS
#define WORKERS_IDLE_SECONDS 1
#endif

enum { MOST_THREADS = 1024, WOKEN_BY_EACH = 4 };

/* One thread's place in the team. The caller has the first. */
struct seat {
    /* Its run of tasks: the next in the low half, and the end in the high one. */
    alignas(128) _Atomic uint64_t tasks;
    /* Those of them that have not ended. */
    _Atomic uint32_t unfinished;
    /* NULL for an empty seat. */
    char *scratch;
    /* The last of the caller's calls for help that it passed on. */
    uint32_t last_summons;
};

/* Tasks that come one by one are numbered through all jobs. So any task that a thread can claim,
 * in either way, belongs to the open job. */
struct workers {
    alignas(64) _Atomic uint64_t claimed;
    alignas(64) _Atomic uint64_t allowed;
    alignas(64) _Atomic uint64_t ended;
    alignas(64) _Atomic uint32_t wake_count, summons;
    _Atomic int sleepers, threads;
    _Atomic bool is_resting;
    alignas(64) worker_task *task;
    void *context;
    uint64_t first;
    /* Some seat has more than one task, so looking for those of others is worth its traffic. */
    _Atomic bool is_worth_stealing;
    alignas(64) char *caller_scratch;
    struct store store;
};

static struct workers shared;
/* Whoever sets it may open jobs, and fill or empty seats. */
static _Atomic bool is_taken;
static struct seat seats[MOST_THREADS];

static bool has_own_task(const struct seat *seat) {
    uint64_t tasks = atomic_load(&seat->tasks);
    return (uint32_t)tasks < tasks >> 32;
}

static bool has_work(const struct seat *seat) {
    return has_own_task(seat) || (atomic_load(&shared.claimed) < atomic_load(&shared.allowed) &&
                                  seat - seats < shared.threads);
}

/* Its owner takes the first that is left, and others the last. */
static bool run_task_of(struct seat *seat, bool is_own, char *scratch) {
    uint64_t tasks = atomic_load(&seat->tasks);
    do {
        if ((uint32_t)tasks >= tasks >> 32)
            return false;
    } while (!atomic_compare_exchange_weak(&seat->tasks, &tasks,
                                           is_own ? tasks + 1 : tasks - ((uint64_t)1 << 32)));
    shared.task(shared.context, is_own ? (uint32_t)tasks : (tasks >> 32) - 1, scratch);
    atomic_fetch_sub(&seat->unfinished, 1);
    return true;
}

static void run_tasks_of_others(int own, char *scratch) {
    for (int threads = shared.threads, i = 1; i < threads && own < threads; i++)
        while (run_task_of(&seats[(own + i) % threads], false, scratch))
            continue;
}

static bool run_one(struct workers *workers, char *scratch) {
    uint64_t number = atomic_load(&workers->claimed);
    do {
        if (number >= atomic_load(&workers->allowed))
            return false;
    } while (!atomic_compare_exchange_weak(&workers->claimed, &number, number + 1));
    workers->task(workers->context, number - workers->first, scratch);
    atomic_fetch_add(&workers->ended, 1);
    return true;
}

/* Each woken worker wakes some more, so the caller pays for only a few. A seat sleeps under the bit
 * of its number, so that those beyond the caller's count are left asleep. */
static void wake_some(struct workers *workers) {
    if (atomic_load(&workers->sleepers) == 0 || workers->threads == 1)
        return;
    int threads = workers->threads;
    atomic_fetch_add(&workers->wake_count, 1);
    syscall(SYS_futex, &workers->wake_count, FUTEX_WAKE_BITSET_PRIVATE, WOKEN_BY_EACH, NULL, NULL,
            threads < 32 ? (1U << threads) - 1 : FUTEX_BITSET_MATCH_ANY);
}

static void summon(struct workers *workers) {
    if (atomic_load(&workers->sleepers) == 0)
        return;
    atomic_fetch_add(&workers->summons, 1);
    wake_some(workers);
}

static bool spin_for_work(const struct seat *seat) {
    double began = 0;
    for (unsigned turns = 0; !has_work(seat); threads_relax(&turns)) {
        if (turns % 64 != 63)
            continue;
        began = began > 0 ? began : clock_seconds();
        if (atomic_load(&shared.is_resting) || seat - seats >= shared.threads ||
            clock_seconds() - began > (threads_are_crowded() ? CROWDED_SPIN_SECONDS : SPIN_SECONDS))
            return false;
    }
    return true;
}

/* False if none came for a long time. */
static bool sleep_for_work(struct seat *seat) {
    struct timespec deadline;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += WORKERS_IDLE_SECONDS;
    uint32_t seen = atomic_load(&shared.wake_count);
    atomic_fetch_add(&shared.sleepers, 1);
    bool has_timed_out = !has_work(seat) &&
                         syscall(SYS_futex, &shared.wake_count, FUTEX_WAIT_BITSET_PRIVATE, seen,
                                 &deadline, NULL, 1U << (seat - seats) % 32) != 0 &&
                         errno == ETIMEDOUT;
    atomic_fetch_sub(&shared.sleepers, 1);
    /* Only once, or workers that soon sleep again would keep waking each other. */
    uint32_t summons = atomic_load(&shared.summons);
    if (!has_timed_out && !atomic_load(&shared.is_resting) && seat->last_summons != summons)
        wake_some(&shared);
    seat->last_summons = summons;
    return !has_timed_out;
}

static void empty(struct seat *seat) {
    char *scratch = seat->scratch;
    seat->scratch = NULL;
    free(scratch);
}

/* A caller counts on every seated worker, so one leaves only while there is no caller. */
static bool leave(struct seat *seat) {
    if (atomic_exchange(&is_taken, true))
        return false;
    empty(seat);
    if (seat == &seats[1])
        store_unmap(&shared.store);
    is_taken = false;
    return true;
}

static void *work(void *own) {
    struct seat *seat = own;
    char *scratch = seat->scratch;
    do {
        while (run_task_of(seat, true, scratch))
            continue;
        if (shared.is_worth_stealing)
            run_tasks_of_others((int)(seat - seats), scratch);
        while (seat - seats < shared.threads && run_one(&shared, scratch))
            continue;
    } while (spin_for_work(seat) || sleep_for_work(seat) || !leave(seat));
    return NULL;
}

/* The child has none of the threads, nor the store, and may have inherited half a job. */
static void after_fork_in_child(void) {
    for (struct seat *seat = seats; seat < seats + MOST_THREADS; seat++)
        if (seat->scratch || seat == seats) {
            empty(seat);
            seat->tasks = 0;
            seat->unfinished = 0;
        }
    shared.claimed = shared.ended = shared.allowed;
    shared.sleepers = 0;
    shared.store = (struct store){0};
    is_taken = false;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

static bool fill(struct seat *seat) {
    if (seat->scratch)
        return true;
    seat->scratch = aligned_alloc(64, WORKERS_SCRATCH_BYTES);
    if (seat->scratch && threads_start_detached(work, seat, THREAD_NAME_PREFIX "work"))
        return true;
    empty(seat);
    return false;
}

static struct workers *team_of_one(void) {
    struct workers *team = aligned_alloc(64, sizeof *team + WORKERS_SCRATCH_BYTES);
    if (!team)
        return NULL;
    memset(team, 0, sizeof *team);
    team->caller_scratch = (char *)(team + 1);
    team->threads = 1;
    return team;
}

struct workers *workers_take(int threads) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (atomic_exchange(&is_taken, true))
        return team_of_one();
    if (!shared.caller_scratch &&
        !(shared.caller_scratch = aligned_alloc(64, WORKERS_SCRATCH_BYTES))) {
        is_taken = false;
        return NULL;
    }
    int seated = 1;
    while (seated < threads && fill(&seats[seated]))
        seated++;
    if (shared.threads != seated)
        shared.threads = seated;
    return &shared;
}

void workers_give(struct workers *workers) {
    if (workers == &shared) {
        is_taken = false;
    } else {
        store_unmap(&workers->store);
        free(workers);
    }
}

struct store *workers_store(struct workers *workers) {
    return &workers->store;
}

int workers_threads(const struct workers *workers) {
    return workers->threads;
}

void workers_begin(struct workers *workers, worker_task *task, void *context) {
    workers->task = task;
    workers->context = context;
    workers->first = atomic_load(&workers->allowed);
    if (atomic_load(&workers->is_resting))
        atomic_store(&workers->is_resting, false);
}

void workers_allow(struct workers *workers, size_t count) {
    atomic_store(&workers->allowed, workers->first + count);
    summon(workers);
}

bool workers_help(struct workers *workers) {
    return run_one(workers, workers->caller_scratch);
}

void workers_finish(struct workers *workers) {
    for (unsigned turns = 0; atomic_load(&workers->ended) != atomic_load(&workers->allowed);)
        if (!workers_help(workers))
            threads_relax(&turns);
}

void workers_run(struct workers *workers, worker_task *task, void *context, size_t count) {
    const uint64_t threads = (uint64_t)workers->threads;
    if (threads == 1 || count <= 1) {
        for (size_t i = 0; i < count; i++)
            task(context, i, workers->caller_scratch);
        return;
    }
    workers_begin(workers, task, context);
    atomic_store_explicit(&shared.is_worth_stealing, count > threads, memory_order_relaxed);
    for (uint64_t i = 0; i < threads; i++) {
        uint64_t first = (i * count + threads - 1) / threads;
        uint64_t end = ((i + 1) * count + threads - 1) / threads;
        atomic_store_explicit(&seats[i].unfinished, (uint32_t)(end - first), memory_order_relaxed);
        atomic_store_explicit(&seats[i].tasks, end << 32 | first, memory_order_release);
    }
    /* A full barrier: a worker that is falling asleep sees its tasks, or is seen. */
    atomic_fetch_add(&shared.sleepers, 0);
    summon(workers);
    while (run_task_of(&seats[0], true, shared.caller_scratch))
        continue;
    run_tasks_of_others(0, shared.caller_scratch);
    for (uint64_t i = 0; i < threads; i++)
        for (unsigned turns = 0; atomic_load(&seats[i].unfinished) > 0;)
            threads_relax(&turns);
}

void workers_rest(void) {
    if (!atomic_load(&shared.is_resting))
        atomic_store(&shared.is_resting, true);
}
