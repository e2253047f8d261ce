// Which files a command line translates, and where each result goes.
#pragma once

#include <string>
#include <vector>

#include "hipify/options.h"

namespace freshet::hipify {

struct Job {
    std::string input;
    std::string identity;  // Of the input.
    std::string output;    // Empty if nothing is to be written.
    bool echo = false;     // Also print the result.
};

struct Plan {
    std::vector<Job> jobs;
    std::vector<std::string> include_folders;
    std::string statistics_file;        // Empty if none is wanted.
    std::vector<std::string> problems;  // Folders that could not be listed.
};

/// Throws UsageError if two outputs are one file, or if one would replace an input unasked.
Plan make_plan(const Options& options, bool output_is_redirected);

}  // namespace freshet::hipify
