// The numbers that we declare ourselves agree with the vendors' headers, where those are installed.
#include <gtest/gtest.h>

#include "devices/gpu/cuda_api.h"
#include "devices/gpu/opencl_api.h"

#define CL_TARGET_OPENCL_VERSION 120
#define __HIP_PLATFORM_AMD__
#if __has_include(<cuda.h>)
#include <cuda.h>
#endif
#if __has_include(<CL/cl.h>)
#include <CL/cl.h>
#endif
#if __has_include(<hip/hip_runtime_api.h>)
#include <hip/hip_runtime_api.h>
#endif

namespace freshet::devices::gpu {
namespace {

using Numbers = std::vector<int64_t>;

[[maybe_unused]] Numbers numbers_of(const cuda::Attributes& a) {
    return {a.major,
            a.minor,
            a.processors,
            a.lanes,
            a.clock_khz,
            a.memory_clock_khz,
            a.bus_bits,
            a.cache_bytes,
            a.threads_per_processor,
            a.shared_per_block,
            a.shared_per_processor,
            a.registers_per_processor,
            cuda::kOutOfMemory,
            cuda::kStreamNonBlocking,
            cuda::kEventWithoutTiming,
            cuda::kFunctionPrivateBytes};
}

TEST(Headers, Cuda) {
#if __has_include(<cuda.h>)
    EXPECT_EQ(
        numbers_of(cuda::kCudaAttributes),
        (Numbers{
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            CU_DEVICE_ATTRIBUTE_WARP_SIZE, CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
            CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
            CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, CUDA_ERROR_OUT_OF_MEMORY,
            CU_STREAM_NON_BLOCKING, CU_EVENT_DISABLE_TIMING, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES}));
    EXPECT_EQ(cuda::kFunctionDynamicSharedLimit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    using Ours = cuda::KernelNode;
    using Theirs = CUDA_KERNEL_NODE_PARAMS_v1;
    EXPECT_EQ((Numbers{offsetof(Ours, blocks), offsetof(Ours, threads),
                       offsetof(Ours, shared_bytes), offsetof(Ours, arguments), sizeof(Ours)}),
              (Numbers{offsetof(Theirs, gridDimX), offsetof(Theirs, blockDimX),
                       offsetof(Theirs, sharedMemBytes), offsetof(Theirs, kernelParams),
                       sizeof(Theirs)}));
#else
    GTEST_SKIP() << "cuda.h is not installed";
#endif
}

TEST(Headers, Hip) {
#if __has_include(<hip/hip_runtime_api.h>)
    EXPECT_EQ(
        numbers_of(cuda::kHipAttributes),
        (Numbers{hipDeviceAttributeComputeCapabilityMajor, hipDeviceAttributeComputeCapabilityMinor,
                 hipDeviceAttributeMultiprocessorCount, hipDeviceAttributeWarpSize,
                 hipDeviceAttributeClockRate, hipDeviceAttributeMemoryClockRate,
                 hipDeviceAttributeMemoryBusWidth, hipDeviceAttributeL2CacheSize,
                 hipDeviceAttributeMaxThreadsPerMultiProcessor,
                 hipDeviceAttributeMaxSharedMemoryPerBlock,
                 hipDeviceAttributeMaxSharedMemoryPerBlock, hipDeviceAttributeMaxRegistersPerBlock,
                 hipErrorOutOfMemory, hipStreamNonBlocking, hipEventDisableTiming,
                 HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES}));
#else
    GTEST_SKIP() << "HIP's headers are not installed";
#endif
}

TEST(Headers, OpenCl) {
#if __has_include(<CL/cl.h>)
    using namespace cl;
    EXPECT_EQ((Numbers{kAllocationFailure, kOutOfResources, kOutOfHostMemory, kInvalidBufferSize,
                       kGpu, kAccelerator, kAnyDevice, kHasDenormals, kRoundsCorrectly, kReadWrite,
                       kInHostMemory, kMapToReadAndWrite, kBinarySizes, kBinaries, kBuildLog}),
              (Numbers{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY,
                       CL_INVALID_BUFFER_SIZE, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                       CL_DEVICE_TYPE_ALL, CL_FP_DENORM, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
                       CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MAP_READ | CL_MAP_WRITE,
                       CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BINARIES, CL_PROGRAM_BUILD_LOG}));
    EXPECT_EQ((Numbers{kDeviceType, kComputeUnits, kGroupLimit, kClockMhz, kArgumentBytes,
                       kFloatConfig, kCacheBytes, kMemoryBytes, kLocalBytes, kHasCompiler,
                       kDeviceName, kDriverVersion, kDeviceVersion, kSharesHostMemory}),
              (Numbers{CL_DEVICE_TYPE, CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_MAX_WORK_GROUP_SIZE,
                       CL_DEVICE_MAX_CLOCK_FREQUENCY, CL_DEVICE_MAX_PARAMETER_SIZE,
                       CL_DEVICE_SINGLE_FP_CONFIG, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
                       CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_LOCAL_MEM_SIZE,
                       CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_NAME, CL_DRIVER_VERSION,
                       CL_DEVICE_VERSION, CL_DEVICE_HOST_UNIFIED_MEMORY}));
#else
    GTEST_SKIP() << "OpenCL's headers are not installed";
#endif
}

}  // namespace
}  // namespace freshet::devices::gpu
