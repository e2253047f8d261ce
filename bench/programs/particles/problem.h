// Bouncing particles, as a stream of structs. Those at either end of the array stay where they are.
//
// usage: particles [count] [steps]
#pragma once

#include "../../common/measure.h"

struct Problem {
    static constexpr int kFixed = 5;
    static constexpr float kStep = 0.01f;
    int count, steps;
    std::vector<float> particles;  // position, velocity and drag

    Problem(int argc, char** argv)
        : count(argument(argc, argv, 1, 1000)),
          steps(argument(argc, argv, 2, 10)),
          particles(noise(7 * size_t(count))) {}

    void report(double seconds) const {
        printf("first %.4e\nsum of squares %.4e\n", particles[0], sum_of_squares(particles));
        report_rate(seconds, 1.0 * count * steps, "particle-steps");
    }
};
