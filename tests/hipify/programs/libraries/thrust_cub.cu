// Thrust on a stream, then a block reduction from CUB.
#include <helper_buffer.h>
#include <thrust/device_ptr.h>
#include <thrust/sequence.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cub/block/block_reduce.cuh>

template <int Threads>
__global__ void total(int* values) {
    using Reduce = cub::BlockReduce<int, Threads, cub::BLOCK_REDUCE_WARP_REDUCTIONS>;
    __shared__ typename Reduce::TempStorage scratch;
    const int sum = Reduce(scratch).Sum(values[threadIdx.x]);
    if (threadIdx.x == 0) values[0] = sum;
}

int main() {
    DeviceBuffer<int> values(128);
    cudaStream_t stream;
    checkCuda(cudaStreamCreate(&stream));
    const thrust::device_ptr<int> first(values.get());
    thrust::sequence(thrust::cuda::par.on(stream), first, first + 128);
    total<128><<<1, 128, 0, stream>>>(values.get());
    printf("sum %d\n", values.download()[0]);
}
