// A timeline in Chrome's trace-event format, which Perfetto opens.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace freshet::runtime {

/// One slice of the timeline. Its texts may hold any bytes.
struct TraceEvent {
    std::string_view name;
    std::string_view detail;
    double start;  ///< In seconds, on the steady clock.
    double seconds;
    size_t calls = 0;
    bool met_denormals = false;
};

/// Writes a new file in the temporary folder, and returns its path. Throws std::system_error.
std::string write_trace(std::string_view track, std::span<const TraceEvent> events);

}  // namespace freshet::runtime
