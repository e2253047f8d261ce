// Keeps, in order, the half of some random numbers that exceed a threshold.
//
// usage: compact [count] [passes]
#pragma once

#include "../../common/measure.h"

struct Problem {
    static constexpr float kThreshold = 0.5f;
    int count, passes;
    std::vector<float> values, kept;

    Problem(int argc, char** argv)
        : count(argument(argc, argv, 1, 5000)),
          passes(argument(argc, argv, 2, 2)),
          values(noise(count)) {}

    void report(double seconds, const char* variant = "") const {
        printf("kept %zu\nmiddle %.6e\nlast %.6e\n", kept.size(), kept.at(kept.size() / 2),
               kept.back());
        report_rate(seconds, 1.0 * count * passes, "elements", variant);
    }
};
