// A plane in host memory.
#pragma once

#include "brook/detail/cpu_abi.hpp"
#include "devices/cpu/pool.h"
#include "runtime/graph.h"

namespace freshet::cpu {

using runtime::Box;
using runtime::Extents;
using runtime::kAxes;
using runtime::operator==;

/// The coordinates from `lo` up to but excluding `hi`.
struct Range {
    int64_t lo = 0;
    int64_t hi = 0;

    int64_t length() const { return hi - lo; }
};
/// In order, and apart.
using Ranges = std::vector<Range>;

class PlaneBuffer : public runtime::Buffer {
public:
    /// The layout depends only on the extents and the size of an element.
    PlaneBuffer(ir::Scalar scalar, const Extents& extents);

    static PlaneBuffer& of(const runtime::Value& value) {
        return static_cast<PlaneBuffer&>(*value.buffer);
    }

    char* at(const Extents& p) const {
        return block_.data() + p[0] * strides[0] + p[1] * strides[1] + p[2] * strides[2] +
               p[3] * strides[3];
    }
    /// Fills in all of `plane` but its row tables. Without a view, it is the whole buffer.
    void describe(Plane& plane, const Box* view) const {
        plane.base = view != nullptr ? at(view->lo) : block_.data();
        for (int axis = 0; axis < kAxes; axis++) {
            plane.stride[axis] = strides[axis];
            plane.extent[axis] = view != nullptr ? view->hi[axis] - view->lo[axis] : extents[axis];
        }
    }
    size_t bytes() const { return extents[3] * strides[3]; }

    /// A *slab* is all that has one coordinate on the outermost axis that is longer than 1.
    int slab_axis() const;
    char* slab(int64_t index) const { return block_.data() + index * strides[slab_axis()]; }
    bool has_equal_slab(int64_t index, const PlaneBuffer& other, int64_t other_index) const;

    /// To precede any change of the contents.
    void forget_contents() {
        equal_slabs.reset();
        contents = 0;
    }

    const Extents extents;
    const Extents strides;  ///< In bytes.
    /// Runs of slabs that are known to be equal; nothing until someone has looked.
    std::optional<Ranges> equal_slabs;
    /// Buffers with the same number hold the same data; 0 until someone has looked.
    uint64_t contents = 0;

private:
    Block block_;
};

}  // namespace freshet::cpu
