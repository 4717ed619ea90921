#include "process/cuda_api.h"

#include <dlfcn.h>
#include <string.h>

#include "process/isolated.h"

void require_cuda(void) {
    if (harness_on_host_backend())
        skip_isolated("needs a GPU");
}

static void *open_runtime(void) {
    static const char *const names[] = {"libcudart.so.13", "libcudart.so.12", "libcudart.so",
                                        "/usr/local/cuda/lib64/libcudart.so"};
    void *library = NULL;
    for (int i = 0; !library && i < COUNT_OF(names); i++)
        library = dlopen(names[i], RTLD_NOW);
    return library;
}

int cuda_call(const char *name, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    require_cuda();
    void *library = strncmp(name, "cuda", 4) ? dlopen("libcuda.so.1", RTLD_NOW) : open_runtime();
    if (!library)
        skip_isolated("a CUDA library is missing");
    void *function = dlsym(library, name);
    REQUIRE(function, "%s", dlerror());
    return ((int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(a, b, c, d);
}

void *cuda_own_context(void) {
    void *context = NULL;
    CUDA_OK(cuInit, 0);
    CUDA_OK(cuCtxCreate_v2, &context, 0, 0);
    return context;
}
