// Transposes a matrix with padded rows.
#include <cuda.h>
#include <cuda_runtime.h>
#include <helper_buffer.h>

const int kTile = 16;

template <typename T>
__device__ __forceinline__ T* rowOf(T* base, size_t pitch, int row) {
    return (T*)((char*)base + row * pitch);
}

__global__ void transpose(int* out, size_t outPitch, int* in, size_t inPitch, int2 size) {
    __shared__ int tile[kTile][kTile + 1];
    int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
    if (x < size.x && y < size.y) tile[threadIdx.y][threadIdx.x] = rowOf(in, inPitch, y)[x];
    __syncthreads();
    x = blockIdx.y * kTile + threadIdx.x;
    y = blockIdx.x * kTile + threadIdx.y;
    if (x < size.y && y < size.x) rowOf(out, outPitch, y)[x] = tile[threadIdx.x][threadIdx.y];
}

int main() {
    const int2 size = make_int2(301, 173);
    const size_t wide = size.x * sizeof(int), narrow = size.y * sizeof(int);
    std::vector<int> matrix = sampleValues<int>(size.x * size.y, 1000);
    int *in, *out;
    size_t inPitch, outPitch;
    checkCuda(cudaMallocPitch((void**)&in, &inPitch, wide, size.y));
    checkCuda(cudaMallocPitch((void**)&out, &outPitch, narrow, size.x));
    checkCuda(cudaMemset2D(out, outPitch, 0, narrow, size.x));
    checkCuda(cudaMemcpy2D(in, inPitch, matrix.data(), wide, wide, size.y, cudaMemcpyHostToDevice));
    const dim3 grid(cudaBlocksFor(size.x, kTile), cudaBlocksFor(size.y, kTile));
    transpose<<<grid, dim3(kTile, kTile)>>>(out, outPitch, in, inPitch, size);
    const enum cudaMemcpyKind back = cudaMemcpyKind::cudaMemcpyDeviceToHost;
    checkCuda(cudaMemcpy2D(matrix.data(), narrow, out, outPitch, narrow, size.x, back));
    printf("checksum %.0f\n", checksum(matrix));
    checkCuda(cudaFree(in));
    checkCuda(cudaFree(out));
}
