// 5-point Jacobi (heat) with clamped edges, ping-pong, one launch per step.
// Rows per thread and block shape are tuned at start.
//
// usage: heat n n steps      (n by n cells; n a multiple of 4, steps even)

#include "../../common/cuda.cuh"

template <int ROWS>
__global__ void heat(int n, const float* __restrict__ u, float* __restrict__ next) {
    int x = (blockIdx.x * blockDim.x + threadIdx.x) * 4,
        y = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
    if (x >= n || y >= n) return;
    Cells<4> row[ROWS + 2];
#pragma unroll
    for (int r = 0; r < ROWS + 2; r++) row[r] = load<4>(u + min(max(y + r - 1, 0), n - 1) * n + x);
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const float* line = u + (y + r) * n;
        float left = line[max(x - 1, 0)], right = line[min(x + 4, n - 1)];
        Cells<4> c = row[r + 1], result;
#pragma unroll
        for (int j = 0; j < 4; j++)
            result[j] = 0.2f * ((j > 0 ? c[j - 1] : left) + (j < 3 ? c[j + 1] : right) + row[r][j] +
                                row[r + 2][j]) +
                        0.2f * c[j];
        store(next + (y + r) * n + x, result);
    }
}

int main(int argc, char** argv) {
    const int n = argument(argc, argv, 1, 0), steps = argument(argc, argv, 3, 0);
    if (n < 4 || n != argument(argc, argv, 2, 0) || n % 4 || steps < 2 || steps % 2)
        return fprintf(stderr, "usage: heat n n steps\n"), 2;
    size_t cells = (size_t)n * n;
    float *start = upload(noise(cells)), *a = zeros(cells), *b = zeros(cells);
    auto run = [&](int rows, dim3 block, int count) {
        dim3 grid((n / 4 + block.x - 1) / block.x, (n / rows + block.y - 1) / block.y);
        auto kernel = rows == 1 ? heat<1> : rows == 2 ? heat<2> : heat<4>;
        for (int step = 0; step < count; step++)
            kernel<<<grid, block, 0, STREAM>>>(n, step % 2 ? b : a, step % 2 ? a : b);
    };
    double best = 1e9;
    int rows = 1;
    dim3 block;
    copy(a, start, cells);
    for (int r : {1, 2, 4}) {
        for (dim3 shape : {dim3(32, 4), dim3(32, 8), dim3(64, 4), dim3(128, 1), dim3(128, 2),
                           dim3(256, 1), dim3(128, 4)}) {
            double t = seconds([&] { run(r, shape, 10); }, 3);
            if (t < best) best = t, rows = r, block = shape;
        }
    }
    auto work = [&] { run(rows, block, steps); };
    copy(a, start, cells);
    work();
    double spread = 0.0;
    for (const float u : download(a, cells)) spread += (u - 0.5) * (u - 0.5);
    printf("sum of (u - 0.5)^2 %.4e\n", spread);
    report_rate(seconds(work), 1.0 * cells * steps, "cell-steps");
    report_rate(graph_seconds(work), 1.0 * cells * steps, "cell-steps", "graph");
}
