#include "ir/analysis.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ir/evaluate.h"
#include "ir/simplify.h"

namespace freshet::ir {

Structure::Structure(const Kernel& kernel)
    : owner_(kernel.code.size()), depth_(kernel.code.size()) {
    std::vector<uint32_t> open;
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Inst& inst = kernel.code[value];
        depth_[value] = open.size();
        if (inst.op < Op::If) continue;
        if (inst.op == Op::If || inst.op == Op::Loop) {
            open.push_back(regions_.size());
            regions_.push_back({.begin = value});
        }
        owner_[value] = inst.op == Op::Result ? owner_[inst.args[0]] : open.back();
        Region& region = regions_[owner_[value]];
        if (inst.op == Op::Else) region.middle = value;
        if (inst.op == Op::Phi) region.phis.push_back(value);
        if (inst.op == Op::Exit) region.exits.push_back(value);
        if (inst.op == Op::Result) region.results.push_back(value);
        if (inst.op == Op::EndIf || inst.op == Op::EndLoop) {
            region.end = value;
            open.pop_back();
        }
    }
}

std::vector<Value> sources(const Kernel& kernel, const Structure& structure, Value value) {
    const Inst& inst = kernel.code[value];
    if (inst.op < Op::If) return inst.args;
    if (inst.op == Op::If || inst.op == Op::Exit) return {inst.args[0]};
    const Region& region = structure.region(value);
    if (inst.op == Op::Loop) return region.exits;
    if (inst.op == Op::Phi) return {inst.args[0], kernel.code[region.end].args[inst.index]};
    if (inst.op != Op::Result) return {};
    std::vector<Value> found = {region.begin};
    for (const Value exit : region.exits) found.push_back(kernel.code[exit].args[1 + inst.index]);
    if (region.exits.empty()) {
        found.push_back(kernel.code[region.middle].args[inst.index]);
        found.push_back(kernel.code[region.end].args[inst.index]);
    }
    return found;
}

std::vector<bool> slice(const Kernel& kernel, const Structure& structure,
                        std::vector<Value> roots) {
    std::vector<Value> enclosing(kernel.code.size());
    std::vector<Value> open;
    for (Value value = 0; value < kernel.code.size(); value++) {
        open.resize(structure.depth(value));
        enclosing[value] =
            open.empty() || kernel.code[value].op == Op::Literal ? value : open.back();
        open.push_back(value);
    }
    std::vector<bool> marked(kernel.code.size());
    while (!roots.empty()) {
        const Value value = roots.back();
        roots.pop_back();
        if (marked[value]) continue;
        marked[value] = true;
        roots.push_back(enclosing[value]);
        for (const Value source : sources(kernel, structure, value)) roots.push_back(source);
    }
    return marked;
}

namespace {

uint8_t own_dependences(const Inst& inst) {
    switch (inst.op) {
        case Op::Position: return 1 << inst.index;
        case Op::Load:
        case Op::LocalLoad: return kOnPosition | kOnMemory;
        case Op::Phi: return kOnTrip;
        default: break;
    }
    uint8_t bits = inst.op == Op::Gather ? kOnMemory : 0;
    for (const int8_t axis : inst.relative) bits |= axis < 0 ? 0 : 1 << axis;
    return bits;
}

}  // namespace

std::vector<uint8_t> find_dependences(const Kernel& kernel) {
    const Structure structure(kernel);
    std::vector<uint8_t> bits(kernel.code.size());
    std::vector<std::vector<Value>> users(kernel.code.size());
    std::vector<Value> changed;
    for (Value value = 0; value < kernel.code.size(); value++) {
        for (const Value source : sources(kernel, structure, value)) users[source].push_back(value);
        bits[value] = own_dependences(kernel.code[value]);
        if (bits[value] != 0) changed.push_back(value);
    }
    while (!changed.empty()) {
        const Value value = changed.back();
        changed.pop_back();
        for (const Value user : users[value]) {
            if ((bits[value] & ~bits[user]) == 0) continue;
            bits[user] |= bits[value];
            changed.push_back(user);
        }
    }
    return bits;
}

