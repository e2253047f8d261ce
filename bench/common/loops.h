// Parallel loops for peers that are written once for both compilers. Under g++ a loop is an OpenMP
// nest with a vectorised inner loop; under nvcc it is one launch with a thread for each element.
#pragma once

#ifdef __CUDACC__
#include <cub/cub.cuh>

#include "cuda.cuh"
#define KERNEL [=] __device__
#define INLINE __device__ __forceinline__
#else
#include "openmp.h"
#define KERNEL [=]
#define INLINE inline __attribute__((always_inline))
#endif

struct Grid {
    int nx, ny, nz = 1;
    size_t cells() const { return size_t(nx) * ny * nz; }
};

/// A position in a grid of fewer than 2^31 cells.
struct Cell {
    Grid grid;
    int x, y, z;
    bool is_inside;  // far enough from the ends of its row to need no clamping or wrapping in x

    static INLINE int clamp(int i, int d, int n) {
        return d < 0 ? (i + d < 0 ? 0 : i + d) : d > 0 && i + d >= n ? n - 1 : i + d;
    }
    static INLINE int wrap(int i, int d, int n) {
        return d < 0 && i + d < 0 ? i + d + n : d > 0 && i + d >= n ? i + d - n : i + d;
    }

    /// The element of `field` at this offset, clamped to the grid.
    template <class T>
    INLINE T& at(T* field, int dx = 0, int dy = 0, int dz = 0) const {
        T* row = field + (clamp(z, dz, grid.nz) * grid.ny + clamp(y, dy, grid.ny)) * grid.nx;
        return row[is_inside ? x + dx : clamp(x, dx, grid.nx)];
    }

    /// The same on a torus.
    INLINE float periodic(const float* field, int dx, int dy) const {
        const float* row = field + wrap(y, dy, grid.ny) * grid.nx;
        return row[is_inside ? x + dx : wrap(x, dx, grid.nx)];
    }
};

#ifdef __CUDACC__

constexpr int kThreads = 256;

template <class Body>
__global__ void each_index(int count, Body body) {
    const int i = blockIdx.x * kThreads + threadIdx.x;
    if (i < count) body(i);
}

template <class Body>
__global__ void each_cell(Grid grid, Body body) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < grid.nx && y < grid.ny) body(Cell{grid, x, y, int(blockIdx.z), false});
}

template <class Term>
__global__ void add_terms(int count, Term term, double* total) {
    float sum = 0.0f;
#pragma unroll 8
    for (int i = blockIdx.x * kThreads + threadIdx.x; i < count; i += gridDim.x * kThreads)
        sum += term(i);
    sum = cub::BlockReduce<float, kThreads>().Sum(sum);
    if (threadIdx.x == 0) atomicAdd(total, double(sum));
}

template <class Body>
void for_each(int count, Body body) {
    each_index<<<blocks(count, kThreads), kThreads, 0, STREAM>>>(count, body);
}

template <int REACH, class Body>
void for_each_cell(Grid grid, Body body) {
    const dim3 block(128, 2);
    each_cell<<<dim3(blocks(grid.nx, block.x), blocks(grid.ny, block.y), grid.nz), block, 0,
                STREAM>>>(grid, body);
}

template <class Term>
float sum_of(int count, Term term) {
    static double* const total = zeros<double>(1);
    CHECK(cudaMemsetAsync(total, 0, sizeof(double), STREAM));
    add_terms<<<std::min(blocks(count, kThreads), 4096u), kThreads, 0, STREAM>>>(count, term,
                                                                                 total);
    return download(total, 1)[0];
}

#else

constexpr int kBlock = 4096;

template <class Body>
__attribute__((flatten)) void run_block(int first, int end, Body body) {
#pragma GCC ivdep
    for (int i = first; i < end; i++) body(i);
}

template <int REACH, class Body>
__attribute__((flatten)) void run_row(Grid grid, int y, int z, Body body) {
    // A whole vector is peeled on the left so that the main loop's stores are aligned.
    const int head = std::min(REACH > 0 ? 8 : 0, grid.nx), tail = std::max(grid.nx - REACH, head);
    for (int x = 0; x < head; x++) body(Cell{grid, x, y, z, false});
#pragma GCC ivdep
    for (int x = head; x < tail; x++) body(Cell{grid, x, y, z, true});
    for (int x = tail; x < grid.nx; x++) body(Cell{grid, x, y, z, false});
}

template <class Body>
void for_each(int count, Body body) {
#pragma omp parallel for schedule(static) if (count > kBlock)
    for (int i = 0; i < count; i += kBlock) run_block(i, std::min(i + kBlock, count), body);
}

/// `REACH` is the furthest that `body` looks along x.
template <int REACH, class Body>
void for_each_cell(Grid grid, Body body) {
#pragma omp parallel for schedule(static) collapse(2) if (grid.cells() > kBlock)
    for (int z = 0; z < grid.nz; z++) {
        for (int y = 0; y < grid.ny; y++) run_row<REACH>(grid, y, z, body);
    }
}

template <class Term>
float sum_of(int count, Term term) {
    double total = 0.0;
#pragma omp parallel for schedule(static) reduction(+ : total) firstprivate(term) if (count > kBlock)
    for (int first = 0; first < count; first += kBlock) {
        const int end = std::min(first + kBlock, count);
        // Four vectors of partial sums hide the latency of addition.
        float lanes[32] = {};
        int i = first;
        for (; i + 32 <= end; i += 32) {
#pragma omp simd
            for (int k = 0; k < 32; k++) lanes[k] += term(i + k);
        }
        float sum = 0.0f;
        for (; i < end; i++) sum += term(i);
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < 32; k++) sum += lanes[k];
        total += sum;
    }
    return total;
}

#endif
