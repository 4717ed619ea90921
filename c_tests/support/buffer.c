#include "support/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/device.h"
#include "support/harness.h"

enum { INPUT_FILLER = 0xff, OUTPUT_FILLER = 0x5a, MARGIN = 512, HUGE_PAGES_FROM = 8 << 20 };

struct window {
    char *begin;
    size_t bytes;
};

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t bytes) {
    return (bytes + page_bytes() - 1) / page_bytes() * page_bytes();
}

size_t buffer_inner_bytes(const struct buffer *buffer) {
    return buffer->mapped_bytes - 2 * page_bytes();
}

static char *inner(const struct buffer *buffer) {
    return buffer->mapping + page_bytes();
}

/* The accessible parts of the mapping. */
static int64_t window_count(const struct buffer *buffer) {
    return buffer->place == PLACE_SPARSE ? buffer->matrix.columns : 1;
}

static struct window window_at(const struct buffer *buffer, int64_t index) {
    if (buffer->place != PLACE_SPARSE)
        return (struct window){inner(buffer), buffer_inner_bytes(buffer)};
    struct range span = matrix_column_span(&buffer->matrix, index);
    if (span.begin == span.end)
        return (struct window){inner(buffer), 0};
    size_t element = types[buffer->matrix.type].bytes;
    char *begin = buffer->matrix.data + span.begin * element;
    size_t lead = (uintptr_t)begin % page_bytes();
    return (struct window){begin - lead, whole_pages(lead + (span.end - span.begin) * element)};
}

static void protect(const struct buffer *buffer, int access) {
    for (int64_t i = 0; i < window_count(buffer); i++) {
        struct window window = window_at(buffer, i);
        REQUIRE(mprotect(window.begin, window.bytes, access) == 0, "mprotect failed");
    }
}

struct buffer buffer_create(struct matrix shape, int64_t stride, enum place place, bool is_output) {
    struct buffer buffer = {.matrix = shape, .place = place, .is_output = is_output};
    buffer.matrix.stride = stride;
    const struct type_traits *type = &types[shape.type];
    struct range span = matrix_span(&buffer.matrix);
    bool is_guarded = place == PLACE_BEFORE_GUARD || place == PLACE_AFTER_GUARD;
    size_t skipped = is_guarded ? span.begin * type->bytes : 0;
    size_t used = span.end * type->bytes - skipped;
    size_t room = whole_pages(used + (is_guarded ? 0 : 4 * MARGIN));

    buffer.mapped_bytes = room + 2 * page_bytes();
    buffer.mapping = mmap(NULL, buffer.mapped_bytes, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(buffer.mapping != MAP_FAILED, "cannot map %zu bytes", buffer.mapped_bytes);
    if (place != PLACE_SPARSE && room >= HUGE_PAGES_FROM)
        madvise(inner(&buffer), room, MADV_HUGEPAGE);

    size_t lead = is_guarded ? 0 : MARGIN;
    if (place == PLACE_BEFORE_GUARD)
        lead = room - used;
    else if (place == PLACE_UNALIGNED)
        lead += type->alignment;
    else if (place >= PLACE_DEVICE)
        lead += used / type->bytes % 2 * type->bytes;
    buffer.matrix.data = inner(&buffer) + lead - skipped;

    protect(&buffer, PROT_READ | PROT_WRITE);
    for (int64_t i = 0; i < window_count(&buffer); i++) {
        struct window window = window_at(&buffer, i);
        memset(window.begin, is_output ? OUTPUT_FILLER : INPUT_FILLER, window.bytes);
    }
    if (place >= PLACE_DEVICE)
        buffer.device = device_allocate(room, place == PLACE_MANAGED);
    return buffer;
}

void buffer_free(struct buffer *buffer) {
    if (buffer->device)
        device_free(buffer->device);
    munmap(buffer->mapping, buffer->mapped_bytes);
}

void *buffer_pointer(const struct buffer *buffer) {
    char *data = buffer->matrix.data;
    return buffer->device ? buffer->device + (data - inner(buffer)) : data;
}

void buffer_write(struct buffer *buffer, const struct matrix *values) {
    if (!buffer->is_output)
        protect(buffer, PROT_READ | PROT_WRITE);
    matrix_copy(&buffer->matrix, values);
    if (!buffer->is_output)
        protect(buffer, PROT_READ);
    if (buffer->device)
        device_copy(buffer->device, inner(buffer), buffer_inner_bytes(buffer));
}

void buffer_take_output(struct buffer *buffer, struct matrix *values) {
    if (buffer->device)
        device_copy(inner(buffer), buffer->device, buffer_inner_bytes(buffer));
    matrix_copy(values, &buffer->matrix);

    _Alignas(double complex) char filler[sizeof(double complex)];
    memset(filler, OUTPUT_FILLER, sizeof filler);
    matrix_fill_with(&buffer->matrix, load_number(values->type, filler));
    for (int64_t i = 0; i < window_count(buffer); i++) {
        struct window window = window_at(buffer, i);
        bool is_all_filler =
            window.bytes == 0 || (window.begin[0] == OUTPUT_FILLER &&
                                  memcmp(window.begin, window.begin + 1, window.bytes - 1) == 0);
        REQUIRE(is_all_filler, "the call wrote outside the elements of its output");
    }
}

void buffer_require_unchanged(const struct buffer *buffer) {
    if (!buffer->device)
        return;
    size_t bytes = buffer_inner_bytes(buffer);
    char *now = malloc(bytes);
    REQUIRE(now, "no memory for a copy of an input");
    device_copy(now, buffer->device, bytes);
    bool is_unchanged = memcmp(now, inner(buffer), bytes) == 0;
    free(now);
    REQUIRE(is_unchanged, "the call wrote to an input");
}
