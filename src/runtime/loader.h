#pragma once

#include "runtime/graph.h"

namespace freshet::runtime {

/// The variants of a kernel, as ir::optimise gave them.
struct LoadedKernel {
    Kernel general;
    std::optional<Kernel> guarded;
    const KernelImage* image = nullptr;

    // What each call needs of the parameters, packed so that it can be gone through quickly.
    struct StreamParam {
        uint32_t index;
        ir::ParamKind kind;
        ir::Scalar first_scalar;
        bool has_one_component;
    };
    std::vector<StreamParam> streams;
    /// The constants, iterators and IndexOfs: all that the choice of a variant depends on.
    std::vector<uint32_t> deciders;
};

/// Reads the image on first use. Any thread may call this.
const LoadedKernel& load(const KernelImage& image);

const KernelImage& image_of(const Kernel& kernel);

}  // namespace freshet::runtime
