#include "hipify/variables.h"

namespace freshet::hipify {
namespace {

constexpr Index kLongestDeclaration = 16;

/// Adds the names in `... a, b = 0;` from `first` on, unless they are arrays or functions.
void add_declarators(const Outline& code, Index first,
                     std::unordered_set<std::string_view>& names) {
    for (Index at = first; at < first + kLongestDeclaration; ++at) {
        const syntax::Token& token = code[at];
        if (token.is('(') || token.is('[')) return;
        if (!token.is(',') && !token.is(';') && !token.is('=') && !token.is(')') && !token.is('{'))
            continue;
        names.insert(code.text(at - 1));
        if (!token.is(',') || !(code[at + 2].is(',') || code[at + 2].is(';'))) return;
    }
}

}  // namespace

Variables::Variables(const Outline& code) {
    code.for_each_mark(
        [](const Mark& mark) {
            return mark.role == Role::DeviceQualifier || mark.role == Role::Constant ||
                   (mark.is_declared && mark.name->hip == "hipMemLocation");
        },
        [&](const Mark& mark) {
            add_declarators(code, mark.token + 1, mark.is_declared ? locations : single_symbols);
        });
}

Span declared_type(const Outline& code, Index use) {
    constexpr Index kReach = 8 * kLookLimit;
    const std::string_view name = code.text(use);
    for (Index at = use - 1; at > 1 && use - at < kReach; --at) {
        if (code[at].length != name.size() || !code.is(at, name)) continue;
        // Back over `const std::vector<T>&`, or the `float *a, *` of a later declarator.
        Index first = at;
        while (at - first < kLongestDeclaration && code.before(first) != 0 &&
               (code.is_word(first - 1) ||
                is_one_of(code.text(first - 1), {"*", "&", "::", "<", ">"}) ||
                (code[first - 1].is(',') && code[first].is('*')))) {
            --first;
        }
        if (first < at && code.is_word(first) && !code.is(first, "return")) return {first, at};
    }
    return {};
}

}  // namespace freshet::hipify
