// Asks the runtime about a kernel, then launches it without chevrons.
#include <cuda_runtime.h>
#include <helper_buffer.h>

template <typename T, int Power>
__global__ void power(T* values, int count) {
    extern __shared__ char spare[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    T result = 1;
    for (int k = 0; k < Power; ++k) result *= values[i];
    values[i] = result;
}

int main() {
    int count = 5000, blocks = 0, threads = 0, resident = 0;
    checkCuda(cudaFuncSetCacheConfig(power<int, 3>, cudaFuncCachePreferShared));
    checkCuda(
        cudaFuncSetAttribute(power<int, 3>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    cudaFuncAttributes attributes;
    checkCuda(cudaFuncGetAttributes(&attributes, power<int, 3>));
    checkCuda(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, power<int, 3>, 0, 256));
    checkCuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, power<int, 3>, threads, 0));

    DeviceBuffer<int> values(sampleValues<int>(count, 50));
    int* pointer = values.get();
    void* arguments[] = {&pointer, &count};
    checkCuda(cudaLaunchKernel(power<int, 3>, dim3(cudaBlocksFor(count, threads)), dim3(threads),
                               arguments, 60000, nullptr));
    printf("%d threads at most, %d chosen, %d resident, checksum %.0f\n",
           attributes.maxThreadsPerBlock, threads, resident, checksum(values.download()));
}
