#include "offload/transfer.h"

#include <stdatomic.h>
#include <string.h>

#include "os/bytes.h"
#include "os/threads.h"

/* With this many threads the caller does more good by watching the link than by copying. */
enum { ENOUGH_THREADS = 8 };
/* Many threads on a long upload are held back by the memory's bandwidth. They then reuse a few
 * segments, which stay in the cache. A smaller team, or fewer turns, do better to bypass it. */
enum { CACHED_SEGMENTS = 6, LEAST_CACHED_THREADS = 15, LEAST_CACHED_BATCHES = 5 * CACHED_SEGMENTS };

/* A smaller batch waits to be sent with whatever follows. */
enum { LEAST_SENT_BYTES = 64 << 10 };

/* A batch, and the first of its pieces. */
struct cursor {
    size_t batch, piece;
};

struct transfer {
    struct ring *ring;
    const struct transfer_plan *plan;
    const struct image *image;
    bool is_cached;
    size_t first_segment;
    _Atomic bool changed;
    _Atomic size_t pieces_done[RING_SEGMENTS];
    enum status status;
    unsigned idle_turns;
};

bool transfer_fits_ring(const struct image *image) {
    return image->batch_count <= RING_SEGMENTS;
}

static size_t segments_used(const struct transfer *transfer) {
    return transfer->is_cached ? CACHED_SEGMENTS : RING_SEGMENTS;
}

static int segment_of(const struct transfer *transfer, size_t batch) {
    return (int)((transfer->first_segment + batch % segments_used(transfer)) % RING_SEGMENTS);
}

static char *place_in_ring(const struct transfer *transfer, const struct piece *piece) {
    return queue_segment(transfer->ring->queue, segment_of(transfer, piece->batch)) +
           piece->offset_in_batch;
}

static struct cursor after(const struct transfer *transfer, struct cursor cursor) {
    const struct image *image = transfer->image;
    while (cursor.piece < image->piece_count && image->pieces[cursor.piece].batch == cursor.batch)
        cursor.piece++;
    cursor.batch++;
    return cursor;
}

static bool link_is_done_with(struct transfer *transfer, struct cursor cursor) {
    int segment = segment_of(transfer, cursor.batch);
    bool *is_fenced = &transfer->ring->is_fenced[segment];
    *is_fenced =
        *is_fenced && !queue_has_reached(transfer->ring->queue, segment, &transfer->status);
    return !*is_fenced;
}

/* True once for each batch. */
static bool workers_are_done_with(struct transfer *transfer, struct cursor cursor) {
    _Atomic size_t *done = &transfer->pieces_done[segment_of(transfer, cursor.batch)];
    if (*done != after(transfer, cursor).piece - cursor.piece)
        return false;
    *done = 0;
    return true;
}

static bool extend(struct piece *run, const struct piece *next) {
    if (next->row == run->row && next->rows == run->rows &&
        next->column == run->column + run->columns) {
        run->columns += next->columns;
        return true;
    }
    if (run->columns == 1 && next->columns == 1 && next->column == run->column) {
        run->rows += next->rows;
        return true;
    }
    return false;
}

/* Queues a batch as the fewest rectangles, and then its fence. */
static void queue_batch(struct transfer *transfer, struct cursor cursor, enum request_kind kind) {
    const struct image *image = transfer->image;
    const struct transfer_plan *plan = transfer->plan;
    struct queue *queue = transfer->ring->queue;
    int size = image->host.element_bytes, segment = segment_of(transfer, cursor.batch);
    size_t end = after(transfer, cursor).piece;
    for (size_t i = cursor.piece; i < end;) {
        struct piece run = image->pieces[i++];
        while (i < end && extend(&run, &image->pieces[i]))
            i++;
        queue_add(
            queue,
            (struct request){
                kind, plan->stream, .buffer = plan->buffer, .element_bytes = (uint32_t)size,
                .bytes = (uint64_t)((run.column * image->height + run.row) * size),
                .ring_offset = (uint64_t)(place_in_ring(transfer, &run) - queue_segment(queue, 0)),
                .rows = (uint64_t)run.rows, .columns = (uint64_t)run.columns,
                .column_step = (uint64_t)image->height});
    }
    queue_fence(queue, plan->stream, segment);
    transfer->ring->is_fenced[segment] = true;
}

static void idle(struct transfer *transfer) {
    struct workers *workers = transfer->ring->workers;
    bool is_needed = workers_threads(workers) < ENOUGH_THREADS ||
                     transfer->image->batch_count == 1 || threads_are_crowded();
    if (!(is_needed && workers_help(workers)))
        threads_relax(&transfer->idle_turns);
}

