// Small programs that give the same bytes on every device.
#pragma once

#include <functional>
#include <random>

#include "runtime/runtime.h"

namespace freshet::images {
extern const KernelImage gpu_star, gpu_ring, gpu_blur, gpu_split, gpu_join, gpu_axpy, gpu_corners,
    gpu_slabs, gpu_twist, gpu_attract, gpu_sum, gpu_compose, gpu_place, gpu_fold, gpu_keep,
    gpu_repeat, gpu_reverse, gpu_pick, gpu_count, gpu_widen, gpu_total;
}

namespace freshet::gpu_test {

using runtime::Extents;
using runtime::Stream;

/// Makes streams on one runtime, and records all that is read back.
class Stage {
public:
    explicit Stage(std::shared_ptr<runtime::Runtime> runtime) : runtime(std::move(runtime)) {}

    Stream zeros(const Extents& extents, ir::Scalar scalar = ir::Scalar::F32,
                 size_t width = 1) const;
    /// Floats lie between -1 and 1.
    Stream noise(const Extents& extents, ir::Scalar scalar = ir::Scalar::F32, size_t width = 1);
    void record(const Stream& stream);

    template <class... Arguments>
    static void call(const KernelImage& image, const Arguments&... arguments) {
        const runtime::Argument list[] = {argument(arguments)...};
        runtime::call(image, list);
    }

    static runtime::Argument argument(const Stream& stream) { return {.stream = &stream}; }
    template <class Constant>
    static runtime::Argument argument(const Constant& constant) {
        return {.constant = &constant};
    }

    const std::shared_ptr<runtime::Runtime> runtime;
    std::vector<unsigned char> transcript;

private:
    std::mt19937 random_{7};
};

using Scene = void (*)(Stage&, const Extents&);

// Chains of stencils, of 4 calls each.
void clamped_stencils(Stage& stage, const Extents& extents);
void periodic_stencils(Stage& stage, const Extents& extents);
void mixed_stencils(Stage& stage, const Extents& extents);

/// Two steps on the inside of a grid, each with a periodic border and a source at one element.
void steps_on_views(Stage& stage, const Extents& extents);

/// Two steps on planes that are each shorter than the next on one axis, or two.
void staggered_steps(Stage& stage, const Extents& extents);

/// Reads one element of a grid that is large enough for only its cone to be computed.
void probed_stencils(Stage& stage, const Extents& extents);
/// Copies a piece of a row into a record after each of 12 steps.
void recorded_stencils(Stage& stage, const Extents& extents);
void arithmetic_corners(Stage& stage, const Extents& extents);
void loops_over_records(Stage& stage, const Extents& extents);
/// To one element, and along each axis that has several.
void ordered_reductions(Stage& stage, const Extents& extents);
void scatters(Stage& stage, const Extents& extents);
/// With indices that stay for a few calls and then change. The length must not be a multiple of 7.
void repeated_scatters(Stage& stage, const Extents& extents);
/// So many small calls that a driver may start them in runs.
void many_small_calls(Stage& stage, const Extents& extents);
void vouts(Stage& stage, const Extents& extents);
void views_of_structs(Stage& stage, const Extents& extents);

/// A stencil and two more maps into a float sum, whose bits differ between kinds of device.
void chain_into_sum(Stage& stage, const Extents& extents);

}  // namespace freshet::gpu_test
