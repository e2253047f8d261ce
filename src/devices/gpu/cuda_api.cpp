#include "devices/gpu/cuda_api.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "devices/gpu/library.h"
#include "runtime/error.h"

namespace freshet::devices::gpu::cuda {
namespace {

/// Each name by itself, and then in the folders where the vendor's toolkit is usually found.
std::vector<std::string> search_paths(Dialect dialect, const std::vector<std::string>& names) {
    const bool is_cuda = dialect == Dialect::Cuda;
    std::vector<std::string> folders = {""};
    for (const char* root :
         {static_cast<const char*>(std::getenv(is_cuda ? "CUDA_HOME" : "ROCM_PATH")),
          is_cuda ? "/usr/local/cuda" : "/opt/rocm"}) {
        if (root == nullptr || *root == 0) continue;
        folders.push_back(fmt::format("{}/lib64/", root));
        folders.push_back(fmt::format("{}/lib/", root));
    }
    std::vector<std::string> paths;
    for (const std::string& name : names) {
        for (const std::string& folder : folders) paths.push_back(folder + name);
    }
    return paths;
}

std::vector<std::string> hip_libraries(std::string_view stem) {
    return {fmt::format("{}.so", stem), fmt::format("{}.so.7", stem), fmt::format("{}.so.6", stem),
            fmt::format("{}.so.5", stem)};
}

Api load_api(Dialect dialect) {
    const bool is_cuda = dialect == Dialect::Cuda;
    const Library library(is_cuda ? std::vector<std::string>{"libcuda.so.1"}
                                  : search_paths(dialect, hip_libraries("libamdhip64")));
    Api api{dialect};
    const auto bind = [&](auto& function, const char* cuda, const char* hip) {
        if (const char* name = is_cuda ? cuda : hip) library.bind(function, name);
    };
    bind(api.init, "cuInit", "hipInit");
    bind(api.driver_version, "cuDriverGetVersion", "hipRuntimeGetVersion");
    bind(api.device_count, "cuDeviceGetCount", "hipGetDeviceCount");
    bind(api.device, "cuDeviceGet", "hipDeviceGet");
    bind(api.device_name, "cuDeviceGetName", "hipDeviceGetName");
    bind(api.device_attribute, "cuDeviceGetAttribute", "hipDeviceGetAttribute");
    bind(api.device_memory, "cuDeviceTotalMem_v2", "hipDeviceTotalMem");
    bind(api.create_stream, "cuStreamCreate", "hipStreamCreateWithFlags");
    bind(api.await_stream, "cuStreamSynchronize", "hipStreamSynchronize");
    bind(api.destroy_stream, "cuStreamDestroy_v2", "hipStreamDestroy");
    bind(api.create_event, "cuEventCreate", "hipEventCreateWithFlags");
    bind(api.record_event, "cuEventRecord", "hipEventRecord");
    bind(api.await_event, "cuEventSynchronize", "hipEventSynchronize");
    bind(api.destroy_event, "cuEventDestroy_v2", "hipEventDestroy");
    bind(api.allocate, "cuMemAlloc_v2", "hipMalloc");
    bind(api.release, "cuMemFree_v2", "hipFree");
    bind(api.allocate_pinned, "cuMemHostAlloc", "hipHostMalloc");
    bind(api.release_pinned, "cuMemFreeHost", "hipHostFree");
    bind(api.fill, "cuMemsetD8Async", "hipMemsetD8Async");
    bind(api.copy, "cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync");
    bind(api.write, "cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
    bind(api.read, "cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync");
    bind(api.load_module, "cuModuleLoadData", "hipModuleLoadData");
    bind(api.unload_module, "cuModuleUnload", "hipModuleUnload");
    bind(api.find_function, "cuModuleGetFunction", "hipModuleGetFunction");
    bind(api.function_attribute, "cuFuncGetAttribute", "hipFuncGetAttribute");
    bind(api.launch, "cuLaunchKernel", "hipModuleLaunchKernel");
    bind(api.retain_context, "cuDevicePrimaryCtxRetain", nullptr);
    bind(api.set_context, "cuCtxSetCurrent", nullptr);
    bind(api.set_function_attribute, "cuFuncSetAttribute", nullptr);
    bind(api.create_graph, "cuGraphCreate", nullptr);
    bind(api.add_node, "cuGraphAddKernelNode", nullptr);
    bind(api.instantiate, "cuGraphInstantiate_v2", nullptr);
    bind(api.update_node, "cuGraphExecKernelNodeSetParams", nullptr);
    bind(api.launch_graph, "cuGraphLaunch", nullptr);
    bind(api.destroy_executable, "cuGraphExecDestroy", nullptr);
    bind(api.destroy_graph, "cuGraphDestroy", nullptr);
    bind(api.describe_cuda, "cuGetErrorString", nullptr);
    bind(api.set_device, nullptr, "hipSetDevice");
    bind(api.describe_hip, nullptr, "hipGetErrorString");
    api.check(api.init(0), "start");
    return api;
}

/// NVRTC's binaries need a driver of at least its own major version.
std::vector<std::string> nvrtc_libraries() {
    int version = 13000;
    if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL)) {
        if (void* ask = dlsym(driver, "cuDriverGetVersion"))
            reinterpret_cast<Status (*)(int*)>(ask)(&version);
    }
    std::vector<std::string> names;
    for (int major = version / 1000; major >= 12; major--)
        names.push_back(fmt::format("libnvrtc.so.{}", major));
    names.insert(names.end(), {"libnvrtc.so.11.2", "libnvrtc.so"});
    return names;
}

Library load_compiler(Dialect dialect) {
    const bool is_cuda = dialect == Dialect::Cuda;
    std::vector<std::string> names = is_cuda ? nvrtc_libraries() : hip_libraries("libhiprtc");
    // Until version 5.3, hipRTC was a part of HIP's own library.
    if (!is_cuda) names.emplace_back("libamdhip64.so.5");
    try {
        return Library(search_paths(dialect, names));
    } catch (const runtime::Error& error) {
        throw runtime::Error(fmt::format("{}; install {}, or set {} to the toolkit's folder",
                                         error.what(), is_cuda ? "NVRTC" : "hipRTC",
                                         is_cuda ? "CUDA_HOME" : "ROCM_PATH"));
    }
}

struct Rtc {
    explicit Rtc(Dialect dialect) {
        const bool is_cuda = dialect == Dialect::Cuda;
        const Library library = load_compiler(dialect);
        const std::string prefix = is_cuda ? "nvrtc" : "hiprtc";
        library.bind(version, prefix + "Version");
        library.bind(create, prefix + "CreateProgram");
        library.bind(compile, prefix + "CompileProgram");
        library.bind(destroy, prefix + "DestroyProgram");
        const auto bind_output = [&](Output& output, const std::string& name) {
            library.bind(output.size, prefix + "Get" + name + "Size");
            library.bind(output.bytes, prefix + "Get" + name);
        };
        bind_output(log, "ProgramLog");
        bind_output(binary, is_cuda ? "CUBIN" : "Code");
        if (!is_cuda) return;
        bind_output(ptx, "PTX");
        library.bind(count_architectures, "nvrtcGetNumSupportedArchs");
        library.bind(list_architectures, "nvrtcGetSupportedArchs");
    }

