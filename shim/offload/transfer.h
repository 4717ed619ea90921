/* Moves images between the program's memory and the device, through the pinned ring. The workers
 * pack and unpack pieces while the calling thread keeps the link busy. */
#ifndef BLASLIFT_OFFLOAD_TRANSFER_H
#define BLASLIFT_OFFLOAD_TRANSFER_H

#include "device/device.h"
#include "kept/digest.h"
#include "offload/undo.h"
#include "problem/image.h"
#include "problem/reason.h"

/* What the transfers of one call share. No lane may have work queued when it is made. */
struct link {
    struct device *device;
    struct workers *workers;
    /* A segment's fence has the segment's number. */
    bool is_fenced[RING_SEGMENTS];
    size_t next_segment;
};

struct cargo {
    const struct image *image;
    char *memory;
    enum lane lane;
    /* If set, each piece's digest is stored there, and `changed` if any differs from the last. */
    struct digest *digests;
    bool changed;
    /* If set, an upload also saves the image there. */
    struct saved *saved;
    /* A download writes nothing until all has arrived. The ring must be able to hold the image. */
    bool is_all_or_nothing;
};

/* Returns once the last copy is queued. */
enum status transfer_up(struct link *link, struct cargo *cargo);

bool transfer_fits_ring(const struct image *image);

/* Returns once the host has the image. It writes nothing if, when the lane's earlier work has
 * ended, `findings` holds an objection. */
enum status transfer_down(struct link *link, struct cargo *cargo, const struct findings *findings);

static inline enum reason findings_objection(const struct findings *findings) {
    if (findings->special_case)
        return REASON_special_case;
    if (findings->not_finite)
        return REASON_not_finite;
    return findings->inaccurate ? REASON_inaccurate : REASON_NONE;
}

#endif
