// The parts of OpenCL 1.2 that we use.
#pragma once

#include <cstddef>
#include <cstdint>

namespace freshet::devices::gpu::cl {

using Status = int32_t;
using Handle = void*;

constexpr Status kAllocationFailure = -4;
constexpr Status kOutOfResources = -5;
constexpr Status kOutOfHostMemory = -6;
constexpr Status kInvalidBufferSize = -61;

constexpr uint64_t kGpu = 1 << 2;
constexpr uint64_t kAccelerator = 1 << 3;
constexpr uint64_t kAnyDevice = 0xFFFFFFFF;

constexpr uint32_t kDeviceType = 0x1000;
constexpr uint32_t kComputeUnits = 0x1002;
constexpr uint32_t kGroupLimit = 0x1004;
constexpr uint32_t kClockMhz = 0x100C;
constexpr uint32_t kArgumentBytes = 0x1017;
constexpr uint32_t kFloatConfig = 0x101B;
constexpr uint32_t kCacheBytes = 0x101E;
constexpr uint32_t kMemoryBytes = 0x101F;
constexpr uint32_t kLocalBytes = 0x1023;
constexpr uint32_t kHasCompiler = 0x1028;
constexpr uint32_t kDeviceName = 0x102B;
constexpr uint32_t kDriverVersion = 0x102D;
constexpr uint32_t kDeviceVersion = 0x102F;
constexpr uint32_t kSharesHostMemory = 0x1035;

constexpr uint64_t kHasDenormals = 1 << 0;
constexpr uint64_t kRoundsCorrectly = 1 << 7;

constexpr uint64_t kReadWrite = 1 << 0;
constexpr uint64_t kInHostMemory = 1 << 4;
constexpr uint64_t kMapToReadAndWrite = 3;

constexpr uint32_t kBinarySizes = 0x1165;
constexpr uint32_t kBinaries = 0x1166;
constexpr uint32_t kBuildLog = 0x1183;

struct Api {
    /// Loads the ICD loader, once. Throws runtime::Error if it is missing.
    static const Api& get();

    Status (*platforms)(uint32_t room, Handle* platforms, uint32_t* count);
    Status (*devices)(Handle platform, uint64_t type, uint32_t room, Handle* devices,
                      uint32_t* count);
    Status (*device_info)(Handle device, uint32_t name, size_t room, void* value, size_t* size);
    Handle (*create_context)(const intptr_t* properties, uint32_t count, const Handle* devices,
                             void* notify, void* data, Status* status);
    Handle (*create_queue)(Handle context, Handle device, uint64_t properties, Status* status);
    Handle (*create_buffer)(Handle context, uint64_t flags, size_t bytes, void* host,
                            Status* status);
    Handle (*program_from_source)(Handle context, uint32_t count, const char** texts,
                                  const size_t* sizes, Status* status);
    Handle (*program_from_binary)(Handle context, uint32_t count, const Handle* devices,
                                  const size_t* sizes, const char** binaries, Status* each,
                                  Status* status);
    Status (*build)(Handle program, uint32_t count, const Handle* devices, const char* options,
                    void* notify, void* data);
    Status (*build_info)(Handle program, Handle device, uint32_t name, size_t room, void* value,
                         size_t* size);
    Status (*program_info)(Handle program, uint32_t name, size_t room, void* value, size_t* size);
    Handle (*create_kernel)(Handle program, const char* name, Status* status);
    Status (*set_argument)(Handle kernel, uint32_t index, size_t size, const void* value);

    // Each of these ends with the events to wait for, and the event that it gives.
    Status (*launch)(Handle queue, Handle kernel, uint32_t rank, const size_t* offset,
                     const size_t* global, const size_t* local, uint32_t, const Handle*, Handle*);
    Status (*fill)(Handle queue, Handle buffer, const void* pattern, size_t pattern_bytes,
                   size_t offset, size_t bytes, uint32_t, const Handle*, Handle*);
    Status (*copy)(Handle queue, Handle from, Handle to, size_t from_offset, size_t to_offset,
                   size_t bytes, uint32_t, const Handle*, Handle*);
    Status (*write)(Handle queue, Handle buffer, uint32_t blocks, size_t offset, size_t bytes,
                    const void* host, uint32_t, const Handle*, Handle*);
    Status (*read)(Handle queue, Handle buffer, uint32_t blocks, size_t offset, size_t bytes,
                   void* host, uint32_t, const Handle*, Handle*);
    Status (*unmap)(Handle queue, Handle buffer, void* host, uint32_t, const Handle*, Handle*);
    Status (*marker)(Handle queue, uint32_t, const Handle*, Handle*);
    void* (*map)(Handle queue, Handle buffer, uint32_t blocks, uint64_t flags, size_t offset,
                 size_t bytes, uint32_t, const Handle*, Handle*, Status* status);

    Status (*await_events)(uint32_t count, const Handle* events);
    Status (*flush)(Handle queue);
    Status (*finish)(Handle queue);
    Status (*release_context)(Handle);
    Status (*release_queue)(Handle);
    Status (*release_buffer)(Handle);
    Status (*release_program)(Handle);
    Status (*release_kernel)(Handle);
    Status (*release_event)(Handle);
};

/// Throws unless `status` is success.
void check(Status status, const char* action);

}  // namespace freshet::devices::gpu::cl
