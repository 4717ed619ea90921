/* A saved copy of an output that is written piece by piece, so that the CPU can still take over. */
#ifndef BLASLIFT_CORE_UNDO_H
#define BLASLIFT_CORE_UNDO_H

#include "core/image.h"

struct undo {
    struct image image;
    size_t *offsets; /* of each piece's copy */
};

/* False for lack of memory. Call undo_end either way. */
bool undo_save(struct undo *undo, const struct operand *output);

/* Accepts a zeroed undo, which does nothing. */
void undo_end(struct undo *undo, bool restore);

#endif
