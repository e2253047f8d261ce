// A row of a kernel with groups: for each group, a loop along x for each of its phases.
#pragma once

#include "codegen/cpu/vector_walker.h"

namespace freshet::codegen::cpu {

/// Returns the bytes of workspace that it needs.
int64_t write_groups(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out);

}  // namespace freshet::codegen::cpu
