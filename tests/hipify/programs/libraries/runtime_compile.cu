// Compiles a kernel with NVRTC and launches it through the driver.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>

const char* kSource = R"(extern "C" __global__ void square(int* x) { *x *= *x; })";

int main() {
    nvrtcProgram program;
    size_t size = 0;
    nvrtcCreateProgram(&program, kSource, "square.cu", 0, nullptr, nullptr);
    const nvrtcResult compiled = nvrtcCompileProgram(program, 0, nullptr);
    if (compiled != NVRTC_SUCCESS) return std::puts(nvrtcGetErrorString(compiled)), 1;
    nvrtcGetPTXSize(program, &size);
    std::string image(size, '\0');
    nvrtcGetPTX(program, &image[0]);

    CUcontext context;
    CUmodule module;
    CUfunction square;
    CUdeviceptr number;
    int value = 0, blocks = 0, threads = 0;
    void* arguments[] = {&number};
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    cuModuleLoadData(&module, image.data());
    cuModuleGetFunction(&square, module, "square");
    cuOccupancyMaxPotentialBlockSize(&blocks, &threads, square, nullptr, 0, 0);
    cuMemAlloc(&number, sizeof value);
    const int start = 12;
    cuMemcpyHtoD(number, &start, sizeof value);
    cuLaunchKernel(square, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
    const CUresult status = cuMemcpyDtoH(&value, number, sizeof value);
    const char* outcome = nullptr;
    cuGetErrorName(status, &outcome);
    std::printf("%d: %s\n", value, outcome);
}
