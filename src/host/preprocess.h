// The host compiler's preprocessor, run for the sake of the kernels.
#pragma once

#include "host/toolchain.h"

namespace freshet::host {

constexpr size_t kMaxSourceBytes = size_t{16} << 20;
constexpr size_t kMaxPreprocessedBytes = size_t{32} << 20;

struct Preprocessed {
    /// With line markers, and with each #define, #undef and #include that took effect.
    std::string text;
    std::vector<std::string> missing;  ///< The includes that were not found, and so skipped.
};

/// Preprocesses `path` as if it began by including <brook/brook.hpp>. An #error is left for the C++
/// step, which may have other flags. Throws Failure for other errors, and past the limits above.
Preprocessed preprocess(const Toolchain& toolchain, const std::string& path, const Command& flags);

}  // namespace freshet::host
