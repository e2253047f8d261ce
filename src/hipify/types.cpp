// Code that relies on how CUDA defines a type, where HIP defines it otherwise.

#include <fmt/core.h>

#include <map>
#include <tuple>
#include <unordered_map>

#include "hipify/rewriter.h"
#include "hipify/scopes.h"

namespace freshet::hipify {
namespace {

class TypeChecker {
public:
    explicit TypeChecker(Rewriter& rewriter) : rewriter_(rewriter), code_(rewriter.code) {}

    void check() {
        const auto is_wanted = [&](const Mark& mark) {
            return mark.role == Role::Operator ||
                   (mark.is_declared && rewriter_.is_toolkit(mark) &&
                    (mark.name->hip == "hipError_t" || mark.name->hip == "hipDeviceptr_t"));
        };
        code_.for_each_mark(is_wanted, [&](const Mark& mark) {
            if (mark.role == Role::Operator) {
                check_vector_operator(rewriter_, mark);
            } else if (mark.name->hip == "hipError_t") {
                check_result_overload(mark);
            } else {
                remember_pointers(mark);
            }
        });
        if (!pointers_.empty()) check_pointer_arithmetic();
    }

private:
    /// A function's name, how many parameters it has, and which of them is the result code.
    using Signature = std::tuple<std::string_view, std::size_t, std::size_t>;

    void check_result_overload(const Mark& mark) {
        const Index open = code_.group(mark.group).open;
        if (!code_[open].is('(') || !code_.is_word(open - 1) || mark.token - open > kLookLimit ||
            scope_of(code_, code_.braces_around(mark.group)).kind == Scope::Kind::Block) {
            return;
        }
        const auto parameters = code_.call_at(open - 1);
        if (!parameters) return;
        const std::string_view function = code_.text(open - 1);
        const Signature signature{function, parameters->size(),
                                  code_.split({open + 1, mark.token + 1}).size()};
        const Family earlier =
            result_overloads_.emplace(signature, mark.name->family).first->second;
        if (earlier == mark.name->family) return;
        rewriter_.warn(Concern::Overload, {mark.token, mark.token + 1}, function,
                       fmt::format("'{}' is overloaded on cudaError_t and CUresult, which are both "
                                   "hipError_t; keep one, or rename the other",
                                   function));
    }

    /// Notes the variables of `CUdeviceptr a, b = 0;`, or a parameter, with where each is known.
    void remember_pointers(const Mark& mark) {
        const Group& group = code_.group(mark.group);
        const bool is_parameter = code_[group.open].is('(');
        Index until = code_.end();
        if (is_parameter) {
            const Index body = code_.find({group.close, group.close + 4}, {"{", ";"});
            until = code_[body].is('{') ? code_.partner(body) : group.close;
        } else if (scope_of(code_, code_.braces_around(mark.group)).kind == Scope::Kind::Block) {
            until = code_.end_of(mark.group);
        }
        for (Index at = mark.token + 1; at < mark.token + kLookLimit; ++at) {
            const bool declared =
                code_.is_word(at) && (at == mark.token + 1 || code_[at - 1].is(','));
            if (declared && !code_[at + 1].is('(') && !code_[at + 1].is('[')) {
                pointers_.push_back({at, until});
            }
            if (is_parameter || is_one_of(code_.text(at), {";", ")", "{", ""})) break;
            at = std::max(at, code_.partner(at));
        }
    }

    bool is_in_arithmetic(Index at) const {
        const std::string_view previous = code_.text(at - 1);
        // A cast before it has given it another type.
        if (code_[at - 1].is(')')) return false;
        return is_one_of(code_.text(at + 1), {"+", "-", "+=", "-=", "++", "--", "%", "&", "/"}) ||
               is_one_of(previous, {"+", "-", "++", "--"});
    }

    void check_pointer_arithmetic() {
        std::unordered_map<std::string_view, Index> known_until;
        auto next = pointers_.begin();
        Index all_known_until = 0;
        for (Index at = next->begin; at < code_.end(); ++at) {
            for (; next != pointers_.end() && next->begin <= at; ++next) {
                known_until[code_.text(next->begin)] = next->end;
                all_known_until = std::max(all_known_until, next->end);
            }
            if (at >= all_known_until) {
                if (next == pointers_.end()) return;
                at = next->begin - 1;
                continue;
            }
            if (!code_.is_word(at)) continue;
            const bool beside_sign = code_[at + 1].is(syntax::TokenKind::Punctuator);
            if (!beside_sign || !is_in_arithmetic(at)) continue;
            const auto found = known_until.find(code_.text(at));
            if (found == known_until.end() || at >= found->second) continue;
            rewriter_.warn(Concern::PointerArithmetic, {at, at + 1}, "CUdeviceptr",
                           fmt::format("'{}' is a CUdeviceptr, which on AMD is void* and allows no "
                                       "arithmetic; cast it to char* and back",
                                       code_.text(at)));
        }
    }

    Rewriter& rewriter_;
    const Outline& code_;
    std::map<Signature, Family> result_overloads_;
    std::vector<Span> pointers_;  // From each CUdeviceptr's declaration to the end of its scope.
};

}  // namespace

void check_types(Rewriter& rewriter) { TypeChecker(rewriter).check(); }

}  // namespace freshet::hipify
