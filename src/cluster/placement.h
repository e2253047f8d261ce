// Which rank holds which part of a plane.
#pragma once

#include "runtime/shape.h"

namespace freshet::cluster {

/// The coordinates on one axis from `lo` up to but excluding `hi`.
struct Span {
    int64_t lo = 0;
    int64_t hi = 0;

    bool empty() const { return hi <= lo; }
    bool contains(const Span& other) const {
        return other.empty() || (lo <= other.lo && other.hi <= hi);
    }
    Span operator&(const Span& other) const {
        return {std::max(lo, other.lo), std::min(hi, other.hi)};
    }
    /// The smallest span that holds both.
    Span operator|(const Span& other) const {
        if (empty() || other.empty()) return empty() ? other : *this;
        return {std::min(lo, other.lo), std::max(hi, other.hi)};
    }
};

struct Spread {
    int ranks = 1;
    int64_t least_split = 0;  ///< Planes with fewer elements are whole on every rank.
};

/// A large plane is cut into slabs along its outermost axis. It depends on the extents alone.
class Placement {
public:
    Placement(const runtime::Extents& extents, const Spread& spread)
        : extents_(extents),
          ranks_(spread.ranks),
          is_split_(runtime::count(extents) >= spread.least_split) {
        while (axis_ > 0 && extents[axis_] == 1) axis_--;
    }

    int axis() const { return axis_; }
    bool is_split() const { return is_split_; }
    Span whole() const { return {0, extents_[axis_]}; }

    /// What a rank must compute.
    Span owned(int rank) const {
        if (!is_split_) return whole();
        return {extents_[axis_] * rank / ranks_, extents_[axis_] * (rank + 1) / ranks_};
    }

    /// What a rank has memory for: its slab and room for halos, which limits a batch's depth.
    Span window(int rank, int rooms = 1) const {
        const int64_t room =
            std::clamp<int64_t>(extents_[axis_] / ranks_ / 16, 2, axis_ == 0 ? 8192 : 32);
        return Span{owned(rank).lo - rooms * room, owned(rank).hi + rooms * room} & whole();
    }

    Span span_of(const runtime::Box& box) const { return {box.lo[axis_], box.hi[axis_]}; }

    runtime::Box box_of(const Span& span) const {
        runtime::Box box = runtime::Box::of(extents_);
        box.lo[axis_] = span.lo;
        box.hi[axis_] = span.hi;
        return box;
    }

private:
    runtime::Extents extents_;
    int ranks_;
    bool is_split_;
    int axis_ = runtime::kAxes - 1;
};

}  // namespace freshet::cluster
