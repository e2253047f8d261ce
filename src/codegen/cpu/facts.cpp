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

/// `agreed` lists the Phis, Results and votes that are taken to be of Level::Phase.
void find_levels(Facts& facts, const std::vector<Value>& agreed) {
    const std::vector<ir::Inst>& code = facts.kernel.code;
    facts.levels.assign(code.size(), Level::Trip);
    for (const Value value : agreed) facts.levels[value] = Level::Phase;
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

/// Starts by taking every scalar that a region with a barrier gives to be of Level::Phase.
void find_levels(Facts& facts) {
    const std::vector<ir::Inst>& code = facts.kernel.code;
    std::vector<Value> agreed;
    for (Value value = 0; value < code.size(); value++) {
        const Op op = code[value].op;
        const bool is_given = (op == Op::Phi || op == Op::Result) &&
                              facts.ends_phase(facts.structure.region(value).begin);
        if ((is_given && !facts.varies(value)) || op == Op::Barrier) agreed.push_back(value);
    }
    const auto differs = [&](Value value) {
        const auto is_trip = [&](Value source) {
            return code[source].op == Op::If || code[source].op == Op::Loop
                       ? !facts.is_agreed(facts.structure.region(source))
                       : facts.levels[source] == Level::Trip;
        };
        return std::ranges::any_of(ir::sources(facts.kernel, facts.structure, value), is_trip);
    };
    do {
        find_levels(facts, agreed);
    } while (std::erase_if(agreed, differs) > 0);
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
    for (Value value = 0; value < kernel.code.size(); value++) {
        if (kernel.code[value].op == Op::Barrier) barriers.push_back(value);
    }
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

bool Facts::ends_phase(Value value) const {
    const Op op = kernel.code[value].op;
    if (op < Op::If || op == Op::Phi || op == Op::Result) return op == Op::Barrier;
    const ir::Region& region = structure.region(value);
    const auto next = std::ranges::upper_bound(barriers, region.begin);
    return next != barriers.end() && *next < region.end;
}

bool Facts::is_agreed(const ir::Region& region) const {
    const auto is_known = [&](Value marker) {
        return levels[kernel.code[marker].args[0]] != Level::Trip;
    };
    return region.exits.empty() ? is_known(region.begin)
                                : std::ranges::all_of(region.exits, is_known);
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

std::vector<Taping> find_taping(const Facts& facts) {
    const std::vector<ir::Inst>& code = facts.kernel.code;
    std::vector<Taping> taping(code.size());
    const auto is_per_trip = [&](Value value) { return facts.levels[value] == Level::Trip; };
    for (Value value = 0, masked_until = 0; value < code.size(); value++) {
        const ir::Inst& inst = code[value];
        if ((inst.op == Op::If || inst.op == Op::Loop) && facts.varies(value))
            masked_until = std::max(masked_until, facts.structure.region(value).end + 1);
        if (value < masked_until) {
            taping[value] = Taping::Masked;
        } else if (inst.op == Op::Gather && facts.is_shifted(inst) &&
                   std::ranges::any_of(inst.args, is_per_trip)) {
            taping[value] = Taping::Pointer;
            continue;
        }
        if (!facts.varies(value)) continue;
        for (const Value arg : inst.args) {
            if (taping[arg] == Taping::None && is_per_trip(arg) && !facts.varies(arg) &&
                ir::is_pure(code[arg].op))
                taping[arg] = Taping::Scalar;
        }
    }
    return taping;
}

bool is_lane_number(const Facts& facts, Value value) {
    const ir::Inst& inst = facts.kernel.code[value];
    if ((inst.op != Op::And && inst.op != Op::Rem) || inst.type != ir::Type::I32) return false;
    const ir::Inst& position = facts.kernel.code[inst.args[0]];
    const int64_t size = facts.kernel.group_size;
    return position.op == Op::Position && position.index == 0 && size > 0 &&
           (inst.op == Op::Rem || std::has_single_bit<uint64_t>(size)) &&
           literal_offset(facts.kernel, inst.args[1]) == size - (inst.op == Op::And ? 1 : 0);
}

std::optional<LaneCount> count_lanes(const Facts& facts, Value value) {
    constexpr size_t kMostAddends = 8;
    LaneCount count;
    while (ir::is_integer(facts.kernel.code[value].type) && count.addends.size() <= kMostAddends) {
        const ir::Inst& inst = facts.kernel.code[value];
        count.is_from_group = is_lane_number(facts, value);
        if (count.is_from_group || (inst.op == Op::Position && inst.index == 0)) return count;
        const bool is_shift =
            (inst.op == Op::Add || inst.op == Op::Sub) && !facts.varies(inst.args[1]);
        const bool is_reversed = inst.op == Op::Add && !facts.varies(inst.args[0]);
        if (!is_shift && !is_reversed && inst.op != Op::Convert) break;
        if (inst.op != Op::Convert)
            count.addends.push_back({inst.args[is_reversed ? 0 : 1], inst.op == Op::Sub});
        value = inst.args[is_reversed ? 1 : 0];
    }
    return std::nullopt;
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
