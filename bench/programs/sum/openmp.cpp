#include "../../common/loops.h"

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 2000), passes = argument(argc, argv, 2, 2);
    const float* x = upload(noise(count));
    float sum = 0.0f;
    const double taken =
        time_passes(passes, [&] { sum = sum_of(count, [=](int i) { return x[i]; }); });
    printf("mean %.4e\n", sum / count);
    report_rate(taken, 4.0 * count * passes, "B");
}
