/* Threads of our own, which never take the program's signals. */
#ifndef BLASLIFT_OS_THREADS_H
#define BLASLIFT_OS_THREADS_H

#include <signal.h>
#include <stdbool.h>

/* Threads started between these two inherit a mask that blocks all but faults. */
void threads_block_signals(sigset_t *previous);
void threads_restore_signals(const sigset_t *previous);

#define THREAD_NAME_PREFIX "blaslift/"

bool threads_start_detached(void *(*main)(void *), void *argument, const char *name);

/* Moves this thread off a processor, if it may use another. The scheduler takes a BLAS's spinning
 * threads for busy ones, and would as soon displace the program's own. */
void threads_leave_processor(int processor);

/* One turn of a busy wait; `turns` starts at 0. Long waits give way to other threads, or nap where
 * the cores are crowded. */
void threads_relax(unsigned *turns);

/* Giving way has lately cost a whole time slice: some threads never do, such as OpenBLAS's, which
 * spin for 0.1 s after each call. Only a thread that sleeps while idle then gets a core on time. */
bool threads_are_crowded(void);

#endif
