// How the commands tell of trouble that has no place in a source file.
#pragma once

#include <cerrno>
#include <cstdio>
#include <exception>
#include <string>

namespace freshet::cli {

inline void warn(const std::string& message) {
    std::fprintf(stderr, "%s: warning: %s\n", program_invocation_short_name, message.c_str());
}

/// The status that `command` returns, or 1 after printing what it throws.
template <class Command>
int report_failures(const Command& command) {
    try {
        return command();
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, failure.what());
        return 1;
    }
}

}  // namespace freshet::cli
