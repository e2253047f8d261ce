// Numbers the values that consecutive calls use, in the order in which they first appear.
#pragma once

#include "devices/gpu/engine.h"

namespace freshet::devices::gpu {

class Numbering {
public:
    void clear() { plane_count_ = slot_count_ = 0; }

    /// Numbers the slots of one more call. With `shares`, a value that it reads keeps the number
    /// that it has; the call must then have no views, and nothing else may use Value::scratch.
    void add(const Call& call, bool shares);

    /// Fills in the chain of the first calls that were numbered. It stores what outlives them; a
    /// single call stores all.
    void describe(Batch calls, Chain& chain) const;

    std::span<const Operand> planes() const { return {planes_.data(), plane_count_}; }
    /// The plane of each slot of each call.
    std::span<const uint32_t> slots() const { return {slots_.data(), slot_count_}; }

private:
    // These only grow, since this runs for every argument of every call.
    std::vector<Operand> planes_;
    std::vector<uint32_t> slots_;
    size_t plane_count_ = 0;
    size_t slot_count_ = 0;
};

}  // namespace freshet::devices::gpu
