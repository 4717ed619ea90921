/* Threads that call BLAS without pause, for things to happen in the middle of. */
#ifndef BLASLIFT_TESTS_PROCESS_CALLERS_H
#define BLASLIFT_TESTS_PROCESS_CALLERS_H

#include <pthread.h>

/* It checks products with a new matrix until it is cancelled, which happens between calls. */
pthread_t start_caller(void);
void stop_caller(pthread_t caller);

/* Waits until other threads have raised one of sgbmv's counters by `more`. */
void await_calls(const char *key, int more);

/* In mode auto, with a slow start on host.so: calls until the backend is starting. */
void call_until_starting(void);

#endif
