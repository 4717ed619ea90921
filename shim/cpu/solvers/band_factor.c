/* Each thread factors a chunk of columns as if the matrix began there, and then again from where
 * its neighbour ended, until its columns no longer change. So the bits are those of one run in
 * order. docs/internals/host-algorithms.md has the method. */
#include "cpu/solvers/band_factor.h"

#include <string.h>

#include "cpu/solvers/condition.h"
#include "cpu/solvers/solve.h"
#include "cpu/solvers/wide_lu.h"
#include "os/bytes.h"
#include "problem/image.h"

/* A block of columns stays in the nearest cache. */
enum { BLOCK_BYTES = 8 << 10 };
/* A chunk's own memory is five windows, which should be little beside its columns. */
enum { LEAST_LENGTH_IN_WINDOWS = 64 };

struct chunk {
    struct range columns;
    /* A window is the columns that the steps so far have changed, but not finished. */
    char *start, *end;
    /* A block and the window after it; and room for a block of the program's. */
    char *work, *spare;
    int32_t *reaches;
    /* What is wrong with its columns, all of it before that one. */
    unsigned objections;
    int64_t objected_until;
    /* Of all its runs, which can only err on the safe side. */
    struct column_summary summary;
};

struct job {
    struct host_call *call;
    const struct problem *problem;
    struct image image;
    struct elimination band;
    /* In columns. */
    int64_t window, block;
    int64_t column_bytes;
    double growth_limit;
    /* The image of the matrix as it was. */
    char *saved;
    struct chunk *chunks;
    int64_t chunk_count;
};

static struct piece piece_of(const struct job *job, int64_t first, int64_t end) {
    return (struct piece){.rows = job->image.height, .column = first, .columns = end - first};
}

static size_t bytes_of(const struct job *job, int64_t columns) {
    return (size_t)(columns * job->column_bytes);
}

static const char *column_at(const struct job *job, int64_t column) {
    return operand_at(&job->problem->a, column - job->band.above, column);
}

/* Puts the program's columns in `to`, and saves them. Only a rerun reads the copy. */
static void save(const struct job *job, char *to, int64_t first, int64_t count) {
    if (count == 0)
        return;
    struct piece piece = piece_of(job, first, first + count);
    const char *gathered = image_gather(&job->image, &piece, to);
    if (gathered != to)
        memcpy(to, gathered, bytes_of(job, count));
    copy_streaming(job->saved + bytes_of(job, first), to, bytes_of(job, count));
}

static void load(const struct job *job, char *to, int64_t first, int64_t count) {
    int64_t existing = clamp(job->image.columns - first, 0, count);
    if (existing > 0)
        memcpy(to, job->saved + bytes_of(job, first), bytes_of(job, existing));
    memset(to + bytes_of(job, existing), 0, bytes_of(job, count - existing));
}

/* True if any of the program's pivots changed. A first run does not ask. */
static bool put_pivots(const struct operand *pivots, const struct columns *columns, int64_t first,
                       bool compares) {
    bool changed = false;
    for (int64_t j = first; j < least(first + columns->steps, pivots->rows); j++) {
        int64_t partner = j + 1 + columns->reaches[j - first];
        changed |= compares && operand_index(pivots, j) != partner;
        operand_set_index(pivots, j, partner);
    }
    return changed;
}

/* A column depends on its original and on a window of finished ones before it. So if a window's
 * worth is as the run before left it, the rest is too, and this returns false. */
static bool put_block(const struct job *job, const struct chunk *chunk,
                      const struct columns *columns, int64_t first, bool is_rerun) {
    struct piece piece = piece_of(job, first, first + columns->count);
    bool pivots_changed = put_pivots(&job->problem->b, columns, first, is_rerun);
    if (is_rerun && !pivots_changed && columns->count >= job->window &&
        memcmp(image_gather(&job->image, &piece, chunk->spare), columns->values,
               bytes_of(job, columns->count)) == 0)
        return false;
    image_scatter(&job->image, &piece, columns->values);
    return true;
}

