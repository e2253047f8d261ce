// The IR as text: for people, for cache keys, and inside generated programs.
#pragma once

#include "ir/ir.h"

namespace freshet::ir {

/// Deterministic, and plain ASCII whatever the kernel's names hold.
std::string print(const Kernel& kernel);

/// The kernels in a concatenation of `print`'s results. Throws std::invalid_argument on other text.
std::vector<Kernel> parse(std::string_view text);

}  // namespace freshet::ir
