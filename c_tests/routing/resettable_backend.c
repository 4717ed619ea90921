/* $WRAPPED_BACKEND, on a device that the program can reset. */
#include <dlfcn.h>
#include <stdlib.h>

#include "core/backend.h"

#pragma GCC visibility push(default)
struct backend blaslift_backend;
/* Set by the test; cleared by the next open. */
bool device_is_reset;
/* The reset freed that memory, so its addresses may be the program's by now. */
int releases_after_reset;
#pragma GCC visibility pop

static const struct backend *wrapped;

static enum status open_once(const struct backend_request *request, struct backend_info *info) {
    if (!device_is_reset)
        return wrapped->open(request, info);
    device_is_reset = false;
    return STATUS_OK;
}

static enum status enter(void) {
    return device_is_reset ? STATUS_RESET : wrapped->enter();
}

static void release(void *memory) {
    releases_after_reset += device_is_reset;
    wrapped->release(memory);
}

static __attribute__((constructor)) void wrap(void) {
    wrapped = dlsym(dlopen(getenv("WRAPPED_BACKEND"), RTLD_NOW), BACKEND_SYMBOL);
    blaslift_backend = *wrapped;
    blaslift_backend.open = open_once;
    blaslift_backend.enter = enter;
    blaslift_backend.release = release;
}
