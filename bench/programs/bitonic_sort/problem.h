// Sorts floats by the bitonic network, with one pass over the array for each layer.
//
// usage: bitonic_sort [count, a power of 2] [passes]
#pragma once

#include <algorithm>

#include "../../common/measure.h"

struct Problem {
    int count, passes;
    std::vector<float> keys;

    Problem(int argc, char** argv)
        : count(argument(argc, argv, 1, 1024)),
          passes(argument(argc, argv, 2, 1)),
          keys(noise(count)) {}

    void report(double seconds) const {
        printf("sorted %d\nmedian %.6e\nsum of squares %.6e\n",
               std::is_sorted(keys.begin(), keys.end()), keys[count / 2], sum_of_squares(keys));
        report_rate(seconds, 1.0 * count * passes, "keys");
    }
};
