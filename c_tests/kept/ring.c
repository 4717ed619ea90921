#include "kept/ring.h"

#include <liburing.h>
#include <stdlib.h>
#include <unistd.h>

#include "process/isolated.h"

struct ring {
    struct io_uring queues;
};

struct ring *ring_open(void *buffer, size_t bytes) {
    struct ring *ring = malloc(sizeof *ring);
    if (!ring || io_uring_queue_init(1, &ring->queues, 0) != 0) {
        free(ring);
        return NULL;
    }
    if (io_uring_register_buffers(&ring->queues, &(struct iovec){buffer, bytes}, 1) == 0)
        return ring;
    ring_close(ring);
    return NULL;
}

void ring_store(struct ring *ring, void *to, const void *from, size_t bytes) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], from, bytes), bytes);
    io_uring_prep_read_fixed(io_uring_get_sqe(&ring->queues), ends[0], to, (unsigned)bytes, 0, 0);
    struct io_uring_cqe *done;
    assert_int_equal(io_uring_submit(&ring->queues), 1);
    assert_int_equal(io_uring_wait_cqe(&ring->queues, &done), 0);
    assert_int_equal(done->res, bytes);
    io_uring_cqe_seen(&ring->queues, done);
    close(ends[0]);
    close(ends[1]);
}

void ring_close(struct ring *ring) {
    /* Closing alone would release the pin only some time later. */
    io_uring_unregister_buffers(&ring->queues);
    io_uring_queue_exit(&ring->queues);
    free(ring);
}
