// Sound in a box of random rock: the wave equation by a 7-point stencil, with rigid walls.
//
// usage: wave3d [nx] [ny] [nz] [steps]
#pragma once

#include "../../common/measure.h"

struct Problem {
    int nx, ny, nz, steps;
    std::vector<float> pressure, stiffness;

    Problem(int argc, char** argv)
        : nx(argument(argc, argv, 1, 50)),
          ny(argument(argc, argv, 2, 40)),
          nz(argument(argc, argv, 3, 30)),
          steps(argument(argc, argv, 4, 12)),
          pressure(noise(size_t(nx) * ny * nz)),
          stiffness(noise(pressure.size(), 777u)) {
        for (float& p : pressure) p -= 0.5f;
        for (float& k : stiffness) k = 0.1f + 0.2f * k;
    }

    void report(double seconds) const {
        printf("corner %.4e\nsum of squares %.4e\n", pressure.back(), sum_of_squares(pressure));
        report_rate(seconds, 1.0 * pressure.size() * steps, "cell-steps");
    }
};
