// Reductions, with any element-wise stages that feed them.
#pragma once

#include "codegen/gpu/chain.h"
#include "codegen/gpu/target.h"

namespace freshet::codegen::gpu {

/// One pass of a reduction. The elements of each output are cut into parts, and a few threads fold
/// each part. It follows from the shapes alone, and so does every bit of the result.
struct Fold {
    /// What the kernel's text depends on.
    struct Form {
        uint8_t cells = 1;           ///< Consecutive elements that a thread takes at once.
        bool commutes = false;       ///< Threads take turns; otherwise each takes one run.
        bool is_contiguous = false;  ///< Each output's elements are consecutive in memory.
        bool is_across = false;      ///< One thread a part, and its neighbours on other outputs.
        bool is_last = false;        ///< It writes the outputs themselves.
        uint8_t folded_axes = 0;  ///< A bit for each axis on which an output has several elements.
    };
    Form form;
    Grid grid;
    int64_t outputs = 1;
    /// If there are several, the pass writes a plane of `next_domain` in place of each output,
    /// which another pass must fold to `next_target`.
    int64_t parts = 1;
    Extents next_domain{};
    Extents next_target{};
};

Fold plan_fold(const Extents& domain, const Extents& target, bool commutes);

/// The last stage is the reduction.
Program emit_reduce(const Chain& chain, const Target& target, const Fold::Form& form);

/// Whether a reduction's slot holds its input or its accumulator, rather than a gather.
bool is_folded(const ir::Kernel& kernel, uint32_t slot);

}  // namespace freshet::codegen::gpu
