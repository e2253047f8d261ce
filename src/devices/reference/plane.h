// The reference device's memory: dense planes of bit patterns.
#pragma once

#include <cstdlib>
#include <cstring>

#include "ir/evaluate.h"
#include "runtime/error.h"
#include "runtime/graph.h"

namespace freshet::reference {

class DensePlane : public runtime::Buffer {
public:
    /// Zeros.
    DensePlane(ir::Scalar scalar, const runtime::Extents& extents)
        : extents_(extents),
          size_(ir::size_of(scalar)),
          bytes_(static_cast<char*>(std::calloc(runtime::count(extents) + 1, size_)), &std::free) {
        if (!bytes_) throw runtime::OutOfMemory("the host is out of memory");
    }

    static DensePlane& of(const runtime::Value& value) {
        return static_cast<DensePlane&>(*value.buffer);
    }

    char* at(const runtime::Extents& p) const {
        return bytes_.get() +
               size_ * (p[0] + extents_[0] * (p[1] + extents_[1] * (p[2] + extents_[2] * p[3])));
    }

    ir::Bits get(const runtime::Extents& position, ir::Scalar as) const {
        ir::Bits bits = 0;
        std::memcpy(&bits, at(position), size_);
        if (as == ir::Scalar::I8) return static_cast<uint32_t>(static_cast<int8_t>(bits));
        if (as == ir::Scalar::I16) return static_cast<uint32_t>(static_cast<int16_t>(bits));
        return bits;
    }

    void set(const runtime::Extents& position, ir::Bits bits) {
        std::memcpy(at(position), &bits, size_);
    }

    /// Whether it still holds the zeros that a stream starts with.
    bool is_unwritten = false;

private:
    runtime::Extents extents_;
    size_t size_;
    std::unique_ptr<char, decltype(&std::free)> bytes_;
};

/// Visits the positions of a box in row-major order.
template <class Visit>
void for_each_position(const runtime::Box& box, const Visit& visit) {
    for (int64_t w = box.lo[3]; w < box.hi[3]; w++) {
        for (int64_t z = box.lo[2]; z < box.hi[2]; z++) {
            for (int64_t y = box.lo[1]; y < box.hi[1]; y++) {
                for (int64_t x = box.lo[0]; x < box.hi[0]; x++) visit(runtime::Extents{x, y, z, w});
            }
        }
    }
}

}  // namespace freshet::reference
