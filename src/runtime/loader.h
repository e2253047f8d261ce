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
    /// By parameter: an iterator that is only used, give or take whole literals, as an index.
    std::vector<bool> only_indexes;
};

/// Reads the image on first use. Any thread may call this.
const LoadedKernel& load(const KernelImage& image);

/// A kernel that was made while the program ran, and so has no image and no code for the CPU.
const Kernel& add_kernel(ir::Kernel code);

const KernelImage& image_of(const Kernel& kernel);

}  // namespace freshet::runtime
