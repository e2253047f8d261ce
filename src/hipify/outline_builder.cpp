// The one pass over a file's text that makes its Outline.

#include <fmt/core.h>

#include "hipify/outline.h"
#include "syntax/large_buffer.h"

namespace freshet::hipify {

using syntax::Token;
using syntax::TokenKind;

class OutlineBuilder {
public:
    OutlineBuilder(Outline& outline, const NameTable& names) : out_(outline), names_(names) {}

    [[gnu::flatten]] void build() {
        syntax::reserve_large(out_.tokens_, out_.source_.size() / 3 + 2);
        syntax::reserve_large(out_.groups_, out_.source_.size() / 16);
        syntax::reserve_large(out_.marks_, out_.source_.size() / 16);
        out_.tokens_.emplace_back();
        out_.groups_.emplace_back();
        out_.branches_.emplace_back();
        if (const std::size_t at = out_.source_.find('\0'); at != std::string_view::npos) {
            reject(at, "a null byte: this is not source text, or is saved as UTF-16");
        }
        if (!contains(out_.source_, "\n") && out_.source_.find('\r') < out_.source_.size() - 1) {
            reject(out_.source_.find('\r'),
                   "lines end in a bare carriage return; save the file with LF or CRLF");
        }
        syntax::Lexer lexer(out_.source_);
        for (;;) {
            const auto index = static_cast<Index>(out_.tokens_.size());
            Token& token = out_.tokens_.emplace_back();
            lexer.read(token);
            if (token.first_on_line && (directive_start_ != 0 || token.in_directive)) {
                start_line(token, index);
            }
            if (token.is(TokenKind::End)) break;
            take(token, index);
        }
        if (!conditionals_.empty()) {
            reject(out_[conditionals_.back().hash].offset, "this #if has no #endif");
        }
        find_guard();
    }

private:
    /// Where the next token stands.
    struct Place {
        Index group = 0;
        Index statement = 1;
        bool device = false;  // Its statement has had __device__ or __global__.
        bool host = false;
    };

    struct Conditional {
        Index hash;
        Place place;
    };

    void take(const Token& token, Index index) {
        switch (token.kind) {
            case TokenKind::Identifier: take_word(token, index); break;
            case TokenKind::Punctuator: take_punctuator(token, index); break;
            case TokenKind::Number:
                if (token.length <= 5 && may_be_warp_width(token.text(out_.source_)))
                    mark(index, Role::LaneCount);
                break;
            default: take_literal(token, index);
        }
    }

    static bool may_be_warp_width(std::string_view number) {
        return starts_with_any(number, {"32", "31", "16", "5", "0x1"});
    }

    void take_word(const Token& token, Index index) {
        const std::string_view text = token.text(out_.source_);
        const Name* name =
            token.spliced ? names_.find(syntax::without_splices(text)) : names_.find(text);
        if (name == nullptr) return;
        place_.device = place_.device || name->role == Role::DeviceQualifier;
        place_.host = place_.host || name->role == Role::HostQualifier;
        mark(index, name->role, name);
    }

    void take_punctuator(const Token& token, Index index) {
        switch (token.single) {
            case '(':
            case '[': open_group(index, false); break;
            case '{':
                open_group(index, true);
                start_statement(index + 1);
                break;
            case ')': close_group(index, '('); break;
            case ']': close_group(index, '['); break;
            case '}':
                close_group(index, '{');
                start_statement(index + 1);
                break;
            case ';': start_statement(index + 1); break;
            case '<':
                if (out_.is(index - 1, "<<")) mark(index - 1, Role::Chevrons);
                break;
            case '\0':
                if (out_.source_[token.offset] == '#') mark(index, Role::Paste);
                if (out_.source_[token.offset] == ':' &&
                    has_lower_case(out_.source_.substr(token.end(), 1)))
                    mark(index, Role::Scope);
                break;
            default: break;
        }
    }

    void take_literal(const Token& token, Index index) {
        const std::string_view text = token.text(out_.source_);
        if (token.is(TokenKind::OpenComment)) {
            reject(token.offset, "this comment never ends");
        } else if (token.unterminated) {
            // An #error, or a branch that is never taken, may hold any prose.
            if (!token.in_directive && conditionals_.empty()) {
                reject(token.offset, "this literal has no closing quote");
            }
        } else if (token.is(TokenKind::HeaderName)) {
            mark(index, Role::HeaderName);
        } else if (text.size() > 12 && contains_any(text, {"__global__", ".target sm_"})) {
            mark(index, Role::DeviceText);
        }
    }

