// A low-pass filter in the frequency domain.
#include <cuda_runtime.h>
#include <cufft.h>
#include <cufftXt.h>
#include <helper_buffer.h>

__global__ void cutOff(cufftComplex* spectrum, float scale) {
    const float gain = threadIdx.x < 20 || threadIdx.x > blockDim.x - 20 ? scale : 0;
    spectrum[threadIdx.x] = cuCmulf(spectrum[threadIdx.x], make_cuFloatComplex(gain, 0));
}

int main() {
    const int size = 512;
    DeviceBuffer<cufftReal> samples(sampleValues<cufftReal>(2 * size, 10));
    cufftComplex* signal = reinterpret_cast<cufftComplex*>(samples.get());
    cufftHandle plan;
    checkCuda(cufftPlan1d(&plan, size, CUFFT_C2C, 1));
    checkCuda(cufftExecC2C(plan, signal, signal, CUFFT_FORWARD));
    cutOff<<<1, size>>>(signal, 1.f / size);
    checkCuda(cufftExecC2C(plan, signal, signal, CUFFT_INVERSE));
    printf("checksum %.0f\n", checksum(samples.download()));
    checkCuda(cufftDestroy(plan));
}
