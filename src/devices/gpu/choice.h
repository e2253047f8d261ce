// Decides how many calls to fuse, and by which scheme.
#pragma once

#include "codegen/gpu/cost.h"
#include "devices/gpu/numbering.h"

namespace freshet::devices::gpu {

/// Why a chain is no longer.
enum class Cut : uint8_t { NoMoreCalls, NoGain, FarGather, Reduction, Loop, FloatIndex };
/// For the profile; null for NoMoreCalls.
const char* describe(Cut cut);

struct Choice {
    size_t calls = 1;
    std::optional<codegen::gpu::StencilPlan> stencil;  ///< Otherwise they are pointwise.
    double unfused_seconds = 0;
    double saved_seconds = 0;
    Cut cut = Cut::NoMoreCalls;
};

/// Calls over one whole domain, with no views. Only the last may be a reduction.
struct Window {
    Batch calls;
    Batch given;  ///< The same before they were widened, as they would run unfused.
    const Numbering& numbering;
    std::span<const codegen::gpu::Reading* const> readings;  ///< By call.
    bool is_complete = false;                                ///< No further call could join them.
    bool is_staggered = false;  ///< Outputs may fall short of the domain, as only a stencil's can.
};

Choice choose_fusion(const Window& window, const Target& target,
                     const codegen::gpu::StencilChoices& stencils);

/// The chain of a window's first calls, with the kernels of their readings.
void describe_stencil(const Window& window, size_t calls, Chain& chain);

}  // namespace freshet::devices::gpu
