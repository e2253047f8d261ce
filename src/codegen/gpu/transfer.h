// Moves elements between planes and a buffer in which their components are interleaved.
#pragma once

#include "codegen/gpu/chain.h"
#include "codegen/gpu/target.h"

namespace freshet::codegen::gpu {

constexpr uint32_t kInterleavedBuffer = 1;
/// The most planes that one launch moves.
constexpr size_t kTransferPlanes = 8;

/// The chain has no stage. Its planes, all stored or all only read, cover the domain.
/// `is_aligned` says that every component lies at a multiple of its size.
Program emit_transfer(const Chain& chain, const Target& target, bool is_aligned);

/// For the `count` elements of the domain from `first` on, which the buffer holds from its start.
/// Each plane's component lies at its offset in an element.
Grid transfer_grid(int64_t first, int64_t count, size_t element_bytes,
                   const std::vector<size_t>& offsets);

}  // namespace freshet::codegen::gpu