/* From the window in `start`. A first run saves each column before it comes to it. */
static void run_chunk(const struct job *job, struct chunk *chunk, bool is_rerun, char *scratch) {
    const int64_t end = chunk->columns.end, window = job->window;
    const int64_t steps = least(job->problem->a.rows, end);
    const struct chunk before = *chunk;
    chunk->objections = 0;
    memcpy(chunk->work, chunk->start, bytes_of(job, window));
    for (int64_t first = chunk->columns.begin; first < end; first += job->block) {
        const int64_t count = least(job->block, end - first);
        const int64_t next = first + window, unsaved = is_rerun ? 0 : clamp(end - next, 0, count);
        const int64_t after = least(next + count, job->image.columns - 1);
        const struct columns columns = {.values = chunk->work,
                                        .source = is_rerun ? job->saved + bytes_of(job, after)
                                                           : column_at(job, after),
                                        .destination = column_at(job, first),
                                        .count = count,
                                        .steps = clamp(steps - first, 0, count),
                                        .reaches = chunk->reaches};
        save(job, chunk->work + bytes_of(job, window), next, unsaved);
        load(job, chunk->work + bytes_of(job, window + unsaved), next + unsaved, count - unsaved);
        unsigned objections = job->call->kernels->eliminate(&job->band, &columns, scratch);
        job->call->kernels->summarise_columns(&job->band, &columns, job->growth_limit,
                                              &chunk->summary);
        if (objections) {
            chunk->objections |= objections;
            chunk->objected_until = first + count;
        }
        if (!put_block(job, chunk, &columns, first, is_rerun)) {
            if (before.objections && before.objected_until > first + count) {
                chunk->objections |= before.objections;
                chunk->objected_until = before.objected_until;
            }
            return;
        }
        memmove(chunk->work, chunk->work + bytes_of(job, count), bytes_of(job, window));
    }
    memcpy(chunk->end, chunk->work, bytes_of(job, window));
}

/* The chunk before reads these columns too, so they are saved before any chunk runs. */
static void begin_chunk(void *context, size_t index, char *scratch) {
    (void)scratch;
    const struct job *job = context;
    const struct chunk *chunk = &job->chunks[index];
    save(job, chunk->start, chunk->columns.begin, least(job->window, range_size(chunk->columns)));
    load(job, chunk->start, chunk->columns.begin, job->window);
    for (int64_t j = 0; j < job->window; j++)
        memset(chunk->start + bytes_of(job, j), 0,
               (size_t)(job->band.fill * job->image.host.element_bytes));
}

static void run_first(void *context, size_t index, char *scratch) {
    const struct job *job = context;
    run_chunk(job, &job->chunks[index], false, scratch);
}

static void run_second(void *context, size_t index, char *scratch) {
    const struct job *job = context;
    run_chunk(job, &job->chunks[index + 1], true, scratch);
}

/* For the chunks whose neighbour has changed its end since. */
static void mend_in_order(void *context, size_t index, char *scratch) {
    (void)index;
    const struct job *job = context;
    for (int64_t i = 0; i < job->chunk_count && !job->call->objections; i++) {
        struct chunk *chunk = &job->chunks[i];
        if (i > 0 && memcmp(chunk->start, chunk[-1].end, bytes_of(job, job->window)) != 0) {
            memcpy(chunk->start, chunk[-1].end, bytes_of(job, job->window));
            run_chunk(job, chunk, true, scratch);
        }
        host_call_object(job->call, chunk->objections);
    }
}

static void factor_in_chunks(struct job *job) {
    struct workers *workers = job->call->workers;
    const size_t count = (size_t)job->chunk_count;
    workers_run(workers, begin_chunk, job, count);
    workers_run(workers, run_first, job, count);
    for (size_t i = 1; i < count; i++)
        memcpy(job->chunks[i].start, job->chunks[i - 1].end, bytes_of(job, job->window));
    workers_run(workers, run_second, job, count - 1);
    workers_run(workers, mend_in_order, job, 1);
}

static void save_chunk(void *context, size_t index, char *scratch) {
    (void)scratch;
    const struct job *job = context;
    const struct chunk *chunk = &job->chunks[index];
    for (int64_t first = chunk->columns.begin; first < chunk->columns.end; first += job->block)
        save(job, chunk->spare, first, least(job->block, chunk->columns.end - first));
}

/* An elimination of no steps only looks for values that are not finite. */
static void inspect_chunk(void *context, size_t index, char *scratch) {
    const struct job *job = context;
    const struct kernels *kernels = job->call->kernels;
    struct chunk *chunk = &job->chunks[index];
    for (int64_t first = chunk->columns.begin; first < chunk->columns.end; first += job->block) {
        struct piece piece = piece_of(job, first, least(first + job->block, chunk->columns.end));
        struct columns columns = {.values = (char *)image_gather(&job->image, &piece, chunk->spare),
                                  .count = piece.columns};
        host_call_object(job->call, kernels->eliminate(&job->band, &columns, scratch));
        columns.steps = clamp(job->problem->a.rows - first, 0, columns.count);
        kernels->summarise_columns(&job->band, &columns, job->growth_limit, &chunk->summary);
    }
}

