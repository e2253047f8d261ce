// Sizes and boxes. Everything is in the order x, y, z, w, and unused axes have extent 1.
#pragma once

#include <algorithm>

#include "ir/footprint.h"

namespace freshet::runtime {

using ir::Extents;
using ir::kAxes;

constexpr Extents kOneElement = {1, 1, 1, 1};

/// Every call compares many of these, and the standard operator calls memcmp.
inline bool operator==(const Extents& a, const Extents& b) {
    return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3])) == 0;
}

inline int64_t count(const Extents& extents) {
    return extents[0] * extents[1] * extents[2] * extents[3];
}

/// The positions from `lo` up to but excluding `hi`.
struct Box {
    Extents lo{};
    Extents hi{};

    static Box of(const Extents& extents) { return {{}, extents}; }

    Extents extents() const { return {hi[0] - lo[0], hi[1] - lo[1], hi[2] - lo[2], hi[3] - lo[3]}; }
    bool empty() const {
        return hi[0] <= lo[0] || hi[1] <= lo[1] || hi[2] <= lo[2] || hi[3] <= lo[3];
    }
    /// The same box, counted from `origin`.
    Box from(const Extents& origin) const {
        Box box = *this;
        for (int axis = 0; axis < kAxes; axis++) {
            box.lo[axis] -= origin[axis];
            box.hi[axis] -= origin[axis];
        }
        return box;
    }
    bool operator==(const Box&) const = default;
};

inline Box intersect(Box a, const Box& b) {
    for (int axis = 0; axis < kAxes; axis++) {
        a.lo[axis] = std::max(a.lo[axis], b.lo[axis]);
        a.hi[axis] = std::min(a.hi[axis], b.hi[axis]);
    }
    return a;
}

/// The smallest box that holds both.
inline Box hull(Box a, const Box& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    for (int axis = 0; axis < kAxes; axis++) {
        a.lo[axis] = std::min(a.lo[axis], b.lo[axis]);
        a.hi[axis] = std::max(a.hi[axis], b.hi[axis]);
    }
    return a;
}

}  // namespace freshet::runtime
