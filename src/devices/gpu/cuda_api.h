// The parts of CUDA's driver API and NVRTC that we use. HIP's module API and hipRTC have the same
// functions under other names.
#pragma once

#include "devices/gpu/driver.h"

namespace freshet::devices::gpu::cuda {

using Status = int;
using Handle = void*;

constexpr Status kOutOfMemory = 2;
constexpr unsigned kStreamNonBlocking = 1;
constexpr unsigned kEventWithoutTiming = 2;
constexpr int kFunctionPrivateBytes = 3;
constexpr int kFunctionDynamicSharedLimit = 8;  // CUDA only

/// The numbers by which a card is asked for its properties.
struct Attributes {
    int major;
    int minor;
    int processors;
    int lanes;
    int clock_khz;
    int memory_clock_khz;
    int bus_bits;
    int cache_bytes;
    int threads_per_processor;
    int shared_per_block;
    int shared_per_processor;
    int registers_per_processor;
};
constexpr Attributes kCudaAttributes = {75, 76, 16, 10, 13, 36, 37, 38, 39, 97, 81, 82};
/// HIP's limits for a block are also those of a compute unit.
constexpr Attributes kHipAttributes = {23, 61, 63, 87, 5, 60, 59, 19, 57, 74, 74, 71};

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelNode {
    Handle function;
    unsigned blocks[3];
    unsigned threads[3];
    unsigned shared_bytes;
    void** arguments;
    void** extra;
};

struct Api {
    /// Loads and starts the driver, once. Throws runtime::Error if that fails.
    static const Api& get(Dialect dialect);

    /// Throws unless `status` is success.
    void check(Status status, const char* action) const;

    Dialect dialect;
    Status (*init)(unsigned flags);
    Status (*driver_version)(int* version);
    Status (*device_count)(int* count);
    Status (*device)(int* device, int ordinal);
    Status (*device_name)(char* name, int length, int device);
    Status (*device_attribute)(int* value, int attribute, int device);
    Status (*device_memory)(size_t* bytes, int device);
    Status (*create_stream)(Handle* stream, unsigned flags);
    Status (*await_stream)(Handle stream);
    Status (*destroy_stream)(Handle stream);
    Status (*create_event)(Handle* event, unsigned flags);
    Status (*record_event)(Handle event, Handle stream);
    Status (*await_event)(Handle event);
    Status (*destroy_event)(Handle event);
    Status (*allocate)(Memory* memory, size_t bytes);
    Status (*release)(Memory memory);
    Status (*allocate_pinned)(void** memory, size_t bytes, unsigned flags);
    Status (*release_pinned)(void* memory);
    Status (*fill)(Memory memory, unsigned char value, size_t bytes, Handle stream);
    Status (*copy)(Memory to, Memory from, size_t bytes, Handle stream);
    Status (*write)(Memory to, const void* from, size_t bytes, Handle stream);
    Status (*read)(void* to, Memory from, size_t bytes, Handle stream);
    Status (*load_module)(Handle* module, const void* binary);
    Status (*unload_module)(Handle module);
    Status (*find_function)(Handle* function, Handle module, const char* name);
    Status (*function_attribute)(int* value, int attribute, Handle function);
    Status (*launch)(Handle function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                     unsigned threads_x, unsigned threads_y, unsigned threads_z,
                     unsigned shared_bytes, Handle stream, void** arguments, void** extra);

    // CUDA only.
    Status (*retain_context)(Handle* context, int device);
    Status (*set_context)(Handle context);
    Status (*set_function_attribute)(Handle function, int attribute, int value);
    Status (*create_graph)(Handle* graph, unsigned flags);
    Status (*add_node)(Handle* node, Handle graph, const Handle* after, size_t count,
                       const KernelNode* description);
    Status (*instantiate)(Handle* executable, Handle graph, Handle* culprit, char* log,
                          size_t log_bytes);
    Status (*update_node)(Handle executable, Handle node, const KernelNode* description);
    Status (*launch_graph)(Handle executable, Handle stream);
    Status (*destroy_executable)(Handle executable);
    Status (*destroy_graph)(Handle graph);
    Status (*describe_cuda)(Status status, const char** text);

    // HIP only.
    Status (*set_device)(int ordinal);
    const char* (*describe_hip)(Status status);
};

/// The version of NVRTC or hipRTC, which this loads. Throws runtime::Error if it is missing.
std::string compiler_version(Dialect dialect);
std::string compile(const Toolchain& toolchain, const std::string& source);

}  // namespace freshet::devices::gpu::cuda
