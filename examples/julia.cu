// A Julia set in CUDA, drawn as text. To run it on an AMD GPU:
//
//   freshet hipify examples/julia.cu -o julia.hip && hipcc julia.hip -o julia && ./julia

#include <cuComplex.h>

#include <cstdio>
#include <cstdlib>

constexpr int kColumns = 96;
constexpr int kRows = 32;
constexpr int kMostSteps = 120;

__constant__ cuFloatComplex seed;

/// How many steps of z = z * z + seed each point takes to leave the disc of radius 2.
__global__ void escapeTimes(int* steps) {
    const int column = threadIdx.x;
    const int row = blockIdx.x;
    cuFloatComplex z = make_cuFloatComplex(3.2f * (column + 0.5f) / kColumns - 1.6f,
                                           1.0f - 2.0f * (row + 0.5f) / kRows);
    int step = 0;
    for (; step < kMostSteps && cuCabsf(z) < 2.0f; ++step) z = cuCaddf(cuCmulf(z, z), seed);
    steps[row * kColumns + column] = step;
}

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "julia: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

int main() {
    static int steps[kRows][kColumns];
    const cuFloatComplex rabbit = make_cuFloatComplex(-0.123f, 0.745f);
    int* onDevice = nullptr;
    check(cudaMalloc(&onDevice, sizeof steps));
    check(cudaMemcpyToSymbol(seed, &rabbit, sizeof rabbit));
    escapeTimes<<<kRows, kColumns>>>(onDevice);
    check(cudaGetLastError());
    check(cudaMemcpy(steps, onDevice, sizeof steps, cudaMemcpyDeviceToHost));
    check(cudaFree(onDevice));

    for (const auto& row : steps) {
        for (const int step : row) {
            std::putchar(step == kMostSteps ? '#' : step > 9 ? '+' : step > 5 ? '.' : ' ');
        }
        std::putchar('\n');
    }
}
