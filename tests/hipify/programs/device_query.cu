// Lists the devices, and recovers from an error.
#include <cuda_runtime_api.h>
#include <helper_check.h>

static void printAttribute(const char* label, cudaDeviceAttr attribute, int device) {
    int value = 0;
    checkCuda(cudaDeviceGetAttribute(&value, attribute, device));
    printf("  %s: %d\n", label, value);
}

int main() {
    int devices = 0;
    checkCuda(cudaGetDeviceCount(&devices));
    for (int device = 0; device < devices; ++device) {
        struct cudaDeviceProp properties;
        checkCuda(cudaGetDeviceProperties(&properties, device));
        printf("%s: %d multiprocessors, %zu MB, warps of %d\n", properties.name,
               properties.multiProcessorCount, properties.totalGlobalMem >> 20, properties.warpSize);
        printAttribute("threads in a block", cudaDevAttrMaxThreadsPerBlock, device);
        printAttribute("shared memory", cudaDevAttrMaxSharedMemoryPerBlock, device);
        printAttribute("bus width", cudaDevAttrGlobalMemoryBusWidth, device);
        printAttribute("multiprocessors", cudaDevAttrMultiProcessorCount, device);
        printAttribute("texture width", cudaDevAttrMaxTexture2DWidth, device);
        printAttribute("constant memory", cudaDevAttrTotalConstantMemory, device);
    }
    void* tooMuch = nullptr;
    const cudaError refusal = cudaMalloc(&tooMuch, size_t(1) << 50);
    printf("out of memory: %d\n", refusal == cudaErrorMemoryAllocation);
    printf("remembered: %d\n", cudaGetLastError() == refusal);
    printf("no such device: %d\n", cudaSetDevice(devices) == cudaErrorInvalidDevice);
    return cudaDeviceReset();
}
