// What a pair of braces belongs to, judged from the words before it.
#pragma once

#include <string_view>

#include "hipify/outline.h"

namespace freshet::hipify {

struct Scope {
    enum class Kind : std::uint8_t {
        File,  // Also `extern "C"` and unnamed namespaces.
        Namespace,
        Class,
        Enum,
        ScopedEnum,
        Block,  // A function body, a statement or an initializer.
    };

    Kind kind = Kind::File;
    std::string_view name;  // For the body of `A::f`, "A".
    Span head;              // The tokens before the brace, without `template <...>`.
};

/// `braces` is a group, or 0 for the file.
Scope scope_of(const Outline& outline, Index braces);

}  // namespace freshet::hipify
