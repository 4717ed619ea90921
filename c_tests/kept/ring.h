/* An io_uring with one registered, and so pinned, buffer. */
#ifndef BLASLIFT_TESTS_KEPT_RING_H
#define BLASLIFT_TESTS_KEPT_RING_H

#include <stddef.h>

struct ring;

/* NULL where the system refuses io_uring. */
struct ring *ring_open(void *buffer, size_t bytes);

/* The kernel copies `bytes` to a place in the buffer through the pin, as a device would. */
void ring_store(struct ring *ring, void *to, const void *from, size_t bytes);
void ring_close(struct ring *ring);

#endif
