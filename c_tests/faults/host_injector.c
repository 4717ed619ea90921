/* Stands in front of glibc's allocator, mmap and pthread_create. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "faults/injector.h"
#include "support/harness.h"

static _Atomic long steps, failing_step, live_blocks;
static _Atomic bool keeps_failing;

static void arm(const struct injector *self, long nth) {
    keeps_failing = self == &host_refuses_from_then_on;
    steps = 0;
    failing_step = nth;
}

static bool disarm(void) {
    return atomic_exchange(&failing_step, 0) <= steps;
}

const struct injector host_refuses_once = {"host_once", arm, disarm};
const struct injector host_refuses_from_then_on = {"host_from_then_on", arm, disarm};

long host_live_blocks(void) {
    return live_blocks;
}

#if defined(SANITIZED) || !defined(__GLIBC__)

bool host_can_refuse(void) {
    return false;
}

#else

bool host_can_refuse(void) {
    return true;
}

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void *block);

static _Thread_local bool is_starting_thread;

/* The C and C++ libraries allocate on the shim's behalf. The test is spared, and so are the real
 * BLAS and the loader, which end the process when they get no memory. */
static bool is_ours(const void *caller) {
    static const char *const objects[] = {"libblaslift", "host.so", "libc.so", "libstdc++"};
    Dl_info info;
    if (!dladdr(caller, &info))
        return false;
    const char *slash = strrchr(info.dli_fname, '/'), *name = slash ? slash + 1 : info.dli_fname;
    for (int i = 0; i < COUNT_OF(objects); i++)
        if (strncmp(name, objects[i], strlen(objects[i])) == 0)
            return true;
    return false;
}

static bool refuses(const void *caller) {
    long failing = failing_step;
    if (failing == 0 || is_starting_thread || !is_ours(caller))
        return false;
    long step = ++steps;
    if (step < failing || (step > failing && !keeps_failing))
        return false;
    errno = ENOMEM;
    return true;
}

#define CALLER __builtin_return_address(0)

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

void *malloc(size_t bytes) {
    return refuses(CALLER) ? NULL : counted(__libc_malloc(bytes));
}

void *calloc(size_t count, size_t bytes) {
    return refuses(CALLER) ? NULL : counted(__libc_calloc(count, bytes));
}

void *realloc(void *block, size_t bytes) {
    if (refuses(CALLER))
        return NULL;
    void *moved = __libc_realloc(block, bytes);
    return block ? moved : counted(moved);
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    return refuses(CALLER) ? NULL : counted(__libc_memalign(alignment, bytes));
}

int posix_memalign(void **block, size_t alignment, size_t bytes) {
    void *got = refuses(CALLER) ? NULL : counted(__libc_memalign(alignment, bytes));
    if (got)
        *block = got;
    return got ? 0 : ENOMEM;
}

void free(void *block) {
    live_blocks -= block != NULL;
    __libc_free(block);
}

void *mmap(void *address, size_t bytes, int access, int flags, int file, off_t offset) {
    return refuses(CALLER) ? MAP_FAILED : mmap64(address, bytes, access, flags, file, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    if (refuses(CALLER))
        return EAGAIN;
    is_starting_thread = true;
    int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) =
        dlsym(RTLD_NEXT, "pthread_create");
    int error = create(thread, attributes, run, argument);
    is_starting_thread = false;
    return error;
}

#endif
