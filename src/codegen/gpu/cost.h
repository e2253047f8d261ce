// Estimates of how long a chain takes, by which the scheduler chooses what to fuse and how.
#pragma once

#include "codegen/gpu/stencil.h"

namespace freshet::codegen::gpu {

/// The seconds for one launch that moves `bytes` and spends `instructions` on each element.
double pointwise_seconds(const Target& target, int64_t elements, double bytes, int instructions);

struct StencilPlan {
    StencilLayout layout;
    int layers = 1;  ///< As stencil_grid takes it.
    double seconds = 0;
    double pressure = 0;  ///< The share of its registers that a thread is expected to need.
};

struct StencilChoices {
    size_t most_calls = SIZE_MAX;
    double most_pressure = 1;
    std::optional<StencilLayout> only;  ///< Its tuning members count only if `blocks` is positive.
};

/// The fastest layout that fits, if any.
std::optional<StencilPlan> plan_stencil(const Stencil& stencil, const Target& target,
                                        const Extents& domain, const StencilChoices& choices);

/// Takes "lanes,cells,groups,rows,walks,parks", and optionally ",ahead,unroll,splits,blocks".
std::optional<StencilLayout> parse_layout(const std::string& text);
std::string print_layout(const StencilLayout& layout);

}  // namespace freshet::codegen::gpu
