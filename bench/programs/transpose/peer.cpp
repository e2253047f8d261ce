// In square tiles; on a GPU they pass through shared memory.
#include "../../common/loops.h"
#include "problem.h"

constexpr int kTile = 32;

#ifdef __CUDACC__
__global__ void flip_tile(int rows, int columns, const float* matrix, float* flipped) {
    __shared__ float tile[kTile][kTile + 1];
    const int row = blockIdx.y * kTile, column = blockIdx.x * kTile, lane = threadIdx.x;
    for (int k = threadIdx.y; k < kTile; k += 8) {
        if (row + k < rows && column + lane < columns)
            tile[k][lane] = matrix[size_t(row + k) * columns + column + lane];
    }
    __syncthreads();
    for (int k = threadIdx.y; k < kTile; k += 8) {
        if (column + k < columns && row + lane < rows)
            flipped[size_t(column + k) * rows + row + lane] = tile[lane][k];
    }
}

void flip(int rows, int columns, const float* matrix, float* flipped) {
    flip_tile<<<dim3(blocks(columns, kTile), blocks(rows, kTile)), dim3(kTile, 8), 0, STREAM>>>(
        rows, columns, matrix, flipped);
}
#else
void flip(int rows, int columns, const float* matrix, float* flipped) {
#pragma omp parallel for schedule(static) collapse(2)
    for (int column = 0; column < columns; column += kTile) {
        for (int row = 0; row < rows; row += kTile) {
            for (int x = column; x < std::min(column + kTile, columns); x++) {
                for (int y = row; y < std::min(row + kTile, rows); y++)
                    flipped[size_t(x) * rows + y] = matrix[size_t(y) * columns + x];
            }
        }
    }
}
#endif

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const float* matrix = upload(problem.matrix);
    float* flipped = zeros(problem.matrix.size());
    const double taken = time_passes(problem.passes, [&] {
        flip(problem.rows, problem.columns, matrix, flipped);
        finish();
    });
    problem.matrix = download(flipped, problem.matrix.size());
    problem.report(taken);
}
