// Allocation in stream order, from a pool that keeps what is freed.
#include <cuda_runtime.h>
#include <helper_buffer.h>

#include <cstdint>

__global__ void fill(long long* values, long long factor) {
    values[threadIdx.x] = factor * threadIdx.x;
}

__global__ void addTo(long long* sums, const long long* values) {
    sums[threadIdx.x] += values[threadIdx.x];
}

int main() {
    int supported = 0;
    checkCuda(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, 0));
    if (!supported) return puts("no memory pools") < 0;

    cudaMemPool_t pool;
    std::uint64_t threshold = 1 << 24, kept = 0;
    checkCuda(cudaDeviceGetDefaultMemPool(&pool, 0));
    checkCuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    cudaStream_t stream;
    checkCuda(cudaStreamCreate(&stream));
    DeviceBuffer<long long> sums(512);
    for (int round = 1; round <= 10; ++round) {
        long long* scratch;
        checkCuda(cudaMallocAsync((void**)&scratch, sums.bytes(), stream));
        fill<<<1, 512, 0, stream>>>(scratch, round);
        addTo<<<1, 512, 0, stream>>>(sums.get(), scratch);
        checkCuda(cudaFreeAsync(scratch, stream));
    }
    checkCuda(cudaStreamSynchronize(stream));
    checkCuda(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
    printf("threshold %llu, checksum %.0f\n", (unsigned long long)kept, checksum(sums.download()));
}
