// How many vectors a trip of a kernel's inner loop computes.
#pragma once

#include "codegen/cpu/facts.h"

namespace freshet::codegen::cpu {

struct Tiling {
    int lanes = 4;
    int rows = 1;
    /// Vectors side by side in the general body, which copes with edges and tails.
    int general_columns = 1;
    /// The same for the interior body, which assumes that there are none; 0 if it is left out.
    int interior_columns = 0;
    bool uses_interior_kernel = false;
    /// Whether the general body is sure to see few of the elements.
    bool is_general_rare = false;
    /// Whether to prefer small code to fast code.
    bool is_compact = true;
};

/// Enough independent vectors to hide latency and share loads, within what the registers and the
/// compiler's time allow. `interior` is null, or what the interior body could run instead.
/// `is_rare` says that few calls will use this variant.
Tiling choose_tiling(const Facts& facts, const Facts* interior, int lanes, bool is_rare);

}  // namespace freshet::codegen::cpu
