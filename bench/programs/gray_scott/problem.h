// Two chemicals that diffuse and react, with insulating edges.
//
// usage: gray_scott [nx] [ny] [steps]
#pragma once

#include "../../common/measure.h"

#define FEED 0.03f
#define KILL 0.06f

struct Problem {
    int nx, ny, steps;
    std::vector<float> amounts;  // both chemicals of each cell

    Problem(int argc, char** argv)
        : nx(argument(argc, argv, 1, 100)),
          ny(argument(argc, argv, 2, 70)),
          steps(argument(argc, argv, 3, 20)),
          amounts(noise(2 * size_t(nx) * ny)) {
        for (float& amount : amounts) amount *= 0.5f;
    }

    void report(double seconds) const {
        printf("first %.4e\nsum of squares %.4e\n", amounts[0], sum_of_squares(amounts));
        report_rate(seconds, 1.0 * nx * ny * steps, "cell-steps");
    }
};
