// Compiles Brook text and runs its last kernel at one position.
#pragma once

#include <map>

#include "brook/module.h"

namespace freshet::brook {

using Numbers = std::vector<double>;
/// By parameter. A gather's elements are in one row, with their components side by side.
using Arguments = std::map<std::string, Numbers>;

/// Fails the test if there are errors.
Module compile(std::string_view text);

/// "line:column: severity: message" for each diagnostic.
std::vector<std::string> diagnose(std::string_view text);

/// What the last kernel writes at position (3, 2): outputs and pushes by parameter, scatters as
/// index and value. Fails the test unless optimising leaves that unchanged.
Arguments run(const Module& module, const Arguments& arguments = {});
inline Arguments run(std::string_view text, const Arguments& arguments = {}) {
    return run(compile(text), arguments);
}

}  // namespace freshet::brook
