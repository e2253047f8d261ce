// The walk over host code.
#include "brook/parser.h"

#include <fmt/core.h>

#include "brook/bounds.h"

namespace freshet::brook {

Parser::Nesting::Nesting(Parser& parser) : parser_(parser) {
    if (parser.depth_ == kMaxNesting) too_deep(parser.at_);
    ++parser.depth_;
}

const Token* Parser::next() { return at_->is_end() ? at_ : at_++; }

bool Parser::accept(std::string_view spelling) {
    if (!at_->is(spelling)) return false;
    ++at_;
    return true;
}

void Parser::expect(std::string_view spelling) {
    if (!accept(spelling)) unexpected(fmt::format("'{}'", spelling));
}

const Token* Parser::expect_name(std::string_view what) {
    if (at_->is("*") || at_->is("&"))
        throw SyntaxError{at_, "kernels have no pointers or references"};
    if (!at_->is_name()) unexpected(what);
    return next();
}

void Parser::unexpected(std::string_view wanted) const {
    if (at_->is_end())
        throw SyntaxError{at_ - 1, fmt::format("expected {} at the end of the file", wanted), true};
    const std::string message =
        fmt::format("expected {} before '{}'", wanted, at_->text.substr(0, 40));
    if (wanted.starts_with('\'') && at_->line != at_[-1].line)
        throw SyntaxError{at_ - 1, message, true};
    throw SyntaxError{at_, message};
}

void Parser::too_deep(const Token* at) {
    throw SyntaxError{
        .at = at,
        .message = fmt::format("nested more than {} deep; split this into several statements",
                               kMaxNesting),
        .ends_kernel = true};
}

void Parser::report(const SyntaxError& error) {
    if (error.is_after) {
        reporter_.error_after(error.at, error.message);
    } else {
        reporter_.error(error.at, error.message);
    }
}

// `kernel` and `reduce` may be the host's own names, as in `const kernel k(1);`, so a kernel is
// a run of words with one of those, a type and a name, and then parameters.
bool Parser::starts_kernel() const {
    const Token* word = at_;
    if (word->is("Attribute") && word[1].is("[")) {
        for (word += 2; !word->is("]"); ++word) {
            if (word->is_end() || word->is("[") || word->is(";")) return false;
        }
        ++word;
    }
    bool has_keyword = false;
    bool has_type = (word->is("kernel") || word->is("reduce")) && word[1].is_name() &&
                    !word[1].is("const") && word[2].is_name();
    for (; word->is_name() && word[1].is_name(); ++word) {
        if (word->is("kernel") || word->is("reduce")) {
            has_keyword = true;
        } else {
            has_type |= word->is("void") || after_type(word);
        }
    }
    if (!has_keyword || !word->is_name() || !word[1].is("(")) return false;
    for (word += 2; !has_type && !word->is_end() && !word->is(")") && !word->is("("); ++word)
        has_type = (word->is("<") && word[1].is(">")) || word->is("out");
    return has_type;
}

/// Whether `brace` opens `extern "C"` or one of the user's namespaces.
bool Parser::holds_declarations(const Token* brace) const {
    const Token* const begin = tokens_.list.data();
    if (brace == begin) return false;
    if (brace[-1].kind == syntax::TokenKind::String) return true;
    for (const Token* word = brace - 1; word->is_name() || word->is("::"); --word) {
        if (word->is("namespace")) return !brace->in_system_header;
        if (word == begin) break;
    }
    return false;
}

void Parser::parse_file() {
    std::vector<bool> is_scope;  // for each open brace
    while (!at_->is_end() && !reporter_.full()) {
        const Token* const start = at_;
        if (at_->is("{")) {
            if (at_->in_system_header && !holds_declarations(at_)) {
                at_ = after_brackets(at_);
                continue;
            }
            is_scope.push_back(!holds_declarations(at_));
            if (is_scope.back()) scope_.open();
        } else if (at_->is("}") && !is_scope.empty()) {
            if (is_scope.back()) scope_.close();
            is_scope.pop_back();
        } else if (at_->is_name()) {
            const bool starts_run = at_ == tokens_.list.data() || !at_[-1].is_name();
            if (starts_run && starts_kernel()) {
                parse_kernel();
            } else if (at_->is("typedef") || at_->is("struct") || at_->is("enum")) {
                parse_host_type();
            }
        }
        if (at_ == start) ++at_;
    }
}

/// Learns a type if kernels could use it. If not, remembers why, in case one tries.
void Parser::parse_host_type() {
    const Token* const start = at_;
    const Token* const brace = start[1].is_name() ? start + 2 : start + 1;
    if (!start->is("typedef") && !brace->is("{")) return;
    const size_t depth = scope_.depth();
    try {
        if (start->is("typedef")) {
            parse_typedef();
        } else {
            parse_type();
        }
    } catch (const SyntaxError& error) {
        while (scope_.depth() > depth) scope_.close();
        at_ = start + 1;
        while (!at_->is_end() && !at_->is(";") && !at_->closes())
            at_ = at_->opens() ? after_brackets(at_) : at_ + 1;
        const Token* name = start->is("typedef") ? at_ - 1 : start + 1;
        if (name->is_name() && !builtin_type(name->text))
            scope_.declare(name->text, UnusableType{error.at, error.message});
    }
}

}  // namespace freshet::brook
