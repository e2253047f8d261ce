// All that differs between CUDA, HIP and OpenCL C.
#pragma once

#include <string>
#include <vector>

#include "codegen/gpu/target.h"
#include "ir/ir.h"

namespace freshet::codegen::gpu {

/// The macros and functions that every kernel of the dialect relies on.
std::string prelude(Dialect dialect);

/// What precedes a kernel's name. `blocks`, unless 0, is how many should fit on one processor.
std::string entry_prefix(Dialect dialect, int threads, int blocks);

/// An arithmetic instruction that C has no exact operator for, or else "". `from` is the type of
/// its first operand. Operands may be repeated, so they must be names or literals.
std::string spell(Dialect dialect, const ir::Inst& inst, ir::Type from,
                  const std::vector<std::string>& operands);

/// The built-in vector of `count` elements, such as "float4".
std::string vector_type(ir::Scalar scalar, int count);

}  // namespace freshet::codegen::gpu
