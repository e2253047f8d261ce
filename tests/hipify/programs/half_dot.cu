// A dot product of half-precision pairs.
#include <cuda_fp16.h>
#include <helper_buffer.h>

__global__ void pack(__half2* out, const float* in) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = __floats2half2_rn(in[2 * i], in[2 * i + 1]);
}

__global__ void dot(float* partials, const half2* a, const half2* b, int pairs) {
    half2 sum = __float2half2_rn(0.f);
    for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 530
        sum = __hfma2(a[i], b[i], sum);
#else
        sum = __hadd2(__hmul2(a[i], b[i]), sum);
#endif
    }
    partials[threadIdx.x] = __low2float(sum) + __half2float(__high2half(sum));
}

int main() {
    const int pairs = 2048;
    DeviceBuffer<float> x(sampleValues<float>(2 * pairs, 4, 1));
    DeviceBuffer<float> y(sampleValues<float>(2 * pairs, 4, 2)), partials(128);
    DeviceBuffer<__half2> a(pairs), b(pairs);
    pack<<<pairs / 128, 128>>>(a.get(), x.get());
    pack<<<pairs / 128, 128>>>(b.get(), y.get());
    dot<<<1, 128>>>(partials.get(), a.get(), b.get(), pairs);
    printf("checksum %.0f\n", checksum(partials.download()));
}
