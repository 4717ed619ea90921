#include "cpu/workers.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/resources.h"
#include "os/threads.h"
#include "problem/operand.h"

static const double SPIN_SECONDS = 2e-3, CROWDED_SPIN_SECONDS = 30e-6;
#ifndef WORKERS_IDLE_SECONDS
#define WORKERS_IDLE_SECONDS 1
#endif

enum { MOST_THREADS = 1024, WOKEN_BY_EACH = 4, TASKS_IN_ROUND = 128, ROUNDS_ALONE = 16 };
enum { REVIEW_SECONDS = 1, STORE_IDLE_SECONDS = 2, NEGLIGIBLE_STORE_BYTES = 1 << 20 };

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
    /* One that has left is joined by a later caller. */
    struct joinable thread;
};

/* Tasks that come one by one are numbered through all jobs. So any task that a thread can claim,
 * in either way, belongs to the open job. */
struct workers {
    alignas(64) _Atomic uint64_t claimed;
    alignas(64) _Atomic uint64_t allowed;
    alignas(64) _Atomic uint64_t ended;
    alignas(64) _Atomic uint32_t wake_count, summons;
    _Atomic int sleepers, threads;
    _Atomic bool is_resting, is_dismissed;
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
/* No later seat has had a worker. */
static int last_seat;

/* What the limits on the process allowed when they were last read. */
static struct {
    double expiry;
    int threads_asked, most_threads;
    _Atomic bool is_tight;
} allowance;

static bool has_own_task(const struct seat *seat) {
    uint64_t tasks = atomic_load(&seat->tasks);
    return (uint32_t)tasks < tasks >> 32;
}

static bool has_work(const struct seat *seat) {
    return has_own_task(seat) || shared.is_dismissed ||
           (atomic_load(&shared.claimed) < atomic_load(&shared.allowed) &&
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
    if (scratch)
        munmap(scratch, WORKERS_SCRATCH_BYTES);
}

/* A caller counts on every seated worker, so one leaves only while there is no caller. The first
 * stays to see the store go. */
static bool leave(struct seat *seat) {
    if (atomic_exchange(&is_taken, true))
        return false;
    if (seat == &seats[1])
        store_age(&shared.store, STORE_IDLE_SECONDS);
    bool leaves = seat != &seats[1] || !shared.store.memory;
    if (leaves)
        empty(seat);
    is_taken = false;
    return leaves;
}

static void work(void *own) {
    struct seat *seat = own;
    char *scratch = seat->scratch;
    do {
        while (run_task_of(seat, true, scratch))
            continue;
        if (shared.is_worth_stealing)
            run_tasks_of_others((int)(seat - seats), scratch);
        while (seat - seats < shared.threads && run_one(&shared, scratch))
            continue;
    } while (!shared.is_dismissed && (spin_for_work(seat) || sleep_for_work(seat) || !leave(seat)));
}

/* The child has none of the threads, nor the store, and may have inherited half a job. */
static void after_fork_in_child(void) {
    for (struct seat *seat = seats; seat <= seats + last_seat; seat++) {
        empty(seat);
        seat->tasks = 0;
        seat->unfinished = 0;
        seat->thread.exists = false;
    }
    allowance.threads_asked = 0;
    shared.is_dismissed = false;
    shared.claimed = shared.ended = shared.allowed;
    shared.sleepers = 0;
    shared.store = (struct store){0};
    is_taken = false;
}

/* ThreadSanitizer fails a program that exits with a thread ended but not joined. Any later caller
 * works alone. */
static __attribute__((destructor)) void before_exit(void) {
    if (!atomic_exchange(&is_taken, true))
        for (int i = 1; i <= last_seat; i++)
            threads_abandon(&seats[i].thread);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

static bool fill(struct seat *seat) {
    if (seat->scratch)
        return true;
    last_seat = (int)most(last_seat, seat - seats);
    threads_join(&seat->thread);
    char *scratch = mmap(NULL, WORKERS_SCRATCH_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    seat->scratch = scratch == MAP_FAILED ? NULL : scratch;
    if (seat->scratch && (seat == seats || threads_start_joinable(&seat->thread, work, seat,
                                                                  THREAD_NAME_PREFIX "work")))
        return true;
    empty(seat);
    /* Some limit is nearer than it seemed. */
    allowance.is_tight = true;
    return false;
}

/* Leaves the process as it would be without the team. */
static void dismiss(void) {
    shared.is_dismissed = true;
    atomic_fetch_add(&shared.wake_count, 1);
    syscall(SYS_futex, &shared.wake_count, FUTEX_WAKE_PRIVATE, MOST_THREADS, NULL, NULL, 0);
    for (struct seat *seat = seats; seat <= seats + last_seat; seat++) {
        threads_join(&seat->thread);
        empty(seat);
    }
    shared.is_dismissed = false;
    store_unmap(&shared.store);
}

/* Limits are slow to read, so a loop of calls does so only now and then. */
static void review_if_due(int threads) {
    double now = clock_seconds();
    /* For workers that are never idle. The first of them may just have counted this second too. */
    if (now >= allowance.expiry)
        store_age(&shared.store, STORE_IDLE_SECONDS + 1);
    else if (threads <= allowance.threads_asked)
        return;
    struct room room = room_for_bytes();
    int64_t thread_room = room_for_threads();
    int64_t seat_bytes = (int64_t)threads_joinable_bytes() + WORKERS_SCRATCH_BYTES;
    int64_t usable = least(room_usable_threads(thread_room), room_usable_bytes(room) / seat_bytes);
    int team = (int)most(threads, last_seat + 1);
    allowance.expiry = now + REVIEW_SECONDS;
    allowance.threads_asked = team;
    allowance.most_threads = (int)clamp(1 + usable, 1, MOST_THREADS);
    allowance.is_tight =
        !room_can_spare_threads(thread_room, team) ||
        !room_can_spare_bytes(room, team * seat_bytes + (int64_t)shared.store.bytes);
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
    review_if_due(threads);
    if (!fill(&seats[0])) {
        is_taken = false;
        return NULL;
    }
    shared.caller_scratch = seats[0].scratch;
    int seated = 1;
    while (seated < least(threads, allowance.most_threads) && fill(&seats[seated]))
        seated++;
    if (shared.threads != seated)
        shared.threads = seated;
    return &shared;
}

void workers_give(struct workers *workers) {
    if (workers == &shared) {
        /* Even beside a lone caller, it takes a worker to give the store back later. */
        if (allowance.is_tight || (shared.store.bytes > NEGLIGIBLE_STORE_BYTES && !fill(&seats[1])))
            dismiss();
        is_taken = false;
    } else {
        store_unmap(&workers->store);
        free(workers);
    }
}

bool workers_are_temporary(void) {
    return allowance.is_tight;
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

/* One thread that lacks a core holds up all the others. So among crowded cores the caller goes on
 * alone while that is quicker than the last round was, though not for ever. */
void workers_run_in_order(struct workers *workers, worker_task *task, void *context, size_t count) {
    workers_begin(workers, task, context);
    for (size_t done = 0; done < count;) {
        const double began = clock_seconds();
        const int tasks = threads_are_crowded() ? TASKS_IN_ROUND / 4 : TASKS_IN_ROUND;
        done = (size_t)least((int64_t)done + tasks, (int64_t)count);
        workers_allow(workers, done);
        workers_finish(workers);
        const double round = clock_seconds() - began, retry = began + ROUNDS_ALONE * round;
        for (bool is_alone = threads_are_crowded(); is_alone && done < count;) {
            const double before = clock_seconds();
            task(context, done++, workers->caller_scratch);
            /* No thread claimed it, so it takes no number. */
            workers->first--;
            is_alone = before < retry && clock_seconds() - before < round / tasks;
        }
    }
}

void workers_rest(void) {
    if (!atomic_load(&shared.is_resting))
        atomic_store(&shared.is_resting, true);
}
