#pragma once

#include "runtime/graph.h"

namespace freshet::runtime {

/// The variants of a kernel, as ir::optimise gave them.
struct LoadedKernel {
    Kernel general;
    std::optional<Kernel> guarded;
    const KernelImage* image = nullptr;
};

/// Reads the image on first use. Any thread may call this.
const LoadedKernel& load(const KernelImage& image);

const KernelImage& image_of(const Kernel& kernel);

}  // namespace freshet::runtime
