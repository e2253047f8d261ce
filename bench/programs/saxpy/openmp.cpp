#include "../../common/loops.h"

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 2000), passes = argument(argc, argv, 2, 2);
    float *x = upload(noise(count)), *y = upload(noise(count, 777u)), *result = zeros(count);
    const double taken = time_passes(
        passes, [&] { for_each(count, [=](int i) { result[i] = 1.5f * x[i] + y[i]; }); });
    printf("sum of squares %.4e\n", sum_of_squares(download(result, count)));
    report_rate(taken, 12.0 * count * passes, "B");
}
