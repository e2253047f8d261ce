// Four points a thread, with the best of three block sizes.
#include "../../common/cuda.cuh"

__global__ void count_inside(int nx, float2 pitch, float* __restrict__ counts) {
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * 4, y = blockIdx.y;
    if (x >= nx) return;
    Cells<4> count{};
#pragma unroll
    for (int j = 0; j < 4; j++) {
        float cr = -2.0f + (x + j) * pitch.x, ci = -1.0f + y * pitch.y, zr = cr, zi = ci;
#pragma unroll
        for (int k = 0; k < 40; k++) {
            const float rr = zr * zr, ii = zi * zi;
            count[j] += rr + ii < 4.0f ? 1.0f : 0.0f;
            zi = 2.0f * zr * zi + ci;
            zr = rr - ii + cr;
        }
    }
    store(counts + y * nx + x, count);
}

int main(int argc, char** argv) {
    const int nx = argument(argc, argv, 1, 200), ny = argument(argc, argv, 2, 160);
    const int passes = argument(argc, argv, 3, 2);
    float* counts = zeros(size_t(nx) * ny);
    double best = 1e9;
    for (const int threads : {128, 256, 512}) {
        const double taken = time_passes(passes, [&] {
            count_inside<<<dim3(blocks(nx / 4, threads), ny), threads, 0, STREAM>>>(
                nx, {3.0f / nx, 2.0f / ny}, counts);
            finish();
        });
        best = std::min(best, taken);
    }
    printf("sum of squares %.4e\n", sum_of_squares(download(counts, size_t(nx) * ny)));
    report_rate(best, 1.0 * nx * ny * passes, "pixels");
}
