#include "cuda/context.hpp"

#include <cctype>
#include <cstring>
#include <dirent.h>
#include <unistd.h>

#include "cuda/driver.hpp"

namespace {

CUcontext context, context_of_last_pointer;
CUdevice device;
unsigned long long context_id;
int device_index, visible_devices;
bool is_primary, is_entered;
CUstreamCaptureMode callers_capture_mode;

// Each context opens the GPU's device file several more times, which gives away contexts that no
// API lists.
bool was_used_before_us;
int our_descriptors;

int count_gpu_descriptors() {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return -1;
    constexpr char prefix[] = "/dev/nvidia";
    int count = 0;
    while (const dirent *entry = readdir(folder)) {
        char target[sizeof prefix] = {};
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target) > 0)
            count += memcmp(target, prefix, sizeof prefix - 1) == 0 &&
                     isdigit(target[sizeof prefix - 1]);
    }
    closedir(folder);
    return count;
}

bool is_primary_active(CUdevice which) {
    unsigned flags;
    int is_active = 1;
    driver.primary_state(which, &flags, &is_active);
    return is_active;
}

// While any thread captures a graph, a call such as cudaMalloc would spoil the capture unless this
// thread's mode is relaxed.
void note_entry() {
    is_entered = true;
    callers_capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver.exchange_capture_mode(&callers_capture_mode);
}

void stop_if_cancelled(const backend_request &request) {
    if (request.is_cancelled())
        fail(STATUS_LOST, "the program is exiting");
}

// Binds a context, if there is one, for a scope.
struct Bound {
    bool is_bound;
    explicit Bound(CUcontext which)
        : is_bound(which && driver.push_context(which) == CUDA_SUCCESS) {}
    Bound(const Bound &) = delete;
    ~Bound() {
        CUcontext popped;
        if (is_bound)
            driver.pop_context(&popped);
    }
};

} // namespace

void open_context(const backend_request &request, backend_info &info) {
    load_driver();
    was_used_before_us = driver.device_count(&visible_devices) != CUDA_ERROR_NOT_INITIALIZED;
    stop_if_cancelled(request);
    check(driver.init(0), "start CUDA");
    check(driver.device_count(&visible_devices), "count the GPUs");
    device_index = info.device_index = choose_device(request, visible_devices, info.devices_in_use);
    check(driver.device(&device, device_index), "find the GPU");
    stop_if_cancelled(request);
    is_primary = request.device_pointers;
    if (is_primary) {
        check(driver.retain_primary(&context, device), "open the GPU");
        check(driver.push_context(context), "bind the GPU");
    } else {
        check(driver.create_context(&context, CU_CTX_SCHED_AUTO, device), "open the GPU");
    }
    note_entry();
    check(driver.context_id(context, &context_id), "identify the context");
    our_descriptors = count_gpu_descriptors();
    stop_if_cancelled(request);
}

void close_context() {
    leave_context();
    if (context && !is_primary)
        driver.destroy_context(context);
    context = nullptr;
}

bool enter_context() {
    unsigned long long id = 0;
    if (is_primary && (!is_primary_active(device) ||
                       driver.context_id(context, &id) != CUDA_SUCCESS || id != context_id))
        return false;
    check(driver.push_context(context), "bind the GPU");
    note_entry();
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

bool has_other_user() {
    for (int index = 0; index < visible_devices; index++) {
        CUdevice which;
        if (driver.device(&which, index) != CUDA_SUCCESS || is_primary_active(which))
            return true;
    }
    return was_used_before_us || our_descriptors <= 0 || count_gpu_descriptors() != our_descriptors;
}

place locate(const void *pointer) {
    unsigned type = 0, is_managed = 0;
    int ordinal = 0;
    CUcontext owner = nullptr;
    CUpointer_attribute questions[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT};
    void *answers[] = {&type, &is_managed, &ordinal, &owner};
    if (!driver.init ||
        driver.pointer_attributes(4, questions, answers, CUdeviceptr(pointer)) != CUDA_SUCCESS ||
        (type != CU_MEMORYTYPE_DEVICE && !is_managed))
        return PLACE_HOST;
    // Memory from a pool or a mapping has no context, and belongs with its device's primary one.
    CUdevice holder;
    if (!owner && driver.device(&holder, ordinal) == CUDA_SUCCESS && is_primary_active(holder) &&
        driver.retain_primary(&owner, holder) == CUDA_SUCCESS)
        driver.release_primary(holder);
    context_of_last_pointer = owner ? owner : context;
    Bound bound(context_of_last_pointer);
    driver.wait_for_stream(CU_STREAM_LEGACY);
    driver.wait_for_stream(CU_STREAM_PER_THREAD);
    return context_of_last_pointer == context || is_managed ? PLACE_DEVICE : PLACE_OTHER_DEVICE;
}

status move(void *to, const void *from, size_t bytes, size_t count, size_t pitch) {
    return guarded([&] {
        locate(from);
        locate(to);
        Bound bound(context_of_last_pointer);
        CUDA_MEMCPY2D runs{};
        runs.srcMemoryType = runs.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
        runs.srcDevice = CUdeviceptr(from);
        runs.dstDevice = CUdeviceptr(to);
        runs.srcPitch = runs.dstPitch = pitch;
        runs.WidthInBytes = bytes;
        runs.Height = count;
        check(count == 1 ? driver.copy(runs.dstDevice, runs.srcDevice, bytes)
                         : driver.copy_runs(&runs),
              "copy an operand");
        check(driver.wait_for_stream(CU_STREAM_LEGACY), "copy an operand");
    });
}