    static const Rtc& get(Dialect dialect) {
        if (dialect == Dialect::Hip) {
            static const Rtc hip(dialect);
            return hip;
        }
        static const Rtc cuda(dialect);
        return cuda;
    }

    std::pair<int, int> release() const {
        std::pair<int, int> numbers;
        version(&numbers.first, &numbers.second);
        return numbers;
    }

    /// The newest architecture that it knows and that `card` can run, or else `card`.
    int nearest_architecture(int card) const {
        int count = 0;
        count_architectures(&count);
        std::vector<int> known(count);
        list_architectures(known.data());
        const auto newer = std::upper_bound(known.begin(), known.end(), card);
        return newer == known.begin() ? card : newer[-1];
    }

    struct Output {
        Status (*size)(Handle program, size_t* size);
        Status (*bytes)(Handle program, char* bytes);

        std::string of(Handle program) const {
            size_t length = 0;
            size(program, &length);
            std::string result(length, 0);
            if (length > 0) bytes(program, result.data());
            return result;
        }
    };

    Status (*version)(int* major, int* minor) = nullptr;
    Status (*create)(Handle* program, const char* source, const char* name, int headers,
                     const char* const* header_texts, const char* const* header_names) = nullptr;
    Status (*compile)(Handle program, int count, const char* const* options) = nullptr;
    Status (*destroy)(Handle* program) = nullptr;
    Status (*count_architectures)(int* count) = nullptr;
    Status (*list_architectures)(int* architectures) = nullptr;
    Output log{};
    Output binary{};
    Output ptx{};
};

}  // namespace