static void factor_in_panels(struct job *job) {
    workers_run(job->call->workers, save_chunk, job, (size_t)job->chunk_count);
    factor_wide_lu(job->call, job->problem);
    if (!job->call->objections)
        workers_run(job->call->workers, inspect_chunk, job, (size_t)job->chunk_count);
}

static void restore_chunk(void *context, size_t index, char *scratch) {
    (void)scratch;
    const struct job *job = context;
    const struct range all = job->chunks[index].columns;
    for (int64_t first = all.begin; first < all.end; first += job->block) {
        struct piece piece = piece_of(job, first, least(first + job->block, all.end));
        image_scatter(&job->image, &piece, job->saved + bytes_of(job, first));
    }
}

static struct job job_of(struct host_call *call, const struct problem *p) {
    const bool is_lu = p->operation == OPERATION_BAND_LU;
    struct job job = {
        .call = call,
        .problem = p,
        .image = image_of(&p->a),
        .band = {is_lu, p->a.below, p->a.above, is_lu ? p->a.above - p->given_above : 0},
        .growth_limit = problem_growth_limit(p),
        .window = problem_is_wide_lu(p) ? 0
                  : is_lu               ? p->a.above
                                        : problem_factor_width(p)};
    job.image.is_banded = true;
    job.image.height = p->a.below + p->a.above + 1;
    job.column_bytes = job.image.height * p->a.element_bytes;
    job.block = most(most(job.window, 1), BLOCK_BYTES / job.column_bytes);
    /* Mode `threads` cuts even a small matrix, so that tests meet seams. */
    int64_t least_length = most(job.window, 1) * (call->insists ? 1 : LEAST_LENGTH_IN_WINDOWS);
    job.chunk_count = clamp(job.image.columns / least_length, 1, workers_threads(call->workers));
    return job;
}

/* With no memory, it only returns the size. */
static size_t lay_out(struct job *job, char *memory) {
    const size_t window = in_lines(job->window * job->column_bytes);
    const size_t block = in_lines(job->block * job->column_bytes + SLACK_BYTES);
    const size_t each = 3 * window + 2 * block + in_lines(job->block * (int64_t)sizeof(int32_t));
    const size_t list = in_lines(job->chunk_count * (int64_t)sizeof *job->chunks);
    const size_t before_saved = list + (size_t)job->chunk_count * each;
    for (int64_t i = 0; memory && i < job->chunk_count; i++) {
        char *own = memory + list + (size_t)i * each;
        job->saved = memory + before_saved;
        job->chunks = (struct chunk *)memory;
        job->chunks[i] =
            (struct chunk){.columns = {job->image.columns * i / job->chunk_count,
                                       job->image.columns * (i + 1) / job->chunk_count},
                           .start = own,
                           .end = own + window,
                           .work = own + 2 * window,
                           .spare = own + 3 * window + block,
                           .reaches = (int32_t *)(own + 3 * window + 2 * block)};
    }
    return before_saved + in_lines(job->image.columns * job->column_bytes);
}

enum reason run_band_factor(struct host_call *call, const struct problem *p) {
    struct job job = job_of(call, p);
    const struct problem solve = problem_after_factoring(*p);
    const size_t count = (size_t)job.chunk_count, chunk_bytes = lay_out(&job, NULL);
    const size_t factor_bytes = chunk_bytes + factor_check_bytes(p);
    struct store *store = workers_store(call->workers);
    if (!store_reserve(store, factor_bytes + (p->c.rows > 0 ? band_solve_bytes(&solve) : 0)))
        return REASON_out_of_memory;
    lay_out(&job, store->memory);

    if (problem_is_wide_lu(p))
        factor_in_panels(&job);
    else
        factor_in_chunks(&job);
    bool is_in_doubt = false;
    for (size_t i = 0; i < count; i++) {
        const struct column_summary *summary = &job.chunks[i].summary;
        is_in_doubt |= summary->is_in_doubt;
        if (summary->largest_pivot > call->largest_pivot)
            call->largest_pivot = summary->largest_pivot;
    }
    if (!call->objections && is_in_doubt)
        check_factor(call, p, store->memory + chunk_bytes);

    enum reason reason = host_call_verdict(call);
    call->has_factored = true;
    if (reason == REASON_NONE && p->c.rows > 0)
        reason = solve_band_in(call, &solve, store->memory + factor_bytes);
    if (reason != REASON_NONE)
        workers_run(call->workers, restore_chunk, &job, count);
    return reason;
}
