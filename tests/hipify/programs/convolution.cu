// A one-dimensional filter whose weights are in constant memory.
#include <helper_buffer.h>
#include <cuda_runtime.h>

#define FILTER_RADIUS 4
#define UPLOAD(symbol, value) checkCuda(cudaMemcpyToSymbol(symbol, &(value), sizeof(value)))

struct Limits {
    int first, last;
};

__constant__ float weights[2 * FILTER_RADIUS + 1];
__constant__ Limits limits;

__global__ void filter(float* out, const float* __restrict__ in) {
    const int centre = blockIdx.x * blockDim.x + threadIdx.x;
    if (centre > limits.last) return;
    float sum = 0;
    for (int k = -FILTER_RADIUS; k <= FILTER_RADIUS; ++k) {
        const int at = min(max(centre + k, limits.first), limits.last);
        sum = fmaf(weights[k + FILTER_RADIUS], __ldg(in + at), sum);
    }
    out[centre] = sum;
}

int main() {
    const int count = 10000;
    const float binomial[] = {1, 8, 28, 56, 70, 56, 28, 8, 1};
    const Limits range = {0, count - 1};
    UPLOAD(limits, range);
    checkCuda(cudaMemcpyToSymbolAsync(weights, binomial, sizeof binomial, 0, cudaMemcpyHostToDevice,
                                      cudaStreamPerThread));
    checkCuda(cudaDeviceSynchronize());
    DeviceBuffer<float> in(sampleValues<float>(count, 64)), out(count);
    filter<<<cudaBlocksFor(count, 128), 128>>>(out.get(), in.get());
    printf("checksum %.0f\n", checksum(out.download()));
}
