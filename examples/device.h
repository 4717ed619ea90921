/* The examples' own GPU memory, through the CUDA runtime. */
#ifndef EXAMPLES_DEVICE_H
#define EXAMPLES_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check_cuda(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

/* A new device array with these bytes. */
static inline void *move_to_device(const void *host, size_t bytes) {
    void *device = NULL;
    check_cuda(cudaMalloc(&device, bytes));
    check_cuda(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    return device;
}

/* Fetches a device array's bytes, and frees it. */
static inline void move_to_host(void *host, void *device, size_t bytes) {
    check_cuda(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
    check_cuda(cudaFree(device));
}

#endif
