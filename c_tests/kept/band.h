/* A band product whose matrix lies wherever a test puts it. Small whole numbers make the result
 * exact, and make it differ after a change to any one element. */
#ifndef BLASLIFT_TESTS_KEPT_BAND_H
#define BLASLIFT_TESTS_KEPT_BAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BAND_KL = 2, BAND_KU = 1, BAND_LDA = BAND_KL + BAND_KU + 1 };

/* The usual size: large enough to be tracked. */
enum {
    BAND_ORDER = 5120,
    BAND_ELEMENTS = BAND_ORDER * BAND_LDA,
    BAND_BYTES = BAND_ELEMENTS * sizeof(float),
    BAND_FIRST = BAND_KU,
    BAND_MIDDLE = BAND_ELEMENTS / 2,
    BAND_LAST = BAND_ELEMENTS - 1 - BAND_KL,
};

struct band {
    float *a;
    int order;
    bool transposed;
};

/* Fills the storage with values that no earlier band had. */
struct band band_at(void *storage, int order);

/* In private anonymous memory that is never unmapped, so no later band has its address. */
struct band band_new(int order);

/* Another whole number, for an element that is to change. */
float band_other_value(float value);

/* Changes the element BAND_MIDDLE. Tests change no more than that even where they replace the
 * memory, since the shim would notice a larger change by sampling, before any method is asked. */
void band_edit(const struct band *band);

/* A new band of the usual size that differs from this one by band_edit. */
struct band band_edited_copy(const struct band *band);

/* The bare sgbmv call. */
void band_multiply(const struct band *band, const float *x, float *y);

/* Calls sgbmv and asserts that the result is right, wherever it ran. */
void band_check(const struct band *band);

/* The same, and says whether that raised one of sgbmv's counters. For one thread at a time. */
bool band_check_counts(const struct band *band, const char *key);

/* Calls until the method, "tracked" or "hashed", serves the matrix for good. */
void band_settle(const struct band *band, const char *method);

/* A band of the usual size, at `storage` or else anywhere, that the method serves. */
struct band band_settled(void *storage, const char *method);

/* Settles a band, edits it, and checks that the edit is seen. */
void band_check_an_edit(void *storage, const char *method);

/* The next call must be right, offloaded, and not served by the copy from before. */
void band_check_changed(const struct band *band);

#endif
