#include "view.h"

#include "parallel.h"
#include "util.h"

enum { ELEMENTS_PER_THREAD = 1 << 20 };

struct view view_of(const struct problem *problem, enum operand_id id) {
    const struct operand *operand = &problem->operands[id];
    return (struct view){.operand = operand,
                         .is_double = is_double(problem->shape.routine),
                         .is_complex = is_complex(problem->shape.routine),
                         .lower = operand->layout.lower,
                         .upper = operand->layout.upper};
}

struct view view_op(struct view view, int64_t trans) {
    view.transposed ^= trans == 'T' || trans == 'C';
    view.conjugated ^= trans == 'C';
    return view;
}

struct extent view_extent(const struct view *view) {
    const struct layout *layout = &view->operand->layout;
    int64_t lower = view->lower, upper = view->upper;
    if (view->mirrored)
        lower = upper = lower + upper;
    if (view->transposed)
        return (struct extent){layout->columns, layout->rows, upper, lower};
    return (struct extent){layout->rows, layout->columns, lower, upper};
}

int64_t view_width(const struct view *view) {
    struct extent extent = view_extent(view);
    return lesser(extent.lower + extent.upper + 1, extent.columns);
}

static inline double part_at(const struct view *view, const void *element, int part) {
    return view->is_double ? ((const double *)element)[part] : ((const float *)element)[part];
}

static inline bool is_stored(const struct view *view, int64_t row, int64_t column) {
    return row - column <= view->lower && column - row <= view->upper;
}

__attribute__((always_inline)) static inline struct sum element(const struct view *view, int64_t i,
                                                                int64_t j) {
    if (view->row_order)
        i = view->row_order[i];
    bool across = view->mirrored && !is_stored(view, i, j);
    bool swapped = view->transposed || across;
    int64_t row = swapped ? j : i, column = swapped ? i : j;
    if (!is_stored(view, row, column))
        return sum_of(0);
    if (i == j && view->unit_diagonal)
        return sum_of(1);

    const struct operand *operand = view->operand;
    int64_t index = element_index(&operand->layout, row, column);
    const char *at = view->original ? original_element(operand, index)
                                    : operand->data + index * operand->element_bytes;
    if (!view->is_complex || (i == j && view->real_diagonal))
        return sum_of(part_at(view, at, 0));
    double complex value = part_at(view, at, 0) + part_at(view, at, 1) * I;
    return sum_of(view->conjugated || (across && view->hermitian) ? conj(value) : value);
}

struct sum view_element(const struct view *view, int64_t i, int64_t j) {
    return element(view, i, j);
}

struct product {
    struct sum *sums;
    int64_t begin, end;
    double weight;
    const struct view *matrix;
    struct column column;
};

/* Rows summed together, so that memory is read in long runs. */
static int64_t tile_rows(const struct view *matrix) {
    return matrix->transposed ? 4 : 256;
}

static void add_tiles(void *context, int64_t first_tile, int64_t end_tile) {
    const struct product *product = context;
    const struct view matrix = *product->matrix;
    const struct column column = product->column;
    struct extent extent = view_extent(&matrix);
    for (int64_t tile = first_tile; tile < end_tile; tile++) {
        int64_t begin = product->begin + tile * tile_rows(&matrix);
        int64_t end = lesser(begin + tile_rows(&matrix), product->end);
        int64_t end_column = lesser(extent.columns, end + extent.upper);
        for (int64_t j = greater(0, begin - extent.lower); j < end_column; j++) {
            struct sum factor = {0};
            add_term(&factor, sum_of(product->weight),
                     column.view ? view_element(column.view, j, column.index)
                                 : column.sums[j - column.first]);
            int64_t end_row = lesser(end, j + extent.lower + 1);
            for (int64_t i = greater(begin, j - extent.upper); i < end_row; i++)
                add_term(&product->sums[i - product->begin], element(&matrix, i, j), factor);
        }
    }
}

void add_product(struct sum *sums, int64_t begin, int64_t end, double weight,
                 const struct view *matrix, struct column column) {
    struct product product = {sums, begin, end, weight, matrix, column};
    int64_t tile = tile_rows(matrix);
    parallel_for((end - begin + tile - 1) / tile,
                 ELEMENTS_PER_THREAD / (tile * (view_width(matrix) + 1)), add_tiles, &product);
}
