// Jacobi sweeps for Poisson's equation on the inside of a grid. After each, the top and bottom rows
// copy their neighbours. The sides stay as they are.
//
// usage: poisson [nx] [ny] [sweeps]
#pragma once

#include "../../common/measure.h"

struct Problem {
    int nx, ny, sweeps;
    std::vector<float> potential, charge;

    Problem(int argc, char** argv)
        : nx(argument(argc, argv, 1, 100)),
          ny(argument(argc, argv, 2, 70)),
          sweeps(argument(argc, argv, 3, 20)),
          potential(noise(size_t(nx) * ny)),
          charge(noise(potential.size(), 777u)) {
        for (float& q : charge) q -= 0.5f;
    }

    void report(double seconds) const {
        printf("top %.4e\nsum of squares %.4e\n", potential[nx / 2], sum_of_squares(potential));
        report_rate(seconds, 1.0 * potential.size() * sweeps, "cell-steps");
    }
};
