#include "cuda/context.hpp"

#include <atomic>
#include <cstdio>

#include "basics/team.cuh"
#include "cuda/emulation.hpp"
#include "cuda/queue.hpp"

namespace {

constexpr double IDLE_SECONDS = 60;

CUdevice device;
std::atomic<CUcontext> context;
unsigned long long context_id;
Machine card;

thread_local bool is_entered;
thread_local CUstreamCaptureMode callers_capture_mode;

int attribute_of(int index, cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "examine the GPU");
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
    // By published figures, until the engine has measured it.
    if (choose_emulation(info.double_method, capability, slowdown, properties.totalGlobalMem))
        info.speed.in_emulated =
            lesser(EMULATION_GAIN * info.speed.in_double, info.speed.in_single);
    // What BuildMaps sustains on each multiprocessor where double is half as fast as single.
    constexpr double multiply_adds_per_microsecond = 50e3;
    card = {properties.multiProcessorCount * multiply_adds_per_microsecond * 2 / slowdown, false};
}

} // namespace

const Machine &machine() {
    return card;
}

CUcontext our_context() {
    return context;
}

void find_device(int index, bool wraps, backend_info &info) {
    int visible = 0, mode = 0;
    load_driver();
    check(driver.init(0), "start CUDA");
    check(driver.device_count(&visible), "count the GPUs");
    choose_device(index, wraps, visible, info);
    check(driver.device(&device, info.device_index), "find the GPU");
    check(driver.attribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device), "examine the GPU");
    info.is_exclusive = mode != CU_COMPUTEMODE_DEFAULT;
}

void open_context(backend_info &info) {
    CUcontext opened;
    check(driver.retain_primary(&opened, device), "open the GPU");
    context = opened;
    check(driver.context_id(opened, &context_id), "identify the context");
    enter_context();
    info.speed = {};
    describe_device(info);
    info.idle_seconds = IDLE_SECONDS;
}

void close_context() {
    if (context.exchange(nullptr))
        driver.release_primary(device);
}

bool enter_context() {
    unsigned long long id = 0;
    if (!is_primary_active(device) || driver.context_id(context, &id) != CUDA_SUCCESS ||
        id != context_id)
        return false;
    check(driver.push_context(context), "bind the GPU");
    is_entered = true;
    // While any thread captures a graph, a call such as cudaMalloc would spoil the capture unless
    // this thread's mode is relaxed.
    callers_capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver.exchange_capture_mode(&callers_capture_mode);
    return true;
}

void leave_context() {
    CUcontext popped;
    if (!is_entered)
        return;
    driver.exchange_capture_mode(&callers_capture_mode);
    driver.pop_context(&popped);
    is_entered = false;
}
