// Recognises the gathers that read a near neighbour, however their indices are spelled.
#pragma once

#include <map>
#include <span>

#include "ir/footprint.h"

namespace freshet::codegen::gpu {

/// Stencils have up to this many axes, and reach this far along each.
constexpr int kStencilAxes = 3;
constexpr int kLongestShift = 8;

/// On one axis, the element read relative to the position.
struct Shift {
    /// A position near an end that reads at another offset, as clamps and mirrors make it.
    struct Edge {
        int at;  ///< If negative, it counts from the end.
        int offset;
    };
    int offset = 0;
    std::vector<Edge> edges;
    bool wraps = false;  ///< Some offsets lead past one end, and come round at the other.
    int below = 0;       ///< The furthest of them on each side; neither is negative.
    int above = 0;

    bool is_zero() const { return below == 0 && above == 0; }
};

using Tap = std::array<Shift, kStencilAxes>;

/// The gathers of a call over `domain` that are taps if they read a plane of the same extents.
/// With no `constants`, those that depend on any are left out.
std::map<ir::Value, Tap> find_taps(const ir::Kernel& kernel, std::span<const uint32_t> constants,
                                   const ir::Extents& domain);

}  // namespace freshet::codegen::gpu
