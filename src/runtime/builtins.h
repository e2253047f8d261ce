// What the runtime does to planes by queueing kernels of its own, so that no device has to know
// about copies, resizing or iterators, and all of them fuse.
#pragma once

#include "runtime/state.h"

namespace freshet::runtime {

/// A new value with the contents of `from`. With a `base`, they fill only the box `into` of it.
HeldValue copy_plane(Runtime::State& state, const Operand& from, Value* base = nullptr,
                     const Box& into = {});

/// `from`, stretched or thinned on each axis as an implicit resize does.
HeldValue resize_plane(Runtime::State& state, const Operand& from, const Extents& to);

/// The F32 position on `axis` that is read when `from` is resized to `to`.
HeldValue position_plane(Runtime::State& state, int axis, const Extents& from, const Extents& to);

/// One component of an iterator.
HeldValue iterator_plane(Runtime::State& state, const Storage& iterator, size_t component);

/// The first elements of a rank-1 plane in rows, the last one padded with infinity.
HeldValue fold_into_rows(Runtime::State& state, Value* line, const Extents& to);

}  // namespace freshet::runtime
