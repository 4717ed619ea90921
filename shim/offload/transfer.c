#include "offload/transfer.h"

#include <stdatomic.h>
#include <string.h>

#include "os/bytes.h"
#include "os/threads.h"

/* With this many threads the caller does more good by watching the link than by copying. */
enum { ENOUGH_THREADS = 8 };
/* Many threads on a long upload are held back by the memory's bandwidth. They then reuse a few
 * segments, which stay in the cache. Fewer threads, or fewer turns, do better to bypass it. */
enum { CACHED_SEGMENTS = 6, LEAST_CACHED_THREADS = 16, LEAST_CACHED_BATCHES = 5 * CACHED_SEGMENTS };

/* A batch, and the first of its pieces. */
struct cursor {
    size_t batch, piece;
};

struct transfer {
    struct link *link;
    const struct cargo *cargo;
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
    const struct backend_info *info = &transfer->link->device->info;
    return info->ring + segment_of(transfer, piece->batch) * info->cutting.segment_bytes +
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
    const struct device *device = transfer->link->device;
    bool *is_fenced = &transfer->link->is_fenced[segment];
    enum status status = *is_fenced ? device->backend->reached(device->handle, segment) : STATUS_OK;
    if (status == STATUS_OK)
        *is_fenced = false;
    else if (status != STATUS_PENDING)
        transfer->status = status;
    return status == STATUS_OK;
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
static void queue_batch(struct transfer *transfer, struct cursor cursor, bool is_upload) {
    const struct image *image = transfer->image;
    const struct device *device = transfer->link->device;
    enum lane lane = transfer->cargo->lane;
    int size = image->host.element_bytes, segment = segment_of(transfer, cursor.batch);
    size_t end = after(transfer, cursor).piece;
    for (size_t i = cursor.piece; i < end && transfer->status == STATUS_OK;) {
        struct piece run = image->pieces[i++];
        while (i < end && extend(&run, &image->pieces[i]))
            i++;
        struct operand ring =
            operand_rectangle(place_in_ring(transfer, &run), run.rows, run.columns, run.rows, size);
        struct operand block = image_block(image, transfer->cargo->memory, &run);
        transfer->status = device->backend->copy(device->handle, lane, is_upload ? &block : &ring,
                                                 is_upload ? &ring : &block);
    }
    if (transfer->status == STATUS_OK)
        transfer->status = device->backend->mark(device->handle, lane, segment);
    transfer->link->is_fenced[segment] = true;
}

static void idle(struct transfer *transfer) {
    struct workers *workers = transfer->link->workers;
    bool is_needed = workers_threads(workers) < ENOUGH_THREADS ||
                     transfer->image->batch_count == 1 || threads_are_crowded();
    if (!(is_needed && workers_help(workers)))
        threads_relax(&transfer->idle_turns);
}

static void begin(struct transfer *transfer, worker_task *task) {
    struct link *link = transfer->link;
    transfer->first_segment = link->next_segment;
    link->next_segment += transfer->is_cached ? CACHED_SEGMENTS : transfer->image->batch_count;
    link->next_segment %= RING_SEGMENTS;
    workers_begin(link->workers, task, transfer);
}

static void finish_piece(struct transfer *transfer, size_t index, const char *bytes) {
    const struct piece *piece = &transfer->image->pieces[index];
    struct digest *digests = transfer->cargo->digests;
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
    if (transfer->is_cached)
        memcpy(place_in_ring(transfer, piece), bytes, size);
    else
        copy_streaming(place_in_ring(transfer, piece), bytes, size);
    if (transfer->cargo->saved)
        undo_save_piece(transfer->cargo->saved, index, bytes);
    finish_piece(transfer, index, bytes);
}

enum status transfer_up(struct link *link, struct cargo *cargo) {
    const struct image *image = cargo->image;
    struct transfer transfer = {.link = link, .cargo = cargo, .image = image};
    transfer.is_cached = workers_threads(link->workers) >= LEAST_CACHED_THREADS &&
                         image->batch_count >= LEAST_CACHED_BATCHES;
    struct cursor opened = {0}, sent = {0};
    begin(&transfer, pack);
    while (sent.batch < image->batch_count && transfer.status == STATUS_OK) {
        if (sent.batch < opened.batch && workers_are_done_with(&transfer, sent)) {
            queue_batch(&transfer, sent, true);
            sent = after(&transfer, sent);
        } else if (opened.batch < image->batch_count &&
                   opened.batch - sent.batch < segments_used(&transfer) &&
                   link_is_done_with(&transfer, opened)) {
            opened = after(&transfer, opened);
            workers_allow(link->workers, opened.piece);
        } else {
            idle(&transfer);
        }
    }
    workers_finish(link->workers);
    if (cargo->saved && transfer.status == STATUS_OK)
        cargo->saved->is_whole = true;
    cargo->changed = !cargo->digests || transfer.changed;
    return transfer.status;
}

static void unpack(void *context, size_t index, char *scratch) {
    (void)scratch;
    struct transfer *transfer = context;
    const struct piece *piece = &transfer->image->pieces[index];
    const char *bytes = place_in_ring(transfer, piece);
    image_scatter(transfer->image, piece, bytes);
    finish_piece(transfer, index, bytes);
}

enum status transfer_down(struct link *link, struct cargo *cargo, const struct findings *findings) {
    const struct image *image = cargo->image;
    struct transfer transfer = {.link = link, .cargo = cargo, .image = image};
    struct cursor queued = {0}, arrived = {0}, written = {0};
    begin(&transfer, unpack);
    while (arrived.batch < image->batch_count && transfer.status == STATUS_OK) {
        if (queued.batch < image->batch_count && queued.batch - written.batch < RING_SEGMENTS &&
            link_is_done_with(&transfer, queued)) {
            queue_batch(&transfer, queued, false);
            queued = after(&transfer, queued);
        } else if (arrived.batch < queued.batch && transfer.status == STATUS_OK &&
                   link_is_done_with(&transfer, arrived)) {
            if (findings_objection(findings) != REASON_NONE)
                break;
            arrived = after(&transfer, arrived);
            if (!cargo->is_all_or_nothing || arrived.batch == image->batch_count)
                workers_allow(link->workers, arrived.piece);
        } else if (written.batch < arrived.batch && workers_are_done_with(&transfer, written)) {
            written = after(&transfer, written);
        } else {
            idle(&transfer);
        }
    }
    workers_finish(link->workers);
    return transfer.status;
}
