// An inclusive prefix sum in three kernels, launched through a macro.
#include <helper_buffer.h>

#define SCAN_THREADS 512
#define LAUNCH(kernel, blocks, ...)                    \
    do {                                               \
        kernel<<<blocks, SCAN_THREADS>>>(__VA_ARGS__); \
        checkCuda(cudaPeekAtLastError());              \
    } while (0)

namespace scan {

__global__ void __launch_bounds__(SCAN_THREADS) withinBlocks(unsigned* data, unsigned* totals) {
    __shared__ unsigned row[SCAN_THREADS];
    const unsigned index = blockIdx.x * SCAN_THREADS + threadIdx.x;
    row[threadIdx.x] = data[index];
    for (unsigned reach = 1; reach < SCAN_THREADS; reach <<= 1) {
        __syncthreads();
        const unsigned earlier = threadIdx.x >= reach ? row[threadIdx.x - reach] : 0;
        __syncthreads();
        row[threadIdx.x] += earlier;
    }
    data[index] = row[threadIdx.x];
    if (totals && threadIdx.x == SCAN_THREADS - 1) totals[blockIdx.x] = row[threadIdx.x];
}

__global__ void addTotals(unsigned* data, const unsigned* totals) {
    if (blockIdx.x > 0) data[blockIdx.x * SCAN_THREADS + threadIdx.x] += totals[blockIdx.x - 1];
}

}  // namespace scan

int main() {
    DeviceBuffer<unsigned> data(sampleValues<unsigned>(SCAN_THREADS * SCAN_THREADS, 10));
    DeviceBuffer<unsigned> totals(SCAN_THREADS);
    LAUNCH(scan::withinBlocks, SCAN_THREADS, data.get(), totals.get());
    LAUNCH(scan::withinBlocks, 1, totals.get(), nullptr);
    LAUNCH(scan::addTotals, SCAN_THREADS, data.get(), totals.get());
    const std::vector<unsigned> sums = data.download();
    printf("last %u, checksum %.0f\n", sums.back(), checksum(sums));
}
