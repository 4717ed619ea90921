// The lanes as CUDA streams, and the runtime's errors as failures.
#pragma once

#include <cuda_runtime_api.h>

#include "common.hpp"

cudaStream_t stream_of(lane which);

// Throws on failure.
void check(cudaError_t error, const char *action);

void queue_copy_on(lane which, const operand &to, const operand &from);

// Loads cuBLAS if it can be found; makes its handle in the current context.
void fetch_cublas();
void open_cublas();
