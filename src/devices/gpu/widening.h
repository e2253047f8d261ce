// Calls on views cannot join a chain, but their equals on whole planes can; see ir/widen.h.
#pragma once

#include <deque>

#include "devices/gpu/engine.h"
#include "ir/widen.h"

namespace freshet::devices::gpu {

/// Whether a call is a map or a reduction over all of its domain, with no views.
bool is_whole(const Call& call);

/// A batch, with each call widened if it needs to be and can be.
class WidenedCalls {
public:
    void start(Batch batch);
    /// Calls are widened as they are first asked for.
    Batch first(size_t count);
    const Call& operator[](size_t index) { return *first(index + 1).back(); }

private:
    Call* widen(Call& call);
    bool find_placement(const Call& call);

    Batch batch_;
    std::vector<Call*> calls_;
    std::deque<Call> made_;  // the first `made_count_`; the rest are kept for their capacity
    size_t made_count_ = 0;
    ir::Placement placement_;
};

}  // namespace freshet::devices::gpu
