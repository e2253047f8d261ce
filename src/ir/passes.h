// The pipeline from a front end's kernel to what the devices run.
#pragma once

#include <functional>
#include <span>

#include "ir/ir.h"

namespace freshet::ir {

/// The optimised forms of one kernel. The first serves any call. A second, if there is one, has
/// Kernel::guards: it computes iterators and `indexof` from the position rather than loading them,
/// and more of its gathers are relative. Both give the same results where the guards hold.
using Variants = std::vector<Kernel>;

/// Promotes variables to SSA, unrolls short counted loops, flattens cheap branches, makes gathers
/// at the position plus a whole offset relative, places every fused multiply-add and drops what is
/// unused. Back ends must add no contraction of their own.
Variants optimise(const Kernel& kernel);

/// An optimised kernel with the constant words for which `is_known` holds replaced by their values
/// in `constants`, and simplified again. Slots and constants keep their numbers, and no result
/// changes by a bit.
Kernel bind_constants(const Kernel& kernel, std::span<const uint32_t> constants,
                      const std::function<bool(uint32_t word)>& is_known);

}  // namespace freshet::ir
