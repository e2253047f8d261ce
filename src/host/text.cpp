#include "host/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/process.h"

namespace freshet::host {
namespace {

/// Skipping a bracket takes as long as its contents, so the depth must be bounded.
void refuse_deep_brackets(const Text& text) {
    constexpr int kDeepest = 2000;
    int depth = 0;
    for (const Word& word : text) {
        depth = std::max(depth + word.opens() - word.closes(), 0);
        if (depth <= kDeepest) continue;
        throw Failure(fmt::format("{}:{}: brackets are nested past the limit of {} deep",
                                  text.file_of(word), word.line, kDeepest));
    }
}

}  // namespace

Text::Text(std::string_view source, const std::string& name) : source_(source), files_{name} {
    Word place{.text = source.substr(0, 0), .line = 1};
    words_.push_back(place);
    syntax::Lexer lexer(source);
    size_t counted = 0;
    size_t line_start = 0;
    int branch = -1;
    bool in_directive = false;
    while (true) {
        const syntax::Token token = lexer.next();
        const bool is_end = token.is(syntax::TokenKind::End);
        if (in_directive && (is_end || token.first_on_line || !token.in_directive)) {
            finish_directive(place, branch);
        }
        for (; counted < token.offset; counted++) {
            if (source[counted] != '\n') continue;
            place.line++;
            line_start = counted + 1;
        }
        place.text = token.text(source);
        place.kind = token.kind;
        place.column = token.offset - line_start + 1;
        if (is_end) break;
        in_directive = token.in_directive;
        if (token.starts_directive()) directives_.emplace_back();
        (in_directive ? directives_.back().words : words_).push_back(place);
    }
    words_.insert(words_.end(), 2, place);
    refuse_deep_brackets(*this);
}

void Text::finish_directive(Word& place, int& branch) {
    Directive& directive = directives_.back();
    std::vector<Word>& words = directive.words;
    directive.begin = offset_of(words.front());
    directive.end = end_of(words.back());
    directive.last_line = words.back().line;
    words.insert(words.end(), 3, Word{.text = source_.substr(directive.end, 0)});

    if (branch >= 0 && (directive.name().starts_with("el") || directive.name() == "endif")) {
        directive.earlier = branch;
        branch = directives_[branch].outer;
    }
    directive.outer = branch;
    if (directive.opens_branch()) branch = static_cast<int>(directives_.size()) - 1;

    // marker: '#' 'line'? number (string flag*)?
    const Word* number = &words[directive.name() == "line" ? 2 : 1];
    if (number->kind != syntax::TokenKind::Number) return;
    std::from_chars(number->text.begin(), number->text.end(), place.line);
    place.line--;
    if (number[1].kind != syntax::TokenKind::String) return;
    const brook::Tokens marked = brook::read_tokens(between(words[0], words[words.size() - 4]));
    const auto known = std::find(files_.rbegin(), files_.rend(), marked.files.back());
    place.file = known == files_.rend() ? files_.size() : files_.rend() - known - 1;
    if (place.file == files_.size()) files_.push_back(marked.files.back());
    place.in_system_header = marked.list.back().in_system_header;
}

std::span<const Directive> Text::directives(size_t begin, size_t end) const {
    const auto from = [&](size_t offset) {
        return std::partition_point(directives_.begin(), directives_.end(),
                                    [&](const Directive& d) { return d.begin < offset; });
    };
    return {from(begin), from(end)};
}

int Text::branch_of(const Word* word) const {
    const std::span<const Directive> before = directives(0, offset_of(*word));
    if (before.empty()) return -1;
    return before.back().opens_branch() ? static_cast<int>(before.size()) - 1 : before.back().outer;
}

syntax::SourceFile read_source(const std::string& path) {
    std::string text(syntax::SourceFile::read(path).text());
    for (size_t i = 0; i < text.size(); i++) {
        if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
    }
    return {path, std::move(text)};
}

bool is_any_of(const Word& word, std::string_view list) {
    if (word.text.empty()) return false;
    for (size_t at = list.find(word.text); at != list.npos; at = list.find(word.text, at + 1)) {
        const size_t end = at + word.text.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' '))
            return true;
    }
    return false;
}

std::string join_words(const Word* begin, const Word* end) {
    std::string text;
    for (const Word* word = begin; word != end; word++) {
        text.append(word == begin ? "" : " ").append(word->text);
    }
    return text;
}

std::vector<WordRange> split_arguments(const Word* open) {
    std::vector<WordRange> arguments;
    const Word* word = open + 1;
    for (const Word* begin = word; !word->is_end() && !open[1].is(")");) {
        if (word->is(",") || word->closes()) {
            arguments.push_back({begin, word});
            if (word->closes()) break;
            begin = word + 1;
        }
        word = word->opens() ? after_brackets(word) : word + 1;
    }
    return arguments;
}

std::string quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\' || c == '?') {
            quoted += {'\\', c};
        } else if (c == '\n') {
            quoted += "\\n";
        } else if (c >= ' ' && c <= '~') {
            quoted += c;
        } else {
            quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
        }
    }
    return quoted + '"';
}

std::string line_directive(uint32_t line, std::string_view file) {
    return fmt::format("\n#line {} {}\n", std::max(line, 1U), quote(file));
}

}  // namespace freshet::host
