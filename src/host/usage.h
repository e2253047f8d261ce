// How a file's host code uses its kernels and the two interfaces.
#pragma once

#include "host/reading.h"

namespace freshet::host {

struct KernelUsage {
    bool is_named = false;
    bool is_taken_as_value = false;     ///< As in `c ? k1 : k2`, which overloads would break.
    bool is_declared_by_value = false;  ///< By a hand-written prototype in the style of 0.4.
};

struct Usage {
    std::map<std::string, KernelUsage, std::less<>> kernels;
    bool has_main = false;
    bool names_std = false;
    bool has_typed_streams = false;  ///< It uses brook::Stream<T>.
    bool asks_for_errors = false;    ///< It calls error() or errorLog() on a stream.
};

/// Also reports the host's calls that cannot be right, in Brook's terms. Those that it is unsure
/// of it leaves to the C++ compiler, whose messages also point into the .br file.
Usage find_usage(const Reading& reading, syntax::Diagnostics& diagnostics);

}  // namespace freshet::host
