// Kernels that work on cached data leave main memory idle. So each one also asks for a share of
// the rows that the front will reach next.
#pragma once

#include "devices/cpu/fusion/schedule.h"

namespace freshet::cpu {

/// One step's share.
struct Prefetch {
    const PlaneBuffer* buffer = nullptr;  ///< Null for none.
    int64_t lead =
        0;  ///< From the step's own position to the buffer's next rows, on the schedule's axis.
    int64_t skip = 0;  ///< The bytes of those rows that other steps take, for each 16 positions.
    int64_t pace = 0;  ///< See Launch::pace.

    /// For a box of `positions` whose next rows start at `corner`.
    void aim(Launch& launch, const Extents& corner, int64_t positions) const {
        launch.ahead = buffer->at(corner) + (positions * skip >> 4);
        launch.pace = pace;
    }
};

/// By step. `buffers` has the memory of each store that should be fetched, and otherwise null.
std::vector<Prefetch> share_prefetches(const Schedule& schedule,
                                       const std::vector<const PlaneBuffer*>& buffers);

}  // namespace freshet::cpu
