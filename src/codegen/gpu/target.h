// What the GPU emitters and the cost model know of a card.
#pragma once

#include <cstddef>
#include <cstdint>

namespace freshet::codegen::gpu {

enum class Dialect : uint8_t { Cuda, Hip, OpenCl };

/// The default sizes are those of an H100.
struct Target {
    Dialect dialect = Dialect::Cuda;
    int lanes = 32;            ///< Threads that can shuffle values; 0 if there are no shuffles.
    bool copies_async = true;  ///< Whether it has NVIDIA's cp.async.
    bool has_nan_extremes = false;  ///< Whether it has NVIDIA's min.NaN and max.NaN.
    int processors = 132;
    int threads_per_block = 1024;
    int threads_per_processor = 2048;
    int registers_per_processor = 65536;
    size_t shared_per_block = 227 << 10;
    size_t shared_per_processor = 228 << 10;
    size_t argument_bytes = 4096;
    size_t cache_bytes = 50 << 20;
    double clock = 1.755e9;     ///< Cycles a second.
    double bandwidth = 3.0e12;  ///< Bytes a second, as a copy achieves.
};

}  // namespace freshet::codegen::gpu
