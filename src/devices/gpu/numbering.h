// Numbers the values that consecutive calls use, in the order in which they first appear.
#pragma once

#include "devices/gpu/engine.h"

namespace freshet::devices::gpu {

class Numbering {
public:
    void clear() {
        planes.clear();
        slots.clear();
    }

    /// Whether the value has a number. Anything else that uses Value::scratch undoes this.
    bool has(const Value& value) const {
        return value.scratch < planes.size() && planes[value.scratch].value == &value;
    }

    /// Gives the next slot a plane of its own.
    void add_new(const Operand& operand) {
        slots.push_back(operand.value->scratch = planes.size());
        planes.push_back(operand);
    }

    /// The same, unless the value has one. The operand must be no view.
    void add(const Operand& operand) {
        if (has(*operand.value)) {
            slots.push_back(operand.value->scratch);
        } else {
            add_new(operand);
        }
    }

    /// Fills in the chain of the first calls that were numbered. It stores what outlives them; a
    /// single call stores all.
    void describe(Batch calls, Chain& chain) const;

    std::vector<Operand> planes;
    std::vector<uint32_t> slots;  ///< The plane of each slot of each call.
};

}  // namespace freshet::devices::gpu
