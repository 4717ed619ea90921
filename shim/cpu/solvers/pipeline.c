#include "cpu/solvers/pipeline.h"

#include <stdalign.h>
#include <string.h>

#include "cpu/copy.h"
#include "os/bytes.h"
#include "os/threads.h"

/* Longer blocks read memory in longer runs, but leave more of the work to one thread at a time.
 * They depend on the shapes alone, so that the bits do not depend on the threads. */
enum { LEAST_BLOCK_ROWS = 64, MOST_BLOCK_BYTES = 1024, BLOCKS_IN_WIDTH = 4 };

struct pipeline {
    struct host_call *call;
    const struct band *triangle;
    const struct operand *from, *to;
    bool is_unit, is_forward;
    /* A block depends on `reach` blocks before it. */
    int64_t block_rows, reach;
    alignas(128) _Atomic int64_t solved_blocks;
};

/* Blocks are numbered in the order of the solve. */
static struct range rows_of_block(const struct pipeline *job, int64_t block) {
    const int64_t order = job->triangle->rows, first = block * job->block_rows;
    const int64_t end = least(first + job->block_rows, order);
    return job->is_forward ? (struct range){first, end}
                           : (struct range){order - end, order - first};
}

/* The coefficients of one block's unknowns in another's equations. */
static struct band tile_of(const struct pipeline *job, int64_t equations, int64_t unknowns) {
    struct band tile = *job->triangle;
    const struct range rows = rows_of_block(job, tile.usage.transposed ? unknowns : equations);
    const struct range columns = rows_of_block(job, tile.usage.transposed ? equations : unknowns);
    tile.origin += (rows.begin + columns.begin * tile.step) * job->to->element_bytes;
    tile.rows = range_size(rows);
    tile.columns = range_size(columns);
    tile.below -= rows.begin - columns.begin;
    tile.above += rows.begin - columns.begin;
    return tile;
}

static void prefetch_tile(struct band tile, int64_t size) {
    band_prefetch(&tile, (struct range){0, tile.columns}, size);
}

static void solve_rows(void *context, size_t index, char *scratch) {
    struct pipeline *job = context;
    const struct kernels *kernels = job->call->kernels;
    const int64_t block = (int64_t)index, size = job->to->element_bytes;
    const struct range rows = rows_of_block(job, block), all = {0, range_size(rows)};
    /* The kernels write beyond their rows, where another thread's would be. */
    alignas(64) char own[MOST_BLOCK_BYTES + SLACK_BYTES] = {0};
    copy_runs(own, size, operand_at(job->from, rows.begin, 0), job->from->row_step * size, size,
              all.end);
    struct product product = {.term_count = 1, .alpha = {-1, 0}, .beta = {1, 0}};
    product.to = operand_block(job->to, rows, (struct range){0, 1});
    product.to.origin = own;
    product.addend = product.to;
    /* So that the next block need not wait while this thread fetches these lines. */
    memcpy(operand_at(job->to, rows.begin, 0), own, (size_t)(all.end * size));
    int64_t fetched = 0;
    for (int64_t earlier = most(block - job->reach, 0); earlier < block; earlier++) {
        fetched = most(fetched, earlier);
        for (unsigned turns = 0; job->solved_blocks <= earlier;)
            if (fetched <= block)
                prefetch_tile(tile_of(job, block, fetched++), size);
            else
                threads_relax(&turns);
        product.terms[0] = tile_of(job, block, earlier);
        product.x = operand_at(job->to, rows_of_block(job, earlier).begin, 0);
        /* All at once, since another core has them. */
        for (int64_t at = 0; at < job->block_rows * size; at += 64)
            __builtin_prefetch(product.x + at);
        if (!job->call->objections)
            host_call_object(job->call, kernels->multiply(&product, all, scratch));
    }
    const struct band diagonal = tile_of(job, block, block);
    if (!job->call->objections)
        host_call_object(job->call, kernels->solve_block(&diagonal, job->is_unit, all, own));
    memcpy(operand_at(job->to, rows.begin, 0), own, (size_t)(all.end * size));
    job->solved_blocks = block + 1;
}

void solve_in_pipeline(struct host_call *call, const struct band *triangle, bool is_unit,
                       const struct operand *from, const struct operand *to) {
    const int64_t width = most(triangle->below, triangle->above);
    const int64_t block_rows = clamp(width / BLOCKS_IN_WIDTH / LEAST_BLOCK_ROWS * LEAST_BLOCK_ROWS,
                                     LEAST_BLOCK_ROWS, MOST_BLOCK_BYTES / to->element_bytes);
    struct pipeline job = {.call = call,
                           .triangle = triangle,
                           .from = from,
                           .to = to,
                           .is_unit = is_unit,
                           .is_forward = (triangle->above < 0) != triangle->usage.transposed,
                           .block_rows = block_rows,
                           .reach = (width + block_rows - 1) / block_rows};
    workers_run_in_order(call->workers, solve_rows, &job,
                         (size_t)((to->rows + block_rows - 1) / block_rows));
}

/* The program's array is written last, so that the real library can still take over. */
enum reason run_dense_solve(struct host_call *call, const struct problem *p) {
    struct store *store = workers_store(call->workers);
    if (!store_reserve(store, operand_bytes(&p->c) + SLACK_BYTES))
        return REASON_out_of_memory;
    const struct operand x = compact_twin(&p->c, store->memory);
    const struct band triangle = without_diagonal(band_of(&p->a, p->op_a), p->upper);
    solve_in_pipeline(call, &triangle, p->a.unit_diagonal, &p->c, &x);
    if (!call->objections)
        copy_on_workers(call->workers, &p->c, &x);
    return host_call_verdict(call);
}
