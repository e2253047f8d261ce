// Builds a graph node by node: clear, set a symbol, run a kernel, copy back, report.
#include <cuda_runtime.h>
#include <helper_buffer.h>

__device__ int step;

__global__ void accumulate(int* total) { atomicAdd(total, step * int(threadIdx.x)); }

void CUDART_CB report(void* total) { printf("total %d\n", *static_cast<int*>(total)); }

int main() {
    DeviceBuffer<int> total(1);
    int* host;
    checkCuda(cudaHostAlloc((void**)&host, 2 * sizeof(int), cudaHostAllocDefault));
    cudaGraph_t graph;
    cudaGraphNode_t inputs[2], kernel, copy, print;
    checkCuda(cudaGraphCreate(&graph, 0));

    cudaMemsetParams clear = {};
    clear.dst = total.get();
    clear.elementSize = sizeof(int);
    clear.width = clear.height = 1;
    checkCuda(cudaGraphAddMemsetNode(&inputs[0], graph, nullptr, 0, &clear));
    checkCuda(cudaGraphAddMemcpyNodeToSymbol(&inputs[1], graph, nullptr, 0, step, &host[1],
                                             sizeof(int), 0, cudaMemcpyHostToDevice));

    int* pointer = total.get();
    void* arguments[] = {&pointer};
    cudaKernelNodeParams launch = {};
    launch.func = (void*)accumulate;
    launch.gridDim = dim3(3);
    launch.blockDim = dim3(100);
    launch.kernelParams = arguments;
    checkCuda(cudaGraphAddKernelNode(&kernel, graph, inputs, 2, &launch));
    checkCuda(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, host, pointer, sizeof(int),
                                       cudaMemcpyDeviceToHost));
    const cudaHostNodeParams call = {report, host};
    checkCuda(cudaGraphAddHostNode(&print, graph, nullptr, 0, &call));
#if CUDART_VERSION >= 13000
    checkCuda(cudaGraphAddDependencies(graph, &copy, &print, nullptr, 1));
#else
    checkCuda(cudaGraphAddDependencies(graph, &copy, &print, 1));
#endif

    cudaGraphExec_t run;
    checkCuda(cudaGraphInstantiate(&run, graph, nullptr, nullptr, 0));
    for (host[1] = 1; host[1] <= 3; ++host[1]) {
        checkCuda(cudaGraphLaunch(run, 0));
        checkCuda(cudaDeviceSynchronize());
    }
}
