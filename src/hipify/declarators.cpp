#include "hipify/declarators.h"

#include "hipify/scopes.h"

namespace freshet::hipify {
namespace {

bool is_builtin_type(std::string_view word) {
    return word.ends_with("_t") || is_one_of(word, {"void", "bool", "char", "short", "int", "long",
                                                    "unsigned", "float", "double", "auto"});
}

/// The last token of the type before the name at `at`, and whether `*` or `&` lies between.
struct TypeBefore {
    Index last = 0;
    bool indirect = false;
};

TypeBefore type_before(const Outline& outline, Index at) {
    TypeBefore type{outline.before(at)};
    for (Index steps = 0; steps < kLookLimit; ++steps, type.last = outline.before(type.last)) {
        const std::string_view text = outline.text(type.last);
        if (is_one_of(text, {"*", "&"})) {
            type.indirect = true;
        } else if (!is_one_of(text, {"const", "volatile", "__restrict__", "__restrict"})) {
            break;
        }
    }
    return type;
}

bool in_block(const Outline& outline, const Mark& mark) {
    return scope_of(outline, outline.braces_around(mark.group)).kind == Scope::Kind::Block;
}

/// Whether an expression cannot stand at `mark`: directly in a class or namespace, before any `=`.
bool only_declarations_fit(const Outline& outline, const Mark& mark) {
    return outline.braces_around(mark.group) == mark.group && !in_block(outline, mark) &&
           !outline[mark.token].in_directive &&
           outline.find({mark.statement, mark.token}, {"="}) == 0;
}

bool follows_type(const Outline& outline, const Mark& mark) {
    const TypeBefore type = type_before(outline, mark.token);
    const bool names_type = mark.name->kind == Kind::Type;
    if (outline[type.last].is('}')) return names_type;
    if (outline[type.last].is(',')) {  // `int a, cudaError;`
        return names_type && outline.braces_around(mark.group) == mark.group &&
               is_one_of(outline.text(mark.token + 1), {";", "="}) &&
               !outline.is(mark.statement, "template");
    }
    if (outline[type.last].is('>')) return names_type || only_declarations_fit(outline, mark);
    if (!outline.is_word(type.last)) return false;

    const std::string_view word = outline.text(type.last);
    if (is_builtin_type(word)) return true;
    if (is_leading_keyword(word)) return false;
    // In `#define A cudaFree`, A is no type; nor are macros and attributes before an unnamed type.
    if (const Directive* directive = outline.directive_at(type.last)) {
        if (type.last <= directive->operands.begin) return false;
    }
    if (!type.indirect) {
        const bool may_be_macro = word.starts_with("_") || !has_lower_case(word);
        return !may_be_macro || only_declarations_fit(outline, mark) ||
               outline[mark.token + 1].is('=');
    }
    return names_type || outline[mark.token + 1].is('=') || only_declarations_fit(outline, mark);
}

Declares declarator_at(const Outline& outline, const Mark& mark) {
    const Index next = outline.after(mark.token);
    if (outline[next].single == 0 || !contains("=;,)[({:", outline.text(next)) ||
        !follows_type(outline, mark)) {
        return Declares::Nothing;
    }
    const bool in_parentheses = outline[outline.group(mark.group).open].is('(');
    const bool after_body = outline[mark.token - 1].is('}');
    const Index statement = after_body ? outline.partner(mark.token - 1) : mark.statement;
    if (after_body && (in_parentheses || !outline[next].is(';') || statement == 0)) {
        return Declares::Nothing;
    }
    if (!in_parentheses && (after_body || outline.is(statement, "typedef"))) {
        return outline[next].is('(') && mark.name->kind == Kind::Type && outline[next + 1].is('*')
                   ? Declares::Nothing
                   : Declares::Type;
    }
    if (!outline[next].is('(')) return Declares::Variable;
    // `EXPORT cudaError_t (*f)()` declares f, and a function is seldom declared in a block.
    if (outline[next + 1].is('*') || (outline[next + 2].is('*') && mark.name->kind == Kind::Type)) {
        return Declares::Nothing;
    }
    if (in_block(outline, mark) || outline[mark.token].in_directive) {
        return mark.name->kind == Kind::Function ? Declares::Nothing : Declares::Variable;
    }
    return Declares::Function;
}

}  // namespace

Declares declaration_at(const Outline& outline, const Mark& mark) {
    const Index previous = outline.before(mark.token);
    const syntax::Token& next = outline[outline.after(mark.token)];
    if (outline[previous].is(syntax::TokenKind::Punctuator)) {
        switch (outline[previous].single) {
            case '{':
            case ',': {
                const bool listed = next.is(',') || next.is('=') || next.is('}');
                const bool in_braces = outline[outline.group(mark.group).open].is('{');
                const Scope::Kind kind =
                    listed && in_braces ? scope_of(outline, mark.group).kind : Scope::Kind::Block;
                const bool in_enum = kind == Scope::Kind::Enum || kind == Scope::Kind::ScopedEnum;
                if (in_enum) return Declares::Enumerator;
                return next.is(';') || next.is('=') ? declarator_at(outline, mark)
                                                    : Declares::Nothing;
            }
            case '*':
            case '&':
            case '>':
            case '}': return declarator_at(outline, mark);
            default: break;
        }
        return Declares::Nothing;
    }
    const std::string_view word = outline.text(previous);
    if (word == "define" && outline[previous - 1].starts_directive()) return Declares::Macro;
    if (word == "using") return next.is('=') ? Declares::Type : Declares::Nothing;
    if (is_one_of(word, {"struct", "class", "union", "enum"})) {
        return next.is('{') || next.is(':') ? Declares::Type : Declares::Nothing;
    }
    return declarator_at(outline, mark);
}

}  // namespace freshet::hipify