std::vector<bool> find_addressing(const Kernel& kernel, const Structure& structure) {
    std::vector<Value> roots;
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Inst& inst = kernel.code[value];
        if (inst.op != Op::Gather && inst.op != Op::Scatter) continue;
        roots.insert(roots.end(), inst.args.begin() + (inst.op == Op::Scatter ? 1 : 0),
                     inst.args.end());
    }
    return slice(kernel, structure, std::move(roots));
}

std::vector<bool> find_addressing_words(const Kernel& kernel) {
    const std::vector<bool> addressing = find_addressing(kernel, Structure(kernel));
    std::vector<bool> words(kernel.constant_words);
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Inst& inst = kernel.code[value];
        if (!addressing[value] || inst.op != Op::Constant) continue;
        words[inst.index] = true;
        if (inst.type == Type::F64) words[inst.index + 1] = true;
    }
    return words;
}

std::vector<bool> find_index_iterators(const Kernel& kernel) {
    std::vector<bool> only_indexes;
    for (const Param& param : kernel.params)
        only_indexes.push_back(param.kind == ParamKind::Iterator);
    const auto is_shift = [&](const Inst& inst) {
        if ((inst.op != Op::Add && inst.op != Op::Sub) || kernel.code[inst.args[0]].op != Op::Load)
            return false;
        const Inst& term = kernel.code[inst.args[1]];
        const double number = to_number(term.type, term.bits);
        return term.op == Op::Literal && std::fmod(number, 1) == 0 &&
               std::abs(number) <= kLargestIndexShift;
    };
    for (const Inst& user : kernel.code) {
        if (user.op == Op::Index || is_shift(user)) continue;
        for (const Value arg : user.args) {
            const Inst& used =
                kernel.code[is_shift(kernel.code[arg]) ? kernel.code[arg].args[0] : arg];
            if (used.op == Op::Load) only_indexes[kernel.slots[used.index].param] = false;
        }
    }
    return only_indexes;
}

namespace {

using Forms = std::map<std::vector<uint64_t>, uint64_t>;

/// Whether a Select gives the lesser or the greater of the two values that its condition compares.
bool chooses_by_order(const Kernel& kernel, const Inst& select) {
    const Inst& test = kernel.code[select.args[0]];
    return (test.op == Op::Le || test.op == Op::Lt) &&
           std::is_permutation(test.args.begin(), test.args.end(), select.args.begin() + 1);
}

/// A number for the expression of each Store, equal for those that differ only in the order of
/// commuting operands. With `exchanged`, the accumulator and the input trade places.
std::vector<uint64_t> stored_forms(const Kernel& kernel, bool exchanged, Forms& forms) {
    std::vector<uint64_t> form(kernel.code.size());
    std::vector<uint64_t> stored;
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Inst& inst = kernel.code[value];
        std::vector<uint64_t> key;
        for (const Value arg : inst.args) key.push_back(form[arg]);
        bool is_symmetric = is_commutative(inst.op) || inst.op == Op::Min || inst.op == Op::Max;
        uint64_t index = inst.index;
        if (inst.op == Op::Select && chooses_by_order(kernel, inst)) {
            index = 1 + (kernel.code[inst.args[0]].args[0] == inst.args[1] ? 1 : 0);
            key.erase(key.begin());
            is_symmetric = true;
        } else if (inst.op == Op::Load) {
            const Slot& slot = kernel.slots[inst.index];
            const bool is_accumulator = kernel.params[slot.param].kind == ParamKind::Reduce;
            index = 2 * slot.component + (is_accumulator == exchanged ? 1 : 0);
        }
        if (is_symmetric) std::sort(key.begin(), key.begin() + 2);
        key.insert(key.end(), {static_cast<uint64_t>(inst.op), static_cast<uint64_t>(inst.type),
                               index, inst.bits});
        form[value] = forms.emplace(key, forms.size()).first->second;
        if (inst.op == Op::Store) stored.push_back(form[value]);
    }
    return stored;
}

}  // namespace

bool commutes(const Kernel& kernel) {
    if (kernel.has(Op::If) || kernel.has(Op::Loop) || !kernel.locals.empty()) return false;
    Forms forms;
    return stored_forms(kernel, false, forms) == stored_forms(kernel, true, forms);
}

}  // namespace freshet::ir
