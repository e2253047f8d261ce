// Whole numbers of steps, for sizes and coordinates.
#pragma once

#include <cstdint>
#include <type_traits>

namespace freshet {

/// For `n` of 0 or more.
constexpr int64_t divide_up(int64_t n, int64_t step) { return (n + step - 1) / step; }

/// `n` may be negative.
template <class Integer>
constexpr Integer round_up(Integer n, std::type_identity_t<Integer> step) {
    return n + (step - n % step) % step;
}

}  // namespace freshet
