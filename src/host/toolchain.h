// Where the host's C++ compiler and Freshet's own files are.
#pragma once

#include "host/process.h"

namespace freshet::host {

struct Toolchain {
    Command compiler;    ///< Its first word is a full path.
    std::string prefix;  ///< Holds bin, include and lib, in a build tree as in an installed one.

    /// The compiler is CXX, split at spaces, or else the first of g++, c++ and clang++ on the PATH.
    /// The prefix is found from this program's own place. Throws Failure if either is missing.
    static Toolchain find();

    std::string include_folder() const { return prefix + "/include"; }
    std::string library_folder() const { return prefix + "/lib"; }
};

}  // namespace freshet::host
