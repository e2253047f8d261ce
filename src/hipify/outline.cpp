#include "hipify/outline.h"

#include <algorithm>

namespace freshet::hipify {

std::string_view Outline::text(Span span) const {
    if (span.empty()) return {};
    const std::uint32_t begin = (*this)[span.begin].offset;
    return source_.substr(begin, (*this)[span.end - 1].end() - begin);
}

Index Outline::partner(Index index) const {
    const Group& pair = groups_[tokens_[std::min(index, end())].group];
    return pair.open == index ? pair.close : pair.open;
}

Index Outline::find(Span span, Texts spellings) const {
    for (Index at = span.begin; at < std::min(span.end, span.begin + kLookLimit); ++at) {
        if (is_one_of(text(at), spellings)) return at;
    }
    return 0;
}

std::span<const Mark> Outline::marks_in(Span span) const {
    const auto is_before = [](const Mark& mark, Index token) { return mark.token < token; };
    const auto first = std::lower_bound(marks_.begin(), marks_.end(), span.begin, is_before);
    const auto limit = first + std::min<std::ptrdiff_t>(marks_.end() - first, kLookLimit);
    return {first, std::lower_bound(first, limit, span.end, is_before)};
}

const Directive* Outline::directive_at(Index index) const {
    if (!(*this)[index].in_directive) return nullptr;
    const auto next =
        std::upper_bound(directives_.begin(), directives_.end(), index,
                         [](Index token, const Directive& other) { return token < other.hash; });
    return &next[-1];
}

Index Outline::braces_around(Index group) const {
    for (Index steps = 0; group != 0 && steps < kLookLimit; ++steps) {
        if (tokens_[groups_[group].open].is('{')) return group;
        group = groups_[group].parent;
    }
    return 0;
}

Index Outline::end_of(Index group) const {
    return groups_[group].close != 0 ? groups_[group].close + 1 : end();
}

Index Outline::template_end(Index index) const {
    if (!is_word(index - 1)) return 0;
    int depth = 0;
    for (Index at = index, steps = 0; at != 0 && steps < kLookLimit; at = after(at), ++steps) {
        const syntax::Token& token = tokens_[at];
        if (token.is('(') || token.is('[')) {
            at = partner(at);
        } else if (token.is('<')) {
            ++depth;
        } else if (token.is('>') || is(at, ">>")) {
            depth -= static_cast<int>(token.length);
            const bool operand_follows =
                is_word(at + 1) || (*this)[at + 1].is(syntax::TokenKind::Number);
            if (depth <= 0) return operand_follows ? 0 : at;
        } else if (is_one_of(text(at), {")", "]", "{", "}", ";", "?"})) {
            break;
        }
    }
    return 0;
}

Arguments Outline::split(Span inside) const {
    Arguments arguments{{}, inside.end};
    Index begin = inside.begin;
    for (Index at = begin; at < inside.end; ++at) {
        const syntax::Token& token = tokens_[at];
        if (token.starts_directive() || is(at, "__VA_ARGS__") || is(at, "...")) return arguments;
        if (token.is(',')) {
            arguments.spans.push_back({begin, at});
            begin = at + 1;
        } else if (const Index last = token.is('<') ? template_end(at) : partner(at);
                   last > at && last < inside.end) {
            at = last;
        }
    }
    if (!inside.empty()) arguments.spans.push_back({begin, inside.end});
    arguments.complete = true;
    return arguments;
}

std::optional<Arguments> Outline::call_at(Index index) const {
    Index open = after(index);
    if (tokens_[open].is('<')) open = after(template_end(open));
    if (!tokens_[open].is('(') || partner(open) == 0) return std::nullopt;
    return split({open + 1, partner(open)});
}

bool is_leading_keyword(std::string_view word) {
    return is_one_of(
        word,
        {"return",   "else",    "case",      "do",        "new",      "delete",    "throw",
         "sizeof",   "goto",    "using",     "operator",  "typedef",  "typename",  "struct",
         "class",    "union",   "enum",      "static",    "extern",   "inline",    "const",
         "volatile", "mutable", "friend",    "virtual",   "explicit", "constexpr", "register",
         "and",      "or",      "not",       "bitor",     "bitand",   "namespace", "template",
         "public",   "private", "protected", "co_return", "co_await", "co_yield",  "thread_local"});
}

}  // namespace freshet::hipify
