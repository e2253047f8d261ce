#pragma once

#include "brook/ast.h"
#include "brook/reporter.h"

namespace freshet::brook {

/// Fills in the effects of every statement and expression, and each kernel's summary. Reports what
/// shows only across calls: recursion, missing definitions, limits of size and depth, and features
/// used where they mean nothing. Sets Function::has_errors on the kernels that cannot be lowered.
void summarise(Program& program, Reporter& reporter);

/// Whether the host can call this summarised kernel.
bool is_entry_point(const Function& kernel);

}  // namespace freshet::brook
