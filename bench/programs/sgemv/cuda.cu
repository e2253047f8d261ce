// A block for each row.
#include <cub/cub.cuh>

#include "../../common/cuda.cuh"
#include "problem.h"

constexpr int kThreads = 256;

__global__ void sgemv(int columns, const float* __restrict__ matrix, const float* __restrict__ x,
                      float* __restrict__ y) {
    const float* row = matrix + size_t(blockIdx.x) * columns;
    float sum = 0.0f;
#pragma unroll 4
    for (int j = 4 * threadIdx.x; j < columns; j += 4 * kThreads) {
        auto a = load<4>(row + j), b = load<4>(x + j);
        for (int k = 0; k < 4; k++) sum += a[k] * b[k];
    }
    sum = cub::BlockReduce<float, kThreads>().Sum(sum);
    if (threadIdx.x == 0) y[blockIdx.x] = Problem::kAlpha * sum + Problem::kBeta * y[blockIdx.x];
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    float *matrix = upload(problem.matrix), *x = upload(problem.x), *y = upload(problem.y);
    const double taken = time_passes(problem.passes, [&] {
        sgemv<<<problem.rows, kThreads, 0, STREAM>>>(problem.columns, matrix, x, y);
        finish();
    });
    problem.y = download(y, problem.rows);
    problem.report(taken);
}
