// Remembers which scatters had writes that collided. A later call with the same indices has the
// same, so a device need not find out again.
#pragma once

#include <map>
#include <set>

#include "runtime/graph.h"

namespace freshet::runtime {

enum class Collisions : uint8_t {
    New,      // no call has had these indices
    Unknown,  // one has, but no device found out
    None,
    Some,
};

class CollisionLog {
public:
    /// What is known of calls that write the same elements as `call`, for the device to update. It
    /// lasts until the next use.
    Collisions& find(const Call& call);

    /// Kernels for which a device's quick way has failed, as it probably would again.
    std::set<const Kernel*> tangled;

private:
    std::map<std::vector<int64_t>, Collisions> known_;
    std::vector<int64_t> key_;
    Collisions unnamed_ = Collisions::New;
};

/// A bit for each axis on which the call has several positions.
uint8_t spanned_axes(const Call& call);

}  // namespace freshet::runtime
