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
    /// The cache that each CPU thread's tiles are cut for, in bytes; 0 to take it from the machine.
    int tile_bytes = 0;

    /// Throws Error, naming the variable, for a value that makes no sense.
    static Settings from_environment();
};

/// 0 if the variable is unset or empty; throws Error if it is not a number from `least` to `most`.
int number_from_environment(const char* name, int least, int most);

}  // namespace freshet::runtime
