// The calls that have not been computed, and who keeps which value alive.
#pragma once

#include <deque>

#include "runtime/graph.h"

namespace freshet::runtime {

class Queue;

/// Gives a reference back to the queue.
struct Release {
    Queue* queue;
    void operator()(Value* value) const;
    void operator()(Call* call) const;
};
using HeldValue = std::unique_ptr<Value, Release>;
using HeldCall = std::unique_ptr<Call, Release>;

/// A value is referenced by the stream that holds it and by the calls that read it. A call lives
/// while an output that has no buffer is referenced, so work that no one can read is dropped.
class Queue {
public:
    HeldValue make_value(ir::Scalar scalar, const Extents& extents);
    HeldValue hold(Value* value);
    /// Keeps a call alive even if no one reads its outputs.
    HeldCall hold(Call* call);
    /// Takes over a reference that exists already.
    HeldValue adopt(Value* value) { return {value, {this}}; }

    /// Gives up a reference. Most are not the last.
    void release(Value* value) {
        if (value->references > 1) {
            value->references--;
        } else {
            adopt(value).reset();
        }
    }

    /// A call over all of `domain`, whose operands and constants are all still to be set. It must
    /// be pushed before anything else is done to the queue.
    Call* make_call(const Kernel& kernel, const Extents& domain);
    /// Queues a call. Its reads and bases gain a reference; its outputs must be new values.
    void push(Call* call);
    /// Lets go of the outputs that now have buffers. The call lives on if it has a recipe to serve.
    void retire(Call& call);

    /// The live calls, oldest first.
    std::span<Call* const> calls();
    /// At least the number of live calls.
    size_t size() const { return calls_.size(); }

private:
    friend Release;

    void drop_reference(Value* value);
    void free_value(Value* value);
    void free_dying_calls();

    std::vector<Call*> calls_;
    std::vector<Call*> dying_;
    std::deque<Value> all_values_;
    std::deque<Call> all_calls_;
    std::vector<Value*> spare_values_;
    std::vector<Call*> spare_calls_;
    int64_t last_serial_ = 0;
};

/// Calls `visit` with each value that `call` needs: its reads, then its bases.
template <class Visit>
void for_each_input(const Call& call, const Visit& visit) {
    for (const Operand& read : call.reads()) visit(*read.value);
    for (const Operand& written : call.writes()) {
        if (written.base != nullptr) visit(*written.base);
    }
}

}  // namespace freshet::runtime
