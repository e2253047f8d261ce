// Overlaps copies and kernels in several streams, joined by events and watched by a callback.
#include <cuda_runtime.h>
#include <helper_buffer.h>

#include <atomic>

__global__ void scale(int* values, int factor) {
    values[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

void CUDART_CB onFinished(cudaStream_t, cudaError_t status, void* counter) {
    if (status == cudaSuccess) ++*static_cast<std::atomic<int>*>(counter);
}

int main() {
    const int lanes = 4, chunk = 1 << 14;
    const size_t bytes = chunk * sizeof(int);
    int* pinned = nullptr;
    checkCuda(cudaMallocHost(&pinned, lanes * bytes));
    for (int i = 0; i < lanes * chunk; ++i) pinned[i] = i % 100;
    DeviceBuffer<int> device(lanes * chunk);
    checkCuda(cudaDeviceSynchronize());

    int lowest, highest;
    checkCuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    cudaStream_t joiner, streams[lanes];
    cudaEvent_t done[lanes];
    std::atomic<int> finished{0};
    checkCuda(cudaStreamCreateWithPriority(&joiner, cudaStreamNonBlocking, highest));
    for (int i = 0; i < lanes; ++i) {
        int* part = device.get() + i * chunk;
        checkCuda(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
        checkCuda(cudaEventCreateWithFlags(&done[i], cudaEventDisableTiming));
        checkCuda(cudaMemcpyAsync(part, pinned + i * chunk, bytes, cudaMemcpyDefault, streams[i]));
        scale<<<chunk / 256, 256, 0, streams[i]>>>(part, i + 2);
        checkCuda(cudaStreamAddCallback(streams[i], onFinished, &finished, 0));
        checkCuda(cudaEventRecord(done[i], streams[i]));
        checkCuda(cudaStreamWaitEvent(joiner, done[i], 0));
    }
    checkCuda(cudaMemcpyAsync(pinned, device.get(), lanes * bytes, cudaMemcpyDeviceToHost, joiner));
    checkCuda(cudaStreamSynchronize(joiner));
    printf("%d callbacks, checksum %.0f\n", finished.load(),
           checksum(std::vector<int>(pinned, pinned + lanes * chunk)));
    for (cudaStream_t stream : streams) checkCuda(cudaStreamDestroy(stream));
    checkCuda(cudaFreeHost(pinned));
}
