// The softened gravity on each of n bodies from all the others.
//
// usage: nbody [count] [passes]
#pragma once

#include "../../common/measure.h"

struct Problem {
    static constexpr float kSoftening = 0.01f;
    int count, passes;
    std::vector<float> bodies;  // x, y, z and mass
    std::vector<float> pulls;   // x, y and z

    Problem(int argc, char** argv)
        : count(argument(argc, argv, 1, 300)),
          passes(argument(argc, argv, 2, 2)),
          bodies(noise(4 * size_t(count))),
          pulls(3 * size_t(count)) {}

    void report(double seconds, const char* variant = "") const {
        printf("first pull %.4e\nsum of squares %.4e\n", pulls[0], sum_of_squares(pulls));
        report_rate(seconds, 1.0 * count * count * passes, "pairs", variant);
    }
};
