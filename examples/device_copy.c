/* Copies one cudaMalloc array to another with scopy, and backwards with dcopy.
 * It needs BLASLIFT_DEVICE_POINTERS=1. */
#include <stdio.h>

#include "blas.h"
#include "device.h"

enum { N = 5 };

int main(void) {
    float floats[N] = {1.5f, 2.5f, 3.5f, 4.5f, 5.5f}, float_copy[N] = {0};
    double doubles[N] = {0.1, 0.2, 0.3, 0.4, 0.5}, double_copy[N] = {0};
    const int n = N, forwards = 1, backwards = -1;

    void *from = move_to_device(floats, sizeof floats);
    void *to = move_to_device(float_copy, sizeof float_copy);
    scopy_(&n, from, &forwards, to, &forwards);
    move_to_host(float_copy, to, sizeof float_copy);
    check_cuda(cudaFree(from));

    from = move_to_device(doubles, sizeof doubles);
    to = move_to_device(double_copy, sizeof double_copy);
    dcopy_(&n, from, &forwards, to, &backwards);
    move_to_host(double_copy, to, sizeof double_copy);
    check_cuda(cudaFree(from));

    printf("scopy:");
    for (int i = 0; i < N; i++)
        printf(" %.7g", float_copy[i]);
    printf("\ndcopy:");
    for (int i = 0; i < N; i++)
        printf(" %.16g", double_copy[i]);
    printf("\n");
    return 0;
}
