// What every benchmark program and peer shares: arguments, test data, the clock and the report.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

inline int argument(int argc, char** argv, int index, int otherwise) {
    return index < argc ? atoi(argv[index]) : otherwise;
}

inline double now() {
    timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

/// The next of a sequence of numbers in [0, 1).
inline float uniform(unsigned* seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 8) * (1.0f / 16777216.0f);
}

inline std::vector<float> noise(size_t count, unsigned seed = 12345u) {
    std::vector<float> values(count);
    for (float& value : values) value = uniform(&seed);
    return values;
}

inline double sum_of_squares(const std::vector<float>& values) {
    double sum = 0.0;
    for (const float value : values) sum += double(value) * value;
    return sum;
}

/// A mean that changes if the values change places.
inline double weighted_mean(const std::vector<float>& values) {
    double sum = 0.0;
    unsigned seed = 99u;
    for (size_t i = 0; i < values.size(); i++)
        sum += values[i] * (uniform(&seed) + double(i) / values.size());
    return sum / values.size();
}

/// The seconds that `passes` calls of `work` take, after one to warm up.
template <class Work>
double time_passes(int passes, Work work) {
    work();
    const double start = now();
    for (int pass = 0; pass < passes; pass++) work();
    return now() - start;
}

/// The line that the runner reads. A peer written in several ways gives one for each `variant`.
inline void report_rate(double seconds, double amount, const char* unit, const char* variant = "") {
    fprintf(stderr, "%.6f s, %.4f M%s/s %s\n", seconds, 1e-6 * amount / seconds, unit, variant);
}
