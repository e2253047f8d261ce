// The little about variables' types that adapting a call needs.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "hipify/outline.h"

namespace freshet::hipify {

/// Knows a file's declarations by name alone, so a trait of one is a trait of all that share it.
class Variables {
public:
    enum Trait : std::uint8_t {
        VoidPointer = 1,
        PointsToConstant = 2,  // Also a constant array or container.
        Location = 4,          // A cudaMemLocation.
        SingleSymbol = 8,      // In device memory, and not an array.
    };

    explicit Variables(const Outline& code);

    bool has(std::string_view name, Trait trait) const;

private:
    void add_declarators(const Outline& code, Index first, Trait trait);

    std::unordered_map<std::string_view, std::uint8_t> traits_;
};

}  // namespace freshet::hipify
