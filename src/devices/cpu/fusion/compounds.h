// Puts a call of a compound in place of its members' calls; see ir/compound.h.
#pragma once

#include "devices/cpu/engine.h"

namespace freshet::cpu {

/// The calls of a batch, one by one, joined wherever a compound fits them.
class JoinedCalls {
public:
    explicit JoinedCalls(Engine& engine) : engine_(engine) {}

    void start(runtime::Batch batch);
    /// Null after the last. Calls are asked for in order, and last until the next `start`.
    const runtime::Call* at(size_t index);
    /// How many of the batch's calls the first `count` stand for.
    size_t members(size_t count) const { return count == 0 ? 0 : calls_[count - 1].second; }
    size_t batch_size() const { return batch_.size(); }

private:
    bool match(const runtime::Kernel& compound, runtime::Batch calls);
    bool is_safe(const runtime::Kernel& compound, runtime::Batch calls) const;
    const runtime::Call& join(const runtime::Kernel& compound, runtime::Batch calls);

    Engine& engine_;
    runtime::Batch batch_;
    std::vector<std::pair<const runtime::Call*, size_t>> calls_;  // each with its end in the batch
    std::deque<runtime::Call> joined_;
    size_t joined_in_use_ = 0;
    std::vector<const runtime::Operand*> wires_;
};

}  // namespace freshet::cpu
