/* Products with a band, and scalings, on the host's cores. */
#ifndef BLASLIFT_CPU_PRODUCT_H
#define BLASLIFT_CPU_PRODUCT_H

#include "cpu/host_call.h"

/* Each is as an executor's `run`. */
enum reason run_band_product(struct host_call *call, const struct problem *problem);
enum reason run_scaling(struct host_call *call, const struct problem *problem);

#endif
