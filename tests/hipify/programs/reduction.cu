// A tree reduction in dynamic shared memory, with cooperative groups and a table of kernels.
#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <helper_buffer.h>

namespace cg = cooperative_groups;

struct Sum {
    __device__ int operator()(int a, int b) const { return a + b; }
};
struct Largest {
    __device__ int operator()(int a, int b) const { return max(a, b); }
};

template <typename Combine>
__global__ void reduce(const int* values, int* partials, int count) {
    extern __shared__ int scratch[];
    cg::thread_block block = cg::this_thread_block();
    const unsigned rank = block.thread_rank();
    int mine = 0;
    for (int i = blockIdx.x * blockDim.x + rank; i < count; i += gridDim.x * blockDim.x) {
        mine = Combine()(mine, values[i]);
    }
    scratch[rank] = mine;
    block.sync();
    for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
        if (rank < half) scratch[rank] = Combine()(scratch[rank], scratch[rank + half]);
        block.sync();
    }
    if (rank == 0) partials[blockIdx.x] = scratch[0];
}

int main() {
    const int count = 1 << 20, blocks = 64, threads = 256;
    void (*kernels[])(const int*, int*, int) = {reduce<Sum>, reduce<Largest>};
    DeviceBuffer<int> values(sampleValues<int>(count, 1000)), partials(blocks), result(1);
    for (int i = 0; i < 2; ++i) {
        kernels[i]<<<blocks, threads, threads * sizeof(int)>>>(values.get(), partials.get(), count);
        (*kernels[i])<<<1, threads, threads * sizeof(int)>>>(partials.get(), result.get(), blocks);
        checkLaunch();
        printf("reduction %d: %d\n", i, result.download()[0]);
    }
}
