// Variable output: one pass that keeps the order of the pushes.
#pragma once

#include "codegen/gpu/chain.h"
#include "codegen/gpu/target.h"

namespace freshet::codegen::gpu {

/// 64-bit words that start as zeros: a counter, then the total of each vout, then the blocks' own.
constexpr uint32_t kProgressBuffer = 1;
/// Then a plane for each component of each vout.
constexpr uint32_t kFirstPushedBuffer = 2;

struct Vout {
    uint32_t param = 0;
    int pushes = 0;          ///< The Push instructions for it.
    bool is_bounded = true;  ///< None of them is in a loop.
};

struct CompactLayout {
    std::vector<Vout> vouts;
    int cells = 1;
    bool is_staged =
        false;  ///< A block gathers its pushes in shared memory, to write them in rows.
};
CompactLayout choose_compact_layout(const Chain& chain);

/// Only the pushes of the chain's one stage: its other outputs are left out.
Program emit_compact(const Chain& chain, const Target& target, const CompactLayout& layout);

/// Each vout has room for `capacity` elements. Those past it are counted but not written.
Grid compact_grid(const CompactLayout& layout, int64_t elements, int64_t capacity);
size_t progress_bytes(const CompactLayout& layout, const Grid& grid);

}  // namespace freshet::codegen::gpu
