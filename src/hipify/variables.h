// The little about variables' types that adapting a call needs.
#pragma once

#include <string_view>
#include <unordered_set>

#include "hipify/outline.h"

namespace freshet::hipify {

/// Variables of the toolkit's own kinds, known by name alone throughout a file.
struct Variables {
    explicit Variables(const Outline& code);

    std::unordered_set<std::string_view> locations;       // Each a cudaMemLocation.
    std::unordered_set<std::string_view> single_symbols;  // In device memory, and not arrays.
};

/// What stands before the name in the nearest declaration of the variable at `use`, such as
/// `const float*`. Empty if none is near.
Span declared_type(const Outline& code, Index use);

}  // namespace freshet::hipify
