// The passes. Each gives a kernel that computes the same bits, unless it says otherwise.
#pragma once

#include "ir/ir.h"

namespace freshet::ir {

/// Turns each private Local whose subscripts are all literals into SSA values.
Kernel promote_locals(const Kernel& kernel);

/// Unrolls innermost loops whose few trips can be counted from literals.
Kernel unroll_loops(const Kernel& kernel);

/// Follows branches on literals, turns short branches without effects into Selects, and replaces
/// Phis and Results that can have only one value.
Kernel flatten_branches(const Kernel& kernel);

/// Drops instructions, Phis, Results and Locals that no output depends on.
Kernel prune_code(const Kernel& kernel);

/// Drops stores of an output's own contents, then the unused slots, and puts the read ones first.
Kernel prune_slots(const Kernel& kernel);

/// Fuses each product that only sums and differences use. This changes the rounding.
Kernel place_fmas(const Kernel& kernel);

/// Gives the kernel Guards, and computes iterators and `indexof` from the position.
Kernel assume_equal_shapes(const Kernel& kernel);

/// Makes a coordinate relative where it is the position plus a whole number that does not depend on
/// the position. That is exact even where floats are not. In a kernel with Guards, it adds those
/// that this takes.
Kernel find_taps(const Kernel& kernel);

}  // namespace freshet::ir
