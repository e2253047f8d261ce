#include "host/declarators.h"

#include <fmt/core.h>

#include <algorithm>

#include "brook/types.h"
#include "host/habits.h"

namespace freshet::host {
namespace {

constexpr std::string_view kQualifiers =
    "static extern const volatile thread_local __thread BRTTLS";
constexpr std::string_view kIntegerWords = "unsigned signed short long";
/// Keywords after which `name<...>` is C++.
constexpr std::string_view kNotTypes =
    "return else do new delete throw case goto sizeof class struct union enum typename template "
    "using namespace public private protected virtual friend typedef operator inline explicit "
    "constexpr mutable void bool auto and or not co_return co_await co_yield requires iter";

/// declarator: ('*' | '&' | '(')* name? ')'* ('<' extents '>')? rest
struct Declarator {
    const Word* begin = nullptr;
    const Word* name = nullptr;
    const Word* open = nullptr;   ///< The `<`; null if it declares no stream.
    const Word* close = nullptr;  ///< The `>`, or a `>=` that also starts the initialiser.
    const Word* end = nullptr;    ///< The `,`, `;` or `)` after it.

    bool is_pointer() const { return open - begin > (name ? 1 : 0); }
    bool has_extents() const { return close > open + 1; }
    /// The word after `=`; null if there is none.
    const Word* initialiser() const {
        return close->is(">=") ? close + 1 : close[1].is("=") ? close + 2 : nullptr;
    }
};

/// declaration: qualifier* ('iter' | 'out')? type declarator (',' declarator)*
struct Declaration {
    const Word* begin = nullptr;
    const Word* type = nullptr;
    bool is_iterator = false;
    bool is_parameter = false;
    std::vector<Declarator> declarators;
};

const Word* after_type(const Word* word) {
    if (word->is("struct") && word[1].is_name()) return word + 2;
    if (!is_any_of(*word, kIntegerWords)) {
        return word->is_name() && !is_any_of(*word, kNotTypes) ? word + 1 : nullptr;
    }
    while (is_any_of(*word, kIntegerWords)) word++;
    return brook::builtin_type(word->text) ? word + 1 : word;
}

const Word* close_of_extents(const Word* open) {
    const Word* word = open + 1;
    while (!word->is_end() && !word->closes() && !is_any_of(*word, "> >= < ; { =")) {
        word = after_brackets(word);
    }
    const bool is_last = !word->is_end() && (word[1].is_end() || is_any_of(word[1], ", ; ) = ["));
    return word->is(">=") || (word->is(">") && is_last) ? word : nullptr;
}

Declarator read_declarator(const Word* word) {
    Declarator declarator{.begin = word};
    int depth = 0;
    for (; is_any_of(*word, "* & ( const"); word++) depth += word->is("(");
    if (word->is_name()) declarator.name = word++;
    const bool is_wrapped = depth > 0;
    for (; depth > 0 && word->is(")"); word++) depth--;
    // `f(x) < y > z` and `f(*p) < y >= z` are expressions; only `(*p)<>` has a stream's form.
    const bool may_be_stream = depth == 0 && word->is("<") &&
                               (!is_wrapped || (word[1].is(">") && !declarator.begin[1].is_name()));
    if (may_be_stream && (declarator.close = close_of_extents(word))) declarator.open = word;

    word = declarator.open ? declarator.close + 1 : declarator.begin;
    while (!word->is_end() && !word->closes() && !is_any_of(*word, ", ;")) {
        if (word->is("{") && word[-1].is(")")) break;  // A function's body.
        word = after_brackets(word);
    }
    declarator.end = word;
    return declarator;
}

/// The last word before a template's parameters, body or value. Up to there, as in
/// `template <> float limit<float> = 1`, angle brackets are C++'s.
const Word* end_of_template_head(const Word* word) {
    while (!word[1].is_end() && !is_any_of(word[1], "( { ;")) word++;
    return word;
}

class DeclaratorRewriter {
public:
    DeclaratorRewriter(const Text& text, StreamStyle style, syntax::Edits& edits,
                       syntax::Diagnostics& diagnostics)
        : text_(text), style_(style), edits_(edits), diagnostics_(diagnostics) {}

