/* Refuses every call while the core is not linked in. */
#include "core/dispatch.h"

__attribute__((weak)) _Atomic uint64_t dispatch_gate = 1 << 20;

__attribute__((weak)) bool dispatch_call(struct call *call, struct refusal *refusal) {
    (void)call, (void)refusal;
    return false;
}

__attribute__((weak)) void dispatch_forwarded(const struct refusal *refusal) {
    (void)refusal;
}
