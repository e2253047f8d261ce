// The first CUDA program, written as tutorials do: no runtime header, and a macro called N.
#include <stdio.h>
#include <stdlib.h>

#define N 50000
#define T float

__global__ void add(const T* a, const T* b, T* sum) {
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i < N) sum[i] = a[i] + b[i];
}

int main(void) {
    static T a[N], b[N], sum[N];
    for (int i = 0; i < N; ++i) a[i] = i * 0.5f, b[i] = i % 13;

    T *deviceA, *deviceB, *deviceSum;
    cudaMalloc((void**)&deviceA, sizeof a);
    cudaMalloc((void**)&deviceB, sizeof b);
    cudaMalloc((void**)&deviceSum, sizeof sum);
    cudaMemcpy(deviceA, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(deviceB, b, sizeof b, cudaMemcpyHostToDevice);
    // clang-format off
    add << <(N + 255) / 256, 256 >> >(deviceA, deviceB, deviceSum);
    // clang-format on
    cudaError_t cudaError = cudaMemcpy(sum, deviceSum, sizeof sum, cudaMemcpyDeviceToHost);
    if (cudaError != cudaSuccess) {
        printf("cudaMemcpy failed: %s\n", cudaGetErrorString(cudaError));
        return EXIT_FAILURE;
    }
    printf("sum[7] = %g, sum[%d] = %g\n", sum[7], N - 1, sum[N - 1]);
    cudaFree(deviceA);
    cudaFree(deviceB);
    cudaFree(deviceSum);
    return 0;
}
