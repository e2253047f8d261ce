// Chains whose stages read each other's neighbours, run with every intermediate in registers.
//
// A block computes a tile and stores all but its halo. Lanes lie along x, with a few cells each,
// and get their neighbours by shuffles. If there is a *row axis*, groups of lanes are stacked along
// it, with a few rows each, and pass their outer rows through shared memory. If there is a *walk
// axis*, the block moves along it one layer at a time, and the stages form a pipeline in which each
// trails its inputs by a *lag*. So rank 2 is done in tiles (rows along y) or by streaming (a walk
// along y), and rank 3 by both at once.
#pragma once

#include "codegen/gpu/chain.h"
#include "codegen/gpu/taps.h"
#include "codegen/gpu/target.h"

namespace freshet::codegen::gpu {

/// How one kernel reads its planes, over one domain.
struct Reading {
    /// A gather that changes along one axis only, such as that of a boundary's profile.
    struct Line {
        int axis = -1;         ///< Negative if the gather is no such thing.
        uint8_t relative = 0;  ///< A bit for each coordinate that is an offset from that axis.
        std::array<int, kAxes> literals{};
        bool operator==(const Line&) const = default;
    };

    /// A Load or a Gather.
    struct Read {
        ir::Value value = 0;
        uint32_t slot = 0;
        std::optional<Tap> tap;
        Line line;
    };

    const ir::Kernel* kernel = nullptr;
    std::vector<Read> reads;
    int instructions = 0;  ///< For one element, leaving out taps and their indices.
    int registers = 0;     ///< The most values that it has alive at once.
    bool has_loop = false;
};
Reading read_kernel(const ir::Kernel& kernel, std::span<const uint32_t> constants,
                    const Extents& domain);

/// The data flow of a chain, for one choice of axes.
struct Stencil {
    struct Read {
        ir::Value value;
        uint32_t plane;
        const Tap* tap;
    };

    struct Line : Reading::Line {
        uint32_t plane;
        bool operator==(const Line&) const = default;
    };

    struct Step {
        const Reading* reading = nullptr;
        bool is_needed = false;
        int lag = 0;
        std::vector<Read> reads;                          ///< Of held planes.
        std::vector<std::pair<ir::Value, size_t>> lines;  ///< Each gather, with its line.
        std::vector<uint32_t> writes;
    };

    struct Flow {
        bool is_held = false;     ///< The tile has its cells.
        bool is_shifted = false;  ///< Some tap of it crosses threads.
        int lag = 0;              ///< Iteration i yields layer i - lag.
        int age = 0;              ///< For how many further iterations a layer is read.
        int last_reader = -1;
        std::array<int, kStencilAxes> below{};  ///< How far past the stored cells it must be right.
        std::array<int, kStencilAxes> above{};
    };

    /// Every gather of a computed plane must be a tap. `readings` has an entry for each stage, with
    /// that stage's kernel.
    Stencil(const Chain& chain, std::span<const Reading* const> readings, bool walks);

    /// Whether an input waits for its later readers in shared memory, if the layout allows that.
    bool can_park(uint32_t plane) const {
        return !chain.planes[plane].is_computed && flows[plane].age > 0 && !flows[plane].is_shifted;
    }

    const Chain& chain;
    int row_axis = -1;
    int walk_axis = -1;
    std::vector<Step> steps;  ///< By stage.
    std::vector<Flow> flows;  ///< By plane.
    std::vector<Line> lines;
    std::array<int, kStencilAxes> below{};  ///< The halo.
    std::array<int, kStencilAxes> above{};
    std::array<bool, kStencilAxes> wraps{};
    std::array<int, kStencilAxes> margin{};  ///< How far from the ends taps have edges.
    int first = 0;  ///< The first iteration, relative to the first layer stored.
    int last = 0;   ///< The greatest lag.
};

struct StencilLayout {
    int lanes = 32;
    int cells = 4;   ///< Along x, for each thread.
    int groups = 4;  ///< Of lanes in a block. With no row axis, each has a tile of its own.
    int rows = 1;    ///< For each thread.
    bool walks = false;
    bool parks = false;

    // These only tune.
    int ahead = 1;        ///< Layers being loaded.
    int unroll = 1;       ///< Of the walk.
    bool splits = false;  ///< Tiles away from the edges have code of their own.
    int blocks = 1;       ///< To fit on one processor.

    int threads() const { return lanes * groups; }
};

/// The most layers that one block stores.
constexpr int kLongestWalk = 256;

/// A tile's extent on an axis that it does not walk.
struct TileSpan {
    int before = 0;  ///< The halo before the stored cells.
    int stored = 0;  ///< Not positive if the halo fills the tile.
};
TileSpan tile_span(const Stencil& stencil, const StencilLayout& layout, int axis);

/// No stored plane may share memory with another plane.
Program emit_stencil(const Stencil& stencil, const Target& target, const StencilLayout& layout);

/// The launch in which each block stores up to `layers` layers.
Grid stencil_grid(const Stencil& stencil, const StencilLayout& layout, const Extents& domain,
                  int layers);

enum StencilNumber : uint32_t { kTilesAcross = 1, kTilesDown, kLayersEach };

}  // namespace freshet::codegen::gpu
