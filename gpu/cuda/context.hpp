// Our CUDA context. It is our own, so that the program's context, errors and resets never meet
// ours; only for device pointers is it the primary one, which holds the program's memory.
#pragma once

#include "common.hpp"

// Creates the context and binds it to this thread. Fills in the device's index and the count.
void open_context(const backend_request &request, backend_info &info);
void close_context();

// False if the program has reset the context that we share.
bool enter_context();
void leave_context();

bool has_other_user();

place locate(const void *pointer);
status move(void *to, const void *from, size_t bytes, size_t count, size_t pitch);
