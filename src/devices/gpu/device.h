// The one GPU scheduler, over any driver.
#pragma once

#include <memory>

#include "devices/gpu/driver.h"
#include "runtime/device.h"
#include "runtime/settings.h"

namespace freshet::devices::gpu {

struct Options {
    /// FRESHET_GPU_WAIT: compile a fused kernel before going on, rather than in the background.
    bool waits_for_fusion = false;
    /// FRESHET_GPU_LAYOUT: the only stencil layout to use, whatever it costs; see parse_layout.
    std::string layout;
    size_t most_calls = SIZE_MAX;  ///< FRESHET_GPU_CALLS: in a chain of stencils.
    /// FRESHET_GPU_DUMP: a folder for the source of each kernel. Each choice is also logged.
    std::string dump;
    int threads = 0;  ///< For copying on the host; 0 for the default.
    size_t memory_limit = SIZE_MAX;

    /// From these settings and the environment.
    static Options from(const runtime::Settings& settings);
};

std::unique_ptr<runtime::Device> make_device(std::unique_ptr<Driver> driver,
                                             const Options& options);

}  // namespace freshet::devices::gpu
