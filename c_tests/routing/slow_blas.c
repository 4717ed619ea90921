#include "routing/slow_blas.h"

#include <dlfcn.h>
#include <unistd.h>

unsigned slow_blas_microseconds, slow_blas_calls;
struct factorisation factorisations[8];
int factorisation_count, factorisation_info;

static void delay(void) {
    slow_blas_calls++;
    if (slow_blas_microseconds)
        usleep(slow_blas_microseconds);
}

typedef const void *word;
typedef void gbmv(word, word, word, word, word, word, word, word, word, word, word, word, word,
                  size_t);

__attribute__((visibility("default"))) void sgbmv_(word trans, word m, word n, word kl, word ku,
                                                   word alpha, word a, word lda, word x, word incx,
                                                   word beta, word y, word incy) {
    delay();
    gbmv *real = (gbmv *)dlsym(RTLD_NEXT, "sgbmv_");
    real(trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy, 1);
}

void sscal_(const int *n, const float *alpha, float *x, const int *incx) {
    delay();
    ((__typeof__(sscal_) *)dlsym(RTLD_NEXT, "sscal_"))(n, alpha, x, incx);
}

#define SLOW_COPY(name)                                                                            \
    void name(const int *n, const void *x, const int *incx, void *y, const int *incy) {            \
        delay();                                                                                   \
        ((copy_routine *)dlsym(RTLD_NEXT, #name))(n, x, incx, y, incy);                            \
    }
SLOW_COPY(scopy_)
SLOW_COPY(dcopy_)
SLOW_COPY(ccopy_)
SLOW_COPY(zcopy_)

double sum_of_band(char uplo, int64_t n, int64_t k, const float *band, int64_t lda) {
    double sum = 0;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i <= k; i++)
            if (uplo == 'U' ? i + j >= k : i + j < n)
                sum += band[i + j * lda] * (double)(i + 3 * j + 1);
    return sum;
}

static int record(char uplo, int64_t n, int64_t k, const float *band, int64_t lda) {
    delay();
    factorisations[factorisation_count++] =
        (struct factorisation){band, n, sum_of_band(uplo, n, k, band, lda)};
    return factorisation_info;
}

void spbtrf_(const char *uplo, const int *n, const int *k, float *band, const int *lda, int *info) {
    *info = record(*uplo, *n, *k, band, *lda);
}

void spbtrf_64_(const char *uplo, const int64_t *n, const int64_t *k, float *band,
                const int64_t *lda, int64_t *info) {
    *info = record(*uplo, *n, *k, band, *lda);
}
