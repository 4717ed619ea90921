#include "cuda/start.hpp"

#include <atomic>
#include <cstdio>
#include <pthread.h>
#include <sys/mman.h>

#include "cuda/context.hpp"
#include "cuda/cublas.hpp"
#include "cuda/cusolver.hpp"
#include "cuda/library.hpp"
#include "cuda/runtime.hpp"

namespace {

// A piece stays in a core's cache while it is hashed and packed. A segment takes the link 0.1 ms.
constexpr size_t PIECE_BYTES = 256 << 10, SEGMENT_BYTES = 4 << 20, PANEL_BYTES = 8 << 20;
constexpr int64_t PANEL_COLUMNS = 128;

int attribute_of(int device, cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device), "examine the GPU");
    return value;
}

void describe_device(backend_info &info) {
    cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, info.device_index), "examine the GPU");
    snprintf(info.device_name, sizeof info.device_name, "%s", properties.name);
    info.memory_bytes = properties.totalGlobalMem;
    info.is_integrated = properties.integrated;
    info.has_watchdog = attribute_of(info.device_index, cudaDevAttrKernelExecTimeout);
    int slowdown = attribute_of(info.device_index, cudaDevAttrSingleToDoublePrecisionPerfRatio);
    slowdown = slowdown > 2 ? slowdown : 2;
    int capability = 10 * properties.major + properties.minor;
    info.speed.in_single = properties.multiProcessorCount * (capability <= 80 ? 64.0 : 128.0) *
                           attribute_of(info.device_index, cudaDevAttrClockRate) * 1e3;
    bool has_double_tensor_cores = slowdown == 2 && (capability == 80 || capability == 90);
    info.speed.in_double = info.speed.in_single / (has_double_tensor_cores ? 1 : slowdown);
    // What BuildMaps sustains on each multiprocessor where double is half as fast as single.
    constexpr double multiply_adds_per_microsecond = 50e3;
    current->machine = {
        properties.multiProcessorCount * multiply_adds_per_microsecond * 2 / slowdown, false};
}

// Huge pages are pinned in a third of the time, which a program that exits early would lose.
char *pin_huge_pages(int device, size_t bytes) {
    constexpr size_t huge_page = 2 << 20;
    if (!attribute_of(device, cudaDevAttrCanUseHostPointerForRegisteredMem))
        return nullptr;
    void *memory = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return nullptr;
    madvise(memory, bytes + huge_page, MADV_HUGEPAGE);
    madvise(memory, bytes + huge_page, MADV_DONTFORK);
    char *aligned = static_cast<char *>(memory) + -reinterpret_cast<uintptr_t>(memory) % huge_page;
    if (cudaHostRegister(aligned, bytes, cudaHostRegisterMapped) == cudaSuccess)
        return aligned;
    cudaGetLastError();
    munmap(memory, bytes + huge_page);
    return nullptr;
}

char *pin(int device, size_t bytes) {
    // The program may reset a context that it shares, which frees only what CUDA allocated.
    void *memory = current->context.is_primary ? nullptr : pin_huge_pages(device, bytes);
    if (!memory)
        check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "pin memory");
    return static_cast<char *>(memory);
}

void create_resources(backend_info &info) {
    for (cudaStream_t &stream : current->streams)
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    for (cudaEvent_t &fence : current->fences)
        check(cudaEventCreateWithFlags(&fence, cudaEventDisableTiming), "create an event");
    size_t ring_bytes = RING_SEGMENTS * SEGMENT_BYTES;
    info.ring = pin(info.device_index, ring_bytes + STEPS_IN_FLIGHT * sizeof(findings));
    info.findings = reinterpret_cast<findings *>(info.ring + ring_bytes);
    info.cutting = {SEGMENT_BYTES, PIECE_BYTES, PANEL_COLUMNS};
    info.panel_bytes = PANEL_BYTES;
}

// Loads our code, and proves that it was built for this GPU.
void try_a_kernel(const backend_info &info) {
    operand word{info.ring, 1, 1, 1, 1, 0, 0, 4, STORAGE_DENSE, false, ELEMENT_VALUE, ACCESS_BOTH};
    queue_copy(word, word);
    wait_for_queue();
}

std::atomic<bool (*)()> is_abandoned{[] { return false; }};

// The thread is never joined: it cannot end while the caller holds the loader's lock, as one in a
// library's constructor does. Fetching the same libraries again waits for it where that is safe.
void fetch_in_background(vendor_library last) {
    auto fetch = [](void *which) -> void * {
        fetch_libraries(vendor_library(reinterpret_cast<uintptr_t>(which)));
        return nullptr;
    };
    pthread_t thread;
    if (last != VENDOR_NONE &&
        pthread_create(&thread, nullptr, fetch, reinterpret_cast<void *>(uintptr_t(last))) == 0)
        pthread_detach(thread);
}

} // namespace

status open_device(backend_handle *gpu, const backend_request *request, backend_info *info) {
    // After a reset the old stream is gone, and `check` must not ask it.
    gpu->streams[LANE_COMPUTE] = nullptr;
    is_abandoned = request->is_abandoned;
    auto go_on = [&] {
        if (request->is_abandoned())
            fail(STATUS_ERROR, "the program is exiting");
    };
    vendor_library fetching = VENDOR_NONE;
    status result = guarded(gpu, [&] {
        load_driver();
        start_driver(*request, *info);
        go_on();
        // No sooner, since the driver's own start needs the loader too.
        fetch_in_background(fetching = request->library);
        open_context();
        go_on();
        describe_device(*info);
        create_resources(*info);
        try_a_kernel(*info);
    });
    if (result == STATUS_OK || request->is_abandoned())
        leave_context();
    else
        close_context();
    fetch_libraries(fetching);
    return result;
}

void fetch_libraries(vendor_library last) {
    for (int which = VENDOR_BLAS; which <= last && !is_abandoned.load()(); which++)
        guarded([&] { fetch_library(vendor_library(which)); });
    // Waits for a library that another thread is still loading.
    dlclose(dlopen(nullptr, RTLD_LAZY));
}

status load_library(backend_handle *gpu, vendor_library which) {
    return guarded(gpu, which == VENDOR_BLAS ? open_cublas : open_cusolver);
}
