#include "cpu/executor.h"

#include "cpu/copy.h"
#include "cpu/counts.h"
#include "cpu/norm.h"
#include "cpu/prefault.h"
#include "cpu/product.h"
#include "cpu/solvers/band_factor.h"
#include "cpu/solvers/pipeline.h"
#include "cpu/solvers/solve.h"
#include "cpu/solvers/tridiagonal.h"
#include "os/clock.h"
#include "problem/operations.h"
#include "route/cost_model.h"
#include "settings/settings.h"

typedef enum reason runner(struct host_call *call, const struct problem *problem);

static enum reason run_copy(struct host_call *call, const struct problem *problem) {
    if (problem->c.row_step == 1)
        prefault(call->workers, &problem->c);
    copy_on_workers(call->workers, &problem->c, &problem->b);
    return REASON_NONE;
}

static runner *runner_for(const struct problem *p) {
    if (p->operation == OPERATION_COPY)
        return run_copy;
    if (p->operation == OPERATION_NORM)
        return run_norm;
    if (p->operation == OPERATION_SCALE)
        return run_scaling;
    if (p->operation == OPERATION_TRIDIAGONAL_FACTOR)
        return run_tridiagonal_factor;
    if (problem_factors_band(p))
        return run_band_factor;
    if (problem_is_dense(p))
        return run_dense_solve;
    return problem_is_solve(p) ? run_band_solve : run_band_product;
}

static enum reason can(const struct problem *problem) {
    bool is_allowed = settings_get()->simd != SIMD_OFF || problem->operation == OPERATION_COPY;
    return is_allowed && problem_has_host_kernel(problem) ? REASON_NONE : REASON_no_host_kernel;
}

/* Workers that start for one call must each save more time than that takes. */
static int threads_for(const struct run *run) {
    static const double START_AND_END_SECONDS = 60e-6;
    int threads = kernel_threads();
    if (!run->route || !workers_are_temporary())
        return threads;
    double alone = predict_threads(run->problem, 1);
    while (threads > 1 && alone / (threads - 1) - alone / threads < START_AND_END_SECONDS)
        threads--;
    return threads;
}

static enum reason run(struct run *run) {
    const struct problem *problem = run->problem;
    double began = clock_seconds();
    struct host_call call = {.workers = workers_take(threads_for(run)),
                             .kernels = kernels_for(problem->precision),
                             .insists = !run->route};
    if (!call.workers)
        return REASON_out_of_memory;
    enum reason reason = runner_for(problem)(&call, problem);
    bool is_copy = problem->operation == OPERATION_COPY;
    if (!is_copy)
        store_rest(workers_store(call.workers));
    workers_give(call.workers);
    run->record.seconds = clock_seconds() - began;
    run->counted_as = is_copy ? REASON_threaded_copy : REASON_threads;
    return reason;
}

const struct executor threads_executor = {can, run};
