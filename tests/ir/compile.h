// Brook text to optimised IR, for tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "brook/module.h"
#include "ir/passes.h"
#include "syntax/diagnostics.h"

namespace freshet::ir {

/// The last kernel of `source`, as the front end gives it.
inline Kernel lowered(const std::string& source) {
    syntax::Diagnostics diagnostics;
    const brook::Module module = brook::compile_module("# 1 \"test.br\"\n" + source, diagnostics);
    if (diagnostics.has_errors()) throw std::invalid_argument(diagnostics.render());
    return module.kernels.back().ir.value_or(Kernel());
}

/// The variant that a call with whole constants and equal shapes uses.
inline Kernel best_variant(const std::string& source) { return optimise(lowered(source)).back(); }

inline int64_t count_of(const Kernel& kernel, Op op) {
    return std::count_if(kernel.code.begin(), kernel.code.end(),
                         [&](const Inst& inst) { return inst.op == op; });
}

}  // namespace freshet::ir
