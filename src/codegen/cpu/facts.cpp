#include "codegen/cpu/facts.h"

#include <algorithm>
#include <bit>

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Value;

namespace {

Level level_of_axes(uint8_t dependence) {
    if (dependence & ir::kOnX) return Level::Trip;
    if (dependence & ir::kOnY) return Level::Row;
    return dependence & (ir::kOnZ | ir::kOnW) ? Level::Sheet : Level::Call;
}

/// Moves an outermost If or Loop out of the trip if it has no effect and needs nothing from there.
void hoist_region(Facts& facts, const ir::Region& region) {
    const Value last = region.results.empty() ? region.end : std::ranges::max(region.results);
    Level level = Level::Call;
    for (Value value = region.begin; value <= region.end; value++) {
        const ir::Inst& inst = facts.kernel.code[value];
        if (!ir::is_pure(inst.op) && inst.op < Op::If) return;
        level = std::max(level, level_of_axes(facts.dependences[value]));
        if (facts.levels[value] != Level::Trip) level = std::max(level, facts.levels[value]);
        for (const Value arg : inst.args) {
            if (arg < region.begin) level = std::max(level, facts.levels[arg]);
        }
    }
    for (Value value = region.begin; value <= last; value++) {
        facts.levels[value] = std::min(facts.levels[value], level);
    }
}

void find_levels(Facts& facts) {
    const std::vector<ir::Inst>& code = facts.kernel.code;
    facts.levels.assign(code.size(), Level::Trip);
    for (Value value = 0; value < code.size(); value++) {
        const ir::Inst& inst = code[value];
        const bool is_outermost = facts.structure.depth(value) == 0;
        const bool may_fault = inst.from_float != 0 && !is_outermost;
        if (ir::is_pure(inst.op) && !may_fault) {
            Level level = level_of_axes(facts.dependences[value]);
            for (const Value arg : inst.args) level = std::max(level, facts.levels[arg]);
            facts.levels[value] = level;
        } else if (inst.op == Op::EndIf || inst.op == Op::EndLoop) {
            const ir::Region& region = facts.structure.region(value);
            if (facts.structure.depth(region.begin) == 0) hoist_region(facts, region);
        }
    }
}

void find_last_uses(Facts& facts) {
    const std::vector<ir::Inst>& code = facts.kernel.code;
    facts.last_use.assign(code.size(), 0);
    std::vector<const ir::Region*> loops;
    for (Value value = 0; value < code.size(); value++) {
        const ir::Inst& inst = code[value];
        // Stores wait for the end of the trip, and a Phi's first value is read before its loop.
        const Value here = inst.op == Op::Store ? code.size() : value;
        const auto open = std::span(loops).first(loops.size() - (inst.op == Op::Phi ? 1 : 0));
        for (const Value arg : inst.args) {
            const auto repeats = std::ranges::find_if(
                open, [&](const ir::Region* loop) { return loop->begin > arg; });
            const Value until = repeats == open.end() ? here : (*repeats)->end;
            facts.last_use[arg] = std::max(facts.last_use[arg], until);
        }
        if (inst.op == Op::Loop) loops.push_back(&facts.structure.region(value));
        if (inst.op == Op::EndLoop) loops.pop_back();
    }
}

}  // namespace

Facts::Facts(const ir::Kernel& kernel)
    : kernel(kernel),
      structure(kernel),
      dependences(ir::find_dependences(kernel)),
      reduces(kernel.has(ir::ParamKind::Reduce)),
      has_groups(kernel.has(Op::Barrier) ||
                 std::ranges::any_of(kernel.locals, &ir::Local::shared)) {
    find_levels(*this);
    find_last_uses(*this);
}

bool Facts::varies(const ir::Inst& access, size_t axis) const {
    return access.relative[axis] == 0 || varies(coordinates(access)[axis]);
}

bool Facts::is_shifted(const ir::Inst& access) const {
    for (size_t axis = 1; axis < coordinates(access).size(); axis++) {
        if (varies(access, axis)) return false;
    }
    return access.relative[0] == 0 && !varies(coordinates(access)[0]);
}

bool Facts::diverges(const ir::Region& loop) const {
    return std::ranges::any_of(loop.exits,
                               [&](Value exit) { return varies(kernel.code[exit].args[0]); });
}

Spread find_spread(const Facts& facts, const ir::Inst& gather) {
    if (!facts.varies(gather, 0)) return Spread::Apart;
    for (size_t axis = 1; axis < gather.args.size(); axis++) {
        if (facts.varies(gather, axis)) return Spread::Unknown;
    }
    std::vector<Value> pending = {gather.args[0]};
    Spread spread = Spread::Close;
    for (size_t k = 0; k < pending.size() && k < 32; k++) {
        const ir::Inst& inst = facts.kernel.code[pending[k]];
        if (inst.op == Op::Xor || inst.op == Op::Or || inst.op == Op::Shr)
            spread = Spread::Shuffled;
        if (inst.op >= Op::Load && (facts.dependences[pending[k]] & ir::kOnMemory))
            return Spread::Unknown;
        for (const Value arg : inst.args) {
            if (facts.varies(arg)) pending.push_back(arg);
        }
    }
    return spread;
}

std::optional<Value> find_flips(const Facts& facts, const ir::Inst& gather) {
    const ir::Inst& coordinate = facts.kernel.code[gather.args[0]];
    if (gather.relative[0] >= 0 || coordinate.op != Op::Xor || facts.has_groups)
        return std::nullopt;
    for (size_t axis = 1; axis < gather.args.size(); axis++) {
        if (facts.varies(gather, axis)) return std::nullopt;
    }
    for (size_t k = 0; k < 2; k++) {
        const ir::Inst& other = facts.kernel.code[coordinate.args[1 - k]];
        if (other.op == Op::Position && other.index == 0 && !facts.varies(coordinate.args[k]))
            return coordinate.args[k];
    }
    return std::nullopt;
}

bool counts_lanes(const Facts& facts, Value value) {
    const ir::Inst* inst = &facts.kernel.code[value];
    while (ir::is_integer(inst->type)) {
        const std::vector<Value>& args = inst->args;
        if (inst->op == Op::Position) return inst->index == 0;
        if (inst->op == Op::And) {
            const int64_t size = facts.kernel.group_size;
            const ir::Inst& masked = facts.kernel.code[args[0]];
            return masked.op == Op::Position && masked.index == 0 &&
                   std::has_single_bit<uint64_t>(size) &&
                   literal_offset(facts.kernel, args[1]) == size - 1;
        }
        const bool is_shift =
            (inst->op == Op::Add || inst->op == Op::Sub) && !facts.varies(args[1]);
        const bool is_reversed = inst->op == Op::Add && !facts.varies(args[0]);
        if (!is_shift && !is_reversed && inst->op != Op::Convert) break;
        inst = &facts.kernel.code[args[is_reversed ? 1 : 0]];
    }
    return false;
}

std::span<const Value> coordinates(const ir::Inst& access) {
    return std::span(access.args).subspan(access.op == Op::Scatter ? 1 : 0);
}

std::optional<int64_t> literal_offset(const ir::Kernel& kernel, Value value) {
    const ir::Inst& inst = kernel.code[value];
    if (inst.op != Op::Literal) return std::nullopt;
    return static_cast<int32_t>(inst.bits);
}

}  // namespace freshet::codegen::cpu