    void mark(Index index, Role role, const Name* name = nullptr) {
        const bool is_declared = name != nullptr && name->is_declared() && name->cuda != name->hip;
        out_.marks_.emplace_back() = {name, index,      place_.group, branch_, place_.statement,
                                      role, is_declared};
    }

    void start_statement(Index index) { place_ = {place_.group, index}; }

    void open_group(Index index, bool is_body) {
        const bool on_device =
            out_.groups_[place_.group].on_device || (is_body && place_.device && !place_.host);
        out_.groups_.emplace_back() = {index, 0, place_.group, place_.statement, on_device};
        place_.group = static_cast<Index>(out_.groups_.size() - 1);
        out_.tokens_[index].group = place_.group;
    }

    /// A stray bracket is ignored, and a brace also ends a few groups left open inside it.
    void close_group(Index index, char opener) {
        Index group = place_.group;
        for (int left = opener == '{' ? 4 : 0; !out_[out_.groups_[group].open].is(opener); --left) {
            if (left == 0 || group == 0) return;
            group = out_.groups_[group].parent;
        }
        out_.groups_[group].close = index;
        out_.tokens_[index].group = group;
        place_.group = out_.groups_[group].parent;
    }

    void start_line(const Token& token, Index index) {
        if (directive_start_ != 0) end_directive(index);
        if (token.in_directive) {
            directive_start_ = index;
            place_outside_ = place_;
            place_ = {0, index};
        }
    }

    void end_directive(Index end) {
        const Index hash = directive_start_;
        directive_start_ = 0;
        place_ = place_outside_;
        Directive directive{hash + 1 < end ? out_.text(hash + 1) : "",
                            {std::min(hash + 2, end), end},
                            hash,
                            branch_};
        if (is_one_of(directive.name, {"error", "warning"})) {  // The rest is prose.
            while (!out_.marks_.empty() && out_.marks_.back().token > hash) out_.marks_.pop_back();
        } else if (directive.opens_conditional()) {
            conditionals_.push_back({hash, place_});
            open_branch(hash, end);
        } else if (directive.is_test() || is_one_of(directive.name, {"else", "endif"})) {
            close_branch(directive);
        }
        if (out_[place_.statement].in_directive) place_.statement = end;
        out_.directives_.push_back(directive);
    }

    void open_branch(Index hash, Index begin) {
        out_.branches_.push_back({branch_, {begin, begin}, hash});
        branch_ = static_cast<Index>(out_.branches_.size() - 1);
    }

    void close_branch(Directive& directive) {
        if (conditionals_.empty()) {
            reject(out_[directive.hash].offset, fmt::format("this #{} has no #if", directive.name));
            return;
        }
        out_.branches_[branch_].tokens.end = directive.hash;
        directive.branch = branch_ = out_.branches_[branch_].parent;
        if (directive.name == "endif") {
            conditionals_.pop_back();
        } else {
            place_ = conditionals_.back().place;
            open_branch(directive.hash, directive.operands.end);
        }
    }

    /// [#pragma once]  #ifndef X  #define X  ...  #endif, and nothing after.
    void find_guard() {
        const auto& all = out_.directives_;
        const std::size_t first = !all.empty() && all[0].name == "pragma" ? 1 : 0;
        if (flaw_found() || all.size() < first + 3 || !all[first].opens_conditional()) return;
        const Directive& test = all[first];
        const Directive& define = all[first + 1];
        const bool opens_file = test.hash == (first == 0 ? 1 : all[0].operands.end);
        const bool negated = test.name == "ifndef" || out_.is(test.operands.begin, "!");
        if (opens_file && negated && define.name == "define" &&
            out_.find(test.operands, {out_.text(define.operands.begin)}) != 0 &&
            out_.branches_[1].tokens.end == all.back().hash &&
            all.back().operands.end == out_.end()) {
            out_.guard_ = 1;
        }
    }

    bool flaw_found() const { return out_.flaw_.has_value(); }

    void reject(std::size_t offset, std::string message) {
        if (!flaw_found()) out_.flaw_ = {static_cast<std::uint32_t>(offset), std::move(message)};
    }

    Outline& out_;
    const NameTable& names_;
    Place place_;
    Place place_outside_;  // While in a directive: the place to go on from after it.
    Index directive_start_ = 0;
    Index branch_ = 0;
    std::vector<Conditional> conditionals_;
};

Outline::Outline(std::string_view source, const NameTable& names) : source_(source) {
    OutlineBuilder(*this, names).build();
}

}  // namespace freshet::hipify
