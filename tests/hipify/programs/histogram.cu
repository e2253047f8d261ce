// Byte counts by shared and global atomics, kept in a __device__ array.
#include <helper_buffer.h>

constexpr int kBins = 256;
__device__ unsigned bins[kBins];
__device__ unsigned long long seen;

__global__ void count(const unsigned char* bytes, int size) {
    __shared__ unsigned local[kBins];
    local[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * kBins + threadIdx.x; i < size; i += gridDim.x * kBins) {
        atomicAdd(&local[bytes[i]], 1u);
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
    atomicAdd(&seen, static_cast<unsigned long long>(local[threadIdx.x]));
}

int main() {
    const int size = 1000003;
    DeviceBuffer<unsigned char> bytes(sampleValues<unsigned char>(size, 200));
    void* address = nullptr;
    size_t binBytes = 0;
    checkCuda(cudaGetSymbolAddress(&address, bins));
    checkCuda(cudaGetSymbolSize(&binBytes, bins));
    checkCuda(cudaMemset(address, 0, binBytes));

    count<<<40, kBins>>>(bytes.get(), size);
    std::vector<unsigned> counts(kBins);
    unsigned long long total = 0;
    checkCuda(cudaMemcpyFromSymbol(counts.data(), bins, binBytes));
    checkCuda(cudaMemcpyFromSymbol(&total, seen, sizeof total, 0, cudaMemcpyDeviceToHost));
    printf("%zu bytes of bins, %llu counted, checksum %.0f\n", binBytes, total, checksum(counts));
}
