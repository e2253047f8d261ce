// Rotates an image through a texture object with linear filtering.
#include <cuda_runtime.h>
#include <helper_buffer.h>

#include <cstring>

__global__ void rotate(float* out, cudaTextureObject_t image, int size, float angle) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float u = float(x) / size - 0.5f, v = float(y) / size - 0.5f;
    float sine, cosine;
    sincosf(angle, &sine, &cosine);
    out[y * size + x] =
        tex2D<float>(image, u * cosine - v * sine + 0.5f, v * cosine + u * sine + 0.5f);
}

int main() {
    const int size = 128;
    const size_t row = size * sizeof(float);
    const std::vector<float> pixels = sampleValues<float>(size * size, 256);
    struct cudaChannelFormatDesc format =
        cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
    cudaArray* cuArray;
    checkCuda(cudaMallocArray(&cuArray, &format, size, size));
    checkCuda(cudaMemcpy2DToArray(cuArray, 0, 0, pixels.data(), row, row, size,
                                  cudaMemcpyHostToDevice));

    struct cudaResourceDesc resource;
    std::memset(&resource, 0, sizeof(cudaResourceDesc));
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = cuArray;
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeWrap;
    sampling.filterMode = cudaFilterModeLinear;
    sampling.readMode = cudaReadModeElementType;
    sampling.normalizedCoords = 1;
    cudaTextureObject_t image = 0;
    checkCuda(cudaCreateTextureObject(&image, &resource, &sampling, nullptr));

    DeviceBuffer<float> out(size * size);
    rotate<<<dim3(size / 8, size / 8), dim3(8, 8)>>>(out.get(), image, size, 0.5f);
    printf("checksum %.1f\n", checksum(out.download()));
    checkCuda(cudaDestroyTextureObject(image));
    checkCuda(cudaFreeArray(cuArray));
}
