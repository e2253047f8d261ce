// The C and C++ lexer that Brook and the CUDA translator share. It runs before preprocessing:
// directives and every #if branch come out as tokens. Comments and spaces lie between tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::syntax {

enum class TokenKind : std::uint8_t {
    End,
    Identifier,  // Keywords too. May hold `$` and any byte above 127.
    Number,      // A preprocessing number: `1'000`, `0x1p-3f`, `1.e+x`.
    String,      // With its quotes and prefix; raw strings too.
    Character,
    HeaderName,   // The `<a.h>` or `"a.h"` of an #include or __has_include.
    Punctuator,   // The longest match, so `<<<` is `<<` then `<`. Also any stray byte.
    OpenComment,  // A `/*` that never closes, up to the end of the text.
};

struct Token {
    std::uint32_t offset = 0;
    std::uint32_t length = 0;
    TokenKind kind = TokenKind::End;
    char single = 0;                 // The character of a one-character punctuator, else 0.
    bool first_on_line : 1 = false;  // A line splice or a comment does not start a line.
    bool in_directive : 1 = false;   // From a directive's `#` to the end of its line.
    bool unterminated : 1 = false;   // A literal or comment that lacks its end.
    bool spliced : 1 = false;        // A name, number or punctuator split by backslash-newline.

    std::uint32_t end() const { return offset + length; }
    bool is(char punctuator) const { return single == punctuator; }
    bool is(TokenKind wanted) const { return kind == wanted; }
    bool starts_directive() const { return first_on_line && in_directive; }
    /// The token's bytes in `source`, the text that it was read from.
    std::string_view text(std::string_view source) const {
        return {source.data() + offset, length};
    }
};

/// Reads tokens one at a time without allocating; copy it to look ahead. Never fails: an unclosed
/// quote ends with its line and is marked `unterminated`. `text` must be under 4 GiB.
class Lexer {
public:
    /// Starts at offset `start`, taken to begin a line. Skips a byte order mark.
    explicit Lexer(std::string_view text, std::uint32_t start = 0);

    /// The next token; at the end of the text, always an empty End token.
    Token next();

private:
    enum class Expect : std::uint8_t { Anything, DirectiveName, OpenParenthesis, HeaderName };

    void skip_gap();
    void read_word(Token& token);
    void read_number(Token& token);
    void read_quoted(Token& token);
    bool read_raw_string(Token& token);
    bool read_header_name(Token& token);
    void read_punctuator(Token& token);
    void follow_directive(const Token& token);
    const char* after_splices(const char* position) const;
    const char* line_comment_end(const char* position) const;
    const char* block_comment_end(const char* position) const;
    char peek(const char* position) const { return position < end_ ? *position : '\0'; }

    const char* begin_;
    const char* at_;
    const char* end_;
    bool line_start_ = true;
    bool in_directive_ = false;
    Expect expect_ = Expect::Anything;
};

/// Every token of `text`, closed by one End token.
std::vector<Token> tokenize(std::string_view text);

/// `text` without its backslash-newline pairs: the spelling of a `spliced` token.
std::string without_splices(std::string_view text);

}  // namespace freshet::syntax
