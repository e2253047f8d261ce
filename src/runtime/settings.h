// The FRESHET_* variables that the runtime and the devices share.
#pragma once

#include <string>

namespace freshet::runtime {

struct Settings {
    bool eager = false;            // FRESHET_EAGER
    bool profile = false;          // FRESHET_PROFILE
    bool flush_denormals = false;  // FRESHET_FLUSH_DENORMALS
    int threads = 0;               // FRESHET_THREADS; 0 for all that the process may use
    std::string isa;               // FRESHET_ISA; empty for the best

    /// Throws Error, naming the variable, for a value that makes no sense.
    static Settings from_environment();
};

}  // namespace freshet::runtime
