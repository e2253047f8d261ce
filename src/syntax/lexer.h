// The C and C++ lexer that Brook and the CUDA translator share. It runs before preprocessing:
// directives and every #if branch come out as tokens. Comments and spaces lie between tokens.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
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
    Token next() {
        Token token;
        read(token);
        return token;
    }
    /// The same, into a new token. Filling one where it is kept is twice as fast as copying it.
    void read(Token& token);

private:
    enum class Expect : std::uint8_t { Anything, DirectiveName, OpenParenthesis, HeaderName };

    void read_any(Token& token);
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

namespace lexer_detail {

/// A kLone is always a token by itself; a kSign may start a longer one, or a comment.
enum CharClass : std::uint8_t { kOther, kLone, kSign, kBlank, kLetter, kDigit };

inline constexpr std::array<CharClass, 256> kClasses = [] {
    std::array<CharClass, 256> classes{};
    for (int c = 0; c < 256; ++c) {
        if (((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || c > 127) {
            classes[c] = kLetter;
        } else if (c >= '0' && c <= '9') {
            classes[c] = kDigit;
        }
    }
    for (char c : std::string_view(" \t\r\f\v")) classes[c] = kBlank;
    for (char c : std::string_view("()[]{},;?~")) classes[c] = kLone;
    for (char c : std::string_view("+-*/%&|^!=<>.:")) classes[c] = kSign;
    return classes;
}();

inline CharClass class_of(char c) { return kClasses[static_cast<unsigned char>(c)]; }
inline bool is_word_char(char c) { return class_of(c) >= kLetter; }

/// The end of the run of word characters at `at`.
inline const char* word_end(const char* at, const char* end) {
#ifdef __SSE2__
    using Bytes = signed char __attribute__((vector_size(16)));
    using Flags = char __attribute__((vector_size(16)));
    for (Bytes bytes; end - at >= 16; at += 16) {
        std::memcpy(&bytes, at, sizeof bytes);
        const Bytes lower = bytes | 32;
        const auto in_word = ((lower >= 'a') & (lower <= 'z')) | ((bytes >= '0') & (bytes <= '9')) |
                             (bytes == '_') | (bytes == '$') | (bytes < 0);
        const int mask = __builtin_ia32_pmovmskb128(Flags(in_word));
        if (mask != 0xFFFF) return at + __builtin_ctz(~mask);
    }
#endif
    while (at < end && is_word_char(*at)) ++at;
    return at;
}

}  // namespace lexer_detail

/// Plain words and one-character punctuators, which are nine tokens in ten, are read here, inline.
[[gnu::always_inline]] inline void Lexer::read(Token& token) {
    using namespace lexer_detail;
    if (in_directive_) return read_any(token);
    const char* start = at_;
    start += peek(start) == ' ' ? 1 : 0;  // Without a branch, which would be unpredictable.
    for (; start < end_ && (*start == ' ' || *start == '\n'); ++start)
        line_start_ |= *start == '\n';
    at_ = start;
    if (start == end_) return read_any(token);
    const CharClass kind = class_of(*start);
    const char* stop = start + 1;
    if (kind == kLetter) {
        stop = word_end(stop, end_);
        if (stop == end_ || (class_of(*stop) == kOther && *stop != '\n')) return read_any(token);
    } else if (kind != kLone) {
        const CharClass second = kind == kSign ? class_of(peek(stop)) : kOther;
        if (second != kBlank && second != kLetter && second != kLone) return read_any(token);
    }
    at_ = stop;
    const bool is_word = kind == kLetter;
    token.offset = static_cast<std::uint32_t>(start - begin_);
    token.length = static_cast<std::uint32_t>(stop - start);
    token.single = is_word ? '\0' : *start;
    token.kind = is_word ? TokenKind::Identifier : TokenKind::Punctuator;
    token.first_on_line = std::exchange(line_start_, false);
}

/// Every token of `text`, closed by one End token.
std::vector<Token> tokenize(std::string_view text);

/// `text` without its backslash-newline pairs: the spelling of a `spliced` token.
std::string without_splices(std::string_view text);

}  // namespace freshet::syntax
