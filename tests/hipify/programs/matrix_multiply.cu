// Tiled matrix multiplication, with the tile size as a template argument and timed by events.
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <helper_buffer.h>

template <typename Real, int Tile>
__global__ void multiply(Real* c, const Real* a, const Real* b, int size) {
    __shared__ Real left[Tile][Tile], right[Tile][Tile];
    const int row = blockIdx.y * Tile + threadIdx.y, column = blockIdx.x * Tile + threadIdx.x;
    Real sum = 0;
    for (int start = 0; start < size; start += Tile) {
        left[threadIdx.y][threadIdx.x] = a[row * size + start + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * size + column];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < Tile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    c[row * size + column] = sum;
}

template <typename Real, int Tile>
void run(int size) {
    DeviceBuffer<Real> a(sampleValues<Real>(size * size, 9, 1));
    DeviceBuffer<Real> b(sampleValues<Real>(size * size, 9, 2)), c(size * size);
    cudaEvent_t start, stop;
    checkCuda(cudaEventCreate(&start));
    checkCuda(cudaEventCreate(&stop, cudaEventBlockingSync));
    checkCuda(cudaEventRecord(start));
    multiply<Real, Tile>
        <<<dim3(size / Tile, size / Tile), {Tile, Tile}>>>(c.get(), a.get(), b.get(), size);
    checkCuda(cudaEventRecord(stop));
    checkCuda(cudaEventSynchronize(stop));
    float milliseconds = 0;
    checkCuda(cudaEventElapsedTime(&milliseconds, start, stop));
    printf("tile %d: %.0f, timed: %d\n", Tile, checksum(c.download()), milliseconds > 0);
    checkCuda(cudaEventDestroy(start));
    checkCuda(cudaEventDestroy(stop));
}

int main() {
    run<float, 16>(256);
    run<double, 8>(128);
}
