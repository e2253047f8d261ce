// Estimates pi with generators on the device and on the host's side.
#include <curand.h>
#include <curand_kernel.h>
#include <helper_buffer.h>
#include <math_constants.h>

__global__ void throwDarts(unsigned* hits, const float* extra) {
    curandStatePhilox4_32_10_t state;
    curand_init(7, threadIdx.x, 0, &state);
    for (int i = 0; i < 1000; ++i) {
        const float x = curand_uniform(&state), y = extra[i * blockDim.x + threadIdx.x];
        if (x * x + y * y < 1) atomicAdd(hits, 1u);
    }
}

int main() {
    DeviceBuffer<float> extra(256000);
    DeviceBuffer<unsigned> hits(1);
    curandGenerator_t generator;
    checkCuda(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    checkCuda(curandSetPseudoRandomGeneratorSeed(generator, 11));
    checkCuda(curandGenerateUniform(generator, extra.get(), 256000));
    throwDarts<<<1, 256>>>(hits.get(), extra.get());
    printf("error %.2f\n", hits.download()[0] / 64000.f - CUDART_PI_F);
    checkCuda(curandDestroyGenerator(generator));
}
