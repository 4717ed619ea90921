/* How many threads each kind of work has, the caller included. */
#ifndef BLASLIFT_CPU_COUNTS_H
#define BLASLIFT_CPU_COUNTS_H

#include <stdbool.h>

/* Bracket a large call, wherever it runs. Threads that call at once share the cores. */
void caller_begins(void);
void caller_ends(void);

/* As resources_local_ranks, but read only once. */
int ranks_on_this_node(void);
/* The ranks on this node, times the threads that lately called at once. */
int job_callers(void);

/* While other ranks sleep, this thread has that many in all. 0 ends it. */
void caller_borrows_cores(int count);

/* Whether the engine may keep a core busy beside this caller and its workers. */
bool caller_has_spare_core(void);

/* blaslift's own, for the GPU's transfers and for its host kernels. */
int transfer_threads(void);
int kernel_threads(void);

/* What the real library is taken to have. */
int library_threads(void);

/* Limits that a program sets while it runs, as threadpoolctl does: on a real library, which must
 * stay loaded, or on blaslift itself. */
void follow_library_threads(int (*threads_in_use)(void));
void limit_kernel_threads(int threads);

#endif
