#pragma once

#include "devices/reference/checker.h"
#include "runtime/device.h"

namespace freshet::reference {

struct Outcome {
    std::vector<runtime::Pushed> pushed;  ///< For each Vout parameter.
    bool has_inexact_index = false;       ///< See ir::Inst::from_float.
};

/// Runs one call, position by position, and gives each of its outputs a new buffer.
/// `checker` may be null.
Outcome execute(const runtime::Call& call, Checker* checker);

}  // namespace freshet::reference
