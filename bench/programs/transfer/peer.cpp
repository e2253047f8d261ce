// Copies from and to ordinary host memory: by cudaMemcpy, or by all threads.
#include "../../common/loops.h"

#ifndef __CUDACC__
void copy(float* to, const float* from, int count) {
    for_each(count, [=](int i) { to[i] = from[i]; });
}
#endif

void round_trip(std::vector<float>& host, float* values) {
    copy(values, host.data(), host.size());
    for_each(
        host.size(), KERNEL(int i) { values[i] += 1.0f; });
    copy(host.data(), values, host.size());
    finish();
}

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 2000), passes = argument(argc, argv, 3, 2);
    std::vector<float> host = noise(count);
    float* values = zeros(count);
    const double taken = time_passes(passes, [&] { round_trip(host, values); });
    printf("sum of squares %.4e\n", sum_of_squares(host));
    report_rate(taken, 8.0 * count * passes, "B");
}
