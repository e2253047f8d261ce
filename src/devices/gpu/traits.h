// What the GPU scheduler works out once about each kernel.
#pragma once

#include <memory>

#include "runtime/graph.h"

namespace freshet::devices::gpu {

struct Traits {
    explicit Traits(const runtime::Kernel& kernel);

    /// Whether the iterators from which the kernel gathers all start at 0, as they nearly always
    /// do.
    bool starts_at_zero(const runtime::Call& call) const;
    /// The kernel that serves a call. Knowing those starts makes its offsets literal.
    const ir::Kernel& code(const runtime::Call& call) const {
        return starts_at_zero(call) ? from_zero : call.kernel->ir;
    }

    /// A gather argument whose components are read together, at places that do not follow x.
    struct Record {
        std::vector<uint32_t> slots;
        bool is_in_loop = false;
        bool is_regular = false;  ///< The places follow from the position alone.
    };

    /// An axis of a plane that is gathered only at loop counters, which run from 0 or more up to a
    /// limit. Without their clamps, such addresses become increments.
    struct Count {
        uint32_t slot = 0;
        int axis = 0;
        ir::Value limit = 0;  ///< A Literal or a Constant.

        bool stays_inside(const runtime::Call& call) const;
    };

    bool commutes = false;
    bool has_loop = false;
    bool runs_in_lockstep = false;
    uint64_t fingerprint = 0;
    std::vector<Count> counts;
    std::vector<Record> records;
    std::vector<uint32_t> start_words;
    ir::Kernel from_zero;
};

class KernelTraits {
public:
    const Traits& of(const runtime::Kernel& kernel) {
        if (kernel.id >= known_.size()) known_.resize(kernel.id + 1);
        if (!known_[kernel.id]) known_[kernel.id] = std::make_unique<Traits>(kernel);
        return *known_[kernel.id];
    }

private:
    std::vector<std::unique_ptr<Traits>> known_;
};

}  // namespace freshet::devices::gpu
