// Turns a call on parts of planes into one on whole planes, which leaves the rest as it was.
#pragma once

#include "ir/footprint.h"

namespace freshet::ir {

/// Where a call lies in its planes. Every output has the same extents and the same view.
struct Placement {
    struct Part {
        Extents extents{};  ///< Of the whole plane.
        Extents lo{};
        Extents hi{};
        // NOLINTNEXTLINE(modernize-use-nullptr): the check misreads the comparisons with 0.
        auto operator<=>(const Part&) const = default;
    };
    std::vector<Part> reads;     ///< The view of each read slot.
    Part written;                ///< The elements that are written.
    bool keeps_the_rest = true;  ///< Otherwise those are all of the outputs.
    Extents domain{};            ///< Of the result: an output's extents, or a little more.
    Extents origin{};            ///< The element that position 0 stands for.
    // NOLINTNEXTLINE(modernize-use-nullptr)
    auto operator<=>(const Placement&) const = default;
};

/// Whether a plane is smaller than a domain, but only by the cell or two of a staggered grid.
inline bool falls_short(const Extents& plane, const Extents& domain) {
    int64_t missing = 0;
    for (int axis = 0; axis < kAxes; axis++) {
        const int64_t gap = domain[axis] - plane[axis];
        if (gap < 0 || gap > (domain[axis] < 32 ? 0 : 2)) return false;
        missing += gap;
    }
    return missing > 0;
}

/// No extent may exceed this.
constexpr int64_t kLongestWidenedAxis = 1 << 24;

/// `kernel` must be a map with no loop. The result's slots are the same read ones, then if it keeps
/// the rest one for the earlier contents of each output, then the outputs. Its gathers stay inside
/// a plane that falls short without relying on being clamped.
Kernel widen(const Kernel& kernel, const Placement& placement);

}  // namespace freshet::ir
