#include "host/habits.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace freshet::host {
namespace {

/// Returns the word after the `;`, or null if this declares anything but parameters.
const Word* read_old_declaration(const Word* word,
                                 std::map<std::string_view, std::string>& declared) {
    const auto is_parameter = [&](const Word& name) { return declared.contains(name.text); };
    if (word->is("register")) word++;
    const Word* const type = word;
    while (word->is_name() && !is_parameter(*word)) word++;
    const std::string specifiers = word == type ? "int" : join_words(type, word);
    do {
        const Word* const begin = word;
        while (!word->is_end() && !is_any_of(*word, ", ; { = }")) word = after_brackets(word);
        const Word* name = std::find_if(begin, word, [](auto& w) { return w.is_name(); });
        if (!is_any_of(*word, ", ;") || name == word || !is_parameter(*name)) return nullptr;
        declared[name->text] = name[1].is("<")
                                   ? fmt::format("::brook::stream {}", name->text)
                                   : fmt::format("{} {}", specifiers, join_words(begin, word));
    } while (word++->is(","));
    return word;
}

bool has_lower_case(std::string_view text) {
    return std::any_of(text.begin(), text.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

/// Whether this use of a name rules out that it is a type.
bool is_used_as_value(const Word* use) {
    if (is_any_of(use[-1], ". -> ::") || use[1].is_name() || is_any_of(use[1], ":: ( {"))
        return false;
    const bool is_argument =
        is_any_of(use[1], ", )") && use->text[0] >= 'a' && !use->text.ends_with("_t") &&
        (use[-1].is(",") || (use[-1].is("(") && use[-2].is_name() &&
                             !is_any_of(use[-2], "sizeof alignof typeid return")));
    return is_argument || is_any_of(use[1], "+ - / % = == != <= >= += -= *= ++ -- ? | ^ << ||") ||
           is_any_of(use[-1], "+ - * / % == != <= >= += -= *= ! ++ -- [ ? return");
}

/// Tells `f(a, b) {` with two ints from a macro, and from C++ with two unnamed parameters.
bool has_undeclared_parameters(const Word* open, const Word* body) {
    const bool follows_type =
        (open[-2].is_name() || open[-2].is("*")) && !is_any_of(open[-2], "else do");
    if (!has_lower_case(open[-1].text) || (!follows_type && open[-1].column != 1)) return false;
    std::set<std::string_view> names;
    for (const Word* name = open + 1; name < body; name += 2) {
        if (is_any_of(*name, "void bool char short int long signed unsigned float double"))
            return false;
        names.insert(name->text);
    }
    return std::any_of(body, after_brackets(body), [&](const Word& word) {
        return names.contains(word.text) && is_used_as_value(&word);
    });
}

/// Reads `(a, b) int a; char *b;` up to the body. Null if that is not what follows `open`.
const Word* read_old_parameters(const Word* open,
                                std::map<std::string_view, std::string>& declared) {
    const Word* name = open + 1;
    for (; name->is_name() && name[1].is(","); name += 2) {
    }
    if (!name->is_name() || !name[1].is(")")) return nullptr;
    const Word* word = name + 2;
    if (!word->is_name() && !(word->is("{") && has_undeclared_parameters(open, word)))
        return nullptr;
    for (; name > open; name -= 2) declared[name->text] = fmt::format("int {}", name->text);
    while (word && !word->is("{")) word = read_old_declaration(word, declared);
    return word;
}

class HabitRewriter {
public:
    HabitRewriter(const Text& text, syntax::Edits& edits, syntax::Diagnostics& diagnostics)
        : text_(text), edits_(edits), diagnostics_(diagnostics) {}

    void visit(const Word* word) {
        if (word->kind == syntax::TokenKind::Number) return mend_octal(*word);
        if (word->is("register") || word->is("\x1a")) return replace(*word, "");
        if (word->is("auto") &&
            is_any_of(word[1], "char short int long signed unsigned float double struct")) {
            return replace(*word, "");
        }
        if (word->is("unsigned") &&
            is_any_of(word[1], "int2 int3 int4 short2 short3 short4 char2 char3 char4")) {
            replace(*word, "");
            return replace(word[1], fmt::format("u{}", word[1].text));
        }
        if (!word->is_name() || !word[1].is("(")) return;
        const bool follows_type = word[-1].is_name() || word[-1].is("*");
        const bool starts_statement = word[-1].is_end() || is_any_of(word[-1], "; }");
        if ((!follows_type && !starts_statement) || is_any_of(*word, "if while for switch")) return;
        const Word* body = mend_parameters(word + 1);
        if (word->is("main")) return mend_main(word, body);
        if (body->is("{") && is_any_of(word[-1], "int float double char long unsigned")) {
            mend_missing_return(body);
        }
    }

private:
    void mend_octal(const Word& number) {
        const std::string_view text = number.text;
        const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
        const size_t octal = text.find_first_of("89");
        if (text[0] != '0' || octal >= digits ||
            text.find_first_not_of("uUlL", digits) != text.npos) {
            return;
        }
        const std::string kept = fmt::format("{}{}", text.substr(0, octal), text.substr(digits));
        replace(number, kept);
        diagnostics_.warning(
            {text_.file_of(number), number.line, number.column, static_cast<uint32_t>(text.size())},
            fmt::format("'{}' is not an octal number; like BrookGPU, reading it as {}", text,
                        kept));
    }

    void mend_main(const Word* name, const Word* body) {
        if (!name[-1].is_name() && body->is("{")) edits_.insert(text_.offset_of(*name), "int ");
        if (name[-1].is("void")) replace(name[-1], "int");
        if (!body->is("{") || (name[-1].is_name() && !name[-1].is("void"))) return;
        for (const Word *word = body, *end = after_brackets(body); word != end; word++) {
            // A lambda's `return;` is its own.
            if (word->is("]") && word[1].is("(") && after_brackets(word + 1)->is("{")) {
                word = std::min(end, after_brackets(after_brackets(word + 1))) - 1;
            } else if (word->is("return") && word[1].is(";")) {
                replace(*word, "return 0");
            }
        }
    }

    // In C this is harmless if no one uses the result. In C++ the optimiser drops the path.
    void mend_missing_return(const Word* body) {
        const Word* close = after_brackets(body) - 1;
        if (!close->is("}") || (close->column != 1 && close->line != body->line)) return;
        for (const Word* word = body + 1; word < close; word++) {
            if (word->is("}") && word->column == 1) return;  // An #if has upset the braces.
        }
        const Word* last = close - 1;
        while (last > body && !is_any_of(last[-1], "; { }")) last--;
        if (!last->is("return")) edits_.insert(text_.offset_of(*close), "return 0; ");
    }

    /// Turns `(a, b) int a; char *b;` into `(int a, char *b)`. Returns the word after either.
    const Word* mend_parameters(const Word* open) {
        const Word* const after = after_brackets(open);
        std::map<std::string_view, std::string> declared;
        const Word* const word = read_old_parameters(open, declared);
        if (!word) return after;
        for (const Word* name = open + 1; name < after; name += 2)
            replace(*name, declared[name->text]);
        for (const Word* part = after; part != word; part++) replace(*part, "");
        return word;
    }

    void replace(const Word& word, std::string_view with) {
        edits_.replace(text_.offset_of(word), word.text.size(), with);
    }

    const Text& text_;
    syntax::Edits& edits_;
    syntax::Diagnostics& diagnostics_;
};

}  // namespace

void rewrite_habits(const Text& text, const Word* begin, const Word* end, syntax::Edits& edits,
                    syntax::Diagnostics& diagnostics) {
    HabitRewriter rewriter(text, edits, diagnostics);
    for (const Word* word = begin; word < end; word++) rewriter.visit(word);
}

const Word* after_old_parameters(const Word* name) {
    if (!name->is_name() || !name[1].is("(") || is_any_of(*name, "if while for switch"))
        return nullptr;
    std::map<std::string_view, std::string> declared;
    return read_old_parameters(name + 1, declared);
}

void give_c_linkage(const Text& text, const Word* begin, const Word* end, syntax::Edits& edits) {
    for (const Word* start = begin; start < end; start = after_brackets(start)) {
        if (start != begin && !is_any_of(start[-1], "; }")) continue;
        const Word* open = start;
        while ((open->is_name() || open->is("*")) && !is_any_of(*open, "static typedef main"))
            open++;
        if (!open->is("(") || open - start < 2 || !is_any_of(*after_brackets(open), "{ ;"))
            continue;
        edits.replace(text.offset_of(*start), start->is("extern") ? start->text.size() : 0,
                      "extern \"C\" ");
    }
}

}  // namespace freshet::host
