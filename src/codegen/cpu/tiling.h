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
    bool uses_tape = false;  ///< In the interior; see tape.h.
    /// Whether the general body calls a function for gathers with offsets that vary.
    bool is_general_small = true;
    /// Whether it does so for all gathers.
    bool is_compact = true;
    /// Whether it clamps shifted gathers without a call, which would spill every vector register.
    bool inlines_edges = false;
};

/// About how many machine instructions the kernel takes for one vector.
int estimate_size(const Facts& facts);

/// How much of the compiler's time a kernel may take.
enum class Effort { Full, Plain, Least };

/// Enough independent vectors to hide latency and share loads, within what the registers allow.
/// `interior` is null, or what the interior body could run instead.
Tiling choose_tiling(const Facts& facts, const Facts* interior, int lanes, Effort effort);

/// The vectors side by side in the interior of one phase of a group.
int choose_phase_columns(const Facts& facts, ir::Value first, ir::Value last, int lanes);

}  // namespace freshet::codegen::cpu
