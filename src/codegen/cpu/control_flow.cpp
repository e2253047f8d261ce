// Branches and loops: real ones where the lanes agree, and masks where they may not.
#include <algorithm>

#include "codegen/cpu/vector_walker.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

void VectorWalker::visit_control(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const ir::Region& region = structure_.region(value);
    if (value == region.begin) {
        for (const Value result : region.results) {
            each_copy(result,
                      [&] { declare(type_of(result), name(result), type_of(result) + "()"); });
        }
    }
    switch (inst.op) {
        case Op::If: return begin_if(region);
        case Op::Else: end_arm(region, true); return begin_arm(region, false);
        case Op::EndIf: return end_arm(region, false);
        case Op::Loop: return begin_loop(region);
        case Op::Exit: return exit_loop(region, inst);
        default: return end_loop(region);
    }
}

std::string VectorWalker::operand(Value target, Value source) {
    return facts_.varies(target) ? vector(source).text : name(source);
}

std::string VectorWalker::any(std::string_view stem) {
    std::vector<std::string> masks;
    each_copy([&] { masks.push_back(copy_name(stem)); });
    return fmt::format("fr_any({})", fmt::join(masks, " | "));
}

void VectorWalker::begin_if(const ir::Region& region) {
    const Value condition = kernel_.code[region.begin].args[0];
    if (facts_.varies(condition)) {
        each_copy([&] {
            const std::string outer = mask().empty() ? "" : mask() + " & ";
            declare("Mask", copy_name(fmt::format("then{}", region.begin)), outer + name(condition),
                    true);
            declare("Mask", copy_name(fmt::format("else{}", region.begin)),
                    outer + "~" + name(condition), true);
        });
    }
    begin_arm(region, true);
}

void VectorWalker::begin_arm(const ir::Region& region, bool is_then) {
    const Value condition = kernel_.code[region.begin].args[0];
    if (!facts_.varies(condition)) {
        return open(is_then ? fmt::format("if ({}) {{", name(condition)) : "else {");
    }
    masks_.push_back(fmt::format("{}{}", is_then ? "then" : "else", region.begin));
    const bool is_empty =
        is_then ? region.middle == region.begin + 1 : region.end == region.middle + 1;
    open(is_empty ? "{" : fmt::format("if ({}) {{", any(masks_.back())));
}

void VectorWalker::end_arm(const ir::Region& region, bool is_then) {
    const bool is_masked = facts_.varies(kernel_.code[region.begin].args[0]);
    const ir::Inst& marker = kernel_.code[is_then ? region.middle : region.end];
    for (size_t k = 0; k < region.results.size(); k++) {
        const Value result = region.results[k];
        each_copy(result, [&] {
            const std::string source = operand(result, marker.args[k]);
            if (is_then || !is_masked) return out_.line("{} = {};", name(result), source);
            out_.line("{0} = fr_select({1}, {2}, {0});", name(result), mask(), source);
        });
    }
    if (is_masked) masks_.pop_back();
    close();
}

void VectorWalker::begin_loop(const ir::Region& region) {
    for (const Value phi : region.phis) {
        each_copy(phi, [&] {
            declare(type_of(phi), name(phi), operand(phi, kernel_.code[phi].args[0]));
        });
    }
    for (const Value result : region.results) {
        const std::optional<Value> counter = counter_of(region, result);
        if (!counter) continue;
        each_copy(result, [&] { out_.line("{} = fr_splat({});", name(result), name(*counter)); });
    }
    if (facts_.diverges(region)) {
        const std::string stem = fmt::format("running{}", region.begin);
        each_copy([&] { declare("Mask", copy_name(stem), full_mask()); });
        masks_.push_back(stem);
    }
    open("for (;;) {");
}

