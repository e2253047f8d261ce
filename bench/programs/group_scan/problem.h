// The running sums within each run of 256 values, by doubling the distance.
//
// usage: group_scan [runs] [passes]
#pragma once

#include "../../common/measure.h"

#define GROUP 256

struct Problem {
    int count, passes;
    std::vector<float> values;

    Problem(int argc, char** argv)
        : count(GROUP * argument(argc, argv, 1, 10)),
          passes(argument(argc, argv, 2, 2)),
          values(noise(count)) {}

    void report(double seconds) const {
        printf("last %.4e\nweighted mean %.4e\n", values.back(), weighted_mean(values));
        report_rate(seconds, 1.0 * count * passes, "elements");
    }
};
