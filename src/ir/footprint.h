// Which elements a call reads, relative to the element that it writes.
#pragma once

#include <span>

#include "ir/ir.h"

namespace freshet::ir {

using Extents = std::array<int64_t, kAxes>;

/// The coordinates read on one axis of a plane, before they are clamped to it.
struct Reach {
    /// From `lo` to `hi` past the position on this axis; or, if -1, from `lo` to `hi` themselves.
    int follows = -1;
    int64_t lo = 0;
    int64_t hi = 0;
    /// Whether a coordinate that leaves the domain may come back at its other end, as in a
    /// periodic grid.
    bool wraps = false;

    bool operator==(const Reach&) const = default;
};

using Footprint = std::array<Reach, kAxes>;

/// The footprint of each read slot of an optimised kernel, for one call over `domain`. It is never
/// too small, however the index is spelled: one that cannot be bounded covers the whole axis.
std::vector<Footprint> find_footprints(const Kernel& kernel, std::span<const uint32_t> constants,
                                       const Extents& domain);

}  // namespace freshet::ir
