// The tokens of preprocessed text, each with its place in the user's files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/lexer.h"

namespace freshet::brook {

struct Token {
    std::string_view text;
    syntax::TokenKind kind = syntax::TokenKind::End;
    bool in_system_header = false;
    uint32_t file = 0;  ///< In Tokens::files.
    uint32_t line = 0;
    uint32_t column = 0;  ///< In the preprocessed text.

    bool is(std::string_view spelling) const { return text == spelling; }
    bool is_name() const { return kind == syntax::TokenKind::Identifier; }
    bool is_end() const { return kind == syntax::TokenKind::End; }
    bool opens() const { return is("(") || is("[") || is("{"); }
    bool closes() const { return is(")") || is("]") || is("}"); }
};

struct Tokens {
    std::vector<std::string> files;
    std::vector<Token> list;  ///< Without directives, and closed by an End token.
};

/// The tokens point into `preprocessed`. Text before any line marker is in the file `<input>`.
Tokens read_tokens(std::string_view preprocessed);

/// The token after the bracket that closes `open`, or the End token.
const Token* after_brackets(const Token* open);

}  // namespace freshet::brook
