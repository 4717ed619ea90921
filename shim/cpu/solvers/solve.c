#include "cpu/solvers/solve.h"

#include "cpu/copy.h"
#include "cpu/solvers/chunks.h"
#include "cpu/solvers/condition.h"
#include "cpu/solvers/pipeline.h"
#include "cpu/solvers/stages.h"

struct sides {
    struct host_call *call;
    const struct recurrence *recurrence;
    const struct operand *from, *to;
};

static void run_sides(void *context, size_t index, char *scratch) {
    const struct sides *sides = context;
    struct lanes lanes = {.recurrence = sides->recurrence,
                          .pass = PASS_SOLVE,
                          .count = (int)least(sides->to->columns - (int64_t)index * LANES, LANES),
                          .length = sides->recurrence->steps};
    for (int l = 0; l < lanes.count; l++) {
        int64_t bytes = ((int64_t)index * LANES + l) * sides->to->element_bytes;
        lanes.input_shifts[l] = bytes * sides->from->column_step;
        lanes.output_shifts[l] = bytes * sides->to->column_step;
    }
    host_call_object(sides->call, sides->call->kernels->run_lanes(&lanes, scratch));
}

/* From the first step to the last, as the real library would. It may work in place. */
static void run_in_order(struct host_call *call, struct recurrence *r, const struct operand *from,
                         const struct operand *to) {
    connect_stage(r, from, to);
    workers_run(call->workers, run_sides, &(struct sides){call, r, from, to},
                (size_t)((to->columns + LANES - 1) / LANES));
}

/* One side would leave all lanes but one idle. A sweep's overflow shows in the stage after it. */
static void run_by_columns(struct host_call *call, const struct recurrence *r,
                           const struct operand *from, const struct operand *to) {
    if (from->origin != to->origin)
        copy_on_workers(call->workers, to, from);
    if (r->kind == FORWARD_SWEEP)
        call->kernels->sweep(r, to->origin);
    else
        host_call_object(call, call->kernels->solve_block(&r->band, r->is_unit,
                                                          (struct range){0, r->order}, to->origin));
}

static struct operand side_of(const struct operand *sides, int64_t side) {
    return operand_block(sides, (struct range){0, sides->rows}, (struct range){side, side + 1});
}

/* Chunks would cost it more than they gain, so it is solved in order. */
static bool is_wide(const struct recurrence *stage) {
    return stage->width > MOST_UNBLOCKED_WIDTH;
}

static bool has_chunks(const struct recurrence *stage) {
    return !is_wide(stage) && chunking_of(stage->steps, stage->width).groups > 0;
}

struct plan {
    struct recurrence stages[MOST_STAGES];
    int count;
    bool takes_each_side;
    /* In the store, in this order. Only a second stage that cannot work in place needs a vector
     * halfway. */
    size_t result_bytes, halfway_bytes, chunk_bytes;
};

static struct plan plan_of(const struct problem *p) {
    struct plan plan = {.takes_each_side = p->c.columns < MANY_SIDES};
    plan.count = stages_of(p, plan.stages);
    int64_t side_bytes = p->c.rows * p->c.element_bytes;
    plan.result_bytes = in_lines(side_bytes * p->c.columns + SLACK_BYTES);
    const struct recurrence *first = plan.stages, *last = &plan.stages[plan.count - 1];
    plan.takes_each_side &=
        is_wide(first) || is_wide(last) || (has_chunks(first) && has_chunks(last));
    for (int i = 0; i < plan.count && plan.takes_each_side; i++) {
        size_t bytes = chunks_bytes(plan.stages[i].steps, plan.stages[i].width, p->precision);
        plan.chunk_bytes = bytes > plan.chunk_bytes ? bytes : plan.chunk_bytes;
        if (i > 0 && plan.stages[i].kind != SUBSTITUTION)
            plan.halfway_bytes = in_lines(side_bytes);
    }
    return plan;
}

size_t band_solve_bytes(const struct problem *problem) {
    struct plan plan = plan_of(problem);
    return plan.result_bytes + plan.halfway_bytes + plan.chunk_bytes;
}

struct side {
    struct host_call *call;
    struct recurrence *stages;
    enum precision precision;
    /* Stage i takes vector i to the next. */
    struct operand vectors[MOST_STAGES + 1];
    char *memory;
};

/* With the stages before it. False after an objection, or if only a run in order is left, for which
 * the real library is quicker. */
// NOLINTNEXTLINE(misc-no-recursion): there are two stages.
static bool run_stage(const struct side *side, int index) {
    struct host_call *call = side->call;
    struct recurrence *stage = &side->stages[index];
    const struct operand *from = &side->vectors[index], *to = from + 1;
    bool has_input = index == 0;
    if (is_wide(stage) && stage->kind == SUBSTITUTION) {
        if (!has_input && !run_stage(side, index - 1))
            return false;
        solve_in_pipeline(call, &stage->band, stage->is_unit, from, to);
        return !call->objections;
    }
    connect_stage(stage, from, to);
    for (enum starts starts = STARTS_BY_FADING; starts <= STARTS_BY_MAPS && has_chunks(stage);
         starts++) {
        if (!has_input && !run_stage(side, index - 1))
            return false;
        enum attempt attempt = run_in_chunks(call, stage, side->precision, starts, side->memory);
        if (attempt == ATTEMPT_SOLVED)
            return true;
        has_input = attempt == ATTEMPT_DECLINED || from->origin != to->origin;
        call->objections &= ~(unsigned)OBJECT_CANCELLED;
        if (call->objections)
            break;
    }
    if (!call->insists && !call->has_factored)
        return false;
    call->objections = 0;
    if (!has_input && !run_stage(side, index - 1))
        return false;
    if (call->has_factored && stage->band.origin)
        run_by_columns(call, stage, from, to);
    else
        run_in_order(call, stage, from, to);
    return !call->objections;
}

/* The program's array is written last, so that the real library can still take over. */
enum reason solve_band_in(struct host_call *call, const struct problem *p, char *memory) {
    struct plan plan = plan_of(p);
    const struct operand result = compact_twin(&p->c, memory);
    char *halfway = memory + plan.result_bytes;
    for (int i = 0; i < plan.count && !plan.takes_each_side && !call->objections; i++)
        run_in_order(call, &plan.stages[i], i == 0 ? &p->c : &result, &result);
    for (int64_t column = 0; column < p->c.columns && plan.takes_each_side; column++) {
        const struct operand to = side_of(&result, column);
        const struct side side = {
            call,
            plan.stages,
            p->precision,
            {side_of(&p->c, column), plan.halfway_bytes ? compact_twin(&to, halfway) : to, to},
            halfway + plan.halfway_bytes};
        if (!run_stage(&side, plan.count - 1))
            return call->objections ? host_call_verdict(call) : REASON_cpu_faster;
    }
    if (!call->objections && call->has_factored)
        check_solution(call, p, &result);
    if (!call->objections)
        copy_on_workers(call->workers, &p->c, &result);
    return host_call_verdict(call);
}

enum reason run_band_solve(struct host_call *call, const struct problem *problem) {
    struct store *store = workers_store(call->workers);
    return store_reserve(store, band_solve_bytes(problem))
               ? solve_band_in(call, problem, store->memory)
               : REASON_out_of_memory;
}
