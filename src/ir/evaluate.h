// The meaning of each arithmetic operation, for constant folding and the reference device.
#pragma once

#include "ir/ir.h"

namespace freshet::ir {

/// A value as Inst::bits holds it.
using Bits = uint64_t;

/// Applies an operation for which is_arithmetic holds. `operand` is the first operand's type.
Bits evaluate(Op op, Type result, Type operand, Bits a, Bits b = 0, Bits c = 0);

double to_number(Type type, Bits bits);
/// Rounds and saturates as Op::Convert does.
Bits from_number(Type type, double number);

}  // namespace freshet::ir
