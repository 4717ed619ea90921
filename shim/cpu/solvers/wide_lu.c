/* docs/internals/host-algorithms.md has the method. */
#include "cpu/solvers/wide_lu.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

#include "os/threads.h"

/* The next panel's thread repeats a panel's first steps while its later ones are being taken. */
enum { ANNOUNCED_STEPS = 2 };

struct wide_lu {
    struct host_call *call;
    const struct problem *problem;
    int64_t panel_columns;
    /* The columns before this one are finished. */
    alignas(128) _Atomic int64_t finished;
};

/* The program need not set the diagonals that swaps fill in. */
static void clear_fill(const struct problem *p, int64_t column) {
    const struct range rows = {most(column - p->a.above, 0),
                               least(column - p->given_above, p->a.rows)};
    if (range_size(rows) > 0)
        memset(operand_at(&p->a, rows.begin, column), 0,
               (size_t)(range_size(rows) * p->a.element_bytes));
}

static void factor_panel(void *context, size_t index, char *scratch) {
    struct wide_lu *job = context;
    const struct problem *p = job->problem;
    const int64_t first = (int64_t)index * job->panel_columns;
    const int64_t end = least(first + job->panel_columns, p->a.columns);
    const struct panel panel = {.band = band_of(&p->a, (struct usage){0}),
                                .pivots = &p->b,
                                .columns = {first, end},
                                .first_row = most(first - p->a.above, 0),
                                .sums = scratch};
    if (job->call->objections)
        return;
    memset(scratch, 0, (size_t)(end + p->a.below - panel.first_row) * PANEL_ROW_BYTES);
    for (int64_t column = first; column < end; column++)
        clear_fill(p, column);
    band_prefetch(&panel.band, panel.columns, p->a.element_bytes);
    unsigned turns = 0;
    for (int64_t next = panel.first_row; next < end && !job->call->objections;) {
        const int64_t ready = next < first ? job->finished : least(next + ANNOUNCED_STEPS, end);
        if (ready <= next) {
            threads_relax(&turns);
            continue;
        }
        const struct range steps = {next, least(ready, p->a.rows)};
        host_call_object(job->call, job->call->kernels->step_panel(&panel, steps));
        if (ready > first && !job->call->objections)
            atomic_store_explicit(&job->finished, ready, memory_order_release);
        next = ready;
        turns = 0;
    }
}

void factor_wide_lu(struct host_call *call, const struct problem *p) {
    struct wide_lu job = {call, p, .panel_columns = PANEL_ROW_BYTES / p->a.element_bytes};
    workers_run_in_order(call->workers, factor_panel, &job,
                         (size_t)((p->a.columns - 1) / job.panel_columns + 1));
}
