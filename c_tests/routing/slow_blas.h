/* Lies between the shim and the real BLAS, to make a CPU that even host.so beats. */
#ifndef BLASLIFT_TESTS_ROUTING_SLOW_BLAS_H
#define BLASLIFT_TESTS_ROUTING_SLOW_BLAS_H

#include <stdint.h>

#pragma GCC visibility push(default)

extern unsigned slow_blas_microseconds, slow_blas_calls;

void sscal_(const int *n, const float *alpha, float *x, const int *incx);

typedef void copy_routine(const int *n, const void *x, const int *incx, void *y, const int *incy);
copy_routine scopy_, dcopy_, ccopy_, zcopy_;

/* These only record their calls, and set INFO to factorisation_info. */
void spbtrf_(const char *uplo, const int *n, const int *k, float *band, const int *lda, int *info);
void spbtrf_64_(const char *uplo, const int64_t *n, const int64_t *k, float *band,
                const int64_t *lda, int64_t *info);

extern struct factorisation {
    const float *band;
    int64_t order;
    double sum;
} factorisations[8];
extern int factorisation_count, factorisation_info;

/* Of the referenced elements, each weighted by its place. */
double sum_of_band(char uplo, int64_t n, int64_t k, const float *band, int64_t lda);

#pragma GCC visibility pop

#endif
