// A random sequence of kernel calls, uploads and reads.
#pragma once

#include <vector>

#include "runtime/runtime.h"

namespace freshet::differential {

/// All that the host saw.
struct Transcript {
    std::vector<float> exact;  ///< The same bits on every device.
    std::vector<float> sums;   ///< The same bits on one device; divided by their count.
};

/// Roughly how many elements the streams of this seed's program have.
int64_t program_size(uint64_t seed);

Transcript run_program(uint64_t seed, const std::shared_ptr<runtime::Runtime>& runtime);

}  // namespace freshet::differential
