// Literals, and integer expressions whose value is known before the program runs.
#pragma once

#include "brook/scope.h"

namespace freshet::brook {

struct Literal {
    Base base = Base::Int;
    double value = 0;
    bool widens = false;        ///< See Expr::widens.
    bool is_cut_short = false;  ///< An octal number, read as far as its first 8 or 9.
};

/// The value of a number or character token, if it is well formed.
std::optional<Literal> read_literal(std::string_view text);

/// The value of an integer expression of literals, enumerators and `const` variables.
std::optional<int64_t> known_integer(const Expr& expr, const Scope& scope);

}  // namespace freshet::brook
