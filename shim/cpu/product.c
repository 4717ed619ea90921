#include "cpu/product.h"

#include "cpu/copy.h"

/* Chunks depend on the shapes alone, so that the bits do not depend on the threads. */
enum { CHUNKS = 64, LEAST_CHUNK_BYTES = 32 << 10, MOST_CHUNK_BYTES = 512 << 10 };
/* A wide band's columns are read in pieces as long as a chunk, which should fill many lines. */
enum { LEAST_PIECE_BYTES = 1024 };

struct chunks {
    struct host_call *call;
    const struct product *product;
    int64_t rows, chunk_rows;
};

static void multiply_chunk(void *context, size_t index, char *scratch) {
    const struct chunks *chunks = context;
    int64_t first = (int64_t)index * chunks->chunk_rows;
    struct range rows = {first, least(first + chunks->chunk_rows, chunks->rows)};
    host_call_object(chunks->call, chunks->call->kernels->multiply(chunks->product, rows, scratch));
}

static enum reason multiply(struct host_call *call, const struct product *product, int64_t width) {
    int64_t rows = product->addend.rows, size = product->addend.element_bytes;
    int64_t row_bytes = (width + 2) * size;
    int64_t bytes = clamp(rows * row_bytes / CHUNKS, LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES);
    int64_t least_rows = clamp(rows / CHUNKS, LEAST_PIECE_BYTES / size, 2 * width);
    int64_t chunk_rows =
        clamp((most(bytes / row_bytes, least_rows) + 15) / 16 * 16, 16, MOST_PRODUCT_ROWS);
    struct chunks chunks = {call, product, rows, chunk_rows};
    workers_run(call->workers, multiply_chunk, &chunks,
                (size_t)((rows + chunk_rows - 1) / chunk_rows));
    return host_call_verdict(call);
}

static void set_terms(const struct problem *p, struct product *product) {
    struct band whole = band_of(&p->a, p->op_a), strict = without_diagonal(whole, p->upper);
    bool is_hermitian = p->symmetry == SYMMETRY_HERMITIAN;
    product->diagonal = is_hermitian         ? DIAGONAL_REAL
                        : p->a.unit_diagonal ? DIAGONAL_UNIT
                                             : DIAGONAL_NONE;
    product->terms[product->term_count++] = product->diagonal == DIAGONAL_NONE ? whole : strict;
    if (p->symmetry == SYMMETRY_NONE)
        return;
    strict.usage = (struct usage){true, p->op_a.conjugated != is_hermitian};
    product->terms[product->term_count++] = strict;
}

/* A result that is not finite is the real library's, so an output that is also an input is written
 * only once all of it is known. */
enum reason run_band_product(struct host_call *call, const struct problem *p) {
    bool is_in_place = p->operation == OPERATION_TRIANGULAR_PRODUCT;
    const struct operand *x = is_in_place ? &p->c : &p->b;
    size_t result_bytes = operand_is_read(&p->c) ? operand_bytes(&p->c) : 0;
    struct store *store = workers_store(call->workers);
    if (!store_reserve(store, result_bytes + (x->row_step == 1 ? 0 : operand_bytes(x))))
        return REASON_out_of_memory;
    struct product product = {.x = x->origin,
                              .alpha = p->alpha,
                              .beta = is_in_place ? (struct scalar){0} : p->beta,
                              .addend = p->c,
                              .to = result_bytes ? compact_twin(&p->c, store->memory) : p->c};
    set_terms(p, &product);
    if (x->row_step != 1) {
        struct operand gathered = compact_twin(x, store->memory + result_bytes);
        copy_on_workers(call->workers, &gathered, x);
        product.x = gathered.origin;
    }
    enum reason reason = multiply(call, &product, least(p->a.below + p->a.above + 1, x->rows));
    if (reason == REASON_NONE && result_bytes)
        copy_on_workers(call->workers, &p->c, &product.to);
    return reason;
}

/* A first pass only reads, which costs less than keeping a copy would. */
enum reason run_scaling(struct host_call *call, const struct problem *p) {
    struct product product = {.beta = p->alpha, .addend = p->c};
    enum reason reason = multiply(call, &product, 0);
    product.to = p->c;
    return reason == REASON_NONE ? multiply(call, &product, 0) : reason;
}
