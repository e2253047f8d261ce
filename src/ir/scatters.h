// What can be told about a kernel's scatters without running it.
#pragma once

#include "ir/ir.h"

namespace freshet::ir {

struct Scatters {
    struct Target {
        /// Slots that are written alike have the same number, counted from 0. Others have -1.
        int pattern = -1;
        /// A bit for each axis such that positions that differ on it never write one element.
        uint8_t separating_axes = (1 << kAxes) - 1;
    };
    std::vector<Target> targets;  ///< By slot.

    /// Beside sizes, all that decides which elements are written: read slots and constant words.
    std::vector<uint32_t> deciding_slots;
    std::vector<uint32_t> deciding_words;

    /// Whether positions that differ only on `axes` may write one element of any slot.
    bool may_collide(uint8_t axes) const;
};

Scatters analyse_scatters(const Kernel& kernel);

}  // namespace freshet::ir
