// Checks a call's arguments against the kernel's parameters.
#pragma once

#include "runtime/loader.h"
#include "runtime/runtime.h"

namespace freshet::runtime {

/// Where a call runs.
struct Site {
    const Stream* leader;  ///< The call runs on this stream's runtime.
    Extents domain;
    Box region;
    bool has_foreign_inputs = false;  ///< Some belong to another runtime.
};

/// Throws Error if an element type or a shape does not suit the kernel.
Site check_call(const LoadedKernel& loaded, std::span<const Argument> arguments,
                const CallOptions& options);

}  // namespace freshet::runtime
