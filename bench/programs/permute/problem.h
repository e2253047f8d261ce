// Moves each value to the place that an index names. The indices are a shuffle. If they are
// `fresh`, each pass first adds 1 to them, so that nothing is known of them from earlier passes.
//
// usage: permute [count] [passes] [fresh]
#pragma once

#include <algorithm>
#include <numeric>

#include "../../common/measure.h"

struct Problem {
    int count, passes;
    bool is_fresh;
    std::vector<float> values;
    std::vector<int> places;

    Problem(int argc, char** argv)
        : count(argument(argc, argv, 1, 1000)),
          passes(argument(argc, argv, 2, 2)),
          is_fresh(argc > 3),
          values(noise(count)),
          places(count) {
        std::iota(places.begin(), places.end(), 0);
        unsigned seed = 5u;
        for (int i = count - 1; i > 0; i--)
            std::swap(places[i], places[int(double(uniform(&seed)) * (i + 1))]);
    }

    void report(double seconds) const {
        printf("first %.4e\nweighted mean %.4e\n", values[0], weighted_mean(values));
        report_rate(seconds, 1.0 * count * passes, "elements");
    }
};
