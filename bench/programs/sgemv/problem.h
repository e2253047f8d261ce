// y = alpha A x + beta y, for a dense row-major matrix.
//
// usage: sgemv [rows] [columns, a multiple of 4] [passes]
#pragma once

#include "../../common/measure.h"

struct Problem {
    static constexpr float kAlpha = 1.5f, kBeta = 0.5f;
    int rows, columns, passes;
    std::vector<float> matrix, x, y;

    Problem(int argc, char** argv)
        : rows(argument(argc, argv, 1, 70)),
          columns(argument(argc, argv, 2, 100)),
          passes(argument(argc, argv, 3, 2)),
          matrix(noise(size_t(rows) * columns)),
          x(noise(columns, 777u)),
          y(noise(rows, 555u)) {
        for (float& a : matrix) a -= 0.5f;
    }

    void report(double seconds) const {
        printf("last %.4e\nsum of squares %.4e\n", y.back(), sum_of_squares(y));
        report_rate(seconds, 4.0 * matrix.size() * passes, "B");
    }
};
