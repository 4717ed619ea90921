/* A large triangle is kept in slabs, so as not to take a whole square of device memory. A backend
 * knows nothing of them: it gets a problem for each block of a slab. */
#ifndef BLASLIFT_CORE_SLABS_H
#define BLASLIFT_CORE_SLABS_H

#include "core/image.h"

/* Four slabs take 5/8 of the square. More would save little, and each costs launches. */
enum { MOST_SLABS = 4 };
/* A Cholesky solve has the most: in each stage, every diagonal block and the blocks between. */
enum { MOST_SLAB_PARTS = 2 * (2 * MOST_SLABS - 1) };

/* The image in which an input is kept. */
struct image slabs_image_of(const struct operand *host);

/* Parts that, run in order, have the effect of a problem whose `a` is a view of `image`. Returns
 * their number. */
int slabs_split(const struct problem *problem, const struct image *image,
                struct problem parts[MOST_SLAB_PARTS]);

#endif
