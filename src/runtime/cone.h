// Serves a small read without running the bulk of the queue.
#pragma once

#include <deque>
#include <unordered_map>

#include "runtime/device.h"

namespace freshet::runtime {

/// Copies of the queued calls that a read depends on, each cut down to the positions that matter.
/// They write values of their own, so running them leaves the queue as it was.
class Cone {
public:
    /// Nothing if the cone would cost more than `budget` element updates.
    static std::optional<Cone> find(Batch queued, const Transfer& read, int64_t launch_cost,
                                    int64_t budget);

    Batch calls() const { return order_; }
    /// The value that holds the part of `value` that was asked for, once the calls have run.
    Value* stand_in(Value* value) const;

private:
    using Regions = std::vector<std::pair<const Call*, Box>>;

    Cone(const Regions& last_first, const Transfer& read);
    void add(const Call& original, const Box& region);

    std::deque<Call> calls_;
    std::deque<Value> values_;
    std::vector<Call*> order_;
    std::unordered_map<const Value*, Value*> stand_ins_;
};

/// The whole of each stream in which *probes* record a little of large results that later calls
/// overwrite, and which no call reads.
std::vector<Transfer> find_probe_records(Batch queued);

}  // namespace freshet::runtime
