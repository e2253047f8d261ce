// Four elements a thread, and a device copy as the ceiling.
#include "../../common/cuda.cuh"

__global__ void saxpy(int count, float a, const float* __restrict__ x, const float* __restrict__ y,
                      float* __restrict__ result) {
    const int i = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
    if (i >= count) return;
    auto vx = load<4>(x + i), vy = load<4>(y + i);
    for (int j = 0; j < 4; j++) vy[j] += a * vx[j];
    store(result + i, vy);
}

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 2000), passes = argument(argc, argv, 2, 2);
    float *x = upload(noise(count)), *y = upload(noise(count, 777u)), *result = zeros(count);
    const double copying = time_passes(passes, [&] {
        copy(result, x, count);
        finish();
    });
    const double taken = time_passes(passes, [&] {
        saxpy<<<blocks(count / 4, 256), 256, 0, STREAM>>>(count, 1.5f, x, y, result);
        finish();
    });
    printf("sum of squares %.4e\n", sum_of_squares(download(result, count)));
    report_rate(taken, 12.0 * count * passes, "B");
    report_rate(copying, 8.0 * count * passes, "B", "device copy");
}
