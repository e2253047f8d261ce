#pragma once

#include "runtime/graph.h"

namespace freshet::runtime {

/// The variants of a kernel, as ir::optimise gave them.
struct LoadedKernel {
    Kernel general;
    std::optional<Kernel> guarded;
    size_t declared_params = 0;
};

/// Reads the image on first use. Any thread may call this.
const LoadedKernel& load(const KernelImage& image);

}  // namespace freshet::runtime
