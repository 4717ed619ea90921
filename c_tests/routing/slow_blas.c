/* Lies between the shim and the real BLAS, to make a CPU that even host.so beats. */
#include <dlfcn.h>
#include <unistd.h>

#pragma GCC visibility push(default)

unsigned slow_blas_microseconds;

typedef const void *word;
typedef void gbmv(word, word, word, word, word, word, word, word, word, word, word, word, word,
                  size_t);

void sgbmv_(word trans, word m, word n, word kl, word ku, word alpha, word a, word lda, word x,
            word incx, word beta, word y, word incy) {
    if (slow_blas_microseconds)
        usleep(slow_blas_microseconds);
    gbmv *real = (gbmv *)dlsym(RTLD_NEXT, "sgbmv_");
    real(trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy, 1);
}
