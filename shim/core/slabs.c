#include "core/slabs.h"

#include "core/device.h"
#include "core/pool.h"
#include "core/split.h"

/* Slabs cost time, so a square stays whole while it is smaller than CUDA's own needs, and a small
 * part of the cap. */
enum { LEAST_SQUARE_IN_PANELS = 64, AMPLE_SQUARES = 8 };

struct image slabs_image_of(const struct operand *host) {
    struct image image = image_of(host);
    bool is_triangle = host->storage != STORAGE_BAND && host->below + host->above < host->rows &&
                       host->rows == host->columns;
    bool is_large = image.bytes >= LEAST_SQUARE_IN_PANELS * backend_info.panel_bytes ||
                    image.bytes >= pool_cap() / AMPLE_SQUARES;
    if (is_triangle && is_large)
        image_use_slabs(&image, MOST_SLABS);
    return image;
}

struct splitter {
    const struct image *image;
    /* The view's origin, from which a block's place in the triangle follows. */
    char *memory;
    struct problem *parts;
    int count;
};

// NOLINTNEXTLINE(misc-no-recursion): each level takes off a slab.
static void add_parts(struct splitter *splitter, const struct problem *problem) {
    const struct image *image = splitter->image;
    const struct operand *a = &problem->a;
    int64_t offset =
        (int64_t)((uintptr_t)a->origin - (uintptr_t)splitter->memory) / a->element_bytes;
    int64_t row = offset % image->height, column = offset / image->height;
    struct range first = image_slab_at(image, column).columns;
    struct range last = image_slab_at(image, column + a->columns - 1).columns;
    if (first.begin == last.begin) {
        struct problem *part = &splitter->parts[splitter->count++];
        struct operand block =
            image_block(image, splitter->memory, &(struct piece){.row = row, .column = column});
        *part = *problem;
        part->a.origin = block.origin;
        part->a.column_step = block.column_step;
        return;
    }
    /* The tallest slab comes off, since the block beside its diagonal lies wholly in it. */
    struct problem parts[MOST_PARTS];
    int count = split_triangle(problem, (problem->upper ? last.begin : first.end) - column, parts);
    for (int i = 0; i < count; i++)
        add_parts(splitter, &parts[i]);
}

int slabs_split(const struct problem *problem, const struct image *image,
                struct problem parts[MOST_SLAB_PARTS]) {
    struct splitter splitter = {image, problem->a.origin, parts, 0};
    add_parts(&splitter, problem);
    return splitter.count;
}
