#include "syntax/lexer.h"

#include <algorithm>
#include <cstring>

#include "syntax/source.h"

namespace freshet::syntax {
namespace {

using namespace lexer_detail;

const char* find_byte(const char* from, const char* end, char byte) {
    const void* found = std::memchr(from, byte, end - from);
    return found != nullptr ? static_cast<const char*>(found) : end;
}

/// Past the splice at `position`, or `position` if there is none. Like compilers, this allows
/// blanks between the backslash and the newline.
const char* after_splice(const char* position, const char* end) {
    if (position == end || *position != '\\') return position;
    const char* at = position + 1;
    while (at < end && class_of(*at) == kBlank) ++at;
    return at < end && *at == '\n' ? at + 1 : position;
}

/// How many of the characters a, b, c make the longest punctuator.
int punctuator_size(char a, char b, char c) {
    switch (a) {
        case '<':
            if (b == '=' && c == '>') return 3;
            [[fallthrough]];
        case '>':
            if (b == a) return c == '=' ? 3 : 2;
            return b == '=' ? 2 : 1;
        case '-':
            if (b == '>') return c == '*' ? 3 : 2;
            [[fallthrough]];
        case '+':
        case '&':
        case '|': return b == a || b == '=' ? 2 : 1;
        case '*':
        case '/':
        case '%':
        case '^':
        case '!':
        case '=': return b == '=' ? 2 : 1;
        case ':':
        case '#': return b == a ? 2 : 1;
        case '.':
            if (b == '.' && c == '.') return 3;
            return b == '*' ? 2 : 1;
        default: return 1;
    }
}

bool is_encoding_prefix(std::string_view word) {
    return word.empty() || word == "L" || word == "u" || word == "U" || word == "u8";
}

}  // namespace

Lexer::Lexer(std::string_view text, std::uint32_t start)
    : begin_(text.data()),
      at_(begin_ + std::max(start, byte_order_mark_size(text))),
      end_(begin_ + text.size()) {}

void Lexer::read_any(Token& token) {
    skip_gap();
    token.offset = static_cast<std::uint32_t>(at_ - begin_);
    token.first_on_line = line_start_ || at_ == end_;
    if (at_ == end_) return;

    const char c = *at_;
    const CharClass kind = class_of(c);
    if (kind == kLetter) {
        read_word(token);
    } else if (kind == kLone) {
        token.kind = TokenKind::Punctuator;
        token.single = c;
        ++at_;
    } else if (kind == kDigit || (c == '.' && class_of(peek(at_ + 1)) == kDigit)) {
        read_number(token);
    } else if (expect_ != Expect::HeaderName || !read_header_name(token)) {
        if (c == '"' || c == '\'') {
            read_quoted(token);
        } else {
            read_punctuator(token);
        }
    }
    token.length = static_cast<std::uint32_t>(at_ - begin_) - token.offset;
    if (in_directive_ || (line_start_ && token.is('#'))) {
        token.in_directive = true;
        follow_directive(token);
    }
    line_start_ = false;
}

void Lexer::follow_directive(const Token& token) {
    const std::string_view text(begin_ + token.offset, token.length);
    if (!in_directive_) {
        in_directive_ = true;
        expect_ = Expect::DirectiveName;
    } else if ((expect_ == Expect::DirectiveName &&
                (text == "include" || text == "include_next" || text == "import")) ||
               (expect_ == Expect::OpenParenthesis && token.is('('))) {
        expect_ = Expect::HeaderName;
    } else {
        expect_ = text == "__has_include" ? Expect::OpenParenthesis : Expect::Anything;
    }
}

/// Skips blanks, splices and comments, but not a comment that never closes.
void Lexer::skip_gap() {
    const char* at = at_;
    while (at < end_) {
        const char c = *at;
        const char* next = at + 1;
        if (c == '\n') {
            line_start_ = true;
            in_directive_ = false;
            expect_ = Expect::Anything;
        } else if (c == '/') {
            const char* second = after_splices(next);
            if (peek(second) != '/' && peek(second) != '*') break;
            next = *second == '/' ? line_comment_end(second) : block_comment_end(second + 1);
            if (next == nullptr) break;
        } else if (c == '\\') {
            next = after_splice(at, end_);
            if (next == at) break;
        } else if (class_of(c) != kBlank) {
            break;
        }
        at = next;
    }
    at_ = at;
}

const char* Lexer::after_splices(const char* position) const {
    while (peek(position) == '\\') {
        const char* next = after_splice(position, end_);
        if (next == position) break;
        position = next;
    }
    return position;
}

/// The newline that ends the comment whose second slash is at `position`.
const char* Lexer::line_comment_end(const char* position) const {
    for (;; ++position) {
        position = find_byte(position, end_, '\n');
        if (position == end_) return end_;
        const char* last = position - 1;
        while (class_of(*last) == kBlank) --last;
        if (*last != '\\') return position;
    }
}

/// Past the next `*/`, or null.
const char* Lexer::block_comment_end(const char* position) const {
    while ((position = find_byte(position, end_, '*')) != end_) {
        do {
            position = after_splices(position + 1);
        } while (peek(position) == '*');
        if (peek(position) == '/') return position + 1;
    }
    return nullptr;
}

void Lexer::read_word(Token& token) {
    token.kind = TokenKind::Identifier;
    const char* start = at_;
    const char* at = at_;
    for (;;) {
        at = word_end(at, end_);
        const char* next = after_splices(at);
        if (next == at || !is_word_char(peek(next))) break;
        token.spliced = true;
        at = next;
    }
    at_ = at;

    const char quote = peek(at);
    if (quote != '"' && quote != '\'') return;
    const std::string_view word(start, at - start);
    if (is_encoding_prefix(word)) {
        read_quoted(token);
    } else if (quote == '"' && word.back() == 'R' &&
               is_encoding_prefix(word.substr(0, word.size() - 1))) {
        read_raw_string(token);
    }
}

void Lexer::read_number(Token& token) {
    token.kind = TokenKind::Number;
    char previous = *at_++;
    for (;;) {
        const char* next = after_splices(at_);
        const char c = peek(next);
        const bool sign =
            (c == '+' || c == '-') && ((previous | 32) == 'e' || (previous | 32) == 'p');
        const bool separator = c == '\'' && is_word_char(peek(next + 1));
        if (!is_word_char(c) && c != '.' && !sign && !separator) return;
        if (next != at_) token.spliced = true;
        previous = c;
        at_ = next + 1;
    }
}

void Lexer::read_quoted(Token& token) {
    const char quote = *at_++;
    token.kind = quote == '"' ? TokenKind::String : TokenKind::Character;
    bool escaped = false;
    while ((at_ = after_splices(at_)) < end_ && *at_ != '\n') {
        const char c = *at_++;
        if (c == quote && !escaped) return;
        escaped = c == '\\' && !escaped;
    }
    if (at_[-1] == '\r') --at_;
    token.unterminated = true;
}

/// R"tag( ... )tag", read from its first quote. Reads nothing if the tag is malformed.
bool Lexer::read_raw_string(Token& token) {
    constexpr std::size_t kLongestTag = 16;
    const std::string_view rest(at_ + 1, end_ - at_ - 1);
    const std::size_t open = rest.substr(0, kLongestTag + 1).find_first_of("() \\\t\r\n");
    if (open == std::string_view::npos || rest[open] != '(') return false;
    token.kind = TokenKind::String;
    const std::string_view tag = rest.substr(0, open);
    for (const char* at = rest.data() + open; (at = find_byte(at + 1, end_, ')')) != end_;) {
        const std::string_view after(at + 1, end_ - at - 1);
        if (after.starts_with(tag) && peek(at + 1 + open) == '"') {
            at_ = at + open + 2;
            return true;
        }
    }
    at_ = end_;
    token.unterminated = true;
    return true;
}

bool Lexer::read_header_name(Token& token) {
    if (*at_ != '<' && *at_ != '"') return false;
    const char close = *at_ == '<' ? '>' : '"';
    const char* at = at_ + 1;
    while (at < end_ && *at != close && *at != '\n' && *at != '<') ++at;
    if (peek(at) != close) return false;
    token.kind = TokenKind::HeaderName;
    at_ = at + 1;
    return true;
}

void Lexer::read_punctuator(Token& token) {
    const char* start = at_;
    const char* second = after_splices(start + 1);
    if (*start == '/' && peek(second) == '*') {
        token.kind = TokenKind::OpenComment;
        token.unterminated = true;
        at_ = end_;
        return;
    }
    const char* third = second < end_ ? after_splices(second + 1) : end_;
    const int size = punctuator_size(*start, peek(second), peek(third));
    token.kind = TokenKind::Punctuator;
    token.single = size == 1 ? *start : '\0';
    at_ = 1 + (size == 1 ? start : size == 2 ? second : third);
    token.spliced = at_ - start != size;
}

std::vector<Token> tokenize(std::string_view text) {
    std::vector<Token> tokens;
    tokens.reserve(text.size() / 4 + 1);
    Lexer lexer(text);
    do {
        lexer.read(tokens.emplace_back());
    } while (!tokens.back().is(TokenKind::End));
    return tokens;
}

std::string without_splices(std::string_view text) {
    std::string joined;
    const char* end = text.data() + text.size();
    for (const char* at = text.data(); at < end;) {
        const char* next = after_splice(at, end);
        if (next == at) joined += *next++;
        at = next;
    }
    return joined;
}

}  // namespace freshet::syntax
