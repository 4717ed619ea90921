/* Multiplies two cudaMalloc vectors element by element: one is the diagonal of a band matrix with
 * no other diagonal. It needs BLASLIFT_DEVICE_POINTERS=1. */
#include <math.h>
#include <stdio.h>

#include "blas.h"
#include "device.h"

enum { N = 5 };

int main(void) {
    const double a[N] = {0, 1, 2, 3, 4}, x[N] = {0, 2, 4, 6, 8}, one = 1, zero = 0;
    /* With beta = 0, dgbmv never reads this junk. */
    double y[N] = {NAN, INFINITY, -1e300, NAN, 7};
    const int n = N, no_diagonals = 0, lda = 1, step = 1;

    double *device_a = move_to_device(a, sizeof a), *device_x = move_to_device(x, sizeof x);
    double *device_y = move_to_device(y, sizeof y);
    dgbmv_("N", &n, &n, &no_diagonals, &no_diagonals, &one, device_a, &lda, device_x, &step, &zero,
           device_y, &step);
    move_to_host(y, device_y, sizeof y);
    check_cuda(cudaFree(device_a));
    check_cuda(cudaFree(device_x));

    printf("%g %g %g %g %g\n", y[0], y[1], y[2], y[3], y[4]);
    return 0;
}
