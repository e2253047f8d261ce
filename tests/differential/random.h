// Seeded choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace freshet::differential {

class Random {
public:
    explicit Random(uint64_t seed) : engine_(seed) {}

    /// From `lo` to `hi` inclusive.
    int between(int64_t lo, int64_t hi) { return static_cast<int>(lo + engine_() % (hi - lo + 1)); }
    bool one_in(int n) { return between(1, n) == 1; }
    float real() { return static_cast<float>(between(-4000, 4000)) / 1000; }

    template <class List>
    auto pick(const List& list) {
        return std::data(list)[between(0, std::ssize(list) - 1)];
    }
    template <class T>
    T pick(std::initializer_list<T> list) {
        return pick<std::initializer_list<T>>(list);
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace freshet::differential
