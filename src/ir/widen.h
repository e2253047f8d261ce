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
        auto operator<=>(const Part&) const = default;
    };
    std::vector<Part> reads;  ///< The view of each read slot.
    Part written;             ///< The elements that are written.
    Extents origin{};         ///< The element that position 0 stands for.
    auto operator<=>(const Placement&) const = default;
};

/// No extent may exceed this.
constexpr int64_t kLongestWidenedAxis = 1 << 24;

/// `kernel` must be a map with no loop. The result's domain is the whole of an output. Its slots
/// are the same read ones, then one for the earlier contents of each output, then the outputs.
Kernel widen(const Kernel& kernel, const Placement& placement);

}  // namespace freshet::ir
