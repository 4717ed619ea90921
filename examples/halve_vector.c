/* Halves the vector 1..100 with sscal. Compiled with ON_DEVICE, it keeps the vector in the
 * program's own cudaMalloc memory, which needs BLASLIFT_DEVICE_POINTERS=1. */
#include <stdio.h>

#include "blas.h"
#ifdef ON_DEVICE
#include "device.h"
#endif

enum { N = 100 };

int main(void) {
    /* The vector lies between two elements that must not change. */
    float values[N + 2] = {[0] = -7, [N + 1] = -7};
    for (int i = 1; i <= N; i++)
        values[i] = i;

    const int n = N, step = 1;
    const float half = 0.5f;
#ifdef ON_DEVICE
    float *on_device = move_to_device(values, sizeof values);
    sscal_(&n, &half, on_device + 1, &step);
    move_to_host(values, on_device, sizeof values);
#else
    sscal_(&n, &half, values + 1, &step);
#endif

    float sum = 0;
    for (int i = 1; i <= N; i++)
        sum += values[i];
    printf("before %g, first %g, last %g, after %g, sum %g\n", values[0], values[1], values[N],
           values[N + 1], sum);
    return 0;
}
