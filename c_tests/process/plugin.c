/* A plugin that brings the shim with it. It calls BLAS while the loader holds its lock. */
#include "kept/band.h"

static __attribute__((constructor, destructor)) void call_under_the_loaders_lock(void) {
    struct band band = band_new(BAND_ORDER);
    band_settle(&band, "reused");
}
