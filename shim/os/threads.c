#include "os/threads.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/affinity.h"
#include "os/clock.h"

void threads_block_signals(sigset_t *previous) {
    sigset_t blocked;
    sigfillset(&blocked);
    /* A fault in the program's arrays belongs to its handler, as in a threaded BLAS. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, previous);
}

void threads_restore_signals(const sigset_t *previous) {
    pthread_sigmask(SIG_SETMASK, previous, NULL);
}

/* A thread would inherit its creator's mask, which OpenMP may have narrowed to one core. */
static bool create_on_our_cores(pthread_t *thread, void *(*main)(void *), void *argument) {
    struct affinity mask;
    pthread_attr_t attributes;
    if (!affinity_is_bound_by_openmp() || !affinity_of_process(&mask) ||
        pthread_attr_init(&attributes) != 0)
        return false;
    bool started = pthread_attr_setaffinity_np(&attributes, sizeof mask, mask.cores) == 0 &&
                   pthread_create(thread, &attributes, main, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool threads_start_detached(void *(*main)(void *), void *argument, const char *name) {
    sigset_t previous;
    pthread_t thread;
    threads_block_signals(&previous);
    bool started = create_on_our_cores(&thread, main, argument) ||
                   pthread_create(&thread, NULL, main, argument) == 0;
    threads_restore_signals(&previous);
    if (started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    return started;
}

void threads_leave_processor(int processor) {
    cpu_set_t all;
    if (processor < 0 || sched_getaffinity(0, sizeof all, &all) != 0)
        return;
    cpu_set_t others = all;
    CPU_CLR(processor, &others);
    /* The mask is put back, since threads started from this one would inherit it. */
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof all, &all);
}

static _Atomic double crowded_until;

bool threads_are_crowded(void) {
    return clock_seconds() < crowded_until;
}

static void give_way(void) {
    static const double LEAST_SLICE_SECONDS = 1e-3, CROWDED_SECONDS = 0.25;
    double before = clock_seconds();
    sched_yield();
    double after = clock_seconds();
    if (after - before > LEAST_SLICE_SECONDS)
        crowded_until = after + CROWDED_SECONDS;
}

void threads_relax(unsigned *turns) {
    enum { TURNS_PER_YIELD = 64, TURNS_PER_NAP = 2048 };
    if (++*turns % TURNS_PER_YIELD == 0 && !threads_are_crowded())
        give_way();
    /* The awaited thread may need this very core. libc's sleeps are cancellation points. */
    else if (*turns % TURNS_PER_NAP == 0)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 20000}, NULL);
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}
