// Copies between host arrays, whose components are interleaved, and planes.
#pragma once

#include "devices/cpu/buffer.h"
#include "runtime/device.h"

namespace freshet::cpu {

/// The values must have buffers.
void copy_to_planes(const runtime::Transfer& transfer, const void* host, int threads);
void copy_from_planes(const runtime::Transfer& transfer, void* host, int threads);

/// Copies all of `from`, which has the same layout; or fills `to` with zeros if it is null.
void copy_buffer(PlaneBuffer& to, const PlaneBuffer* from, int threads);

}  // namespace freshet::cpu