    void rewrite(const Word* begin, const Word* end) {
        std::vector<bool> in_parameters;  // For each open bracket.
        for (const Word* word = begin; word < end; word++) {
            if (word->opens()) in_parameters.push_back(word->is("(") && !word[-1].is("for"));
            if (word->closes() && !in_parameters.empty()) in_parameters.pop_back();
            Declaration declaration{.begin = word,
                                    .is_parameter = !in_parameters.empty() && in_parameters.back()};
            if (word->is("template") && word[1].is("<")) {
                word = end_of_template_head(word);
            } else if (const Word* body = after_old_parameters(word)) {
                word = body - 1;
            } else if (word->is_name() && read(declaration) &&
                       declaration.declarators.back().end <= end) {
                rewrite(declaration);
                word = declaration.declarators.back().end - 1;
            }
        }
    }

private:
    static bool read(Declaration& declaration) {
        const Word* word = declaration.begin;
        if (is_any_of(word[-1], ". -> :: template friend typedef extern class struct"))
            return false;
        while (is_any_of(*word, kQualifiers)) word++;
        if (is_any_of(*word, "iter out") && word[1].is_name() && !word[2].is("<")) {
            declaration.is_iterator = word++->is("iter");
        }
        declaration.type = word;
        if (!(word = after_type(word))) return false;
        if (word->is("const")) word++;
        // After a name that may not be a type, `* b < c >= d` is arithmetic.
        const bool is_builtin =
            !declaration.type->is("struct") && brook::builtin_type(word[-1].text);
        if (!word->is_name() && !is_any_of(*word, is_builtin ? "* & ( <" : "* & (")) return false;
        if (word->is("template") || (word->is_name() && word[1].is_name())) return false;

        bool has_stream = false;
        do {
            const Declarator& declarator =
                declaration.declarators.emplace_back(read_declarator(word));
            if (declarator.open) {
                const bool is_first = declaration.declarators.size() == 1;
                if (!declarator.name && declarator.has_extents()) return false;
                if (declarator.is_pointer() && declarator.has_extents() && !is_builtin)
                    return false;
                if (!is_first && !declarator.name) return false;
                has_stream = true;
            }
            // A statement may be the argument of a macro.
            declaration.is_parameter &= !declarator.end->is(";");
            word = declarator.end + 1;
            // Only a declaration goes on past a comma: `f(a), b<c>(d)` and `a * b, c` do not.
            if (!is_builtin && !has_stream && !is_any_of(declaration.begin[-1], "; { } )") &&
                !declaration.begin[-1].is_end()) {
                return false;
            }
        } while (!declaration.is_parameter && word[-1].is(",") && !is_template_argument(word - 1));
        return has_stream;
    }

    /// Whether this comma is in `name<a, b>`, as far as the words just before it show.
    static bool is_template_argument(const Word* comma) {
        return comma[-2].is("<") && comma[-3].is_name();
    }

    void rewrite(const Declaration& declaration) {
        const Word* const first = declaration.declarators[0].begin;
        std::string qualifiers =
            declaration.begin[-1].is(":") ? " " : "";  // Never `label:::brook`.
        for (const Word* word = declaration.begin; word != declaration.type; word++) {
            if (is_any_of(*word, kQualifiers)) qualifiers.append(word->text).append(" ");
        }
        const std::string element = element_name(declaration.type, after_type(declaration.type));
        const std::string handle = declaration.is_iterator ? "::brook::iter"
                                   : style_.is_typed ? fmt::format("::brook::Stream<{}>", element)
                                                     : "::brook::stream";
        const Declarator* earlier = nullptr;
        for (const Declarator& declarator : declaration.declarators) {
            const std::string specifiers = qualifiers + (declarator.open ? handle : element) + " ";
            if (!earlier && declarator.open) {
                for (const Word* word = declaration.begin; word != first; word++) {
                    replace(word, word + 1 == first ? specifiers : "");
                }
            } else if (earlier && !earlier->open != !declarator.open) {
                replace(earlier->end, "; " + specifiers);
            }
            if (declarator.open) rewrite(declaration, declarator, element);
            earlier = &declarator;
        }
    }

