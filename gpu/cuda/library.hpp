// NVIDIA's libraries are loaded by name, so that cuda.so loads without them.
#pragma once

#include <dlfcn.h>

#include "common.hpp"

template <class Function>
Function *symbol(void *library, const char *name) {
    void *address = dlsym(library, name);
    if (!address)
        fail(STATUS_ERROR, "NVIDIA's libraries are too old or incomplete: they lack %s", name);
    return reinterpret_cast<Function *>(address);
}
