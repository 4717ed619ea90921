/* What the stand-in libblas.so.3 asks of the shim. Lookups know a copy of either by its symbol. */
#ifndef BLASLIFT_ABI_STAND_IN_LOOKUP_H
#define BLASLIFT_ABI_STAND_IN_LOOKUP_H

#include <stdbool.h>

/* Fills addresses[i] with the real library's definition of the i-th of the names, which follow
 * each other with their terminators, or with NULL. With `search_further`, a name that it lacks
 * may come from another installed library. */
__attribute__((visibility("default"))) void
blaslift_stand_in_lookup(const char *names, int count, bool search_further, void **addresses);

#endif
