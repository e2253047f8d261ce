// Pictures of streams.
#ifndef BROOK_PNG_HPP
#define BROOK_PNG_HPP

#include "brook.hpp"

namespace brook {

/// Saves a stream of rank 2 as a PNG file, with row 0 at the top. Its elements are `float` (grey),
/// `float2` (grey, opacity), `float3` (red, green, blue) or `float4` (those, and opacity), and are
/// clamped to 0..1.
void write_png(const char* path, const stream& image);

}  // namespace brook

#endif
