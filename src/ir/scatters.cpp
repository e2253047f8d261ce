#include "ir/scatters.h"

#include <algorithm>
#include <map>

#include "ir/analysis.h"

namespace freshet::ir {
namespace {

/// The axes on which these Scatters all have one coordinate that is the position plus the same
/// fixed offset.
uint8_t find_separating_axes(const Kernel& kernel, const std::vector<uint8_t>& dependences,
                             const std::vector<Value>& scatters) {
    const Inst& first = kernel.code[scatters[0]];
    uint8_t axes = 0;
    for (size_t k = 0; k + 1 < first.args.size(); k++) {
        const Value offset = first.args[k + 1];
        const auto agrees = [&](Value scatter) {
            const Inst& inst = kernel.code[scatter];
            return inst.relative[k] == first.relative[k] && inst.args[k + 1] == offset;
        };
        if (first.relative[k] >= 0 && (dependences[offset] & (kOnPosition | kOnTrip)) == 0 &&
            std::ranges::all_of(scatters, agrees)) {
            axes |= 1 << first.relative[k];
        }
    }
    return axes;
}

void find_deciders(const Kernel& kernel, std::vector<Value> roots, Scatters& found) {
    std::vector<bool> decides = slice(kernel, Structure(kernel), std::move(roots));
    // Anything may have been put into an array.
    for (Value value = 0; value < kernel.code.size(); value++) {
        if (decides[value] && kernel.code[value].op == Op::LocalLoad) {
            decides.assign(decides.size(), true);
            break;
        }
    }
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Inst& inst = kernel.code[value];
        if (!decides[value]) continue;
        if (inst.op == Op::Load || inst.op == Op::Gather) {
            found.deciding_slots.push_back(inst.index);
        } else if (inst.op == Op::Constant) {
            found.deciding_words.push_back(inst.index);
            if (inst.type == Type::F64) found.deciding_words.push_back(inst.index + 1);
        }
    }
}

}  // namespace

bool Scatters::may_collide(uint8_t axes) const {
    return std::ranges::any_of(
        targets, [&](const Target& target) { return (axes & ~target.separating_axes) != 0; });
}

Scatters analyse_scatters(const Kernel& kernel) {
    std::map<uint32_t, std::vector<Value>> scatters;    // by slot
    std::map<uint32_t, std::vector<int64_t>> patterns;  // where they stand and what they write to
    std::vector<Value> roots;
    std::vector<Value> open;
    int64_t block = 0;
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Inst& inst = kernel.code[value];
        if (inst.op >= Op::If) block++;
        if (inst.op == Op::If || inst.op == Op::Loop) open.push_back(value);
        if (inst.op == Op::EndIf || inst.op == Op::EndLoop) open.pop_back();
        if (inst.op != Op::Scatter) continue;
        scatters[inst.index].push_back(value);
        std::vector<int64_t>& pattern = patterns[inst.index];
        pattern.insert(pattern.end(), {block, kernel.slots[inst.index].param});
        pattern.insert(pattern.end(), inst.relative.begin(), inst.relative.end());
        pattern.insert(pattern.end(), inst.args.begin() + 1, inst.args.end());
        roots.insert(roots.end(), inst.args.begin() + 1, inst.args.end());
        roots.insert(roots.end(), open.begin(), open.end());
    }
    Scatters found{.targets = std::vector<Scatters::Target>(kernel.slots.size())};
    if (scatters.empty()) return found;
    const std::vector<uint8_t> dependences = find_dependences(kernel);
    std::map<std::vector<int64_t>, int> numbers;
    for (const auto& [slot, list] : scatters) {
        found.targets[slot] = {numbers.emplace(patterns[slot], numbers.size()).first->second,
                               find_separating_axes(kernel, dependences, list)};
    }
    find_deciders(kernel, std::move(roots), found);
    return found;
}

}  // namespace freshet::ir
