// The index stream of streamGatherOp and streamScatterOp, checked and followed on the device.
#pragma once

#include "runtime/stream.h"

namespace freshet::api {

/// For each position of an index stream, the nearest position of another stream.
class Places {
public:
    /// Throws runtime::Error if one lies outside `indexed`.
    Places(const runtime::Stream& index, const runtime::Stream& indexed);

    /// A new stream, of the index's shape, with the elements at these places.
    runtime::Stream fetch() const;
    /// Each place as a row-major offset.
    std::vector<size_t> offsets() const;

private:
    runtime::Stream indexed_;
    std::vector<runtime::Stream> axes_;  ///< Of ints, x first; missing axes have an extent of 1.
};

}  // namespace freshet::api