const Api& Api::get(Dialect dialect) {
    if (dialect == Dialect::Hip) {
        static const Api hip = load_api(dialect);
        return hip;
    }
    static const Api cuda = load_api(dialect);
    return cuda;
}

void Api::check(Status status, const char* action) const {
    if (status == 0) return;
    const char* text = nullptr;
    if (dialect == Dialect::Cuda) {
        describe_cuda(status, &text);
    } else {
        text = describe_hip(status);
    }
    const std::string message =
        fmt::format("{} could not {}: {}", dialect == Dialect::Cuda ? "CUDA" : "HIP", action,
                    text ? text : std::to_string(status));
    if (status == kOutOfMemory) throw runtime::OutOfMemory(message);
    throw runtime::Error(message);
}

std::string compiler_version(Dialect dialect) {
    const auto [major, minor] = Rtc::get(dialect).release();
    return fmt::format("{} {}.{}", dialect == Dialect::Cuda ? "NVRTC" : "hipRTC", major, minor);
}

std::string compile(const Toolchain& toolchain, const std::string& source) {
    const Rtc& rtc = Rtc::get(toolchain.dialect);
    std::vector<const char*> options;
    std::string architecture;
    bool is_final = true;
    if (toolchain.dialect == Dialect::Cuda) {
        // For a card newer than NVRTC, the driver finishes the work.
        const int nearest = rtc.nearest_architecture(toolchain.architecture);
        is_final = nearest == toolchain.architecture;
        architecture =
            fmt::format("--gpu-architecture={}_{}", is_final ? "sm" : "compute", nearest);
        options = {architecture.c_str(), "--fmad=false", "-w"};
        if (toolchain.flushes_denormals) options.push_back("--ftz=true");
        // From 12.9 on NVRTC has a cache too, for which it would start the driver.
        if (rtc.release() >= std::pair(12, 9)) options.push_back("--no-cache");
    } else {
        // hipRTC compiles for the current card.
        const Api& api = Api::get(Dialect::Hip);
        api.check(api.set_device(toolchain.card), "select the card");
        options = {"-O3", "-ffp-contract=off", "-w"};
        if (toolchain.flushes_denormals) options.push_back("-fgpu-flush-denormals-to-zero");
    }
    Handle program = nullptr;
    if (rtc.create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) {
        throw runtime::Error("the GPU's compiler could not start");
    }
    const bool has_failed =
        rtc.compile(program, static_cast<int>(options.size()), options.data()) != 0;
    std::string output = (has_failed ? rtc.log : is_final ? rtc.binary : rtc.ptx).of(program);
    rtc.destroy(&program);
    if (has_failed)
        throw runtime::Error(fmt::format("the GPU's compiler failed:\n{}", output.c_str()));
    return output;
}

}  // namespace freshet::devices::gpu::cuda
