// Unified, mapped and registered memory, and asking what a pointer is.
#include <cuda_runtime.h>
#include <helper_buffer.h>

__global__ void combine(int* managed, const int* mapped, const int* registered) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    managed[i] += mapped[i] * registered[i];
}

int main() {
    const int count = 1024;
    const size_t bytes = count * sizeof(int);
    checkCuda(cudaSetDeviceFlags(cudaDeviceMapHost | cudaDeviceScheduleBlockingSync));
    int *managed, *mapped, *mappedView, *registeredView;
    alignas(4096) static int registered[count];
    checkCuda(cudaMallocManaged(&managed, bytes, cudaMemAttachGlobal));
    checkCuda(cudaMallocHost((void**)&mapped, bytes));
    checkCuda(cudaHostRegister(registered, bytes, cudaHostRegisterMapped));
    checkCuda(cudaHostGetDevicePointer(&mappedView, mapped, 0));
    checkCuda(cudaHostGetDevicePointer((void**)&registeredView, registered, 0));
    for (int i = 0; i < count; ++i) managed[i] = i, mapped[i] = i % 5, registered[i] = i % 11;

#if CUDART_VERSION >= 13000
    const cudaMemLocation where = {cudaMemLocationTypeDevice, 0};
    checkCuda(cudaMemPrefetchAsync(managed, bytes, where, 0));
#else
    checkCuda(cudaMemPrefetchAsync(managed, bytes, 0, 0));
#endif
    combine<<<count / 128, 128>>>(managed, mappedView, registeredView);
    checkCuda(cudaDeviceSynchronize());

    cudaPointerAttributes attributes;
    checkCuda(cudaPointerGetAttributes(&attributes, mapped));
    printf("host pointer kept: %d, checksum %.0f\n", attributes.hostPointer == mapped,
           checksum(std::vector<int>(managed, managed + count)));
    checkCuda(cudaHostUnregister(registered));
    checkCuda(cudaFreeHost(mapped));
    checkCuda(cudaFree(managed));
}
