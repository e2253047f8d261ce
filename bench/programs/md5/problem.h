// The MD5 digests of many eight-byte keys: integer arithmetic and rotations.
//
// usage: md5 [count] [passes]
#pragma once

#include "../../common/measure.h"

struct Problem {
    static constexpr unsigned kSalt = 0x746c6173;
    int count, passes;
    std::vector<unsigned> keys, digests;

    Problem(int argc, char** argv)
        : count(argument(argc, argv, 1, 1000)),
          passes(argument(argc, argv, 2, 2)),
          keys(count),
          digests(4 * size_t(count)) {
        for (int i = 0; i < count; i++) keys[i] = 2654435761u * i;
    }

    void report(double seconds) const {
        unsigned sum = 0;
        for (const unsigned word : digests) sum += word;
        printf("first word %u\nsum of words %u\n", digests[0], sum);
        report_rate(seconds, 1.0 * count * passes, "hashes");
    }
};
