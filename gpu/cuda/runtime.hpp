// The lanes as CUDA streams, and the runtime's errors as failures.
#pragma once

#include <cuda_runtime_api.h>

#include "common.hpp"

cudaStream_t stream_of(lane which);

// Throws on failure.
void check(cudaError_t error, const char *action);

void queue_copy_on(lane which, const operand &to, const operand &from);

// Loads cuBLAS, and makes its handle in the current context.
void open_cublas();

#include <cstdlib>
#define KNOB(name, otherwise) ([] { static const double v = getenv(name) ? atof(getenv(name)) : otherwise; return v; }())
