// Memory and timing for the CUDA peers.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>

#include "measure.h"

#define CHECK(call)                                                                         \
    do {                                                                                    \
        cudaError_t status = (call);                                                        \
        if (status != cudaSuccess) {                                                        \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
            exit(1);                                                                        \
        }                                                                                   \
    } while (0)

// Every launch goes to this stream, so that it can be captured in a graph.
#define STREAM cudaStreamPerThread

/// N neighbouring cells, moved with one instruction.
template <int N>
struct alignas(4 * N) Cells {
    float e[N];
    __device__ float& operator[](int i) { return e[i]; }
};

template <int N>
__device__ Cells<N> load(const float* p) {
    return *(const Cells<N>*)p;
}

template <int N>
__device__ void store(float* p, Cells<N> v) {
    *(Cells<N>*)p = v;
}

inline unsigned blocks(size_t count, unsigned threads) { return (count + threads - 1) / threads; }

inline void finish() {
    CHECK(cudaGetLastError());
    CHECK(cudaStreamSynchronize(STREAM));
}

template <class T>
void copy(T* to, const T* from, size_t count) {
    CHECK(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, STREAM));
}

template <class T = float>
T* zeros(size_t count) {
    T* p;
    CHECK(cudaMalloc(&p, count * sizeof(T)));
    CHECK(cudaMemsetAsync(p, 0, count * sizeof(T), STREAM));
    finish();
    return p;
}

template <class T>
T* upload(const std::vector<T>& values) {
    T* p = zeros<T>(values.size());
    copy(p, values.data(), values.size());
    finish();
    return p;
}

template <class T>
std::vector<T> download(const T* p, size_t count) {
    std::vector<T> values(count);
    copy(values.data(), p, count);
    finish();
    return values;
}

/// Median seconds of `work` between device events, after one warm-up.
template <class Work>
double seconds(Work work, int repeats = 3) {
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    std::vector<float> ms(repeats + 1);
    for (float& t : ms) {
        CHECK(cudaEventRecord(start, STREAM));
        work();
        CHECK(cudaEventRecord(stop, STREAM));
        finish();
        CHECK(cudaEventElapsedTime(&t, start, stop));
    }
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    std::sort(ms.begin() + 1, ms.end());
    return 1e-3 * ms[1 + repeats / 2];
}

/// The same, with `work` captured once and replayed as a CUDA graph.
template <class Work>
double graph_seconds(Work work, int repeats = 3) {
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    CHECK(cudaStreamBeginCapture(STREAM, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(STREAM, &graph));
    CHECK(cudaGraphInstantiate(&replay, graph));
    const double result = seconds([&] { CHECK(cudaGraphLaunch(replay, STREAM)); }, repeats);
    CHECK(cudaGraphExecDestroy(replay));
    CHECK(cudaGraphDestroy(graph));
    return result;
}
