// Calls on views, or on the slightly different shapes of a staggered grid, cannot join a chain. But
// their equals on one whole domain can; see ir/widen.h.
#pragma once

#include <deque>

#include "devices/gpu/engine.h"
#include "ir/widen.h"

namespace freshet::devices::gpu {

/// A batch, with each call widened if it needs to be and can be.
class WidenedCalls {
public:
    void start(Batch batch);
    /// Calls are widened as they are first asked for.
    Batch first(size_t count) {
        while (calls_.size() < count) add_next();
        return Batch(calls_).first(count);
    }
    const Call& operator[](size_t index) { return *first(index + 1).back(); }
    /// Whether one is now a map or a reduction over all of its domain, with no views.
    bool is_whole(size_t index) {
        first(index + 1);
        return are_whole_[index] != 0;
    }
    bool is_staggered() const { return staggered_domain_.has_value(); }

private:
    void add_next();
    /// Null if it cannot.
    Call* widen(const Call& call);
    bool find_placement(const Call& call);

    Batch batch_;
    std::optional<Extents> staggered_domain_;
    std::vector<Call*> calls_;
    std::vector<uint8_t> are_whole_;
    std::deque<Call> made_;  // the first `made_count_`; the rest are kept for their capacity
    size_t made_count_ = 0;
    ir::Placement placement_;
};

}  // namespace freshet::devices::gpu
