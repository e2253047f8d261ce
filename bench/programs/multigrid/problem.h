// The screened Poisson equation (s - Laplacian) u = f with insulating edges, by V-cycles: two
// sweeps of weighted Jacobi each way on cell-centred grids, down to 4 by 4.
//
// usage: multigrid [n, a power of 2] [cycles]
#pragma once

#include "../../common/measure.h"

struct Problem {
    static constexpr float kScreening = 0.001f;
    static constexpr int kCoarsest = 4, kSweeps = 2;
    int n, cycles;
    std::vector<float> source, solution, residuals;

    Problem(int argc, char** argv)
        : n(argument(argc, argv, 1, 64)),
          cycles(argument(argc, argv, 2, 4)),
          source(noise(size_t(n) * n)),
          solution(source.size()) {
        for (float& f : source) f -= 0.5f;
    }

    /// Later residuals are rounding noise.
    void report(double seconds) const {
        for (size_t k = 0; k < residuals.size() && k < 3; k++)
            printf("residual %zu %.4e\n", k + 1, residuals[k]);
        printf("sum of squares %.4e\n", sum_of_squares(solution));
        report_rate(seconds, 1.0 * source.size() * cycles, "cell-cycles");
    }
};
