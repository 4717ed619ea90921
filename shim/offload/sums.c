#include "offload/sums.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "os/resources.h"
#include "problem/operations.h"

/* The kernel would grant more than there is, and kill the job once a failure touched it. Asking
 * would show in a repeated call of moderate size, so such a size is asked about only once. */
static bool has_room_for(size_t bytes) {
    enum { LARGE_BYTES = 32 << 20, LEAST_CHECKED_BYTES = 256 << 10 };
    static _Atomic size_t known_to_fit = LEAST_CHECKED_BYTES;
    if (bytes <= known_to_fit)
        return true;
    bool fits = (int64_t)bytes <= room_usable_bytes(room_for_bytes());
    if (fits && bytes < LARGE_BYTES)
        known_to_fit = bytes;
    return fits;
}

struct sums *sums_begin(const struct problem *problem, const struct cutting *cutting) {
    /* It begins with a piece of zeros. */
    size_t bytes = cutting->piece_bytes + image_of(&problem->c).bytes;
    if (!has_room_for(bytes))
        return NULL;
    void *reserve = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct sums *sums = reserve == MAP_FAILED ? NULL : malloc(sizeof *sums);
    if (sums)
        *sums = (struct sums){problem->beta.real, problem->precision, *cutting, .reserve = reserve,
                              .reserve_bytes = bytes};
    else if (reserve != MAP_FAILED)
        munmap(reserve, bytes);
    return sums;
}

struct sum *sums_add_step(struct sums *sums, const struct problem *step) {
    struct sum *sum = malloc(sizeof *sum);
    if (!sum)
        return NULL;
    *sum = (struct sum){sums, image_of(&step->c), .next = sums->first,
                        .has_real_diagonal =
                            problem_is_update(step) && step->symmetry == SYMMETRY_HERMITIAN};
    sums->first = sum;
    if (image_cut(&sum->image, &sums->cutting))
        sum->is_done = calloc(sum->image.piece_count + 1, sizeof *sum->is_done);
    return sum->is_done ? sum : NULL;
}

/* A finite number less itself has no bit set. The program's array need not be aligned. */
#define DEFINE_ADD(name, Real, Bits)                                                               \
    static inline bool name(char *restrict c, char *restrict saved, const char *restrict product,  \
                            int64_t bytes, double beta) {                                          \
        Bits flaws = 0;                                                                            \
        for (int64_t at = 0; at < bytes; at += sizeof(Real)) {                                     \
            Real x, y;                                                                             \
            Bits bits;                                                                             \
            memcpy(&x, c + at, sizeof x);                                                          \
            memcpy(&y, product + at, sizeof y);                                                    \
            memcpy(saved + at, &x, sizeof x);                                                      \
            x = (Real)beta * x + y;                                                                \
            memcpy(c + at, &x, sizeof x);                                                          \
            y = x;                                                                                 \
            x -= y;                                                                                \
            memcpy(&bits, &x, sizeof bits);                                                        \
            flaws |= bits;                                                                         \
        }                                                                                          \
        return flaws == 0;                                                                         \
    }
DEFINE_ADD(add_floats, float, uint32_t)
DEFINE_ADD(add_doubles, double, uint64_t)

/* The next column begins `gap` bytes after this one's end. A server's core waits for memory unless
 * it asks far ahead, which its own prefetcher does only within a page. */