/// The Phi that a Result of a divergent loop is, if it counts the trips in literal steps. Adding
/// the step in the running lanes is cheaper than blending.
std::optional<Value> VectorWalker::counter_of(const ir::Region& loop, Value result) const {
    if (!facts_.diverges(loop)) return std::nullopt;
    const uint32_t index = kernel_.code[result].index;
    const Value phi = kernel_.code[loop.exits[0]].args[1 + index];
    if (std::ranges::count(loop.phis, phi) == 0 || facts_.varies(phi)) return std::nullopt;
    for (const Value exit : loop.exits) {
        if (kernel_.code[exit].args[1 + index] != phi) return std::nullopt;
    }
    const ir::Inst& first = kernel_.code[kernel_.code[phi].args[0]];
    const ir::Inst& next = kernel_.code[kernel_.code[loop.end].args[kernel_.code[phi].index]];
    const bool steps =
        next.op == Op::Add && next.args[0] == phi && kernel_.code[next.args[1]].op == Op::Literal;
    // Adding zero would lose the sign of a negative zero.
    const bool is_safe =
        ir::is_integer(first.type) ||
        (first.type == Type::F32 && first.op == Op::Literal && first.bits != 1U << 31);
    return steps && is_safe ? std::optional(phi) : std::nullopt;
}

/// Splits a condition into reasons of which any suffices, so that scalar ones can stay scalars.
void VectorWalker::find_reasons(Value condition, bool holds,
                                std::vector<std::pair<Value, bool>>& reasons) const {
    const ir::Inst& inst = kernel_.code[condition];
    const bool splits = inst.op == Op::Not || inst.op == (holds ? Op::Or : Op::And);
    if (!splits || !facts_.varies(condition) || reasons.size() > 4) {
        reasons.emplace_back(condition, holds);
        return;
    }
    for (const Value arg : inst.args) find_reasons(arg, holds != (inst.op == Op::Not), reasons);
}

void VectorWalker::exit_loop(const ir::Region& region, const ir::Inst& exit) {
    const Value condition = exit.args[0];
    if (!facts_.varies(condition)) open(fmt::format("if ({}) {{", name(condition)));
    // Every running lane takes the results; those that stay will take others later.
    for (size_t k = 0; k < region.results.size(); k++) {
        const Value result = region.results[k];
        if (counter_of(region, result)) continue;
        each_copy(result, [&] {
            const std::string source = operand(result, exit.args[k + 1]);
            if (!facts_.diverges(region)) return out_.line("{} = {};", name(result), source);
            out_.line("{0} = fr_select({1}, {2}, {0});", name(result), mask(), source);
        });
    }
    if (!facts_.varies(condition)) {
        out_.add("break;");
        return close();
    }
    std::vector<std::pair<Value, bool>> reasons;
    find_reasons(condition, true, reasons);
    for (const std::pair<Value, bool>& reason : reasons) {
        if (facts_.varies(reason.first)) {
            each_copy([&] {
                out_.line("{} &= {}{};", mask(), reason.second ? "~" : "", name(reason.first));
            });
        } else {
            out_.line("if ({}{}) break;", reason.second ? "" : "!", name(reason.first));
        }
    }
    out_.line("if (!{}) break;", any(masks_.back()));
}

void VectorWalker::end_loop(const ir::Region& region) {
    // One Phi may feed another, so all are read before any is written.
    const ir::Inst& end = kernel_.code[region.end];
    for (size_t k = 0; k < region.phis.size(); k++) {
        const Value phi = region.phis[k];
        each_copy(phi, [&] {
            declare(type_of(phi), name(phi) + "_next", operand(phi, end.args[k]), true);
        });
    }
    for (const Value result : region.results) {
        const std::optional<Value> counter = counter_of(region, result);
        if (!counter) continue;
        const Term step = vector(kernel_.code[end.args[kernel_.code[*counter].index]].args[1]);
        each_copy(result,
                  [&] { out_.line("{0} = fr_count({0}, {1}, {2});", name(result), step, mask()); });
    }
    for (const Value phi : region.phis) {
        each_copy(phi, [&] { out_.line("{0} = {0}_next;", name(phi)); });
    }
    if (facts_.diverges(region)) masks_.pop_back();
    close();
}

}  // namespace freshet::codegen::cpu
