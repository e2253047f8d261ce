#include "hipify/advice.h"

#include "hipify/text.h"

namespace freshet::hipify {
namespace {

/// Any of `parts` in a name selects the advice. The first match holds.
struct Advice {
    std::string_view parts;
    std::string_view text;
};

constexpr Advice kAdvice[] = {
    {"mma.h nvcuda", "port matrix fragments to rocWMMA, whose interface is similar"},
    {"groups/reduce groups/scan groups::reduce _scan __reduce_",
     "use hipcub::WarpReduce or WarpScan, or a loop of shuffles"},
    {"memcpy_async pipeline awbarrier cuda/barrier",
     "copy to shared memory with plain loads and stores, then __syncthreads()"},
    {"cuda/atomic cuda/std/atomic", "use libhipcxx, or atomicAdd and its kin with __threadfence()"},
    {"cuda/ nv/target NV_IF", "use libhipcxx, AMD's port of libcu++, or the standard library"},
    {"nvtx NVTX nvToolsExt", "mark ranges with roctxRangePush and roctxRangePop, from rocTX"},
    {"npp Npp NPP", "use AMD's RPP, or write the kernel"},
    {"nvjpeg NVJPEG", "use rocJPEG"},
    {"nvcuvid", "use rocDecode"},
    {"nvml NVML", "use the AMD SMI library"},
    {"cupti CUpti CUPTI nvperf", "use the ROCprofiler SDK"},
    {"cudnn CUDNN", "port the call to MIOpen"},
    {"cutensor", "use hipTensor"},
    {"cusparseLt", "use hipSPARSELt"},
    {"Conditional CONDITIONAL GraphCond GRAPH_COND",
     "HIP graphs have no conditional nodes, so take the decision on the host"},
    {"Persisting PERSISTING AccessPolicy ACCESS_POLICY StreamAttr STREAM_ATTR StreamSetAttribute",
     "stream attributes and L2 persistence are only hints, so remove them"},
    {"__grid_constant__", "remove it: AMD GPUs read kernel arguments in place"},
    {"cluster Cluster CLUSTER", "AMD GPUs have no block clusters, so use plain blocks"},
    {"atomicInc_system atomicDec_system", "build it from a loop on atomicCAS_system"},
    {"_block", "use the same call without _block, whose scope is wider"},
    {"__ldc __ldlu __stc __stw", "use a plain access, or __builtin_nontemporal_load or _store"},
    {"__trap __brkpt", "call abort()"},
    {"__nanosleep", "use __builtin_amdgcn_s_sleep, which counts units of 64 cycles"},
    {"__dp4a __dp2a", "use __builtin_amdgcn_sdot4 or sdot2, or multiply and add the parts"},
    {"LaunchKernelEx LaunchConfig launchConfig", "launch with <<<...>>> or hipLaunchKernel"},
    {"cuMemcpy", "use hipMemcpy or its kin, with hipMemcpyDefault as the direction"},
    {"cuFuncSet", "HIP sets these only on kernels known at compile time; drop the hint"},
    {"CtxCreateParams ctxCreateParams", "hipCtxCreate takes only flags and a device"},
    {"GraphExecUpdateResultInfo graphExecUpdateResultInfo",
     "give hipGraphExecUpdate a hipGraphNode_t* and a hipGraphExecUpdateResult*"},
    {"MemLocationTypeHost MEM_LOCATION_TYPE_HOST", "name the host as device hipCpuDeviceId"},

    {"cudaGL cuGL", "share buffers with hipGraphicsGLRegisterBuffer and hipGraphicsMapResources"},
    {"D3D d3d EGL Egl egl VDPAU vdpau NvSci NVSCI",
     "share the resource through hipImportExternalMemory or OpenGL"},
    {"cuLibrary cudaLibrary cuKernel CUlibrary CUkernel", "use hipModuleLoad and its kin"},
    {"nvJitLink NVJITLINK", "link with hiprtcLinkCreate and its kin"},
    {"cufftw", "call hipFFT directly"},
};

}  // namespace

std::string_view advice_on(const Name& name) {
    for (const Advice& advice : kAdvice) {
        for (std::string_view parts = advice.parts; !parts.empty();) {
            if (contains(name.cuda, take_field(parts, ' '))) return advice.text;
        }
    }
    if (name.kind == Kind::Guard) return "test a macro of your own, or use __has_include";
    switch (name.family) {
        case Family::Device:
        case Family::Half: return "write it out with the operations that HIP has";
        case Family::Blas: return "look for the nearest routine in hipBLAS or rocBLAS";
        case Family::Sparse: return "look for the nearest routine in hipSPARSE or rocSPARSE";
        case Family::Solver: return "look for the nearest routine in hipSOLVER or rocSOLVER";
        case Family::Cub: return "look for the nearest thing in hipCUB or rocPRIM";
        default: return "replace it, or keep it under #ifdef __HIP_PLATFORM_NVIDIA__";
    }
}

}  // namespace freshet::hipify
