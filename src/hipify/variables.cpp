#include "hipify/variables.h"

namespace freshet::hipify {

Variables::Variables(const Outline& code) {
    for (Index at = 1; at < code.end(); ++at) {
        if (code.is(at, "const")) {
            add_declarators(code, at + 1, PointsToConstant);
        } else if (code.is(at, "void") && code[at + 1].is('*')) {
            add_declarators(code, at + 1, VoidPointer);
        }
    }
    for (const Mark& mark : code.marks()) {
        if (mark.name == nullptr) continue;
        if (mark.name->hip == "hipMemLocation") {
            add_declarators(code, mark.token + 1, Location);
        } else if (is_one_of(mark.name->cuda, {"__device__", "__constant__"})) {
            add_declarators(code, mark.token + 1, SingleSymbol);
        }
    }
}

bool Variables::has(std::string_view name, Trait trait) const {
    const auto found = traits_.find(name);
    return found != traits_.end() && (found->second & trait) != 0;
}

/// Gives `trait` to the first name declared from `first` on, and to those in `, *b, c` after it.
void Variables::add_declarators(const Outline& code, Index first, Trait trait) {
    constexpr Index kLongestDeclaration = 16;
    for (Index at = first; at < first + kLongestDeclaration; ++at) {
        const char sign = code[at].single;
        if (sign == '(') return;
        if (sign == '<') at = std::max(at, code.template_end(at));
        if (sign == '\0' || !contains(",;=){[", {&sign, 1})) continue;
        if (code.is_word(at - 1) && (sign != '[' || trait != SingleSymbol)) {
            traits_[code.text(at - 1)] |= trait;
        }
        const bool is_next_parameter =
            code.is_word(at + 1) && !code[at + 2].is(',') && !code[at + 2].is(';');
        if (sign != ',' || is_next_parameter) return;
    }
}

}  // namespace freshet::hipify
