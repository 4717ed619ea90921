/* blaslift's own threads. They start at first need, serve one caller at a time, and end when they
 * have long been idle, or with each call where a limit on the process is near. */
#ifndef BLASLIFT_CPU_WORKERS_H
#define BLASLIFT_CPU_WORKERS_H

#include <stdbool.h>
#include <stddef.h>

#include "cpu/store.h"

enum { WORKERS_SCRATCH_BYTES = 256 << 10 };

/* `scratch` is the running thread's own buffer. */
typedef void worker_task(void *context, size_t index, char *scratch);

struct workers;

/* The workers until workers_give; or, while another caller has them, a team of the caller alone.
 * Fewer start if there is no room for them. NULL for lack of memory. */
struct workers *workers_take(int threads);
void workers_give(struct workers *workers);
int workers_threads(const struct workers *workers);

/* Whether the last call had to end its workers, so that the next will have to start some. */
bool workers_are_temporary(void);

/* The team's own, for its caller. It goes when the workers end, or sooner. */
struct store *workers_store(struct workers *workers);

/* Runs `count` tasks. Each thread begins with a run of its own, the same for the same count, so
 * that it finds its data in its cache; what a slow thread leaves, the others take. */
void workers_run(struct workers *workers, worker_task *task, void *context, size_t count);

/* For tasks that wait for earlier ones. They start in order, so such a wait always ends. */
void workers_run_in_order(struct workers *workers, worker_task *task, void *context, size_t count);

/* Opens a job whose tasks come one by one. Its tasks below `count` may run, in any order, once they
 * are allowed. */
void workers_begin(struct workers *workers, worker_task *task, void *context);
void workers_allow(struct workers *workers, size_t count);

/* Runs one waiting task on the calling thread, if there is one. */
bool workers_help(struct workers *workers);

/* Helps until every allowed task has ended. */
void workers_finish(struct workers *workers);

/* Idle workers spin for a moment, since the next call is usually near. This ends the wait, to
 * leave the cores to the CPU library. Any thread may call it. */
void workers_rest(void);

#endif
