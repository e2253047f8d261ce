// (s - Laplacian) x = b with a varying s and insulating edges, by conjugate gradients.
//
// usage: conjugate_gradients [nx] [ny] [iterations]
#pragma once

#include "../../common/measure.h"

struct Problem {
    int nx, ny, iterations;
    std::vector<float> diagonal, source, solution, residuals;

    Problem(int argc, char** argv)
        : nx(argument(argc, argv, 1, 100)),
          ny(argument(argc, argv, 2, 70)),
          iterations(argument(argc, argv, 3, 20)),
          diagonal(noise(size_t(nx) * ny, 777u)),
          source(noise(diagonal.size())),
          solution(diagonal.size()) {
        for (float& d : diagonal) d = 4.0f + 0.004f * d;
        for (float& b : source) b -= 0.5f;
    }

    void report(double seconds) const {
        for (size_t k = 4; k < residuals.size() && k < 20; k += 5)
            printf("residual %zu %.4e\n", k + 1, residuals[k]);
        printf("sum of squares %.4e\n", sum_of_squares(solution));
        report_rate(seconds, 1.0 * source.size() * iterations, "cell-iterations");
    }
};
