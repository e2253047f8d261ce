#include "brook/tokens.h"

#include <charconv>
#include <span>
#include <unordered_map>

namespace freshet::brook {
namespace {

/// A line marker's file name, in which the preprocessor escapes as C does.
std::string unquote(std::string_view quoted) {
    const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
    const std::string_view text = quoted.substr(1, quoted.size() - 2);
    std::string name;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\\' || i + 1 == text.size()) {
            name += text[i];
        } else if (is_octal(text[++i]) && i + 2 < text.size()) {
            name +=
                static_cast<char>((text[i] & 7) << 6 | (text[i + 1] & 7) << 3 | (text[i + 2] & 7));
            i += 2;
        } else {
            name += text[i] == 'n' ? '\n' : text[i] == 't' ? '\t' : text[i];
        }
    }
    return name;
}

class TokenReader {
public:
    explicit TokenReader(std::string_view text) : text_(text) { tokens_.files = {"<input>"}; }

    Tokens read() {
        syntax::Lexer lexer(text_);
        std::vector<syntax::Token> directive;
        for (syntax::Token token = lexer.next(); !token.is(syntax::TokenKind::End);) {
            move_to(token.offset);
            if (!token.in_directive) {
                place_.text = token.text(text_);
                place_.kind = token.kind;
                place_.column = token.offset - line_start_ + 1;
                tokens_.list.push_back(place_);
                token = lexer.next();
                continue;
            }
            directive.clear();
            while ((token = lexer.next()).in_directive && !token.first_on_line &&
                   !token.is(syntax::TokenKind::End)) {
                directive.push_back(token);
            }
            follow_marker(directive);
        }
        Token end = tokens_.list.empty() ? place_ : tokens_.list.back();
        end.column += end.text.size();
        end.text = {};
        end.kind = syntax::TokenKind::End;
        tokens_.list.push_back(end);
        return std::move(tokens_);
    }

private:
    void move_to(uint32_t offset) {
        for (; counted_ < offset; ++counted_) {
            if (text_[counted_] != '\n') continue;
            ++place_.line;
            line_start_ = counted_ + 1;
        }
    }

    // marker: '#' 'line'? number (string flag*)?
    void follow_marker(std::span<const syntax::Token> words) {
        if (!words.empty() && words[0].text(text_) == "line") words = words.subspan(1);
        if (words.empty() || !words[0].is(syntax::TokenKind::Number)) return;
        const std::string_view digits = words[0].text(text_);
        uint32_t next_line = 1;
        std::from_chars(digits.data(), digits.data() + digits.size(), next_line);
        place_.line = next_line - 1;
        if (words.size() < 2 || !words[1].is(syntax::TokenKind::String) || words[1].unterminated)
            return;
        const auto [entry, is_new] = files_.try_emplace(words[1].text(text_), tokens_.files.size());
        if (is_new) tokens_.files.push_back(unquote(entry->first));
        place_.file = entry->second;
        place_.in_system_header = false;
        for (const syntax::Token& flag : words.subspan(2))
            place_.in_system_header |= flag.text(text_) == "3";
    }

    std::string_view text_;
    Tokens tokens_;
    Token place_{.line = 1};
    uint32_t counted_ = 0;
    uint32_t line_start_ = 0;
    std::unordered_map<std::string_view, uint32_t> files_;
};

}  // namespace

Tokens read_tokens(std::string_view preprocessed) { return TokenReader(preprocessed).read(); }

const Token* after_brackets(const Token* open) {
    for (int depth = 0; !open->is_end(); ++open) {
        depth += open->opens() - open->closes();
        if (depth <= 0) return open + 1;
    }
    return open;
}

}  // namespace freshet::brook
