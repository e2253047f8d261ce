// A libamdhip64.so and libhiprtc.so for an NVIDIA card, to test the HIP driver and dialect with no
// AMD card. HIP's own headers for that platform supply the functions, so their signatures and
// numbers are not ours. build.sh makes it.
#include <hip/hip_runtime_api.h>
#include <nvrtc.h>

#include <string>

// The headers define these as static functions.
#define EXPORT(function)                                           \
    __attribute__((used)) static auto keep_##function = &function; \
    asm(".globl " #function);

EXPORT(hipInit)
EXPORT(hipRuntimeGetVersion)
EXPORT(hipGetDeviceCount)
EXPORT(hipDeviceGet)
EXPORT(hipDeviceGetName)
EXPORT(hipDeviceGetAttribute)
EXPORT(hipDeviceTotalMem)
EXPORT(hipSetDevice)
EXPORT(hipStreamCreateWithFlags)
EXPORT(hipStreamSynchronize)
EXPORT(hipStreamDestroy)
EXPORT(hipEventCreateWithFlags)
EXPORT(hipEventRecord)
EXPORT(hipEventSynchronize)
EXPORT(hipEventDestroy)
EXPORT(hipFree)
EXPORT(hipHostFree)
EXPORT(hipMemsetD8Async)
EXPORT(hipMemcpyDtoDAsync)
EXPORT(hipMemcpyHtoDAsync)
EXPORT(hipMemcpyDtoHAsync)
EXPORT(hipModuleLoadData)
EXPORT(hipModuleUnload)
EXPORT(hipModuleGetFunction)
EXPORT(hipFuncGetAttribute)
EXPORT(hipModuleLaunchKernel)
EXPORT(hipGetErrorString)

// These two also have templates of the same name.
__attribute__((used)) static hipError_t (*keep_malloc)(void**, size_t) = &hipMalloc;
__attribute__((used)) static hipError_t (*keep_host_malloc)(void**, size_t,
                                                            unsigned) = &hipHostMalloc;
asm(".globl hipMalloc, hipHostMalloc");

extern "C" {

int hiprtcVersion(int* major, int* minor) { return nvrtcVersion(major, minor); }

int hiprtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int headers,
                        const char** texts, const char** names) {
    const std::string text = std::string(
                                 "#define __HIPCC_RTC__\n"
                                 "#define __shfl_up(...) __shfl_up_sync(~0u, __VA_ARGS__)\n"
                                 "#define __shfl_down(...) __shfl_down_sync(~0u, __VA_ARGS__)\n") +
                             source;
    return nvrtcCreateProgram(program, text.c_str(), name, headers, texts, names);
}

int hiprtcCompileProgram(nvrtcProgram program, int count, const char** given) {
    int device = 0;
    int major = 0;
    int minor = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
    const std::string architecture = "-arch=sm_" + std::to_string(10 * major + minor);
    const char* options[] = {architecture.c_str(), "--fmad=true"};
    for (int k = 0; k < count; k++) {
        if (std::string(given[k]) == "-ffp-contract=off") options[1] = "--fmad=false";
    }
    return nvrtcCompileProgram(program, 2, options);
}

int hiprtcDestroyProgram(nvrtcProgram* program) { return nvrtcDestroyProgram(program); }
int hiprtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
    return nvrtcGetProgramLogSize(program, size);
}
int hiprtcGetProgramLog(nvrtcProgram program, char* log) {
    return nvrtcGetProgramLog(program, log);
}
int hiprtcGetCodeSize(nvrtcProgram program, size_t* size) {
    return nvrtcGetCUBINSize(program, size);
}
int hiprtcGetCode(nvrtcProgram program, char* code) { return nvrtcGetCUBIN(program, code); }

}  // extern "C"
