#include "hipify/scopes.h"

namespace freshet::hipify {
namespace {

/// Whether the parentheses at `open` are those of an attribute such as `__align__(8)`.
bool is_attribute(const Outline& outline, Index open) {
    const std::string_view word = outline.text(open - 1);
    return word == "alignas" || (word.starts_with("__") && !word.starts_with("__launch"));
}

/// The last word of a class or namespace head, before any base classes or template arguments.
std::string_view declared_name(const Outline& outline, Span head) {
    const Index stop = outline.find(head, {":", "<", "final"});
    const Index last = (stop != 0 ? stop : head.end) - 1;
    return last >= head.begin && outline.is_word(last) ? outline.text(last) : "";
}

/// The `A` of `A::f(`, `A<T>::f(` or `A::~A(`.
std::string_view qualifier_of_function(const Outline& outline, Span head, Index open) {
    Index at = open - (outline[open - 2].is('~') ? 3 : 2);
    if (!outline.is(at, "::")) return {};
    --at;
    if (outline[at].is('>')) {
        while (at > head.begin && !outline[at].is('<')) --at;
        --at;
    }
    return outline.text(at);
}

Index after_template_heads(const Outline& outline, Index at, Index end) {
    for (int depth = 0; at < end; ++at) {
        if (outline[at].is('<')) {
            ++depth;
        } else if (depth > 0 && (outline[at].is('>') || outline.is(at, ">>"))) {
            depth -= static_cast<int>(outline[at].length);
        } else if (depth <= 0 && !outline.is(at, "template")) {
            break;
        }
    }
    return at;
}

}  // namespace

Scope scope_of(const Outline& outline, Index braces) {
    using Kind = Scope::Kind;
    if (braces == 0) return {};
    const Group& group = outline.group(braces);
    if (group.open - group.head > kLookLimit) return {Kind::Block};
    Span head{after_template_heads(outline, group.head, group.open), group.open};
    if (outline[head.end - 1].is(syntax::TokenKind::String)) return {};

    Index keyword = 0;
    for (Index at = head.begin; at < head.end; ++at) {
        if (outline[at].is('(')) {
            const Index close = outline.partner(at);
            // A macro call that lacks a semicolon may stand before a class.
            const bool skipped =
                is_attribute(outline, at) ||
                is_one_of(outline.text(close + 1), {"struct", "class", "namespace"});
            if (!skipped || close < at) {
                return {Kind::Block, qualifier_of_function(outline, head, at), head};
            }
            at = close;
        } else if (outline[at].is('=')) {
            return {Kind::Block, {}, head};
        } else if (keyword == 0 &&
                   is_one_of(outline.text(at), {"namespace", "struct", "class", "union", "enum"})) {
            keyword = at;
        }
    }
    if (keyword == 0) return {Kind::Block, {}, head};
    head.begin = keyword + 1;
    const std::string_view name = declared_name(outline, head);
    if (outline.is(keyword, "namespace")) {
        return {name.empty() ? Kind::File : Kind::Namespace, name, head};
    }
    if (!outline.is(keyword, "enum")) return {Kind::Class, name, head};
    const bool scoped = is_one_of(outline.text(keyword + 1), {"class", "struct"});
    return {scoped ? Kind::ScopedEnum : Kind::Enum, name, head};
}

}  // namespace freshet::hipify
