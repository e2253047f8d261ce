// Recognises, from its neighbours alone, a name that is being declared.
#pragma once

#include "hipify/outline.h"

namespace freshet::hipify {

enum class Declares : std::uint8_t { Nothing, Variable, Function, Type, Enumerator, Macro };

/// What the name at `mark` is declared as. When unsure, Nothing: `a & cudaFlag` is a use.
Declares declaration_at(const Outline& outline, const Mark& mark);

}  // namespace freshet::hipify
