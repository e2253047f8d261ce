// The plain scheme: each thread runs all stages on a few elements. It serves any single call but a
// reduction, and chains whose stages read each other only at their own position.
#pragma once

#include "codegen/gpu/chain.h"
#include "codegen/gpu/target.h"

namespace freshet::codegen::gpu {

/// Scatters whose writes may collide take two launches. The first leaves in an *owners* plane the
/// highest ticket that writes each element. Tickets count the positions from kFirstTicketNumber,
/// which must exceed all that the plane holds.
enum class ScatterPass : uint8_t {
    Direct,  // there is no scatter, or no two positions write one element
    Trial,   // as Direct, but sets the word in kCollisionBuffer if an element is written twice
    Claim,
    Write,  // sets that word if any position lost
};

constexpr uint32_t kFirstTicketNumber = 14;
constexpr uint32_t kCollisionBuffer = 1;
/// There is one for each of ir::Scatters' patterns. Owners have 64 bits in a wide chain, else 32,
/// and lie like the scatter's whole plane. For a Trial it holds zeros, a bit for each element.
constexpr uint32_t kFirstOwnersBuffer = 2;
constexpr int64_t trial_bytes(int64_t elements) { return round_up(elements, 1024) / 8; }

/// How elements are dealt to threads.
struct MapLayout {
    int threads = 256;
    int cells = 1;           ///< For each thread.
    bool is_flat = false;    ///< The domain is taken as one row.
    bool is_packed = false;  ///< A thread's cells are neighbours; otherwise, threads' are.
    int widest = 256;        ///< The most threads along x, where there are rows to spare.
    int group_size = 0;
    bool sweeps = false;  ///< Too few threads to hide the latency of a loop over a table.
};
/// `has_plenty` says that the card would still be full if each thread took several elements.
MapLayout choose_map_layout(const Chain& chain, bool has_plenty = true);

/// An output may share memory with an input that is read only at its own position. Pushes are left
/// out.
Program emit_map(const Chain& chain, const Target& target, const MapLayout& layout,
                 ScatterPass pass = ScatterPass::Direct);

/// The launch over the positions from `corner` on, `span` of them on each axis.
/// Unless the chain is partial, it may compute other positions too.
Grid map_grid(const MapLayout& layout, const Extents& domain, Extents corner, Extents span);

}  // namespace freshet::codegen::gpu
