#include "cpu/kernels/blocks.h"
#include "cpu/kernels/condition.h"
#include "cpu/kernels/elimination.h"
#include "cpu/kernels/panel.h"
#include "cpu/kernels/passes.h"
#include "cpu/kernels/products.h"
#include "cpu/kernels/tridiagonal.h"
#include "cpu/workers.h"

_Static_assert(2 * (MOST_PRODUCT_ROWS + 16) * ELEMENT_BYTES <= WORKERS_SCRATCH_BYTES, "products");
_Static_assert((2 * MOST_WIDTH + 1) * sizeof(struct values) <= WORKERS_SCRATCH_BYTES, "solves");
_Static_assert((2 * MOST_WIDTH + PANEL_ROW_BYTES) * PANEL_ROW_BYTES <= WORKERS_SCRATCH_BYTES,
               "panels");
_Static_assert((MOST_MAPPED_WIDTH + 2) * MOST_MAPPED_WIDTH * sizeof(struct values) <=
                   WORKERS_SCRATCH_BYTES,
               "maps");

const struct kernels KERNEL_TABLE = {
    multiply,          run_lanes, solve_block, sweep_in_order, eliminate_columns, step_panel,
    summarise_columns, run_links, carry_links, follow_growth,  measure_solution};
