#include "devices/cpu/buffer.h"

#include <cstring>

#include "devices/cpu/launch.h"

namespace freshet::cpu {
namespace {

constexpr int64_t kCacheLine = 64;

Extents find_strides(int64_t size, const Extents& extents) {
    Extents strides = {size};
    for (int axis = 1; axis < kAxes; axis++) {
        int64_t stride = strides[axis - 1] * extents[axis - 1];
        if (extents[0] >= kShortRow && extents[axis] > 1) {
            stride = (stride + kCacheLine - 1) / kCacheLine * kCacheLine;
            // Neighbouring rows would compete for the same cache sets.
            if (stride % 4096 == 0) stride += (axis == 1 ? 3 : 5) * kCacheLine;
        }
        strides[axis] = stride;
    }
    return strides;
}

}  // namespace

PlaneBuffer::PlaneBuffer(ir::Scalar scalar, const Extents& extents)
    : extents(extents),
      strides(find_strides(static_cast<int64_t>(ir::size_of(scalar)), extents)),
      block_(std::max<size_t>(bytes(), 1)) {}

int PlaneBuffer::slab_axis() const {
    int axis = kAxes - 1;
    while (axis > 0 && extents[axis] == 1) axis--;
    return axis;
}

bool PlaneBuffer::has_equal_slab(int64_t index, const PlaneBuffer& other,
                                 int64_t other_index) const {
    const int axis = slab_axis();
    const size_t row_bytes = strides[0] * (axis == 0 ? 1 : extents[0]);
    for (int64_t z = 0; z < (axis > 2 ? extents[2] : 1); z++) {
        for (int64_t y = 0; y < (axis > 1 ? extents[1] : 1); y++) {
            const int64_t row = y * strides[1] + z * strides[2];
            if (std::memcmp(slab(index) + row, other.slab(other_index) + row, row_bytes) != 0)
                return false;
        }
    }
    return true;
}

}  // namespace freshet::cpu
