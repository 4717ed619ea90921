#include "cpu/counts.h"

#include <pthread.h>
#include <stdatomic.h>

#include "os/clock.h"
#include "os/resources.h"
#include "settings/settings.h"

/* More threads than this only compete for the link and the memory. */
enum { MOST_DEFAULT_THREADS = 16 };

enum { MOST_FOLLOWED = 4 };
static int (*_Atomic followed[MOST_FOLLOWED])(void);
static _Atomic int limit;

static int cores(void) {
    static _Atomic int count;
    if (!count)
        count = resources_cores();
    return count;
}

static int lesser(int a, int b) {
    return a < b ? a : b;
}

/* Those in a call now, and the most that lately were. */
static _Atomic int callers, most_callers = 1;
static _Atomic double most_callers_seen;
static _Thread_local bool is_calling;

void caller_begins(void) {
    static const double LATELY_SECONDS = 2;
    int count = is_calling ? callers : ++callers;
    is_calling = true;
    if (count == 1 && most_callers == 1)
        return;
    double now = clock_seconds();
    if (count >= most_callers || now - most_callers_seen > LATELY_SECONDS) {
        most_callers = count;
        most_callers_seen = now;
    }
}

void caller_ends(void) {
    callers -= is_calling;
    is_calling = false;
}

/* A child has only the thread that forked. */
static void forget_other_callers(void) {
    callers = is_calling;
    most_callers = 1;
}

static __attribute__((constructor)) void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_other_callers);
}

int ranks_on_this_node(void) {
    static _Atomic int ranks;
    if (!ranks)
        ranks = resources_local_ranks();
    return ranks;
}

int job_callers(void) {
    return ranks_on_this_node() * most_callers;
}

static _Thread_local int borrowed_cores;

void caller_borrows_cores(int count) {
    borrowed_cores = count;
}

static int cores_of_caller(void) {
    if (borrowed_cores)
        return borrowed_cores;
    int share = cores() / most_callers;
    return share > 1 ? share : 1;
}

bool caller_has_spare_core(void) {
    enum { LEAST_CORES = 4 };
    return cores_of_caller() >= LEAST_CORES;
}

static int own_threads(int usable_cores) {
    int wanted = settings_get()->threads;
    return wanted ? wanted : lesser(usable_cores, MOST_DEFAULT_THREADS);
}

int transfer_threads(void) {
    if (!caller_has_spare_core())
        return own_threads(borrowed_cores ? borrowed_cores : most_callers > 1 ? 1 : cores());
    return own_threads(cores_of_caller() - 1);
}

void follow_library_threads(int (*threads_in_use)(void)) {
    for (int i = 0; i < MOST_FOLLOWED; i++) {
        int (*earlier)(void) = NULL;
        if (atomic_compare_exchange_strong(&followed[i], &earlier, threads_in_use) ||
            earlier == threads_in_use)
            return;
    }
}

void limit_kernel_threads(int threads) {
    limit = threads;
}

int library_threads(void) {
    static _Atomic int count;
    if (!count)
        count = resources_within_thread_limits(cores());
    int threads = lesser(count, cores_of_caller());
    for (int i = 0; i < MOST_FOLLOWED && followed[i]; i++)
        threads = lesser(threads, followed[i]());
    return threads > 1 ? threads : 1;
}

int kernel_threads(void) {
    int threads =
        settings_get()->threads ? settings_get()->threads : own_threads(library_threads());
    return limit > 0 ? lesser(threads, limit) : threads;
}