static void begin(struct transfer *transfer, worker_task *task) {
    struct ring *ring = transfer->ring;
    transfer->first_segment = ring->next_segment;
    ring->next_segment += transfer->is_cached ? CACHED_SEGMENTS : transfer->image->batch_count;
    ring->next_segment %= RING_SEGMENTS;
    workers_begin(ring->workers, task, transfer);
}

static void finish_piece(struct transfer *transfer, size_t index, const char *bytes) {
    const struct piece *piece = &transfer->image->pieces[index];
    struct digest *digests = transfer->plan->digests;
    if (digests) {
        struct digest digest = digest_of(bytes, piece_bytes(transfer->image, piece));
        if (!digests_equal(digest, digests[index]))
            transfer->changed = true;
        digests[index] = digest;
    }
    transfer->pieces_done[segment_of(transfer, piece->batch)]++;
}

static void pack(void *context, size_t index, char *scratch) {
    struct transfer *transfer = context;
    const struct piece *piece = &transfer->image->pieces[index];
    const char *bytes = image_gather(transfer->image, piece, scratch);
    size_t size = piece_bytes(transfer->image, piece);
    /* One thread alone writes faster into the cache than past it. */
    if (transfer->is_cached || workers_threads(transfer->ring->workers) == 1)
        memcpy(place_in_ring(transfer, piece), bytes, size);
    else
        copy_streaming(place_in_ring(transfer, piece), bytes, size);
    if (transfer->plan->saved)
        undo_save_piece(transfer->plan->saved, index, bytes);
    finish_piece(transfer, index, bytes);
}

enum status transfer_up(struct ring *ring, struct transfer_plan *plan) {
    const struct image *image = plan->image;
    struct transfer transfer = {.ring = ring, .plan = plan, .image = image};
    transfer.is_cached = workers_threads(ring->workers) >= LEAST_CACHED_THREADS &&
                         image->batch_count >= LEAST_CACHED_BATCHES;
    struct cursor opened = {0}, sent = {0};
    begin(&transfer, pack);
    while (sent.batch < image->batch_count && transfer.status == STATUS_OK) {
        if (sent.batch < opened.batch && workers_are_done_with(&transfer, sent)) {
            queue_batch(&transfer, sent, REQUEST_PUT);
            if (image->bytes >= LEAST_SENT_BYTES)
                transfer.status = queue_send(ring->queue);
            sent = after(&transfer, sent);
        } else if (opened.batch < image->batch_count &&
                   opened.batch - sent.batch < segments_used(&transfer) &&
                   link_is_done_with(&transfer, opened)) {
            opened = after(&transfer, opened);
            workers_allow(ring->workers, opened.piece);
        } else {
            idle(&transfer);
        }
    }
    workers_finish(ring->workers);
    if (plan->saved && transfer.status == STATUS_OK)
        plan->saved->is_whole = true;
    plan->changed = !plan->digests || transfer.changed;
    return transfer.status;
}

static void unpack(void *context, size_t index, char *scratch) {
    struct transfer *transfer = context;
    const struct piece *piece = &transfer->image->pieces[index];
    const char *bytes = place_in_ring(transfer, piece);
    if (transfer->plan->sum)
        sum_add_piece(transfer->plan->sum, index, bytes, scratch);
    else
        image_scatter(transfer->image, piece, bytes);
    finish_piece(transfer, index, bytes);
}

enum status transfer_down(struct ring *ring, struct transfer_plan *plan,
                          const struct findings *findings) {
    const struct image *image = plan->image;
    struct transfer transfer = {.ring = ring, .plan = plan, .image = image};
    struct cursor queued = {0}, arrived = {0}, written = {0};
    begin(&transfer, unpack);
    while (arrived.batch < image->batch_count && transfer.status == STATUS_OK) {
        if (queued.batch < image->batch_count && queued.batch - written.batch < RING_SEGMENTS &&
            link_is_done_with(&transfer, queued)) {
            queue_batch(&transfer, queued, REQUEST_GET);
            queued = after(&transfer, queued);
        } else if (arrived.batch < queued.batch && transfer.status == STATUS_OK &&
                   link_is_done_with(&transfer, arrived)) {
            if (findings_objection(findings) != REASON_NONE)
                break;
            arrived = after(&transfer, arrived);
            if (!plan->is_all_or_nothing || arrived.batch == image->batch_count)
                workers_allow(ring->workers, arrived.piece);
        } else if (written.batch < arrived.batch && workers_are_done_with(&transfer, written)) {
            written = after(&transfer, written);
        } else {
            idle(&transfer);
        }
    }
    workers_finish(ring->workers);
    return transfer.status;
}
