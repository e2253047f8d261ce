#pragma once

#include "ir/builder.h"

namespace freshet::ir {

/// A simpler value with exactly the bits of the arithmetic instruction `inst`, if one is known.
/// Otherwise `inst` may have had its operands put in a standard order.
std::optional<Value> simplify(Builder& builder, Inst& inst);

/// Whether the first two operands can be exchanged without changing a bit.
bool is_commutative(Op op);

}  // namespace freshet::ir
