#pragma once

#include "ir/ir.h"

namespace freshet::ir {

/// Throws std::logic_error, naming `stage`, if the kernel breaks a rule of ir.h.
void verify(const Kernel& kernel, std::string_view stage);

}  // namespace freshet::ir
