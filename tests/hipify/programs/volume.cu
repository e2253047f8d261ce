// Projects a volume that is held in a three-dimensional array.
#include <helper_buffer.h>

__global__ void project(float* out, cudaTextureObject_t volume, int depth) {
    float sum = 0;
    for (int z = 0; z < depth; ++z) sum += tex3D<float>(volume, threadIdx.x, blockIdx.x, z);
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

class Volume {
public:
    Volume(cudaExtent extent, std::vector<float> voxels);
    ~Volume() { cudaFree(); }
    cudaTextureObject_t texture = 0;

private:
    void cudaFree();
    cudaArray_t cudaArray;
};

Volume::Volume(cudaExtent extent, std::vector<float> voxels) : cudaArray(nullptr) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    checkCuda(cudaMalloc3DArray(&cudaArray, &format, extent));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(voxels.data(), extent.width * sizeof(float), extent.width,
                                      extent.height);
    copy.dstArray = cudaArray;
    copy.dstPos = make_cudaPos(0, 0, 0);
    copy.extent = extent;
    copy.kind = cudaMemcpyHostToDevice;
    checkCuda(cudaMemcpy3D(&copy));

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = this->cudaArray;
    cudaTextureDesc sampling = {};
    sampling.filterMode = cudaFilterModePoint;
    for (auto& mode : sampling.addressMode) mode = cudaAddressModeClamp;
    checkCuda(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
}

void Volume::cudaFree() {
    checkCuda(cudaDestroyTextureObject(texture));
    checkCuda(cudaFreeArray(cudaArray));
}

int main() {
    const Volume volume(make_cudaExtent(64, 24, 10), sampleValues<float>(64 * 24 * 10, 50));
    DeviceBuffer<float> out(64 * 24);
    project<<<24, 64>>>(out.get(), volume.texture, 10);
    printf("checksum %.0f\n", checksum(out.download()));
}
