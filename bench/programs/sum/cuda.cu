#include <cub/cub.cuh>

#include "../../common/cuda.cuh"

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 2000), passes = argument(argc, argv, 2, 2);
    float *x = upload(noise(count)), *total = zeros(1), sum = 0.0f;
    size_t bytes = 0;
    CHECK(cub::DeviceReduce::Sum(nullptr, bytes, x, total, count, STREAM));
    char* scratch = zeros<char>(bytes);
    const double taken = time_passes(passes, [&] {
        CHECK(cub::DeviceReduce::Sum(scratch, bytes, x, total, count, STREAM));
        sum = download(total, 1)[0];
    });
    printf("mean %.4e\n", sum / count);
    report_rate(taken, 4.0 * count * passes, "B", "CUB");
}