static bool add_run(const struct sums *sums, char *c, char *saved, const char *product,
                    int64_t bytes, int64_t gap) {
    enum { LINE_BYTES = 64, BLOCK_BYTES = 256, AHEAD_BYTES = 4096, INTO_L2 = 2 };
    const bool is_single = precision_is_single(sums->precision);
    const double beta = sums->beta;
    const int64_t ahead = least(AHEAD_BYTES, bytes);
    bool is_finite = true;
    int64_t at = 0;
    for (; at + BLOCK_BYTES <= bytes; at += BLOCK_BYTES) {
        const char *later = c + at + ahead + (at + ahead < bytes ? 0 : gap);
        for (int line = 0; line < BLOCK_BYTES; line += LINE_BYTES) {
            __builtin_prefetch(later + line, 0, INTO_L2);
            __builtin_prefetch(product + at + AHEAD_BYTES + line, 0, INTO_L2);
        }
        is_finite &= is_single ? add_floats(c + at, saved + at, product + at, BLOCK_BYTES, beta)
                               : add_doubles(c + at, saved + at, product + at, BLOCK_BYTES, beta);
    }
    return (is_single ? add_floats : add_doubles)(c + at, saved + at, product + at, bytes - at,
                                                  beta) &&
           is_finite;
}

/* False if a sum is not finite. The old values go to `saved`, which is laid out as the piece is. */
static bool add_column(const struct sum *sum, const struct piece *piece, int64_t column,
                       const char *product, char *saved) {
    const struct operand *c = &sum->image.host;
    const int64_t size = c->element_bytes;
    struct range rows = operand_rows_of(c, column);
    rows = (struct range){most(rows.begin, piece->row), least(rows.end, piece->row + piece->rows)};
    if (rows.end <= rows.begin)
        return true;
    const int64_t bytes = range_size(rows) * size;
    const int64_t offset =
        ((column - piece->column) * piece->rows + rows.begin - piece->row) * size;
    char *first = operand_at(c, rows.begin, column);
    /* BLAS ignores the diagonal's imaginary part, and clears it. */
    const bool clears = sum->has_real_diagonal && column >= rows.begin && column < rows.end;
    const int64_t imaginary = (column - rows.begin) * size + size / 2;
    char ignored[sizeof(double)];
    if (clears) {
        memcpy(ignored, first + imaginary, (size_t)size / 2);
        memset(first + imaginary, 0, (size_t)size / 2);
    }
    bool is_finite = add_run(sum->whole, first, saved + offset, product + offset, bytes,
                             c->column_step * size - bytes);
    if (clears) {
        memcpy(saved + offset + imaginary, ignored, (size_t)size / 2);
        memset(first + imaginary, 0, (size_t)size / 2);
    }
    return is_finite;
}

void sum_add_piece(struct sum *sum, size_t index, const char *product, char *scratch) {
    const struct piece *piece = &sum->image.pieces[index];
    bool is_finite = true;
    for (int64_t column = piece->column; column < piece->column + piece->columns; column++)
        is_finite &= add_column(sum, piece, column, product, scratch);
    sum->is_done[index] = is_finite;
    if (!is_finite) {
        image_scatter(&sum->image, piece, scratch);
        sum->whole->is_not_finite = true;
    }
}

static void move_done_pieces(struct sums *sums, bool sets_aside) {
    char *place = sums->reserve + sums->cutting.piece_bytes;
    for (const struct sum *sum = sums->first; sum; sum = sum->next)
        for (size_t i = 0; sum->is_done && i < sum->image.piece_count; i++) {
            const struct piece *piece = &sum->image.pieces[i];
            if (!sum->is_done[i])
                continue;
            size_t bytes = piece_bytes(&sum->image, piece);
            if (sets_aside)
                memmove(place, image_gather(&sum->image, piece, place), bytes);
            /* Zeros, so that adding to a sum once more cannot overflow. */
            image_scatter(&sum->image, piece, sets_aside ? sums->reserve : place);
            place += bytes;
        }
}

void sums_set_aside(struct sums *sums) {
    move_done_pieces(sums, true);
}

void sums_put_back(struct sums *sums) {
    move_done_pieces(sums, false);
    sums_free(sums);
}

void sums_free(struct sums *sums) {
    for (struct sum *sum = sums->first, *next; sum; sum = next) {
        next = sum->next;
        image_free(&sum->image);
        free(sum->is_done);
        free(sum);
    }
    munmap(sums->reserve, sums->reserve_bytes);
    free(sums);
}
