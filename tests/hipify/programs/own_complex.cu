// Mandelbrot's set, with a cuComplex that is the program's own, as textbooks write it.
#include <helper_buffer.h>

struct cuComplex {
    float re, im;
    __device__ cuComplex(float re, float im) : re(re), im(im) {}
    __device__ cuComplex operator*(const cuComplex& z) const {
        return cuComplex(re * z.re - im * z.im, im * z.re + re * z.im);
    }
    __device__ cuComplex operator+(const cuComplex& z) const { return {re + z.re, im + z.im}; }
};

__device__ float cuCabsf(cuComplex z) { return sqrtf(z.re * z.re + z.im * z.im); }

__global__ void escape(int* steps) {
    const cuComplex c(3.f * threadIdx.x / blockDim.x - 2.f, 2.f * blockIdx.x / gridDim.x - 1.f);
    cuComplex z(0, 0);
    int step = 0;
    for (; step < 100 && cuCabsf(z) < 2; ++step) z = z * z + c;
    steps[blockIdx.x * blockDim.x + threadIdx.x] = step;
}

int main() {
    DeviceBuffer<int> steps(200 * 300);
    escape<<<200, 300>>>(steps.get());
    printf("checksum %.0f\n", checksum(steps.download()));
}
