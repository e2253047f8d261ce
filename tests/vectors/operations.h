#pragma once

#include "ir/ir.h"

namespace freshet::test {

/// Kernels that apply every arithmetic operation to every type: to vectors, to what is the same
/// along a row, and to a mixture. Their names start with "operations" or "approximations".
std::vector<ir::Kernel> operation_kernels();

}  // namespace freshet::test
