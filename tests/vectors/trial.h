// Calls a kernel with made-up arguments.
#pragma once

#include "runtime/runtime.h"

namespace freshet::test {

struct Trial {
    runtime::Extents shape;
    runtime::Extents results = runtime::kOneElement;  ///< Of a reduction.
    /// Added to each extent of gathers and scatters.
    int64_t slack = 0;
    /// For float constants; a fraction rules out a guarded variant.
    float constant = 2;
    std::optional<runtime::Box> region;
    uint32_t seed = 1;
};

/// One component of an output.
struct Column {
    std::string name;
    ir::Scalar scalar;
    std::vector<double> values;
};

std::vector<Column> run_trial(const std::shared_ptr<runtime::Runtime>& runtime,
                              const KernelImage& image, const Trial& trial);

}  // namespace freshet::test
