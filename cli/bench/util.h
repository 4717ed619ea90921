/* Small things that every part of the benchmark needs. */
#ifndef BLASLIFT_BENCH_UTIL_H
#define BLASLIFT_BENCH_UTIL_H

#include <stddef.h>
#include <stdint.h>

#include "command.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static inline int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static inline int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* SplitMix64: a random number that is a pure function of its key. */
static inline uint64_t scramble(uint64_t key) {
    key += 0x9e3779b97f4a7c15U;
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9U;
    key = (key ^ (key >> 27)) * 0x94d049bb133111ebU;
    return key ^ (key >> 31);
}

/* One line on stderr, in place of the progress line. `quit` then exits. */
void warn_user(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void quit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Replaces the progress line, on a terminal only. An empty text erases it. */
void progress(const char *text);

/* Appends to the string in `buffer`, cutting what does not fit. */
void append(char *buffer, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* realloc that quits when memory runs out. */
void *reallocate(void *old, size_t bytes);

/* Copies the rest of the first line of `path` that starts with `key`, after its colon, or "". */
void read_proc_field(const char *path, const char *key, char *value, size_t size);

/* A number from /proc/self/status, such as "Threads". */
double process_status(const char *key);

/* Sorts `values`. */
double median(double *values, int count);

#endif
