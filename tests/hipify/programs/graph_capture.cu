// Captures two Jacobi sweeps as a graph, and replays it.
#include <cuda_runtime.h>
#include <helper_buffer.h>

__global__ void relax(double* out, const double* in, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = i == 0 || i == count - 1 ? in[i] : 0.5 * (in[i - 1] + in[i + 1]);
}

int main() {
    const int count = 4096;
    DeviceBuffer<double> even(sampleValues<double>(count, 100)), odd(count);
    cudaStream_t stream;
    checkCuda(cudaStreamCreate(&stream));

    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    checkCuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    relax<<<count / 256, 256, 0, stream>>>(odd.get(), even.get(), count);
    relax<<<count / 256, 256, 0, stream>>>(even.get(), odd.get(), count);
    checkCuda(cudaStreamIsCapturing(stream, &status));
    checkCuda(cudaStreamEndCapture(stream, &graph));

    size_t nodes = 0;
    cudaGraphExec_t sweeps;
    checkCuda(cudaGraphGetNodes(graph, nullptr, &nodes));
    checkCuda(cudaGraphInstantiate(&sweeps, graph, 0));
    for (int i = 0; i < 50; ++i) checkCuda(cudaGraphLaunch(sweeps, stream));
    checkCuda(cudaStreamSynchronize(stream));
    printf("captured: %d, %zu nodes, checksum %.6f\n", status == cudaStreamCaptureStatusActive,
           nodes, checksum(even.download()));
    checkCuda(cudaGraphExecDestroy(sweeps));
    checkCuda(cudaGraphDestroy(graph));
}
