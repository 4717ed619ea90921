/* Substitution with a dense triangle or a wide band, whose blocks of rows the threads take in turn.
 */
#ifndef BLASLIFT_CPU_SOLVERS_PIPELINE_H
#define BLASLIFT_CPU_SOLVERS_PIPELINE_H

#include "cpu/host_call.h"

/* The triangle is given without its diagonal. `to` has no gaps, and may be `from`. */
void solve_in_pipeline(struct host_call *call, const struct band *triangle, bool is_unit,
                       const struct operand *from, const struct operand *to);

/* As an executor's `run`. */
enum reason run_dense_solve(struct host_call *call, const struct problem *problem);

#endif
