// Transposes a matrix.
//
// usage: transpose [rows] [columns] [passes]
#pragma once

#include "../../common/measure.h"

struct Problem {
    int rows, columns, passes;
    std::vector<float> matrix;

    Problem(int argc, char** argv)
        : rows(argument(argc, argv, 1, 70)),
          columns(argument(argc, argv, 2, 100)),
          passes(argument(argc, argv, 3, 2)),
          matrix(noise(size_t(rows) * columns)) {}

    void report(double seconds) const {
        printf("second %.4e\nweighted mean %.4e\n", matrix[1], weighted_mean(matrix));
        report_rate(seconds, 1.0 * matrix.size() * passes, "elements");
    }
};