    void rewrite(const Declaration& declaration, const Declarator& declarator,
                 const std::string& element) {
        const bool is_extern = std::any_of(declaration.begin, declaration.type,
                                           [](const Word& word) { return word.is("extern"); });
        if (declarator.close[1].is("[")) {
            return report(declarator, "cannot be an array; in C++, make an array of brook::stream");
        }
        if (declaration.is_parameter || is_extern || declarator.is_pointer() ||
            !declarator.has_extents()) {
            for (const Word* word = declarator.open; word <= declarator.close; word++) {
                replace(word, word->is(">=") && word == declarator.close ? "=" : "");
            }
            return;
        }
        int extents = 1;
        for (const Word* word = declarator.open; word < declarator.close;
             word = after_brackets(word)) {
            extents += word->is(",");
        }
        if (extents > ir::kAxes) return report(declarator, "has more than 4 extents");

        const std::string origin = fmt::format("::freshet::api::origin({}, __FILE__, __LINE__)",
                                               quote(declarator.name->text));
        if (std::any_of(declaration.type, declaration.declarators[0].begin,
                        [](const Word& word) { return word.is("long"); })) {
            return report(declarator, "cannot hold 'long'; use 'int', 'uint' or 'double'");
        }
        if (declaration.is_iterator) return rewrite_iterator(declarator, element, origin);
        if (declarator.initialiser()) {
            return report(declarator, "cannot have an initialiser; fill it with streamRead");
        }
        replace(declarator.open,
                fmt::format("{} ::freshet::api::declare<{}>({}, ::freshet::api::Faults::{}, ",
                            style_.is_typed ? " = (::brook::stream)" : " =", element, origin,
                            style_.records_faults ? "Record" : "Throw"));
        replace(declarator.close, ")");
    }

    void rewrite_iterator(const Declarator& declarator, const std::string& element,
                          const std::string& origin) {
        const Word* bounds = declarator.initialiser();
        if (!bounds || !bounds->is("iter") || !bounds[1].is("(")) {
            return report(declarator, "is an iterator, so it needs bounds: = iter(low, high)");
        }
        if (const auto type = brook::builtin_type(element);
            type && type->base != brook::Base::Float) {
            return report(declarator, "is an iterator, so its type is float or a float vector");
        }
        replace(declarator.open,
                fmt::format(" = ::freshet::api::IteratorShape<{}>({}, ", element, origin));
        for (const Word* word = declarator.close; word != bounds; word++) replace(word, "");
        replace(bounds, ").between");
    }

    static std::string element_name(const Word* begin, const Word* end) {
        const std::string_view last = end[-1].text;
        const bool is_vector = last.back() >= '2' && last.back() <= '4';
        return begin->is("unsigned") && is_vector ? fmt::format("u{}", last)
                                                  : join_words(begin, end);
    }

    void replace(const Word* word, std::string_view with) {
        edits_.replace(text_.offset_of(*word), word->text.size(), with);
    }

    void report(const Declarator& declarator, std::string_view problem) {
        const Word& word = declarator.name ? *declarator.name : *declarator.open;
        diagnostics_.error(
            {text_.file_of(word), word.line, word.column, static_cast<uint32_t>(word.text.size())},
            fmt::format("stream '{}' {}", word.text, problem));
    }

    const Text& text_;
    StreamStyle style_;
    syntax::Edits& edits_;
    syntax::Diagnostics& diagnostics_;
};

}  // namespace

void rewrite_declarators(const Text& text, const Word* begin, const Word* end, StreamStyle style,
                         syntax::Edits& edits, syntax::Diagnostics& diagnostics) {
    DeclaratorRewriter(text, style, edits, diagnostics).rewrite(begin, end);
}

}  // namespace freshet::host
